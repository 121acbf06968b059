"""The board, a history, a breakdown and the alert store, as files. `kind` is csv or xlsx."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from django.http import FileResponse

from limits.models import Limit, LimitAlert
from limits.queries import alerts, board, contributors, history
from tracker.common.errors import TooLarge
from tracker.common.tables.writing import table_download
from tracker.public.items import Access

MOST_ALERTS = 50_000

_BOUNDS = "value", "upper_value"
_WARNINGS = "warning_value", "upper_warning_value"
_FIGURE = "as_of", "level_member", "measure_value", "utilisation", "members", "breaches", "warnings"
_READING = "as_of", "member", "value", "utilisation", "members", "breaches", "warnings"
_TERMS = "name", "limit_id", "measure", "scope", "kpi_type", "absolute", "polling"
_ALERT = (
    *("name", "start_date", "end_date", "polling", "currency", "measure", "scope", "kpi_type", "absolute"),
    *("as_of", "result", "level_member", "measure_value"),
)


def _pair(numbers: Sequence[Decimal]) -> list[Decimal | None]:
    return [*numbers, None, None][:2]


def board_file(access: Access, kind: str, filters: Mapping[str, str]) -> FileResponse:
    def cells(row: board.Row) -> list[Any]:
        limit, standing = row
        reading = standing.reading
        return [
            *(standing.status.value, " ".join(standing.reasons.values()), limit.cube.server, limit.cube.name),
            *(getattr(limit, name) for name in _TERMS),
            *(*_pair(row.bounds), row.unit),
            *(reading and getattr(reading, name) for name in _READING),
            *(standing.age_days, reading and reading.checked_at),
        ]

    header = "status", "detail", "server", "cube", *_TERMS, *_BOUNDS, "unit", *_FIGURE, "age_days", "checked_at"
    return table_download("board", kind, header, map(cells, board.rows_of(board.board(access, filters).ids)))


def history_file(limit: Limit, kind: str) -> FileResponse:
    rows = (
        [
            *(point.status, *(getattr(point, name) for name in _READING)),
            *(*_pair(point.bounds), *_pair(point.warning_bounds), point.cause),
        ]
        for point in history.history(limit, history.MOST_DATES)
    )
    return table_download(f"{limit.name} history", kind, ("status", *_FIGURE, *_BOUNDS, *_WARNINGS, "cause"), rows)


def contributors_file(limit: Limit, kind: str, asked: Mapping[str, str]) -> FileResponse:
    found = contributors.as_asked(limit, {**asked, "count": str(contributors.MOST)})
    unit = board.unit_of(limit.cube, limit)
    rows: list[list[Any]] = [
        [found.as_of, found.level, each.member, each.value, unit, each.share, each.facts] for each in found.contributors
    ]
    if others := found.members - len(rows):
        rows.append([found.as_of, found.level, f"({others:,} others)", found.rest, unit, None, None])
    header = "as_of", "level", "member", "measure_value", "unit", "share", "facts"
    return table_download(f"{limit.name} contributors {found.as_of}", kind, header, rows)


def alerts_file(access: Access, kind: str, filters: Mapping[str, str]) -> FileResponse:
    """Newest first, and without their queries, which are long."""
    found = alerts.matching(access, filters).order_by("-pk")
    if found[MOST_ALERTS:].exists():
        raise TooLarge(f"A download holds at most {MOST_ALERTS:,} alerts. Narrow it by cube, limit or date.")

    def cells(alert: LimitAlert) -> Iterator[Any]:
        yield from (alert.pk, alert.cube.server, alert.cube.name, alert.reference)
        yield from (getattr(alert, name) for name in _ALERT)
        run = alert.evaluation
        yield from (*_pair(alert.limit_values), run.at, run.by, run.session_id, alert.item_id)

    header = "id", "server", "cube", "limit_id", *_ALERT, *_BOUNDS, "evaluated_at", "evaluated_by", "session_id", "item"
    return table_download("limit alerts", kind, header, ([*cells(each)] for each in found.iterator(2000)))
