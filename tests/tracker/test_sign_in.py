"""Passwords, lockout, the second factor and mailed links."""

import re
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import StringIO
from time import sleep

import pytest
from allauth.mfa.models import Authenticator
from axes.models import AccessAttempt
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection
from django.db.models import F
from django.test import Client

from tests.support.cast import SYSTEM
from tests.support.engine import refused
from tests.support.receivers import later, mail_server
from tests.support.rest import Caller, problem, read
from tests.support.signing_in import PASSWORD, App, enrol, is_in, set_password, sign_in
from tracker.actions.accounts import lockout, mailing, password_link
from tracker.actions.delivering import sweep
from tracker.models import Account
from tracker.models.audit import ConfigurationChange
from tracker.models.outbox import Delivery

CODE = "/accounts/login/code/"


@pytest.fixture
def people(cast):
    User.objects.update(password=make_password(PASSWORD))
    User.objects.filter(username="analyst").update(email="analyst@example.com")
    return cast


@pytest.fixture
def postbox(people, settings):
    with mail_server() as postbox:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", postbox.port
        settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "https://desk.example.com"
        yield postbox


def fail(username, times=5, **options):
    return [sign_in(Client(), username, "wrong", **options) for _ in range(times)]


def said(response):
    return response.status_code, re.findall(r'role="alert">([^<]+)', response.text)


def command(*arguments):
    call_command(*arguments, stdout=(out := StringIO()), stderr=StringIO())
    return out.getvalue().strip()


def mailed_link(mail):
    return re.search(r"https://desk\.example\.com(/accounts/password/\S+)", mail.get_content())[1]


def test_sign_in_leads_on_only_within_this_site(people):
    assert sign_in(Client(), "analyst", next="/inbox/?a=1").url == "/inbox/?a=1"
    for onward in ("https://elsewhere.example/", "//elsewhere.example", "/a\nb"):
        assert sign_in(Client(), "analyst", next=onward).url == sign_in(Client(), "analyst").url
    assert [sign_in(Client(), name).status_code for name in ("a\0b", "a" * 5000, "")] == [200] * 3


def test_five_failures_lock_one_name_at_one_address_and_say_nothing_of_the_account(people):
    assert [said(each) for each in fail("admin", 6)] == [said(each) for each in fail("nobody", 6)]
    assert sign_in(Client(), "admin").status_code == 429
    assert (
        Client().post("/admin/login/", {"username": "admin", "password": PASSWORD}).url.startswith("/accounts/login/")
    )

    assert sign_in(Client(), "admin", address="192.0.2.2").status_code == 302
    assert sign_in(Client(), "analyst").status_code == 302
    assert sign_in(Client(), "admin").status_code == 429
    assert "wrong" not in str(list(AccessAttempt.objects.values()))


@pytest.mark.parametrize(("failing", "locked"), [("2001:db8::1", "2001:db8::2"), ("unknown", "")])
def test_an_address_is_what_one_machine_can_choose_from(people, failing, locked):
    fail("admin", address=failing)
    assert sign_in(Client(), "admin", address=locked).status_code == 429
    assert sign_in(Client(), "admin", address="2001:db8:0:1::1").status_code == 302


def test_a_lockout_ends_in_time_by_command_and_in_the_admin(people, client):
    client.force_login(people.user("admin"))
    chosen = {"action": "unlock", "_selected_action": people.analyst.user_id}
    for unlock in (
        lambda: AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=15)),
        lambda: command("unlock", "analyst"),
        lambda: client.post("/admin/auth/user/", chosen),
        lambda: Caller("admin").post("users/analyst/lockout/", {}, "DELETE"),
    ):
        fail("analyst")
        assert "Locked out at 192.0.2.1" in client.get(f"/admin/auth/user/{people.analyst.user_id}/change/").text
        assert sign_in(Client(), "analyst").status_code == 429
        unlock()
        assert sign_in(Client(), "analyst").status_code == 302


def test_guesses_that_arrive_together_are_all_counted(transactional_db):
    checked = []

    def guess(number):
        try:
            lockout.attempt("admin", "192.0.2.1", lambda: checked.append(number) or sleep(0.02))
        except lockout.LockedOut:
            pass
        finally:
            connection.close()

    with ThreadPoolExecutor(10) as threads:
        list(threads.map(guess, range(10)))
    assert len(checked) == 5


def test_neither_a_link_nor_the_change_page_gets_round_a_lockout(people, client):
    sign_in(client, "analyst")
    typed = {"old_password": "wrong", "new_password1": "other long words", "new_password2": "other long words"}
    for _ in range(5):
        client.post("/accounts/password/", typed, REMOTE_ADDR="192.0.2.1")
    right = client.post("/accounts/password/", typed | {"old_password": PASSWORD}, REMOTE_ADDR="192.0.2.1")
    assert "too many failed attempts" in right.text

    set_password(visitor := Client(), password_link(SYSTEM, people.user("analyst")))
    assert not is_in(visitor)


def test_a_second_factor_is_asked_for_and_each_code_works_once(people, client):
    sign_in(client, "analyst")
    sign_in(earlier := Client(), "analyst")
    offered = App.reading(client.get("/accounts/second-factor/").text)
    assert offered.key not in str([each.get_decoded() for each in Session.objects.all()])
    assert client.post("/accounts/second-factor/", {"code": "no"}).status_code == 400
    app, codes = enrol(client)
    assert (is_in(client), is_in(earlier)) == (True, False)
    assert app.key not in str(list(Authenticator.objects.values()))

    for code in (app.code(1), codes[0]):
        first, second = Client(), Client()
        assert [sign_in(each, "analyst", next="/inbox/").url for each in (first, second)] == [CODE] * 2
        assert (is_in(first), first.get("/api/v1/items/").status_code) == (False, 401)
        assert first.post(CODE, {"code": code}).url == "/inbox/"
        assert second.post(CODE, {"code": code}).status_code == 400
        assert (is_in(first), is_in(second)) == (True, False)
    with later(minutes=11):
        assert second.post(CODE, {"code": codes[1]}).url == "/accounts/login/"

    renewed = re.findall(r"\d{4}-\d{4}-\d{4}", client.post("/accounts/second-factor/", {"code": codes[1]}).text)
    assert client.post("/accounts/second-factor/", {"code": codes[2], "remove": ""}).status_code == 400
    client.post("/accounts/second-factor/", {"code": renewed[0], "remove": ""})
    assert sign_in(Client(), "analyst").url != CODE


def test_setting_up_a_second_factor_takes_the_password_and_a_key_that_nobody_saw_before(people, client):
    sign_in(client, "analyst")
    page = "/accounts/second-factor/"
    glimpsed, app = (App.reading(client.get(page).text) for _ in range(2))
    assert glimpsed.key != app.key
    for given in ({}, *[{"password": "wrong"}] * 5, {"password": PASSWORD}):
        answer = client.post(page, {"code": app.code(), **given})
        assert (answer.status_code, App.reading(answer.text).key) == (400, app.key)
    assert "too many failed attempts" in answer.text
    assert not Authenticator.objects.exists()


@pytest.mark.parametrize("by_link", [False, True])
def test_setting_a_password_undoes_nothing_that_an_administrator_did_meanwhile(people, client, monkeypatch, by_link):
    def hash_slowly(password):
        User.objects.filter(username="admin").update(is_active=False, is_superuser=False)
        return make_password(password)

    sign_in(client, "admin")
    monkeypatch.setattr("django.contrib.auth.base_user.make_password", hash_slowly)
    if by_link:
        set_password(client, password_link(SYSTEM, people.user("admin")), "other long words")
    else:
        typed = dict.fromkeys(("new_password1", "new_password2"), "other long words")
        client.post("/accounts/password/", {"old_password": PASSWORD, **typed})
    user = people.user("admin")
    assert (user.check_password("other long words"), user.is_active, user.is_superuser) == (True, False, False)


def test_wrong_codes_lock_every_address_and_the_password_does_not_clear_them(people, client):
    sign_in(client, "admin")
    _, codes = enrol(client)
    for number in range(5):
        sign_in(guesser := Client(), "admin", address=f"192.0.2.{number}")
        assert guesser.post(CODE, {"code": "1"}).status_code == 400
    assert guesser.post(CODE, {"code": codes[0]}).status_code == 429
    assert command("unlock", "admin") == "admin is unlocked."
    guesser.post(CODE, {"code": codes[0]})
    assert is_in(guesser)


def test_no_side_door_skips_the_second_factor(people, client):
    sign_in(client, "admin")
    enrol(client)
    visitor = Client()
    assert set_password(visitor, password_link(SYSTEM, people.user("admin"))).url == CODE
    assert visitor.get("/accounts/login/second-factor/").url == CODE
    assert (is_in(visitor), visitor.get("/admin/").status_code) == (False, 302)
    basic = "Basic " + b64encode(f"admin:{PASSWORD}".encode()).decode()
    for page in ("/odata/", "/api/v1/items/"):
        assert Client().get(page, headers={"Authorization": basic}).status_code == 401


def test_a_required_second_factor_is_set_up_before_any_session_and_again_after_a_reset(people, client, settings):
    sign_in(client, "analyst")
    settings.SECOND_FACTOR = "passwords"
    assert not is_in(client)
    for reset in (
        lambda: command("reset_second_factor", "analyst"),
        lambda: Caller("admin").post("users/analyst/second-factor/", {}, "DELETE"),
    ):
        page = sign_in(client, "analyst").url
        assert not is_in(client)
        _, codes = enrol(client, page)
        assert ConfigurationChange.objects.latest("pk").actor == "analyst"
        assert is_in(client)
        assert client.post("/accounts/second-factor/", {"code": codes[0], "remove": ""}).status_code == 403
        reset()
        assert not is_in(client)


def test_another_secret_key_gives_a_clear_refusal(people, client, settings):
    sign_in(client, "analyst")
    app, _ = enrol(client)
    settings.SECRET_KEY = "another"
    sign_in(visitor := Client(), "analyst")
    assert "another secret key" in visitor.post(CODE, {"code": app.code(1)}).text


def test_break_glass_leaves_one_administrator_a_password(people, client, settings):
    sign_in(client, "analyst")
    link = password_link(SYSTEM, people.user("analyst"))
    settings.BREAK_GLASS = ["admin", "auditor"]
    assert [sign_in(Client(), name).status_code for name in ("admin", "auditor", "analyst")] == [302, 200, 200]
    assert not is_in(client)
    assert "no longer works" in Client().get(link, follow=True).text


def test_a_reset_is_mailed_once_with_a_link_to_the_public_address(postbox, client):
    answers = [
        client.post("/accounts/password/forgot/", {"name": name}, headers={"Host": "localhost"})
        for name in ("Analyst@Example.com", "analyst", "nobody")
    ]
    sweep()
    client.post("/accounts/password/forgot/", {"name": "analyst"})
    sweep()

    assert {(each.status_code, each.url) for each in answers} == {(302, "/accounts/login/")}
    (mail,) = postbox.mails
    assert mail.recipients == ["analyst@example.com"]
    assert mailed_link(mail) not in Delivery.objects.get().payload
    set_password(client, mailed_link(mail), "other long words")
    assert is_in(client)
    assert "no longer works" in Client().get(mailed_link(mail), follow=True).text


def test_no_reset_goes_to_whoever_has_no_use_for_a_password(postbox, people, client):
    User.objects.exclude(username__in=["analyst", "admin"]).update(email="shared@example.com")
    Account.objects.create(user=people.user("feed"), service=True)
    Account.objects.create(user=people.user("auditor"), oidc_subject="u-1")
    User.objects.filter(username="supervisor").update(is_active=False)
    User.objects.filter(username="stranger").update(password=make_password(None))

    client.post("/accounts/password/forgot/", {"name": "shared@example.com"})

    assert not Delivery.objects.exists()
    assert [sign_in(Client(), name).status_code for name in ("feed", "auditor", "supervisor")] == [200] * 3


def test_an_invitation_lets_a_declared_user_in(postbox, people, apply, client):
    apply("users: [{username: newcomer, email: new@example.com}, {username: bot, email: b@example.com, service: true}]")
    assert Caller("admin").post("users/newcomer/invitation/", {}).status_code == 202
    assert problem(Caller("admin").post("users/bot/invitation/", {})) == (409, "cannot_sign_in")
    sweep()
    set_password(client, mailed_link(postbox.mails[0]))
    assert is_in(client)
    assert read(Caller("admin").get("users/newcomer/"))["last_sign_in_at"]


def test_without_a_mail_server_the_link_is_printed_and_the_pages_say_so(people, client):
    with refused(409, "no_mail", "EMAIL_URL"):
        mailing.invite(SYSTEM, people.user("analyst"))
    assert "Ask an administrator" in client.post("/accounts/password/forgot/", {"name": "analyst"}).text
    assert not Delivery.objects.exists()
    set_password(client, command("invite", "analyst"))
    assert is_in(client)
