"""What an app's REST routes start from."""

from tracker.access import token_actor
from tracker.api.answers import page_of
from tracker.api.base import Body, FileField, View
from tracker.api.schema import PAGING
from tracker.queries.lists import MAX_ID

__all__ = ["MAX_ID", "PAGING", "Body", "FileField", "View", "page_of", "token_actor"]
