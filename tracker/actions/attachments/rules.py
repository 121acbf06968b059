"""What may be attached."""

import unicodedata

from tracker.common.errors import Invalid, TooLarge
from tracker.models import Tracker

_MB = 1024 * 1024


def clean_name(name: str) -> str:
    """Django has dropped an upload's folders, and kept its name short."""
    # Marks that reverse the direction of text could disguise the extension, and Windows drops a final dot or space.
    shown = "".join(each for each in unicodedata.normalize("NFC", name) if each.isprintable())
    return shown.strip().rstrip(". ")


def require_allowed(tracker: Tracker, name: str, size: int) -> None:
    types = [each.lstrip(".") for each in tracker.attachment_types.lower().split()]
    if not types:
        raise Invalid(f"{tracker.name} takes no attachments.", code="attachment_type")
    if not name.lower().endswith(tuple(f".{each}" for each in types)):
        raise Invalid(
            f"{tracker.name} does not take {name!r}. A file's name must end in one of: .{', .'.join(types)}.",
            code="attachment_type",
        )
    if size > tracker.max_attachment_mb * _MB:
        raise TooLarge(
            f"{tracker.name} takes files of at most {tracker.max_attachment_mb} MB "
            f"({tracker.max_attachment_mb * _MB:,} bytes); {name} has {size:,}.",
            code="attachment_too_large",
        )
    if not size:
        raise Invalid(f"{name} is empty.", code="attachment_empty")
