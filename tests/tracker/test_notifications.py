"""Who is told of what, in the inbox."""

import pytest
from django.contrib.auth.models import Group, User
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from tests.support import racing
from tests.support.cast import SYSTEM
from tests.support.engine import configure, queue, refused, transition
from tests.support.receivers import later
from tests.support.rest import Caller, problem, read
from tests.tracker.test_api_schema import assert_shaped
from tracker.access import Access
from tracker.actions.assignment import assign
from tracker.actions.comments import add_comment, delete_comment
from tracker.actions.notifications import dispatch
from tracker.actions.notifications.inbox import mark_read
from tracker.actions.notifying import notify
from tracker.actions.overdue import mark_overdue
from tracker.actions.transitions import make_transition
from tracker.actions.watching import watch
from tracker.actions.work import working
from tracker.api import answers
from tracker.api import notifications as api
from tracker.models import Kind, Tracker
from tracker.models.notifications import Notice
from tracker.queries import events, notifications
from tracker.tasks import notifications as tasks

MARKUP = "<img src=x onerror=alert(1)>"


def inbox(actor):
    dispatch()
    return notifications.page(Access(actor), 1000)


def told():
    """Everyone's notices since the last call."""
    dispatch()
    found = sorted(Notice.objects.values_list("user__username", "reason"))
    Notice.objects.all().delete()
    return found


def storm(cast, size, prefix=""):
    return [result.item for result in cast.send(*({"alertkey": f"{prefix}{number}"} for number in range(size)))]


def test_an_assignee_or_their_group_hears_but_never_of_their_own_act(cast):
    item = cast.alert()
    assign(cast.supervisor, item, user="analyst")
    assert told() == [("analyst", "assigned")]
    assign(cast.analyst, item, group="analysts")
    assert told() == [("supervisor", "assigned")]
    make_transition(cast.analyst, item, "Investigate")
    assert told() == [("supervisor", "transitioned")]
    make_transition(cast.supervisor, item, "Escalate")
    assert told() == [("analyst", "transitioned")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@analyst", ["analyst"]),
        ("Ask (@Analyst), or else @auditor.", ["analyst", "auditor"]),
        ("@analysts @analyst @analyst", ["analyst"]),
        ("@zoë@example.com...", ["zoë@example.com"]),
        ("@stranger @feed @supervisor @nobody @analyst2 desk@analyst", []),
        ("@" * 50_000, []),
    ],
    ids=range(6),
)
def test_a_mention_reaches_those_who_may_see_the_item(cast, text, expected):
    User.objects.create(username="zoë@example.com", is_superuser=True)
    add_comment(cast.supervisor, cast.alert(), text)
    assert told() == [(name, "mentioned") for name in expected]


def test_one_change_is_one_notice(cast):
    item = cast.alert()
    make_transition(cast.analyst, item, "Investigate")
    watch(cast.analyst, item, True)
    make_transition(cast.supervisor, item, "Escalate", comment="@analyst, see this.")
    assert told() == [("analyst", "mentioned")]


def test_a_watcher_hears_from_then_on_but_not_of_reissues(cast):
    item = cast.alert()
    add_comment(cast.analyst, item, "Before")
    watch(cast.auditor, item, True)
    watch(cast.auditor, item, True)
    cast.send({}, {}, {"severity": "critical"}, {})
    add_comment(cast.analyst, item, "After")
    assert [(row["text"], row["comment"]) for row in inbox(cast.auditor)] == [
        ("analyst commented", "After"),
        ("feed raised its severity from medium to critical", None),
    ]
    watch(cast.auditor, item, False)
    add_comment(cast.analyst, item, "Later")
    assert len(inbox(cast.auditor)) == 2
    with refused(404, "not_found"):
        watch(cast.stranger, item, True)


def test_overdue_goes_to_the_assignee_then_an_owner_then_those_who_work_it(cast):
    def hearers(key, **assignee):
        item = cast.alert(alertkey=key)
        assign(cast.admin, item, **assignee)
        with later(hours=5):
            mark_overdue(SYSTEM)
        return [name for name, reason in told() if reason == "overdue"]

    assert hearers("a") == ["analyst", "supervisor"]
    configure(cast.tracker, owner_group=Group.objects.get(name="auditors"))
    assert hearers("b") == ["auditor"]
    configure(queue("Open"), owner_user=cast.user("stranger"))
    assert hearers("c") == ["auditor"]
    configure(queue("Open"), owner_user=cast.user("supervisor"))
    assert hearers("d") == ["supervisor"]
    assert hearers("e", user="analyst") == ["analyst"]


def test_overdue_reaches_whoever_had_the_item_then(cast):
    item = cast.alert()
    assign(cast.analyst, item, user="analyst")
    with later(hours=5):
        mark_overdue(SYSTEM)
        assign(SYSTEM, item, user="supervisor")
    assert told() == [("analyst", "overdue"), ("supervisor", "assigned")]


def test_a_move_reaches_whoever_had_the_item_then_also_after_a_backlog(cast, monkeypatch):
    monkeypatch.setattr(events, "_MOST_CHANGES", 1)
    item = cast.alert()
    make_transition(cast.analyst, item, "Investigate")
    make_transition(cast.admin, item, "Escalate")
    assign(cast.admin, item, user="supervisor")
    assert told() == [("analyst", "transitioned"), ("supervisor", "assigned")]


def test_a_group_that_had_the_item_hears_although_a_user_has_its_name(cast):
    User.objects.create(username="analysts", is_superuser=True)
    item = cast.alert()
    assign(cast.admin, item, group="analysts")
    told()
    make_transition(cast.analyst, item, "Investigate")
    assert ("supervisor", "transitioned") in told()


def test_a_message_waits_for_its_commit_and_follows_grants(cast):
    item, groups = cast.item(cast.alert()), Group.objects.values_list("pk", flat=True)
    with transaction.atomic():
        notify(item, "Undone", groups=groups)
        transaction.set_rollback(True)
    notify(item, "Look", users=[cast.stranger.user_id, cast.admin.user_id], groups=groups)
    assert told() == [(name, "message") for name in ("admin", "analyst", "auditor", "supervisor")]
    assert told() == []


def test_a_hook_does_not_tell_whoever_set_it_off(cast):
    configure(transition("Investigate"), notification_hooks='[{"name": "notify", "groups": ["analysts"]}]')
    make_transition(cast.analyst, cast.alert(), "Investigate")
    assert told() == [("supervisor", "message")]


def test_an_entry_that_names_an_invisible_item_is_not_told(cast):
    item, other = cast.alert(), Tracker.objects.get(name="System")
    for actor in (cast.auditor, cast.admin):
        watch(actor, item, True)
    with working(SYSTEM, item) as work:
        work.record(Kind.LINKED, {"link": "relates to", "item": 7}, other_audience=other.pk)
    assert (len(inbox(cast.admin)), Notice.objects.count()) == (1, 1)
    User.objects.filter(username="admin").update(is_superuser=False)
    cast.user("admin").groups.add(Group.objects.get(name="auditors"))
    assert (inbox(cast.admin), notifications.unread_count(Access(cast.admin))) == ([], 0)


def test_a_lost_grant_or_a_deleted_comment_leaves_the_inbox(cast):
    item = cast.alert()
    comment = add_comment(cast.analyst, item, "@auditor A secret")
    assert inbox(cast.auditor)[0]["comment"] == "@auditor A secret"
    delete_comment(cast.admin, item, comment.seq)
    assert inbox(cast.auditor)[0]["comment"] is None
    users = [cast.auditor.user_id, cast.analyst.user_id]
    assert list(notifications.unread_counts(users).values()) == [1, 0]
    cast.user("auditor").groups.clear()
    assert (inbox(cast.auditor), list(notifications.unread_counts(users).values())) == ([], [0, 0])


def test_a_storm_is_one_digest_that_buries_no_mention(cast):
    items = []
    for wave, size in enumerate([3, 150, 1]):
        items += storm(cast, size, f"{wave}-")
        add_comment(cast.admin, items[0], "@analyst")
        with later(hours=5):
            mark_overdue(SYSTEM)
        dispatch()
    (digest,) = (row for row in inbox(cast.analyst) if row["reason"] == "overdue")
    assert (digest["text"], digest["item"], len(digest["items"])) == ("154 items became overdue", None, 100)
    assert digest["items"][-1] == items[-1]
    assert len(inbox(cast.analyst)) == 4


def test_a_digest_that_grew_since_the_page_was_drawn_stays_unread(cast):
    item = cast.alert()
    for _ in range(6):
        add_comment(cast.admin, item, "@analyst")
    (seen,) = inbox(cast.analyst)
    add_comment(cast.admin, item, "@analyst")
    dispatch()
    mark_read(cast.analyst, through=seen["id"])
    assert [(row["count"], row["read"]) for row in inbox(cast.analyst)] == [(7, False)]


def test_a_storm_takes_no_more_queries_than_a_few_events(cast):
    def queries(size):
        storm(cast, size, f"{size}-")
        with later(hours=5):
            mark_overdue(SYSTEM)
        with CaptureQueriesContext(connection) as made:
            dispatch()
        return len(made)

    queries(6)
    assert queries(7) == queries(300)


def test_back_dated_history_is_not_news_but_a_backlog_is(cast):
    with later(days=-3):
        item = cast.alert()
        add_comment(cast.admin, item, "@auditor")
    assert told() == []
    add_comment(cast.admin, item, "@analyst")
    with later(days=3):
        assert told() == [("analyst", "mentioned")]


def test_old_notices_are_pruned(cast):
    add_comment(cast.admin, cast.alert(), "@analyst")
    for days, left in [(0, 1), (89, 1), (91, 0)]:
        with later(days=days):
            tasks.prune()
            assert len(inbox(cast.analyst)) == left


def test_rival_dispatchers_tell_once_and_miss_no_late_commit(committed_cast):
    cast = committed_cast
    early, late = storm(cast, 2)
    with transaction.atomic():
        add_comment(cast.admin, late, "@analyst")
        racing.finish([racing.start(lambda: add_comment(cast.admin, early, "@analyst"))])
        assert racing.together(4, dispatch) == [None] * 4
    assert [row["item"] for row in inbox(cast.analyst)] == [late, early]


def test_rest_lists_pages_and_marks_only_the_callers_notices(cast):
    item = cast.alert()
    for _ in range(3):
        add_comment(cast.admin, item, "@analyst @auditor")
    dispatch()
    analyst, auditor = Caller("analyst"), Caller("auditor")
    first = read(analyst.get("inbox/", page_size=2))
    assert_shaped(first, answers.page_of(api.Notice))
    ids = [row["id"] for row in first["results"] + read(analyst.client.get(first["next"]))["results"]]
    assert len(set(ids)) == 3
    assert read(auditor.post("inbox/read/", {"ids": ids}))["unread"] == 3
    assert read(analyst.post("inbox/read/", {"ids": []}))["unread"] == 3
    assert read(analyst.post("inbox/read/", {"ids": ids[:1]}))["unread"] == 2
    assert [row["id"] for row in read(analyst.get("inbox/", read="false"))["results"]] == ids[1:]
    assert read(analyst.post("inbox/read/", {})) == {"unread": 0, "email": True}
    assert read(auditor.post("inbox/state/", {"email": False}, "PATCH")) == {"unread": 3, "email": False}
    assert read(Caller("stranger").get("inbox/"))["results"] == []


def test_rest_watches_and_refuses(cast):
    route, auditor, reading = f"items/{cast.alert()}/watch/", Caller("auditor"), Caller("auditor", read_only=True)
    for method, watching in [("PUT", True), ("DELETE", False)]:
        assert read(auditor.post(route, "", method)) == read(reading.get(route)) == {"watching": watching}
    assert problem(Caller("stranger").get(route)) == (404, "not_found")
    for call in [(route, "", "PUT"), ("inbox/read/", {}), ("inbox/state/", {"email": False}, "PATCH")]:
        assert problem(reading.post(*call)) == (403, "read_only_token")
    assert problem(auditor.get("inbox/", read="perhaps")) == (400, "invalid_filter")
    assert problem(auditor.get("inbox/", unread="true")) == (400, "unknown_filter")
    for body in ({"ids": [10**30]}, {"ids": "all"}, {"id": 1}, []):
        assert problem(auditor.post("inbox/read/", body))[0] == 400


def test_the_page_shows_text_as_text_and_marks_notices_read(cast, client, settings):
    settings.SENDS_EMAIL = True
    User.objects.update(email="someone@example.com")
    assert client.get("/inbox/").status_code == 302
    client.force_login(cast.user("analyst"))
    assert "Nothing yet" in client.get("/inbox/").text
    item = cast.alert(sym=MARKUP, summary=MARKUP)
    for _ in range(3):
        add_comment(cast.admin, item, f"@analyst {MARKUP}")
    newest, middle, _ = inbox(cast.analyst)
    page = client.get("/inbox/").text
    assert (MARKUP in page, page.count(f'href="/?item={item}"')) == (False, 3)
    assert "Unread (2)" in client.post("/inbox/", {"read": middle["id"]}, follow=True).text
    assert "Nothing is unread" in client.post("/inbox/?show=unread", {"through": newest["id"]}, follow=True).text
    assert "Turn mail on" in client.post("/inbox/", {"email": "off"}, follow=True).text
    assert client.post("/inbox/", {"read": "x"}).status_code == client.get("/inbox/?before=x").status_code == 400
