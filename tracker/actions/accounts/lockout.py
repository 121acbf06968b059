"""Counting wrong guesses, in django-axes' table, which every process shares.

Passwords are counted for each name and address together, so that a stranger locks nobody out but themselves. Codes are
counted for the name alone, since only someone who has passed the first step can try one.
"""

import ipaddress
from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from axes.handlers.proxy import AxesProxyHandler
from axes.models import AccessAttempt
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.utils import timezone

from tracker.access import Access
from tracker.common import sql
from tracker.common.actor import Actor
from tracker.common.errors import Refusal

T = TypeVar("T")

ANYWHERE = None


class LockedOut(Refusal):
    status = 429
    code = "locked_out"

    def __init__(self) -> None:
        minutes = int(settings.AXES_COOLOFF_TIME.total_seconds() // 60)
        super().__init__(
            f"There have been too many failed attempts. Wait {minutes} minute{pluralize(minutes)}, "
            "or ask an administrator to unlock sign-in."
        )


def attempt(username: str, address: str | None, check: Callable[[], T]) -> T:
    """Runs `check` unless the caller is locked out, and counts a false result against them."""
    place = _place(address)
    with transaction.atomic():
        # One guess at a time. Otherwise all that arrive together would be checked before any was counted.
        sql.run("SELECT pg_advisory_xact_lock(%s::int, hashtext(%s))", sql.Lock.SIGN_IN.value, f"{username} {place}")
        require_unlocked(username, address)
        if result := check():
            AccessAttempt.objects.filter(username=username, ip_address=place).delete()
        else:
            AxesProxyHandler.user_login_failed(__name__, {"username": username}, _bare_request(place))
    return result


def require_unlocked(username: str, address: str | None) -> None:
    if AxesProxyHandler.is_locked(_bare_request(_place(address)), {"username": username}):
        raise LockedOut


def unlock(actor: Actor, username: str) -> bool:
    """Forget a name's failures. Returns whether it was locked out anywhere."""
    Access(actor).require_administrator()
    was_locked = in_force().filter(username=username).exists()
    AccessAttempt.objects.filter(username=username).delete()
    return was_locked


def in_force() -> QuerySet[AccessAttempt]:
    since: datetime = timezone.now() - settings.AXES_COOLOFF_TIME
    return AccessAttempt.objects.filter(failures_since_start__gte=settings.AXES_FAILURE_LIMIT, attempt_time__gte=since)


def _place(address: str | None) -> str | None:
    if address is ANYWHERE:
        return None
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        # A proxy may say "unknown".
        return "0.0.0.0"
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    # One machine has a whole /64 to choose from.
    return str(parsed.ipv4_mapped or ipaddress.IPv6Address(int(parsed) >> 64 << 64))


def _bare_request(place: str | None) -> HttpRequest:
    """Given the real one, axes would store its form and headers."""
    request = HttpRequest()
    request.META["REMOTE_ADDR"] = place
    return request
