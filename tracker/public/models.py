"""What an app's tables point at, and derive from."""

from tracker.models import Audience, AudienceGrant, Calendar, Grant, Item

__all__ = ["Audience", "AudienceGrant", "Calendar", "Grant", "Item"]
