"""The $skiptoken of a next link. It holds whatever must not change between one page and the next."""

from typing import NamedTuple

from django.core.signing import BadSignature, Signer

from extracts.odata.options import Options
from extracts.odata.resources import Resource
from tracker.common.errors import Invalid


class Bookmark(NamedTuple):
    snapshot_ids: list[int]
    now: str
    page_size: int
    total: int | None = None
    snapshot_id: int = 0
    position: int = 0
    """With `snapshot_id`, the last row that was sent. Before the first page, both are 0."""


def write(bookmark: Bookmark, resource: Resource, options: Options) -> str:
    return _signer(resource, options).sign_object(bookmark, compress=True)


def read(resource: Resource, options: Options) -> Bookmark | None:
    if "$skiptoken" not in options.given:
        return None
    try:
        return Bookmark(*_signer(resource, options).unsign_object(options.given["$skiptoken"]))
    except BadSignature:
        raise Invalid(
            "This $skiptoken was not given out for this query. Follow @odata.nextLink as it is.",
            code="invalid_skiptoken",
        ) from None


def _signer(resource: Resource, options: Options) -> Signer:
    """A token holds only for the same rows in the same order."""
    expressions = [options.given.get(name) for name in ("$filter", "$orderby")]
    rows = (resource.feed.function, resource.codes, resource.cut_off, expressions, sorted(options.aliases.items()))
    return Signer(salt=f"odata {rows!r}", sep="~")
