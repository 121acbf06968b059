"""What an app's pages start from."""

from tracker.views.base import is_fetch, signed_in

__all__ = ["is_fetch", "signed_in"]
