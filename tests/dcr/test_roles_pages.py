"""What each role gets from the pages of requests, and from their reports. The analyst works another audience."""

import pytest
from django.db import transaction

from dcr.hubs.builtin import BuiltinHub
from dcr.models import Request
from tests.dcr.test_roles_requests import LIST, READERS, ROLES, SECRET, SHEET
from tests.support.dcr_hub import approval, make_profile
from tests.support.surfaces import Case, ask, give_tokens
from tracker.models import Comment

PAGE = (302, *[200] * 6)
FORM, SENT = (302, 403, 403, 403, 403, 200, 200), (302, 403, 403, 403, 403, 302, 302)
FORM_OF_ONE, SENT_OF_ONE = (302, 404, 404, 404, 403, 200, 200), (302, 404, 404, 404, 403, 302, 302)
TYPED = {"added_attribute": "Title", "added_new": "Dr", "country": "ZW"}

CASES = [
    Case("dcr:home", "get", PAGE, shows=SECRET),
    Case("dcr:events", "get", PAGE, shows=SECRET),
    Case("dcr:report", "get", PAGE, shows="<td>ZW"),
    Case("dcr:request", "get", (302, 404, 404, 404, 200, 200, 200), shows=SECRET),
    Case("dcr:request", "post", SENT_OF_ONE, {"comment": "Seen."}),
    Case("dcr:new", "get", FORM),
    Case("dcr:new-profile", "get", FORM),
    Case("dcr:new-profile", "post", SENT, TYPED),
    Case("dcr:change", "get", FORM_OF_ONE),
    Case("dcr:change", "post", SENT_OF_ONE, TYPED),
    Case("dcr:correct", "get", FORM_OF_ONE),
    Case("dcr:correct", "post", SENT_OF_ONE, TYPED),
    Case("dcr:upload", "get", FORM),
    Case("dcr:upload", "post", FORM, {"file": SHEET}),
    Case("dcr:register", "get", FORM),
    Case("dcr:register", "post", SENT, {"change_request": "{in_hub}"}),
    Case("api:dcr-stages", "get", LIST, shows="submitted"),
    Case("api:dcr-report", "get", LIST, shows="ZW"),
    Case("api:dcr-export", "get", LIST, shows=SECRET),
]


@pytest.fixture
def known(cast, office):
    entity = make_profile(country="ZW", LastName=SECRET)
    office.answer(pk := office.ask(entity, country="ZW"), "VAS_IN_PROGRESS", responseComment=SECRET)
    in_hub = approval(BuiltinHub(), "", ("LastName", "", "Roy")).request
    return {"id": pk, "key": entity.removeprefix("entities/"), "type": "HCP", "kind": "csv", "in_hub": in_hub}


def test_each_role_gets_only_its_due(cast, known):
    give_tokens(cast, ROLES)
    for case in CASES:
        for role, status in zip(ROLES, case.statuses, strict=True):
            with transaction.atomic():
                response, which = ask(cast, role, case, known), (case.route, case.method, role)
                assert response.status_code == status, which
                if case.shows or role not in READERS:
                    assert ((case.shows or SECRET) in response.getvalue().decode()) == (role in READERS), which
                writes = case.method == "post" and role in ("steward", "admin")
                assert Request.objects.count() + Comment.objects.count() == 1 + writes, which
                transaction.set_rollback(True)
