import hashlib
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import models

from tracker.common import clock

DEFAULT_DAYS = 365
MOST_DAYS = 3650
NOTICE = timedelta(days=14)


def default_expiry() -> datetime:
    return clock.now() + timedelta(days=DEFAULT_DAYS)


class Token(models.Model):
    """An API token. Only its digest is stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=clock.now, editable=False)
    expires_at = models.DateTimeField("expires", default=default_expiry, editable=False)
    # The catalog holds neither of these, so writing them leaves its epoch alone.
    last_used_at = models.DateTimeField("last used", null=True, editable=False)
    warned_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode(errors="replace")).hexdigest()

    @property
    def warns_from(self) -> datetime:
        """A token that is meant to be brief gives no warning in the first three quarters of its life."""
        return self.expires_at - min(NOTICE, (self.expires_at - self.created_at) / 4)

    @property
    def state(self) -> str:
        now = clock.now()
        return "expired" if now >= self.expires_at else "expiring" if now >= self.warns_from else "valid"
