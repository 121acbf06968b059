"""What an app's pages start from."""

from tracker.templatetags.desk import day
from tracker.views.base import is_fetch, signed_in
from tracker.views.paging import PAGE_SIZE, cursor_of, filters_of, numbered_page, page_by_id

__all__ = ["PAGE_SIZE", "cursor_of", "day", "filters_of", "is_fetch", "numbered_page", "page_by_id", "signed_in"]
