"""What each role gets from views, groups and columns."""

from django.contrib.auth.models import Group
from django.db import transaction

from tests.support.surfaces import Case, ask, give_tokens
from tracker.actions.saved_views import save_view

SECRET = "Zanzibar"
ROLES = ("anonymous", "stranger", "feed", "auditor", "analyst", "admin")
ANYONE = (401, 200, 200, 200, 200, 200)
# The analyst shares the view with auditors.
READ = (401, 404, 404, 200, 200, 200)
VIEW = {"name": "Another", "query": "group=sym"}


def owner(status):
    return (401, 404, 404, 403, status, status)


CASES = [
    Case("desk-poll", "get", ANYONE, shows=SECRET, query="group=sym&unfold=none"),
    Case("desk-members", "get", ANYONE, shows="[{item}]", query=f"query=group%3Dsym&key={SECRET}"),
    Case("desk-members", "get", (401, *[400] * 5), query="query=group%3Dqueue&key=x"),
    Case("desk-columns", "get", ANYONE, shows=f"payload.{SECRET}"),
    Case("save-view", "get", ANYONE),
    Case("save-view", "post", ANYONE, VIEW),
    Case("change-view", "get", READ, shows=SECRET),
    Case("change-view", "post", owner(200), VIEW),
    Case("delete-view", "get", READ, shows=SECRET),
    Case("delete-view", "post", owner(200)),
    Case("api:item-groups", "get", ANYONE, shows=SECRET, query="group=sym"),
    Case("api:search-hints", "get", ANYONE, query="q=sevrity:high"),
    Case("api:views", "get", ANYONE, shows=SECRET),
    Case("api:views", "post", (401, *[201] * 5), VIEW),
    Case("api:view", "get", READ, shows=SECRET),
    Case("api:view", "patch", owner(200), VIEW),
    Case("api:view", "delete", owner(204)),
]


def test_each_role_gets_only_its_due(cast):
    cast.user("analyst").groups.add(Group.objects.get(name="auditors"))
    known = {
        "item": cast.alert(sym=SECRET, payload={SECRET: 1}),
        "id": save_view(cast.analyst, SECRET, "", "auditors").pk,
    }
    give_tokens(cast, ROLES)
    for case in CASES:
        for role, status in zip(ROLES, case.statuses, strict=True):
            with transaction.atomic():
                answer = ask(cast, role, case._replace(fetched=True), known)
                transaction.set_rollback(True)
            assert answer.status_code == status, (case, role)
            if case.shows:
                assert (case.shows.format(**known) in answer.text) == (role in ROLES[3:]), (case, role)
        if case.route.startswith("api:"):
            status = ask(cast, "analyst", case, known, read_only=True).status_code
            assert status == (200 if case.method == "get" else 403)
