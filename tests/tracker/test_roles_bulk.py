"""What each role gets from bulk work, export and context."""

import io
import zipfile

import pytest
from django.db import transaction

from tests.support.surfaces import Case, File, ask, give_tokens
from tracker.actions import bulk
from tracker.actions.bulk import orders
from tracker.models import Entry
from tracker.queries.bulk import Choice

SECRET = "Zanzibar"
ROLES = ("anonymous", "stranger", "auditor", "analyst", "supervisor", "admin")
READERS, OWNERS = ROLES[2:], ("analyst", "admin")
API, READ = (401, *[200] * 5), (401, 404, *[200] * 4)
OWN = (401, 404, 404, 200, 404, 200)
CHOSEN = {"items": ["{id}"]}


def work(status):
    return (401, 404, 403, status, status, status)


def started(action, **body):
    return Case(f"api:bulk-{action}", "post", work(202), CHOSEN | body)


OF_ITEMS = [
    Case("bulk-ask", "post", work(200), {"selected": "{id}"}, fetched=True),
    Case("bulk-ask", "post", work(200), {"matching": ""}, fetched=True),
    Case("bulk-start", "post", work(200), {"selected": "{id}", "comment": "Seen."}, fetched=True),
    Case("export", "get", (302, *[200] * 5), shows=SECRET),
    Case("api:export", "get", API, shows=SECRET),
    Case("api:export", "get", API, shows=SECRET, query="kind=xlsx"),
    Case("api:context", "get", READ, shows=SECRET),
    Case("api:bulk-count", "get", API, shows='"count":2'),
    Case("api:bulk-attach", "post", work(202), {"items": "{id}", "file": File("more.txt", b"More")}),
    started("assign", group="analysts"),
    started("comment", text="Seen."),
    started("link", type="relates to", item="{other}"),
    started("snooze", until_alert=True),
    started("tag", add=["late"]),
    started("transition", transition="Investigate"),
    started("wake"),
]
OF_JOBS = [
    Case("bulk-jobs", "get", (302, *[200] * 5), shows="Tag +"),
    Case("bulk-job", "get", (302, *OWN[1:]), shows="There is no item"),
    Case("bulk-job", "get", (302, *OWN[1:]), shows="not_found", query="kind=csv"),
    Case("bulk-job", "post", (302, 404, 404, 302, 404, 302)),
    Case("bulk-progress", "get", OWN, shows="no such item", fetched=True),
    Case("bulk-progress", "post", OWN, fetched=True),
    Case("api:bulk-jobs", "get", API, shows="Tag +"),
    Case("api:bulk-job", "get", OWN, shows="Tag +"),
    Case("api:bulk-cancel", "post", OWN),
    Case("api:bulk-skipped", "get", OWN, shows='not_found","detail":"There is no item'),
]
CASES = OF_ITEMS + OF_JOBS


def text_of(response):
    content = response.getvalue()
    if content.startswith(b"PK"):
        content = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    return content.decode()


@pytest.mark.parametrize(("cases", "allowed"), [(OF_ITEMS, READERS), (OF_JOBS, OWNERS)], ids=["items", "jobs"])
def test_each_role_gets_only_its_due(cast, cases, allowed):
    other, item = cast.alert(alertkey="1", summary=SECRET), cast.alert(alertkey="2")
    job = bulk.start(cast.analyst, orders.Tag(["seen"]), Choice([item, 10**12]))
    known = {"id": item if cases is OF_ITEMS else job.pk, "other": other, "action": "comment", "kind": "csv"}
    give_tokens(cast, ROLES)
    for case in cases:
        for role, status in zip(ROLES, case.statuses, strict=True):
            with transaction.atomic():
                response = ask(cast, role, case, known)
                text = text_of(response)
                assert response.status_code == status, (case, role, text[:300])
                assert not case.shows or (case.shows in text) == (role in allowed), (case, role)
                assert status < 400 or Entry.objects.count() == 3, (case, role)
                transaction.set_rollback(True)
    for case in cases:
        if case.route.startswith("api:"):
            expected = 200 if case.method == "get" else 403
            assert ask(cast, "admin", case, known, read_only=True).status_code == expected, case
