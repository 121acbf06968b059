"""What each role gets from snoozing, tags, rules and suppressed alerts."""

import pytest
from django.db import transaction

from tests.support.rest import ALERT, Caller, problem, read
from tests.support.rules import HOUR, kept_ids, route, suppress
from tests.support.surfaces import Case, ask, give_tokens, signed_in
from tracker.common import clock
from tracker.models import Entry, Epoch
from tracker.models.rules import Suppression

SECRET = "Zanzibar"
ROLES = ("anonymous", "stranger", "feed", "auditor", "analyst", "supervisor")
READERS = ROLES[3:]

LIST, READ, WORK = (401, 200, 200, 200, 200, 200), (401, 404, 404, 200, 200, 200), (401, 404, 404, 403, 200, 200)
SET, MAKE = (401, 404, 404, 403, 403, 200), (401, 404, 403, 403, 403, 201)
PAGE, FORM, POSTED = (302, *LIST[1:]), (302, 404, 403, 403, 403, 200), (302, 404, 404, 403, 403, 302)
NEW = {"tracker": "LateTrade", "name": "New", "condition": "sym:A"}
WINDOW = NEW | {"reason": "Upgrade.", "ends_at": "{end}"}
TYPED = {"save": "", "kind": "rule", "owner": "group:analysts"}

CASES = [
    Case("api:snooze", "post", WORK, {"until_alert": True}),
    Case("api:snooze", "delete", WORK),
    Case("api:tags", "post", WORK, {"add": ["vip"]}),
    Case("api:suppressions", "get", LIST, shows=SECRET, query="state=active&tracker=LateTrade"),
    Case("api:suppressions", "post", MAKE, WINDOW),
    Case("api:suppression", "get", READ, shows=SECRET),
    Case("api:suppression", "patch", SET, {"reason": "Longer."}),
    Case("api:end-suppression", "post", SET),
    Case("api:release-all", "post", WORK),
    Case("api:suppressed-alerts", "get", LIST, shows=SECRET, query="rule={suppression}&state=held"),
    Case("api:release", "post", WORK, {"alerts": ["{alert}"]}),
    Case("api:routing-rules", "get", LIST, shows=SECRET),
    Case("api:routing-rules", "post", MAKE, NEW | {"severity": "low"}),
    Case("api:routing-rule", "get", READ, shows=SECRET),
    Case("api:routing-rule", "patch", SET, {"active": False}),
    Case("api:routing-rule", "delete", (*SET[:-1], 204)),
    Case("api:rule-preview", "post", (*MAKE[:-1], 200), {"tracker": "LateTrade", "condition": ""}),
    Case("suppressions", "get", PAGE, shows=SECRET),
    Case("suppression", "get", (302, *READ[1:]), shows=SECRET),
    Case("suppression", "post", POSTED, {"end": ""}),
    Case("suppression", "post", (302, 404, 404, 403, 302, 302), {"one": "{alert}"}),
    Case("new-suppression", "get", FORM, query="tracker=LateTrade"),
    Case("new-suppression", "post", (*FORM[:-1], 302), WINDOW | TYPED, query="tracker=LateTrade"),
    Case("edit-suppression", "post", POSTED, WINDOW | TYPED),
    Case("routing-rules", "get", PAGE, shows=SECRET),
    Case("routing-rules", "post", POSTED, {"rule": "{routing}", "delete": ""}),
    Case("new-routing-rule", "get", FORM, query="tracker=LateTrade"),
    Case("edit-routing-rule", "post", POSTED, NEW | {"save": "", "tags": "a b", "active": "True"}),
]


@pytest.fixture
def known(cast):
    ids = {"id": cast.alert(sym=SECRET), "suppression": suppress(cast, name=SECRET).pk}
    ids["routing"] = route(cast, SECRET, tags=["a"]).pk
    cast.send({"summary": SECRET})
    give_tokens(cast, ROLES)
    return ids | {"alert": kept_ids()[0], "end": (clock.now() + HOUR).isoformat()}


def test_each_role_gets_only_its_due(cast, known):
    def state():
        return Entry.objects.count(), Epoch.objects.get().value

    before = state()
    for case in CASES:
        for role, status in zip(ROLES, case.statuses, strict=True):
            with transaction.atomic():
                response = ask(cast, role, case, known)
                assert response.status_code == status, (case, role)
                assert role in READERS or SECRET not in response.text, (case, role)
                assert role not in READERS or case.shows in response.text, (case, role)
                assert status < 400 or state() == before, (case, role)
                transaction.set_rollback(True)


def test_a_read_only_token_writes_nothing(cast, known):
    for case in CASES:
        if case.route.startswith("api:") and case.method != "get":
            assert ask(cast, "supervisor", case, known, read_only=True).status_code == 403, case


def test_rest_answers_suppressed_and_refuses_bad_input(cast, known):
    feed, lead = Caller("feed"), Caller("supervisor")
    assert read(feed.post("alerts/", ALERT)) == {"outcome": "suppressed", "item": None}
    rule = f"suppressions/{known['suppression']}/"
    assert read(lead.get(rule))["held"] == 2
    for body in ({"ends_at": "9999-12-31T23:59:59-12:00"}, {"starts_at": "0001-01-01T00:00:00Z"}, {"name": "a\nb"}):
        assert problem(lead.post(rule, body, "PATCH"))[0] == 400
    for query in ({"state": "odd"}, {"tracker": "\0"}, {"rule": "x"}):
        assert problem(lead.get("suppressed-alerts/", **query))[0] == 400
    assert problem(lead.post(f"items/{known['id']}/snooze/", {"until": "0001-01-01T00:00:00+09:00"}))[0] == 400


def test_the_form_previews_without_saving_and_says_what_is_wrong(cast, known):
    client, url = signed_in(cast, "supervisor"), "/rules/suppressions/new/?tracker=LateTrade"
    shown = client.post(url, {"preview": "", "condition": f"sym:{SECRET}"})
    assert (shown.status_code, "<b>1</b> of the last 2 alerts" in shown.text) == (200, True)
    for condition, saying in (("sevrity:low", "did you mean severity"), ("\0", "NUL")):
        refused = client.post(url, WINDOW | TYPED | {"ends_at": known["end"], "condition": condition})
        assert (refused.status_code, saying in refused.text) == (400, True)
    assert Suppression.objects.count() == 1
