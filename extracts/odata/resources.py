"""What a path names: a feed's latest snapshots, or those of some entities on one date."""

import re
from dataclasses import dataclass
from datetime import date

from django.urls import reverse

from extracts.models import Snapshot
from extracts.odata.errors import Malformed, Unsupported
from extracts.odata.options import Options
from extracts.odata.schema import CUT_OFF, ENTITIES, FEEDS, Feed
from extracts.parameters import DAYS_BACK, cut_off_date, entity_codes
from extracts.queries import entities, snapshots
from tracker.common.errors import Invalid, NotFound
from tracker.common.schedules import today
from tracker.public.items import Access

_PATH = re.compile(r"(?P<name>\w+)(?:\((?P<arguments>[^()]*)\))?(?P<count>/\$count)?/?")
_FEEDS = {name.lower(): feed for feed in FEEDS for name in (feed.function, feed.entity_set)}
_PARAMETERS = {name.lower(): name for name in (ENTITIES, CUT_OFF)}
_USAGE = f"({ENTITIES}='BR,RG',{CUT_OFF}=20260131)"


@dataclass(frozen=True)
class Resource:
    feed: Feed
    only_count: bool
    codes: tuple[str, ...] = ()
    """Empty for an entity set."""
    cut_off: str = ""

    def current(self, access: Access) -> list[Snapshot]:
        if not self.codes:
            return snapshots.latest(access)
        day = cut_off_date(self.cut_off, today())
        return snapshots.at(access, self.codes, day, only_actual=self.cut_off.strip() in DAYS_BACK)

    def pinned(self, access: Access, ids: list[int]) -> list[Snapshot]:
        entities.named(access, self.codes)
        return snapshots.pinned(access, ids)


def address(feed: Feed, codes: list[str], cut_off: date | int) -> str:
    """The path at which a client reads these snapshots. A whole number is 0 or -1."""
    day = f"{cut_off:%Y%m%d}" if isinstance(cut_off, date) else cut_off
    return reverse("odata:resource", args=[f"{feed.function}({ENTITIES}='{','.join(codes)}',{CUT_OFF}={day})"])


def resolve(path: str, options: Options) -> Resource:
    found = _PATH.fullmatch(path)
    feed = _FEEDS.get(found["name"].lower()) if found else None
    if not (found and feed):
        offered = ", ".join(f"{each.entity_set}, {each.function}{_USAGE}" for each in FEEDS)
        raise NotFound(f"There is nothing at {path[:80]!r}. There are: {offered}.", code="unknown_resource")
    if found["name"].lower() == feed.entity_set.lower():
        if found["arguments"]:
            raise Unsupported(f"{feed.entity_set} takes no key or parameters. Use $filter, or {feed.function}{_USAGE}.")
        return Resource(feed, bool(found["count"]))
    given = _arguments(found["arguments"] or "", options)
    if missing := [name for name in _PARAMETERS.values() if name not in given]:
        raise Invalid(f"{missing[0]} is missing. Write {feed.function}{_USAGE}.", code="invalid_parameters")
    return Resource(feed, bool(found["count"]), tuple(entity_codes(given[ENTITIES])), given[CUT_OFF])


def _arguments(text: str, options: Options) -> dict[str, str]:
    # No value holds an equals sign, so a comma that is not followed by a name and one is inside a list of entities.
    pairs = [part.partition("=")[::2] for part in re.split(r",(?=\s*\w+\s*=)", text) if part.strip()]
    if not pairs:
        # OData 4.01 lets them stand in the query, with or without an @.
        pairs = [(name[1:], value) for name, value in options.aliases.items() if name[1:].lower() in _PARAMETERS]
        pairs += [(name, options.given[name]) for name in options.given if name.lower() in _PARAMETERS]
        options.parameters = {name for name, _ in pairs}
    given: dict[str, str] = {}
    for spelt, value in pairs:
        name = _PARAMETERS.get(spelt.strip().lower())
        if name is None or name in given:
            raise Invalid(
                f"{spelt.strip()[:40]!r} is not a parameter, or is given twice. Write {_USAGE}.",
                code="invalid_parameters",
            )
        value = value.strip()
        given[name] = _unquoted(options.alias(value) if value.startswith("@") else value, name)
    return given


def _unquoted(value: str, name: str) -> str:
    if value.count("'") % 2:
        raise Malformed(f"{name} has a quote that is not closed.")
    return ",".join(part.strip().strip("'\"") for part in value.split(","))
