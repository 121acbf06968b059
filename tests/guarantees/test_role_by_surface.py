"""What each role gets from every route. A route fails the walk unless it is here or in an app's test_roles file."""

import re
from importlib import import_module
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from tests.support.engine import configure
from tests.support.surfaces import Case, File, ask, give_tokens, routes, signed_in
from tests.support.viewers import DeskPage, Live, Subscriber
from tracker.actions.attachments import attach
from tracker.actions.comments import add_comment
from tracker.actions.links import add_links
from tracker.actions.notifications import dispatch
from tracker.actions.notifying import notify
from tracker.common.actor import Actor
from tracker.live.routing import routes as socket_routes
from tracker.models import Entry, Link, Token
from tracker.models.attachments import Attachment

SECRET = "Zanzibar"
ROLES = ("anonymous", "stranger", "feed", "auditor", "analyst", "admin")
READERS = ("auditor", "analyst", "admin")


PAGE, API = (302, 200, 200, 200, 200, 200), (401, 200, 200, 200, 200, 200)
READ, PUBLIC = (401, 404, 404, 200, 200, 200), (200,) * 6
ADMIN = (401, 403, 403, 403, 403, 200)
FILE = File("more.txt", b"More")


def work(status):
    return (401, 404, 404, 403, status, status)


CASES = [
    Case("desk", "get", PAGE, shows=SECRET),
    Case("desk", "get", (302, 404, 404, 200, 200, 200), shows=SECRET, query="item={item}"),
    Case("desk", "get", PAGE, shows="2 of 2", query="q=zanzibar"),
    Case("desk", "get", PAGE, shows="Late trades", query="tracker=LateTrade"),
    Case("desk-poll", "get", API, shows=SECRET),
    Case("desk-poll", "get", API, shows='"item":[{item},4]', query="item={item}"),
    Case("desk-navigation", "get", API, shows="Late trades"),
    Case("item", "get", READ, shows=SECRET),
    Case("item", "post", work(200), {"comment": "", "text": "Seen."}, SECRET),
    Case("item", "post", work(200), {"transition": "Investigate", "version": 1}, SECRET),
    Case("item", "post", work(200), {"assign": "group:analysts", "version": 1}, SECRET),
    Case("item", "post", work(200), {"unlink": "{other} contains"}, SECRET),
    Case("item", "post", (401, 404, 404, 403, 403, 200), {"delete_comment": 2}, SECRET),
    Case("item", "post", (401, 404, 404, 403, 403, 200), {"delete_attachment": "{attachment_id}"}, SECRET),
    Case("item", "post", work(200), {"override": ""}, SECRET),
    Case("item", "post", READ, {"watch": "on"}, SECRET),
    Case("lock", "post", work(204)),
    Case("create", "get", API, shows=SECRET, query="selected={item}"),
    Case("create", "post", (401, 404, 403, 403, 200, 200), {"tracker": "LateTrade", "summary": "By hand"}),
    Case("attach", "get", API, shows=SECRET, query="selected={item}"),
    Case("attach", "get", READ, query="item={item}"),
    Case("attach", "post", work(200), {"items": "{item}", "file": FILE}),
    Case("attachment", "get", (302, 404, 404, 200, 200, 200), shows=SECRET),
    Case("edit", "get", work(200)),
    Case("edit", "post", work(200), {"version": 1, "field-name": "a", "field-kind": "text", "field-value": "b"}),
    Case("link", "get", work(200)),
    Case("link", "post", work(200), {"link": "relates to", "numbers": "{other}"}),
    Case("move", "get", work(200), query="transition=Investigate"),
    Case("move", "post", work(200), {"transition": "Investigate", "version": 1}),
    Case("progress", "get", work(200)),
    Case("progress", "post", work(200), {"queue": "Escalated", "items": "{other}"}),
    Case("library", "get", PAGE, shows="Late trades"),
    Case("library", "get", (302, 404, 404, 200, 200, 200), query="item={item}"),
    Case("library", "get", (302, 404, 404, 200, 200, 200), query="tracker=LateTrade"),
    Case("inbox", "get", PAGE, shows=SECRET),
    Case("inbox", "post", (302,) * 6, {"through": 10**9}),
    Case("unread", "get", API, shows="1"),
    Case("tokens", "get", PAGE),
    Case("tokens", "post", PAGE, {"name": "Mine"}),
    Case("revoke-token", "post", (302, 404, 404, 404, 302, 302)),
    Case("change-password", "get", PAGE),
    Case("set-password", "get", PUBLIC),
    Case("login", "get", PUBLIC),
    Case("logout", "post", (302,) * 6),
    Case("healthz", "get", PUBLIC),
    Case("api:alerts", "post", (401, 404, 201, 403, 403, 201), {"tracker": "LateTrade", "sym": "BP.L"}),
    Case("api:items", "get", API, shows=SECRET),
    Case("api:items", "get", API, shows=SECRET, query="q=zanzibar"),
    Case("api:items", "post", (401, 404, 403, 403, 201, 201), {"tracker": "LateTrade", "summary": "By hand"}),
    Case("api:item", "get", READ, shows=SECRET),
    Case("api:item", "patch", work(200), {"payload": {"note": 1}}),
    Case("api:history", "get", READ, shows=SECRET),
    Case("api:item-alerts", "get", READ, shows=SECRET),
    Case("api:transitions", "get", READ),
    Case("api:transitions", "post", work(200), {"transition": "Investigate"}),
    Case("api:comments", "post", work(201), {"text": "Seen."}),
    Case("api:assignment", "get", READ),
    Case("api:assignment", "post", work(200), {"group": "analysts"}),
    Case("api:trackers", "get", API, shows='"count":2'),
    Case("api:lock", "post", work(200), {"override": False}),
    Case("api:lock", "delete", work(204)),
    Case("api:links", "get", READ, shows=SECRET),
    Case("api:links", "post", work(201), {"type": "relates to", "items": ["{other}"]}),
    Case("api:link", "delete", work(204)),
    Case("api:progress", "post", work(200), {"queue": "Escalated"}),
    Case("api:comment", "delete", (401, 404, 404, 403, 403, 204)),
    Case("api:attachments", "get", READ, shows=SECRET),
    Case("api:attachments", "post", work(201), {"file": FILE}),
    Case("api:attach-to-many", "post", work(201), {"items": "{item}", "file": FILE}),
    Case("api:attachment", "get", READ, shows=SECRET),
    Case("api:attachment", "delete", (401, 404, 404, 403, 403, 204)),
    Case("api:alertmanager", "post", (401, 404, 200, 403, 403, 200), {"alerts": []}),
    Case("api:changes", "get", API, shows=SECRET),
    Case("api:inbox", "get", API, shows=SECRET),
    Case("api:inbox-read", "post", API, {"through": 10**9}),
    Case("api:inbox-state", "get", API, shows='"unread":1'),
    Case("api:inbox-state", "patch", API, {"email": False}),
    Case("api:watch", "get", READ),
    Case("api:watch", "put", READ),
    Case("api:watch", "delete", READ),
    Case("api:comment-lengths", "get", API, shows="LateTrade"),
    Case("api:comment-lengths", "post", ADMIN, [{"tracker": "LateTrade", "transition": "Close", "min_comment": 5}]),
    Case("api:reopen-modes", "get", API, shows="LateTrade"),
    Case("api:reopen-modes", "post", ADMIN, [{"tracker": "LateTrade", "queue": "Closed", "mode": "never"}]),
    Case("api:link-types", "get", API),
    Case("api:schema", "get", API),
    Case("api:docs", "get", PAGE),
    Case("api:unknown", "get", (404,) * 6),
]
DIALOGS = ("create", "attach", "edit", "link", "move", "progress")
FETCHED = ("desk-poll", "desk-navigation", "item", "lock", "unread", *DIALOGS)


@pytest.fixture
def item(cast):
    configure(cast.tracker, locking=True, case=True)
    item_id, other = (cast.alert(sym=SECRET, alertkey=key, summary=SECRET, payload={"place": SECRET}) for key in "ab")
    add_comment(cast.analyst, item_id, SECRET)
    add_links(cast.analyst, item_id, "contains", [other])
    attach(cast.analyst, [item_id], SimpleUploadedFile(f"{SECRET}.txt", SECRET.encode()))
    notify(cast.item(item_id), SECRET, users=[cast.user(role).pk for role in ROLES[1:]])
    dispatch()
    give_tokens(cast, ROLES)
    return item_id


def call(cast, role, case, item, **token_options):
    known = {"item": item, "other": Link.objects.get().target_id, "attachment_id": Attachment.objects.get().pk}
    known |= {"id": Token.objects.filter(user__username="analyst").first().pk if case.route == "revoke-token" else item}
    known |= {"seq": 2, "name": "LateTrade", "uidb64": "MQ", "token": "wrong"}
    return ask(cast, role, case._replace(fetched=case.route in FETCHED), known, **token_options)


def test_the_table_has_every_route():
    ours = {name for name, _ in routes() if not name.startswith("admin:")}
    of_apps = (f"tests.{path.parent.name}.{path.stem}" for path in Path(__file__).parents[1].glob("*/test_roles*.py"))
    assert ours == {case.route for cases in (CASES, *(import_module(each).CASES for each in of_apps)) for case in cases}
    assert [str(route.pattern) for route in socket_routes] == ["ws/v1/items/", "ws/desk/", ""]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.method} {case.route} {case.query}")
def test_each_role_gets_only_its_due(cast, item, case):
    for role, status in zip(ROLES, case.statuses, strict=True):
        with transaction.atomic():
            response = call(cast, role, case, item)
            text = response.getvalue().decode()
            assert response.status_code == status, role
            assert role in READERS or SECRET not in text, role
            if case.shows:
                assert (case.shows.replace("{item}", str(item)) in text) == (role in READERS), role
            if status >= 400:
                assert Entry.objects.filter(item=item).count() == 4, role
            transaction.set_rollback(True)


def test_a_read_only_token_reads_everything_and_writes_nothing(cast, item):
    for case in CASES:
        if case.route.startswith("api:"):
            expected = case.statuses[-1] if case.method == "get" else 403
            assert call(cast, "admin", case, item, read_only=True).status_code == expected, case
    assert Entry.objects.count() == 6


@pytest.mark.parametrize("kind", [Subscriber, DeskPage])
def test_only_readers_hear_of_an_item_on_a_socket(cast, item, kind):
    live = Live()
    clients = {role: live.add(kind(Actor.of(cast.user(role)))) for role in ROLES[1:]}
    cast.alert(sym="Timbuktu")
    live.settle()

    for role, client in clients.items():
        heard = str(client.frames)
        assert (SECRET in heard, "Timbuktu" in heard) == (role in READERS,) * 2, role


def test_the_admin_is_for_superusers_alone_even_among_staff(cast, item):
    paths = [path for name, path in routes() if name.startswith("admin:") and "(?P" not in path]
    urls = ["/" + re.sub(r"<[^>]+>", str(item), path) for path in paths]
    assert len(urls) > 40
    for role in ROLES[:-1]:
        if role != "anonymous":
            user = cast.user(role)
            user.is_staff = True
            user.save()
        client = signed_in(cast, role)
        for url in urls:
            assert client.get(url).status_code in (302, 403, 405), (role, url)
    assert SECRET in signed_in(cast, "admin").get("/admin/tracker/item/").text
