"""A request gives up on a lock that is held too long."""

import pytest
from django.db import transaction
from django.db.backends.signals import connection_created

from tests.support import racing
from tests.support.rest import Caller, problem
from tracker.common import web
from tracker.models import Item


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(web, "LOCK_WAIT", "100ms")
    connection_created.connect(web.limit_lock_waits)
    yield
    connection_created.disconnect(web.limit_lock_waits)


def test_an_alert_for_a_stuck_item_is_a_503_and_can_be_sent_again(committed_cast, impatient):
    feed, alert = Caller("feed"), {"tracker": "LateTrade", "sym": "VOD.L", "id": "second"}
    assert feed.post("alerts/", alert | {"id": "first"}).status_code == 201
    with transaction.atomic():
        Item.objects.select_for_update().get()
        (answer,) = racing.finish([racing.start(lambda: feed.post("alerts/", alert))])
    assert (problem(answer), answer["Retry-After"]) == ((503, "busy"), "2")
    assert feed.post("alerts/", alert).json()["outcome"] == "reissued"
