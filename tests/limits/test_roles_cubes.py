"""What each role gets from the routes of cubes, loads and rates."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from limits.actions.loads import NeedsConfirmation, load_facts
from tests.support.limits_cubes import make_cube, totals
from tests.support.surfaces import Case, File, ask, signed_in
from tracker.common.schedules import today

ROLES = ("anonymous", "nobody", "outsider", "viewer", "manager", "approver", "loader", "root")
FACTS = b"Desk,Book,Amount\nA,X,1\nA,Y,1\nB,X,1\n"
SHORT = b"Desk,Book,Amount\nA,X,7\n"
UPLOAD = {"file": File("facts.csv", FACTS), "as_of": "{day}"}
RATES = {"rates": [{"date": "{day}", "from": "EUR", "to": "USD", "rate": "1.1"}]}

LIST = (401, *[200] * 7)
READ = (401, 404, 404, 200, 200, 200, 404, 200)
KNOW = (404, 404, 200, 200, 200, 200, 200)


def loading(anonymous, done):
    return anonymous, 404, 404, 403, 403, 403, done, done


CASES = [
    Case("api:cubes", "get", LIST, shows="Positions"),
    Case("api:cube", "get", READ, shows="Exposure"),
    Case("api:cube-dates", "get", READ),
    Case("api:cube-facts", "post", loading(401, 201), UPLOAD),
    Case("api:cube-loads", "get", (401, *KNOW)),
    Case("api:cube-load", "get", (401, *KNOW)),
    Case("api:cube-load-confirm", "post", loading(401, 200)),
    Case("api:cube-load-withdraw", "post", loading(401, 200), {"reason": "Wrong"}),
    Case("api:cube-rates", "post", loading(401, 200), RATES),
    Case("api:rates", "get", LIST),
    Case("api:rates", "post", (401, *[403] * 6, 200), RATES),
    Case("limits:cubes", "get", (302, *[200] * 7), shows="Fresh"),
    Case("limits:cube", "get", (302, *KNOW), shows="Latest dates"),
    Case("limits:cube", "post", loading(302, 302), UPLOAD),
    Case("limits:load", "get", (302, *KNOW)),
    Case("limits:load", "post", loading(302, 302), {"reason": "Wrong"}),
]


def test_each_role_gets_what_its_grants_allow(risk):
    load_facts(risk.loader, risk.cube, FACTS, as_of=today())
    with pytest.raises(NeedsConfirmation) as waiting:
        load_facts(risk.loader, risk.cube, SHORT, as_of=today())
    known = {"server": "Risk", "name": "Positions", "id": waiting.value.load.pk, "day": today()}
    for case in CASES:
        for role, status in zip(ROLES, case.statuses, strict=True):
            with transaction.atomic():
                answer = ask(risk, role, case, known)
                transaction.set_rollback(True)
            assert answer.status_code == status, (case, role)
            if case.shows:
                assert (case.shows in answer.text) == (role in ("viewer", "manager", "approver", "root")), (case, role)
        if case.method == "post" and case.route.startswith("api:"):
            assert ask(risk, "root", case, known, read_only=True).status_code == 403, case


def test_a_file_is_sent_confirmed_and_withdrawn_on_the_pages(risk):
    client, page = signed_in(risk, "loader"), reverse("limits:cube", args=["Risk", "Positions"])

    def send(data):
        return client.post(page, {"file": SimpleUploadedFile("<b>.csv", data), "as_of": today()}, follow=True)

    assert "is not a number" in send(FACTS + b"C,X,lots\n").text
    assert "&lt;b&gt;.csv" in send(FACTS).text
    waiting = send(SHORT)
    assert "under half as many rows" in waiting.text
    assert "In force" in client.post(waiting.request["PATH_INFO"], {"confirm": ""}, follow=True).text
    assert totals(risk.cube) == {"A": 7}
    assert "Withdrawn" in client.post(waiting.request["PATH_INFO"], {"reason": "Cut short"}, follow=True).text
    assert totals(risk.cube) == {"A": 2, "B": 1}


@pytest.mark.parametrize("route", ["api:cubes", "limits:cubes"])
def test_listing_more_cubes_takes_no_more_queries(risk, route):
    client, counts = signed_in(risk, "root"), []
    for names in [], range(20):
        for name in names:
            make_cube(name=str(name))
        client.get(reverse(route))
        with CaptureQueriesContext(connection) as queries:
            assert client.get(reverse(route)).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
