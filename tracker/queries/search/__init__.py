"""The search language: `syntax` reads it, and `meaning` turns it into a condition on items."""

from tracker.queries.search.meaning import Search, read
from tracker.queries.search.syntax import quoted

__all__ = ["Search", "quoted", "read"]
