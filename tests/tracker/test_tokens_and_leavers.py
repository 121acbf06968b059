"""Tokens' lives, service accounts, and what ends with a user."""

from base64 import b64encode
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client

from tests.support.cast import SYSTEM
from tests.support.configuring import address
from tests.support.engine import chain_is_whole, configure, kinds, refused
from tests.support.receivers import later, mail_server
from tests.support.rest import ALERT, Caller, problem, read
from tests.support.signing_in import is_in
from tests.support.viewers import Live, Subscriber
from tracker import catalog
from tracker.access import token_actor
from tracker.actions.accounts import create_token, mailing
from tracker.actions.assignment import assign
from tracker.actions.delivering import sweep
from tracker.actions.locks import lock
from tracker.actions.transitions import make_transition
from tracker.common.errors import Invalid
from tracker.models import Account, Item, Token, Transition


def test_the_command_prints_a_token_with_a_name_and_an_end(cast):
    for options, days in (((), 365), (("--days", "7", "--name", "Trial"), 7)):
        call_command("token", "feed", *options, stdout=(out := StringIO()))
        token = Token.objects.get(digest=Token.digest_of(out.getvalue().removesuffix("\n")))
        assert (token.expires_at - token.created_at, token.state) == (timedelta(days=days), "valid")
    assert token.name == "Trial"
    for days in (0, 3651, "soon"):
        with refused(400, "invalid", "days"):
            create_token(SYSTEM, "feed", "Feed", days=days)


def test_a_token_warns_and_then_expires_on_rest_odata_and_an_open_socket(cast):
    caller, live = Caller("admin"), Live()
    basic = Client(headers={"Authorization": "Basic " + b64encode(f":{caller.secret}".encode()).decode()})
    socket = live.add(Subscriber(token_actor(caller.secret, catalog.current())))

    def answers():
        live.settle()
        return [caller.get("items/"), caller.post("alerts/", ALERT), caller.client.get("/odata/"), basic.get("/odata/")]

    end = f"{Token.objects.get().expires_at:%Y-%m-%dT%H:%M:%SZ}"
    assert {(each["Token-Expires"], "Token-Warning" in each) for each in answers()} == {(end, False)}
    with later(days=352):
        assert all(end in each["Token-Warning"] for each in answers())
        assert socket.closed_by is None
    with later(days=365):
        assert [each.status_code for each in answers()] == [401] * 4
        assert problem(caller.post("alerts/", ALERT)) == (401, "token_expired")
    assert socket.closed_by.code == "token_expired"


def test_last_use_is_written_once_a_minute_and_leaves_the_catalog_alone(cast):
    caller = Caller("feed")
    epoch = catalog.current().epoch
    assert Token.objects.get().last_used_at is None
    caller.post("alerts/", ALERT)
    first = Token.objects.get().last_used_at
    (row,) = read(caller.get("tokens/"))["results"]
    assert (Token.objects.get().last_used_at, catalog.current().epoch) == (first, epoch)
    assert first
    assert row["last_used_at"]
    assert caller.secret not in str(row)


def test_a_bearer_request_meets_no_session_and_borrows_none(cast, client):
    client.force_login(cast.user("admin"))
    answer = client.get("/api/v1/users/", headers={"Authorization": f"Bearer {Caller('feed').secret}"})
    assert (answer.status_code, hasattr(answer.wsgi_request, "session")) == (403, False)
    assert answer["X-Content-Type-Options"] == "nosniff"
    assert Caller("admin").client.get("/accounts/tokens/").status_code == 302


def test_an_expiry_is_told_once_to_whoever_minds_the_token(cast, apply, settings, client):
    apply(
        """
        users:
          - {username: feed, service: true, warn_user: auditor, warn_group: supervisors}
          - {username: auditor, email: auditor@example.com}
          - {username: supervisor, email: supervisor@example.com}
          - {username: analyst, email: analyst@example.com}
        """
    )
    for user in ("feed", "analyst", "stranger"):
        create_token(SYSTEM, user, f"Of {user}", days=100)
    with mail_server() as postbox:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT, settings.SENDS_EMAIL = "127.0.0.1", postbox.port, True
        for days, mails in ((85, 0), (87, 3), (88, 3)):
            with later(days=days):
                mailing.warn_of_expiry()
                sweep()
            assert len(postbox.mails) == mails
    told = {mail.recipients[0].partition("@")[0]: mail.get_content().split('"')[1] for mail in postbox.mails}
    assert told == {"auditor": "Of feed", "supervisor": "Of feed", "analyst": "Of analyst"}
    assert sorted(Item.objects.values_list("sym", "issue_count")) == [("feed", 1), ("stranger", 1)]
    client.force_login(cast.user("supervisor"))
    with later(days=88):
        assert "Of feed expires in" in client.get("/accounts/tokens/").text


def test_a_service_account_works_by_token_but_is_no_assignee(cast, apply, submit, client):
    declared = "users: [{username: bot, groups: [analysts], service: true, warn_group: auditors}]"
    assert "    service: true" in apply(declared)
    assert apply(declared) == []
    item = cast.alert()
    assert Caller("bot").post(f"items/{item}/comments/", {"text": "Seen."}).status_code == 201
    assert "bot" not in str(read(Caller("analyst").get(f"items/{item}/assignment/")))
    with refused(400, "invalid_assignee"):
        assign(cast.analyst, item, user="bot")
    assign(cast.analyst, item, user="supervisor")
    assert Caller("bot").post(f"items/{item}/transitions/", {"transition": "Investigate"}).status_code == 200
    assert cast.item(item).assignee_user.username == "supervisor"
    Transition.objects.filter(name="Escalate").update(assign_to=cast.user("bot"))
    with refused(409, "invalid_assignee"):
        make_transition(cast.analyst, item, "Escalate")

    client.post("/accounts/tokens/", {"name": "Made for it", "user": "bot", "days": "30"})
    assert Token.objects.get(name="Made for it").user.username == "bot"
    assert client.post("/accounts/tokens/", {"name": "Theirs", "user": "analyst"}).status_code == 400

    assert submit(cast.user("feed"), {"service": "on", "warn_user": cast.analyst.user_id}).status_code == 302
    assert Account.objects.get(user__username="feed", service=True).warn_user.username == "analyst"
    assert "both a service account" in submit(cast.user("bot"), {"is_superuser": "on"}).text
    for wrong, saying in (("bot, oidc_subject: x", "never signs in"), ("analyst, warn_user: admin", "Only a service")):
        with pytest.raises(Invalid, match=f"0.yaml.*{saying}"):
            apply(f"users: [{{username: {wrong}}}]")


@pytest.mark.parametrize("way", ["admin", "rest", "apply"])
def test_deactivation_ends_everything_for_good_and_shows_what_was_held(cast, apply, submit, client, way):
    configure(cast.tracker, locking=True)
    item = cast.alert()
    assign(cast.analyst, item, user="analyst")
    lock(cast.analyst, item)
    caller, browser, live = Caller("analyst"), Client(), Live()
    browser.force_login(cast.user("analyst"))
    socket = live.add(Subscriber(cast.analyst))
    leaves = "users: [{username: analyst, active: false}]"
    apply(leaves, dry_run=True)
    assert (is_in(browser), caller.get("items/").status_code) == (True, 200)

    if way == "admin":
        assert "Reassign them" in client.get(submit(cast.user("analyst"), {"is_active": None}).url).text
        assert "holds 1 open item." in client.get(address(cast.user("analyst"))).text
    elif way == "rest":
        assert read(Caller("admin").post("users/analyst/", {"active": False}, "PATCH"))["open_items"] == 1
    else:
        assert apply(leaves)[-1].endswith("1 open item. See and reassign them at /accounts/users/analyst/items/")

    live.settle()
    assert (socket.closed_by.status, cast.item(item).locked_by_id, kinds(item)[-1]) == (401, None, "unlocked")
    apply("users: [{username: analyst, active: true}]")
    assert (is_in(browser), caller.get("items/").status_code) == (False, 401)


def test_held_items_go_to_whoever_may_work_them(cast, client):
    configure(cast.tracker, locking=True)
    free, locked, closed = (cast.alert(alertkey=key, summary=f"Held {key}") for key in "abc")
    for item in (free, locked, closed):
        assign(cast.analyst, item, user="analyst")
    cast.close(closed)
    lock(cast.supervisor, locked)
    admin, page = Caller("admin"), "/accounts/users/analyst/items/"
    client.force_login(cast.user("admin"))
    assert [f"Held {key}" in client.get(page).text for key in "abc"] == [True, True, False]

    assert problem(admin.post("users/analyst/handover/", {"user": "nobody"})) == (400, "invalid_assignee")
    assert read(admin.post("users/analyst/handover/", {"group": "auditors"})) == {"reassigned": 0, "skipped": 2}
    assert "Reassigned 1 item." in client.post(page, {"to": "user:supervisor"}, follow=True).text
    holders = [cast.item(each).assignee_user.username for each in (free, locked, closed)]
    assert (holders, chain_is_whole(free)) == (["supervisor", "analyst", "analyst"], True)


@pytest.mark.parametrize("page", ["/accounts/logout/", "/admin/logout/"])
def test_signing_out_frees_ones_own_locks(cast, client, page):
    configure(cast.tracker, locking=True)
    mine, theirs = cast.alert(alertkey="a"), cast.alert(alertkey="b")
    lock(cast.admin, mine)
    lock(cast.analyst, theirs)
    client.force_login(cast.user("admin"))
    client.post(page, follow=True)
    assert [cast.item(each).locked_by_id for each in (mine, theirs)] == [None, cast.analyst.user_id]
    assert not is_in(client)
