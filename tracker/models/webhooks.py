import base64
import secrets

import httpx
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import models

from tracker.common import exactjson, placeholders
from tracker.common.addresses import MASK
from tracker.common.errors import Invalid
from tracker.models.workflow import Tracker

MAX_BODY_LENGTH = 20_000

# An entry that is several of these is sent once, as the first that the webhook has chosen.
EVENTS = {
    "created": "An item is raised or created",
    "transitioned": "It moves, or is reopened",
    "assigned": "It is given to a user or a group",
    "overdue": "It outstays its queue's time to live",
    "mentioned": "A comment mentions someone",
    "commented": "It gets a comment",
    "watched": "Anything happens to an item that the user below watches",
    "message": "A hook tells people of it",
}
ITEM_FIELDS = (
    *("id", "tracker", "queue", "state", "sym", "alertkey", "severity", "summary", "payload"),
    *("issue_count", "assignee", "resolution", "overdue", "opened_at", "closed_at"),
)
PLACEHOLDERS = ("event", "at", "text", "url", "actor", "comment", "change", "item", "count", "items")


def new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def check_url(text: str) -> None:
    try:
        url = httpx.URL(text)
        valid = url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 65536 and " " not in text
    except (httpx.InvalidURL, UnicodeError):
        valid = False
    if not valid or b"$" in url.raw_host:
        raise ValidationError("Write an address like https://example.com/hook.")
    if MASK in text:
        raise ValidationError(f"Part of this address is hidden by {MASK}. Write the whole of it.")


def check_events(text: str) -> None:
    if unknown := set(text.split()) - EVENTS.keys():
        raise ValidationError(f"There is no event {min(unknown)[:40]!r}. There are: {', '.join(EVENTS)}.")


def check_body(text: str) -> None:
    try:
        exactjson.check_text(text, "The body", MAX_BODY_LENGTH)
        template = exactjson.loads(text)
        exactjson.check_value(template, "The body")
    except Invalid as refusal:
        raise ValidationError(refusal.detail) from None
    if not isinstance(template, dict):
        raise ValidationError('The body is a JSON object, like {"text": "{{ text }}"}.')
    known = (*PLACEHOLDERS, *(f"item.{field}" for field in ITEM_FIELDS))
    for name in placeholders.named_in(template):
        if name not in known and not name.startswith(("item.payload.", "change.")):
            raise ValidationError(f"There is no placeholder {name[:40]!r}. There are: {', '.join(known)}.")


class Webhook(models.Model):
    name = models.CharField(max_length=100, unique=True)
    url = models.CharField("address", max_length=2000, validators=[check_url])
    active = models.BooleanField(default=True)
    trackers = models.ManyToManyField(Tracker, related_name="+", help_text="It hears of these, and of no others.")
    events = models.TextField(validators=[check_events])
    user = models.ForeignKey(
        User,
        models.RESTRICT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Send only what this user may see. Without one, it is sent what the trackers' own grants cover.",
    )
    digests = models.BooleanField(default=True, help_text="Send a storm as one call.")
    body = models.TextField(
        blank=True,
        validators=[check_body],
        help_text='JSON with placeholders in its strings, like {"text": "{{ text }}"}. Blank sends everything.',
    )
    secret = models.CharField(max_length=100, default=new_secret, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if "watched" in self.events.split() and self.user_id is None:
            raise ValidationError({"user": "The event 'watched' needs the user whose watches it follows."})
