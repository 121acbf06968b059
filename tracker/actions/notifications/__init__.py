"""From the feed to inboxes, mail and webhooks."""

from tracker.actions.notifications import calls
from tracker.actions.notifications.dispatching import dispatch

# Importing `calls` registers its handlers with the outbox.
__all__ = ["calls", "dispatch"]
