from django.contrib.auth import authenticate
from django.contrib.auth.models import User

from tests.support.cast import SYSTEM
from tests.support.engine import refused
from tracker.actions.accounts import create_token, ensure_administrator


def test_an_admin_that_a_file_named_becomes_the_first_administrator(db, apply):
    apply("users: [{username: admin}]")
    assert authenticate(username="admin", password=ensure_administrator(SYSTEM)).is_superuser
    assert ensure_administrator(SYSTEM) is None


def test_an_admin_that_someone_can_already_use_is_not_promoted(db, apply):
    apply("users: [{username: admin}]")
    create_token(SYSTEM, "admin", "A feed's")
    with refused(409, "conflict", "createsuperuser"):
        ensure_administrator(SYSTEM)
    assert not User.objects.get().is_superuser
