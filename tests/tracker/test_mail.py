"""Mail, through a real SMTP server."""

import pytest
from django.contrib.auth.models import User

from tests.support.cast import SYSTEM
from tests.support.receivers import later, mail_server
from tracker.actions.comments import add_comment
from tracker.actions.delivering import sweep
from tracker.actions.notifications import dispatch
from tracker.actions.notifications.inbox import mark_read
from tracker.actions.notifications.mail import set_wanted
from tracker.actions.overdue import mark_overdue
from tracker.models.outbox import Delivery


@pytest.fixture
def postbox(cast, settings):
    User.objects.filter(username="analyst").update(email="analyst@example.com")
    with mail_server() as postbox:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", postbox.port
        settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "https://desk.example.com"
        yield postbox


def run_at(*seconds):
    for each in seconds:
        with later(seconds=each):
            dispatch()
            sweep()


def test_a_mention_is_mailed_once_with_a_link(cast, postbox):
    item = cast.alert(summary="Reported 9 minutes late")
    add_comment(cast.admin, item, "@analyst @auditor Is this Zoë's?")
    run_at(0, 11, 600)
    (mail,) = postbox.mails
    assert mail.recipients == ["analyst@example.com"]
    assert mail["Subject"] == f"[Action Tracker] LateTrade #{item} VOD.L: admin mentioned you"
    assert mail.get_content().splitlines()[1:4] == [
        "> Reported 9 minutes late",
        "> @analyst @auditor Is this Zoë's?",
        f"https://desk.example.com/?item={item}",
    ]


def test_users_text_makes_no_header_and_no_line_of_its_own(cast, postbox):
    item = cast.alert(sym="A\r\nBcc: b@example.com =?utf-8?q?=0A?=", summary="One\u2028Two\n.\nThree")
    add_comment(cast.admin, item, "@analyst")
    run_at(0, 11)
    (mail,) = postbox.mails
    assert (mail.recipients, mail["Bcc"], mail.get_content_type()) == (["analyst@example.com"], None, "text/plain")
    assert "A Bcc: b@example.com = ?utf-8?q?=0A?=" in mail["Subject"]
    assert mail.get_content().splitlines()[1:5] == ["> One", "> Two", "> .", "> Three"]


def test_a_storm_in_waves_is_one_mail(cast, postbox):
    for wave in range(4):
        with later(hours=-5):
            cast.send(*({"alertkey": f"{wave}-{number}"} for number in range(1 + 50 * wave)))
        mark_overdue(SYSTEM)
        run_at(5 * wave)
    run_at(30, 600)
    assert [mail["Subject"] for mail in postbox.mails] == ["[Action Tracker] LateTrade: 304 items became overdue"]


def test_a_storm_without_end_is_mailed_every_few_minutes_and_each_event_once(cast, postbox):
    item = cast.alert()
    for step in range(45):
        add_comment(cast.admin, item, "@analyst")
        run_at(8 * step)
    assert len(postbox.mails) == 1
    run_at(600)
    assert sum(int(mail["Subject"].split()[3]) for mail in postbox.mails) == 45


def test_mails_are_a_minute_apart(cast, postbox):
    item = cast.alert()
    for start in (0, 20, 40):
        add_comment(cast.admin, item, "@analyst")
        run_at(start, start + 11)
    run_at(75)
    assert [mail["Subject"] for mail in postbox.mails][1:] == ["[Action Tracker] 2 notifications"]


def test_what_has_been_read_is_not_mailed(cast, postbox):
    add_comment(cast.admin, cast.alert(), "@analyst")
    run_at(0)
    mark_read(cast.analyst)
    run_at(11)
    assert postbox.mails == []


@pytest.mark.parametrize(
    ("meanwhile", "mails"),
    [
        (lambda cast: None, 1),
        (lambda cast: cast.user("analyst").groups.clear(), 0),
        (lambda cast: set_wanted(cast.analyst, False), 0),
        (lambda cast: User.objects.filter(username="analyst").update(is_active=False), 0),
    ],
)
def test_a_refused_mail_is_tried_again_if_the_user_still_may_and_wants_to_hear(cast, postbox, meanwhile, mails):
    postbox.answer = "451 Try later"
    add_comment(cast.admin, cast.alert(), "@analyst")
    run_at(0, 11)
    assert "Try later" in Delivery.objects.get().error
    postbox.answer = "250 OK"
    meanwhile(cast)
    run_at(20)
    assert (len(postbox.mails), Delivery.objects.get().state) == (mails, "done")


def test_without_a_mail_server_nothing_waits_for_one(cast, postbox, settings):
    settings.SENDS_EMAIL = False
    add_comment(cast.admin, cast.alert(), "@analyst")
    run_at(0, 11)
    assert not Delivery.objects.exists()
