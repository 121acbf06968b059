import re
import unicodedata
from collections.abc import Collection

from tracker.actions.work import Work, working
from tracker.common.actor import Actor
from tracker.common.errors import Invalid
from tracker.models import Item, Kind

MOST_TAGS = 20
MAX_TAG_LENGTH = 50

_PUNCTUATION = "_.:/-"


def tag(actor: Actor, item_id: int, *, add: Collection[str] = (), remove: Collection[str] = ()) -> Item:
    with working(actor, item_id) as work:
        change_tags(work, add=add, remove=remove)
    return work.item


def change_tags(work: Work, *, add: Collection[str] = (), remove: Collection[str] = ()) -> None:
    """Closed items take tags too, as they do comments."""
    before = set(work.item.tags)
    after = before.difference(clean_tags(remove)).union(clean_tags(add))
    _require_few(after)
    if after != before:
        work.item.tags = tags = sorted(after)
        work.record(Kind.TAGGED, {"tags": tags, "added": sorted(after - before), "removed": sorted(before - after)})


def split_tags(typed: str) -> list[str]:
    return re.findall(r"[^\s,]+", typed)


def clean_tags(tags: Collection[str]) -> list[str]:
    """In lower case and in order, each once."""
    _require_few(tags)
    cleaned = {unicodedata.normalize("NFC", each.strip().lower()) for each in tags}
    for each in cleaned:
        if not 0 < len(each) <= MAX_TAG_LENGTH or not all(map(_is_allowed, each)):
            raise Invalid(
                f"A tag is 1 to {MAX_TAG_LENGTH} letters, digits and {' '.join(_PUNCTUATION)}; not {each[:60]!r}.",
                code="invalid_tag",
            )
    return sorted(cleaned)


def _is_allowed(character: str) -> bool:
    # Many scripts spell their vowels with marks, which are not letters to `isalnum`.
    return character in _PUNCTUATION or unicodedata.category(character)[0] in "LMN"


def _require_few(tags: Collection[str]) -> None:
    if len(tags) > MOST_TAGS:
        raise Invalid(f"An item has at most {MOST_TAGS} tags.", code="too_many_tags")
