from tracker.models import (
    archive,
    attachments,
    audit,
    bulk,
    episodes,
    notifications,
    outbox,
    preferences,
    reports,
    rules,
    seals,
    views,
    webhooks,
)
from tracker.models import ledger as ledger
from tracker.models import lookups as lookups
from tracker.models import pulses as pulses
from tracker.models.accounts import Account
from tracker.models.alerts import Alert, Receipt, RejectedAlert
from tracker.models.calendars import Calendar
from tracker.models.epoch import Epoch
from tracker.models.feed import Change, QueueCount
from tracker.models.grants import AudienceGrant, QueueGrant, TrackerGrant, TransitionGrant
from tracker.models.history import Comment, Entry, Kind
from tracker.models.items import Item, ItemWords, Severity
from tracker.models.links import Link, LinkType
from tracker.models.tokens import Token
from tracker.models.workflow import AllowedQueue, Audience, Grant, Queue, Resolution, Tracker, Transition

__all__ = [
    "Account",
    "Alert",
    "AllowedQueue",
    "Audience",
    "AudienceGrant",
    "Calendar",
    "Change",
    "Comment",
    "Entry",
    "Epoch",
    "Grant",
    "Item",
    "ItemWords",
    "Kind",
    "Link",
    "LinkType",
    "Queue",
    "QueueCount",
    "QueueGrant",
    "Receipt",
    "RejectedAlert",
    "Resolution",
    "Severity",
    "Token",
    "Tracker",
    "TrackerGrant",
    "Transition",
    "TransitionGrant",
    "archive",
    "attachments",
    "audit",
    "bulk",
    "episodes",
    "notifications",
    "outbox",
    "preferences",
    "reports",
    "rules",
    "seals",
    "views",
    "webhooks",
]
