"""What each role gets from the routes of requests and events. The analyst works another audience."""

import pytest
from django.db import transaction
from django.urls import reverse

from dcr.hubs.builtin import BuiltinHub
from dcr.models import Event, Request
from tests.support.dcr_hub import approval
from tests.support.dcr_requests import event, exceptions
from tests.support.rest import Caller
from tests.support.surfaces import Case, File, ask, give_tokens, signed_in

SECRET = "Zanzibar"
ROLES = ("anonymous", "stranger", "analyst", "onekey", "reader", "steward", "admin")
READERS = ROLES[-3:]
LIST = (401, *[200] * 6)
RAISE = (401, 403, 403, 403, 403, 201, 201)
NEW = {"type": "HCP", "country": "CA", "changes": [{"attribute": "LastName", "new": "Roy"}]}
SHEET = File("requests.csv", b"request,type,country,attribute,new\na,HCP,CA,LastName,Roy\n")

CASES = [
    Case("api:dcrs", "get", LIST, shows=SECRET),
    Case("api:dcrs", "post", RAISE, NEW),
    Case("api:dcr", "get", (401, 404, 404, 404, 200, 200, 200), shows=SECRET),
    Case("api:dcr-resubmit", "post", (401, 404, 404, 404, 403, 201, 201), {"comment": "Again."}),
    Case("api:dcr-register", "post", RAISE, {"change_request": "{in_hub}"}),
    Case("api:dcr-upload", "post", RAISE, {"file": SHEET}),
    Case("api:dcr-events", "get", LIST, shows=SECRET),
    Case("api:dcr-events", "post", (401, 403, 403, 202, 403, 403, 202), event("{client_id}", "VAS_FOUND")),
]


@pytest.fixture
def known(cast, office):
    pk = office.ask(LastName=SECRET)
    office.answer(pk, "VAS_IN_PROGRESS", responseComment=SECRET)
    in_hub = approval(BuiltinHub(), "", ("LastName", "", "Roy")).request
    return {"id": pk, "client_id": office.shown(pk)["request_client_id"], "in_hub": in_hub}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.method} {case.route}")
def test_each_role_gets_only_its_due(cast, known, case):
    give_tokens(cast, ROLES)
    for role, status in zip(ROLES, case.statuses, strict=True):
        with transaction.atomic():
            response = ask(cast, role, case, known)
            assert response.status_code == status, role
            if case.shows or role not in READERS:
                assert (SECRET in response.text) == (role in READERS), role
            if status >= 400:
                assert Request.objects.count() == Event.objects.count() == 1, role
            transaction.set_rollback(True)
    assert ask(cast, "admin", case, known, read_only=True).status_code == (200 if case.method == "get" else 403)


def test_items_and_their_panels_follow_the_same_grants_and_show_text_as_text(cast, office, doctor):
    pk = office.ask(doctor, LastName="<b>Roy</b>")
    office.post(event("<i>", "VAS_FOUND"))
    for role in ROLES[1:]:
        assert len(Caller(role).get("items/").json()["results"]) == (2 if role in READERS else 0), role
    client = signed_in(cast, "reader")
    request, exception = (
        client.get(reverse("item", args=[item]), headers={"X-Requested-With": "fetch"}).text
        for item in (pk, exceptions()[0].pk)
    )
    assert '<td class="muted">Silva</td><td>&lt;b&gt;Roy&lt;/b&gt;</td>' in request
    assert "The event is kept" in exception
