from datetime import timedelta

import pytest
from django.contrib.auth.models import User

from dcr import demo
from dcr.actions.raising import raise_request
from dcr.demo import profiles
from dcr.models import Event, Request
from dcr.queries import requests
from tests.support.cast import SYSTEM
from tests.support.dcr_requests import exceptions
from tests.support.server import CHECKOUT
from tracker.access import Access
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.configfile import apply_files


@pytest.fixture
def filled(db):
    apply_files(SYSTEM, [CHECKOUT / "tracker/demo/desk.yaml"])
    demo.fill()


def stages():
    access = Access(SYSTEM)
    return {row["id"]: row["stage"] for row in requests.rows(access, list(requests.visible(access)))}


def test_the_demo_shows_each_state_and_plays_the_vendor_only_for_new_requests(filled):
    before = stages()
    demo.fill()
    assert stages() == before
    assert {*before.values()} == {
        *("submitted", "review", "waiting", "conflict", "approval_proposed", "approved", "rejected")
    }
    assert sorted(item.alertkey for item in exceptions()) == ["contradicts", "unmatched"]

    analyst = Actor.of(User.objects.get(username="analyst"))
    mine = raise_request(analyst, profiles.asking(6, "VAS_NOT_FOUND", Title="Dr"))
    with clock.unsafe_fixed_at(clock.now() + timedelta(minutes=1)):
        demo.tick()
    assert stages() == before | {mine.pk: "rejected"}

    for minutes in (0, 1):
        with clock.unsafe_fixed_at(clock.now() + timedelta(days=3, minutes=minutes)):
            demo.tick()
    assert Request.objects.count() == len(before) + 2
    assert Event.objects.latest("pk").request == Request.objects.exclude(status="PENDING").latest("pk") != mine
