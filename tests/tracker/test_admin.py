"""The admin through its forms, as a browser would submit them."""

import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tests.support.cast import SYSTEM
from tests.support.configuring import Filled, address, group, queue, refusal, saved
from tracker import catalog
from tracker.access import Access
from tracker.actions import accounts
from tracker.actions.ingest import ingest
from tracker.admin.base import ConfigurationAdmin, ReadOnlyAdmin
from tracker.configfile import export
from tracker.models import Alert, Calendar, Item, LinkType, Queue, RejectedAlert, Resolution, Token, Tracker, Transition
from tracker.models.webhooks import Webhook

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def client(cast, client):
    client.force_login(cast.user("admin"))
    return client


def test_every_page_either_writes_through_the_action_or_only_reads():
    pages = admin.site._registry
    assert set(pages) >= {Tracker, Queue, Transition, Resolution, Calendar, LinkType, User, Group, Token, Item}
    assert all(isinstance(page, ConfigurationAdmin | ReadOnlyAdmin) for page in pages.values())


def test_only_superusers_get_in(cast):
    ingest(cast.feed, [b"{"])
    User.objects.filter(username="supervisor").update(is_staff=True)
    visitor, staff = Client(), Client()
    staff.force_login(cast.user("supervisor"))
    for page in ("/admin/", address(cast.tracker), address(RejectedAlert.objects.get(), "raw")):
        assert visitor.get(page, follow=True).redirect_chain[-1][0] == f"{reverse('login')}?next={page}"
        assert staff.get(page, follow=True).status_code == 403
    assert staff.post(address(Group), {"name": "mine"}, follow=True).status_code == 403


def test_users_text_stays_text_on_every_page(cast, client):
    ingest(cast.feed, [f'{{"tracker": "{MARKUP}", "sym": "x"}}'.encode()])
    cast.alert(sym=MARKUP, summary=MARKUP)
    accounts.create_token(cast.admin, "feed", MARKUP)
    rows = [cast.tracker, queue("Closed"), Transition.objects.get(name="Return"), Resolution.objects.first()]
    for row in (*rows, group("analysts")):
        type(row).objects.filter(pk=row.pk).update(name=MARKUP)
    rows += [Calendar.objects.create(name=MARKUP), LinkType.objects.create(name=MARKUP, complement="of")]
    Transition.objects.update(hooks=f'[{{"name": "comment", "text": "</textarea>{MARKUP}"}}]')
    listed = {type(row) for row in rows} | {User, Group, Token, Item, RejectedAlert}
    pages = [address(model, "changelist") for model in listed]
    pages += [address(row) for row in (*rows, group(MARKUP), cast.user("analyst"), RejectedAlert.objects.get())]
    pages += [address(Queue), address(Resolution), address(rows[2], "delete"), address(cast.tracker, "delete")]
    for page in pages:
        response = client.get(page, follow=True)
        assert response.status_code == 200
        assert "&lt;img" in response.text, page
        assert "<img src=x" not in response.text, page


def test_what_no_browser_would_send_is_refused(cast, client):
    for model in (User, Webhook, Queue):
        page = client.get(address(model))
        nonsense = dict.fromkeys(re.findall(r'<select[^>]* name="([^"]+)"', page.text), "x")
        assert re.search("valid (choice|value)", refusal(client.post(address(model), Filled(page).data | nonsense)))
        assert client.get(address(model), nonsense).status_code == 200
    users = address(User, "changelist")
    assert client.post(users, {"action": "unlock", "_selected_action": "x"}).status_code == 400
    search = {"app_label": "tracker", "model_name": "token", "field_name": "user", "term": "\0"}
    assert client.get("/admin/autocomplete/", search).status_code == 400


def test_a_list_is_filtered_by_what_it_offers_and_never_by_a_secret(cast, client):
    for model, column in ((User, "password"), (Token, "digest"), (Webhook, "secret"), (Webhook, "url")):
        assert client.get(address(model, "changelist"), {f"{column}__startswith": "a"}).status_code == 400
    for model, page in admin.site._registry.items():
        if page.list_filter:
            listing = client.get(address(model, "changelist")).context["cl"]
            offered = [name for each in listing.filter_specs for name in each.expected_parameters()]
            assert all(page.lookup_allowed(name, "1") for name in offered), offered


def test_a_new_tracker_needs_only_a_name(cast, submit):
    assert saved(submit(Tracker, {"name": "Spoofing", "grant_raise": group("feeds").pk}))
    tracker = Tracker.objects.get(name="Spoofing")
    assert [(each.name, each.from_queue.name, each.to_queue.name) for each in tracker.transitions.all()] == [
        ("Close", "Open", "Closed")
    ]
    assert tracker.created_by == "admin"
    assert cast.item(cast.alert(tracker="Spoofing")).queue.name == "Open"


def test_a_failed_check_keeps_what_was_typed(submit):
    typed = {"name": "Spoofing", "queues-1-name": "Done", "queues-1-state": ["none"], "queues-0-ttl": "90m"}
    response = submit(Tracker, typed)
    assert "needs at least one final queue" in refusal(response)
    assert Filled(response).data.items() >= typed.items()
    assert not Tracker.objects.filter(name="Spoofing").exists()


def test_saving_an_untouched_page_writes_nothing(cast, submit):
    Tracker.objects.update(description="Two\nlines")
    epoch = catalog.current().epoch
    rows = [*Tracker.objects.all(), queue("Open"), queue("Closed"), Transition.objects.get(name="Return")]
    for row in (*rows, Resolution.objects.first(), cast.user("supervisor"), group("analysts")):
        assert saved(submit(row, {}))
    assert catalog.current().epoch == epoch


def test_an_old_page_does_not_undo_a_newer_change(cast, client, submit):
    old = Filled(client.get(address(cast.tracker))).data | {"display_name": "Typed"}
    assert saved(submit(cast.tracker, {"grant_view": None}))
    response = client.post(address(cast.tracker), old)
    assert "changed while the page was open" in refusal(response)
    assert Filled(response).data["display_name"] == "Typed"
    assert not Access(cast.auditor).sees(cast.tracker.pk)


def test_a_page_whose_queue_has_gone_says_so(cast, client):
    old = Filled(client.get(address(cast.tracker))).data
    client.post(address(queue("Escalated"), "delete"), {"post": "yes"})
    response = client.post(address(cast.tracker), old)
    assert "changed while the page was open" in response.text


def test_the_initial_queue_is_replaced_in_one_go(cast, submit):
    changes = {
        "queues-TOTAL_FORMS": 5,
        "queues-0-DELETE": "on",
        "queues-4-name": "Triage",
        "queues-4-state": "initial",
    }
    assert "'Investigate' uses a queue that is being deleted" in refusal(submit(cast.tracker, changes))
    assert saved(submit(cast.tracker, changes | {"transitions-0-source": "queues-4"}))
    assert [each.name for each in cast.tracker.queues.all()] == ["Investigating", "Escalated", "Closed", "Triage"]
    assert Transition.objects.get(name="Investigate").from_queue == cast.item(cast.alert()).queue


def test_turning_reissues_off_frees_the_keys(cast, submit):
    item = cast.alert()
    assert saved(submit(cast.tracker, {"reissues": None}))
    assert cast.item(item).reissue_key is None


def test_a_queue_page_sets_its_looks_groups_and_resolutions(cast, submit):
    changes = {"color": "#123456", "groups": group("supervisors").pk, "resolutions-2-DELETE": "on"}
    assert saved(submit(queue("Closed"), changes | {"resolutions-TOTAL_FORMS": 4, "resolutions-3-name": "Late"}))
    closed = queue("Closed")
    assert (closed.color, closed.modified_by) == ("#123456", "admin")
    assert [each.name for each in closed.resolutions.all()] == ["Resolved", "Raised in Error", "Late"]
    assert catalog.current().queue_groups[closed.pk] == {group("supervisors").pk}


def test_the_checks_of_files_hold_in_forms(cast, submit):
    cast.close(cast.alert())
    system = Tracker.objects.get(builtin="system")
    new_path = {"tracker": cast.tracker.pk, "name": "Go", "from_queue": queue("Open").pk}
    before = export(SYSTEM)
    for row, changes, message in [
        (queue("Escalated"), {"state": "initial"}, "exactly one initial queue"),
        (queue("Closed"), {"state": "none"}, "holds items"),
        (queue("Closed"), {"reopen": "named"}, "needs a reopen_queue"),
        (queue("Closed"), {"resolutions-0-DELETE": "on"}, "items or their history use it"),
        (queue("Open"), {"ttl": "0m"}, "more than zero"),
        (queue("Open"), {"ttl": "soon"}, "Write a time with its unit"),
        (queue("Open"), {"name": "Closed"}, "already exists"),
        (queue("Open"), {"resolutions-TOTAL_FORMS": 1, "resolutions-0-name": "Done"}, "cannot have resolutions"),
        (cast.tracker, {"transitions-0-source": "queues-3"}, "a final queue"),
        (cast.tracker, {"transitions-0-source": ""}, "needs both queues"),
        (cast.tracker, {"queues-0-position": 2**40}, "less than or equal to"),
        (Transition, new_path | {"to_queue": system.queues.last().pk}, "in another tracker"),
        (system, {"name": "Mine"}, "built in"),
        (cast.user("admin"), {"is_superuser": None}, "last active superuser"),
    ]:
        assert message in refusal(submit(row, changes))
    assert export(SYSTEM) == before


def test_what_is_in_use_is_not_deleted(cast, client):
    cast.close(cast.alert())
    in_use = [cast.tracker, queue("Closed"), queue("Investigating"), queue("Open"), cast.user("analyst")]
    in_use += [Resolution.objects.get(name="Resolved"), group("supervisors")]
    for row in (*in_use, Tracker.objects.get(builtin="system")):
        response = client.post(address(row, "delete"), {"post": "yes"}, follow=True)
        assert [message.level_tag for message in response.context["messages"]] == ["error"]
        assert type(row).objects.filter(pk=row.pk).exists()


def test_an_administrator_is_not_deleted_while_they_are_the_last(cast, client):
    response = client.post(address(cast.user("admin"), "delete"), {"post": "yes"}, follow=True)
    assert "is the last active superuser" in response.text
    assert User.objects.filter(username="admin").exists()


def test_what_is_not_in_use_is_deleted(cast, client):
    accounts.create_token(cast.admin, "stranger", "Spare")
    Queue.objects.filter(pk=queue("Closed").pk).update(reopen="named", reopen_queue=queue("Open"))
    for row in (queue("Escalated"), cast.user("stranger"), group("feeds"), cast.tracker):
        assert client.get(address(row, "delete")).status_code == 200
        client.post(address(row, "delete"), {"post": "yes"})
        assert not type(row).objects.filter(pk=row.pk).exists()


def test_a_new_user_lands_on_a_link_that_sets_their_password(client, submit, settings):
    response = submit(User, {"username": "newcomer", "groups": group("analysts").pk})
    user = User.objects.get(username="newcomer", groups__name="analysts")
    assert response.url == address(user)
    link = client.get(response.url).context["password_link"]
    assert link.startswith("http://testserver/")
    assert Client().get(link, follow=True).context["validlink"]
    settings.PUBLIC_URL = "https://desk.example.com"
    assert client.get(response.url).context["password_link"].startswith("https://desk.example.com/")


def test_a_group_page_sets_its_members(cast, submit):
    many = User.objects.bulk_create(User(username=f"user{number}") for number in range(1100))
    assert saved(submit(group("analysts"), {"members": [cast.stranger.user_id, *(user.pk for user in many)]}))
    assert Access(cast.stranger).works(cast.tracker.pk)
    assert not Access(cast.analyst).works(cast.tracker.pk)


def test_tokens_are_revoked_from_their_list(cast, client):
    for name in ("Kept", "Leaked"):
        accounts.create_token(cast.admin, "feed", name)
    chosen = {"action": "revoke", "_selected_action": Token.objects.get(name="Leaked").pk}
    assert "Revoked 1 token." in client.post(address(Token, "changelist"), chosen, follow=True).text
    assert [token.name for token in Token.objects.all()] == ["Kept"]


def test_last_triggered_is_the_newest_alert(cast, client):
    cast.alert()
    cast.alert()
    listed = client.get(address(Tracker, "changelist")).context["cl"].result_list
    newest = Alert.objects.latest("pk").received_at
    assert {each.name: each.newest_alert_at for each in listed if each.newest_alert_at} == {"LateTrade": newest}


def test_items_are_listed_without_a_count_and_open_on_the_desk(cast, client):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            client.get(address(Item, "changelist"))
        return [query["sql"] for query in captured]

    item = cast.item(cast.alert())
    few = queries()
    cast.send(*({"sym": f"S{number}"} for number in range(60)))
    assert len(queries()) == len(few)
    assert not any("COUNT(" in query for query in few)
    for term in (f"#{item.pk}", "VOD.L"):
        assert list(client.get(address(Item, "changelist"), {"q": term}).context["cl"].result_list) == [item]
    assert client.get(address(item)).url == f"/?item={item.pk}"
    assert client.post(address(item, "delete"), {"post": "yes"}).status_code == 403


def test_a_rejected_alert_is_downloaded_and_never_shown(cast, client):
    raw = b"<script>secret\xff\x00</script>"
    ingest(cast.feed, [raw])
    rejected = RejectedAlert.objects.get()
    assert "secret" not in client.get(address(rejected)).text
    response = client.get(address(rejected, "raw"))
    assert (response.content, response["Content-Type"]) == (raw, "application/octet-stream")
    assert response["Content-Disposition"].startswith("attachment")
