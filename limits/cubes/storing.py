"""Checks a file of facts, and keeps it as Parquet."""

import logging
import threading
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from uuid import UUID, uuid4

from limits.cubes import from_parquet, from_table
from limits.cubes.duck import NUMBER, PLACES, cause, connected, file_literal, literal
from limits.cubes.facts import last_allowed_day
from limits.cubes.files import name_of, stored_column
from limits.cubes.sent import Hints, Sent
from limits.cubes.totals import check_totals
from limits.models import Cube
from tracker.common import exactjson, storage, tables
from tracker.common.cubes import Dated
from tracker.common.errors import Invalid, TooLarge, Unavailable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

logger = logging.getLogger(__name__)

FIRST_DAY = date(1900, 1, 1)
MAX_MEMBER_LENGTH = 500

# A table takes some twenty times its size in memory, and threads would not read several any sooner.
_LARGE_BYTES, _one_large_file = 4 * 1024 * 1024, threading.Lock()


class Stored(NamedTuple):
    id: UUID
    texts: list[str]
    numbers: list[str]
    dates: list[Dated]
    notes: list[str]


class _Check(NamedTuple):
    column: str
    cell: str
    fails: str
    code: str
    problem: str


def store(cube: Cube, data: bytes, as_of: date | None, hints: Hints) -> Stored:
    """The file is stored when this returns, and means nothing until a load names it."""
    import duckdb

    tables.check_bytes(len(data))
    try:
        with _one_large_file if len(data) > _LARGE_BYTES else nullcontext(), connected() as (duck, folder):
            if from_parquet.is_parquet(data):
                sent = from_parquet.read(cube, data, hints, duck, folder)
            else:
                sent = from_table.read(cube, data, hints, folder)
            _check(duck, cube, sent)
            sent.notes += check_totals(duck, cube, sent)
            stored_as, draft = uuid4(), folder / "draft.parquet"
            columns = _columns(sent)
            select = ", ".join(f"{value} AS {name}" for name, value in columns.items())
            day, order = (sent.day, "ORDER BY day") if sent.day else (f"DATE '{as_of}'", "")
            facts = f"SELECT '{stored_as}' AS stored_as, {day} AS day, {select} FROM {sent.rows} {order}"
            duck.execute(f"COPY ({facts}) TO {literal(draft)} (FORMAT parquet, ROW_GROUP_SIZE_BYTES '32MB')")
            digest = f"sum(hash(hash({literal(sorted(columns))}, {', '.join(sorted(columns))})))::VARCHAR"
            counts = f"SELECT day, count(*), {digest} FROM read_parquet({file_literal(draft)}) GROUP BY 1 ORDER BY 1"
            dates = [Dated(*row) for row in duck.execute(counts).fetchall()]
            _keep(draft, stored_as)
    except duckdb.OutOfMemoryException:
        raise TooLarge("The file needs too much memory to read. Split it, or write smaller row groups.") from None
    except duckdb.IOException:
        raise
    except duckdb.Error as error:
        raise Invalid(f"The file cannot be read: {cause(error)}", code="unreadable_file") from None
    return Stored(stored_as, [*map(tables.fold, sent.texts)], [*map(tables.fold, sent.numbers)], dates, sent.notes)


def _columns(sent: Sent) -> dict[str, str]:
    texts = {stored_column("texts", name): text for name, text in sent.texts.items()}
    return texts | {stored_column("numbers", name): f"{text}::{NUMBER}" for name, text in sent.numbers.items()}


def _check(duck: "DuckDBPyConnection", cube: Cube, sent: Sent) -> None:
    """Refuse at the first bad cell. A column that no measure uses is only not kept as numbers."""
    exactjson.check_text("".join(sent.texts), "The header")
    checks, measured = _checks(cube, sent), {*map(tables.fold, cube.spec.numbers)}
    firsts = [f"min(CASE WHEN {check.fails} THEN {sent.row_number} END)" for check in checks]
    rounded = {name: text for name, text in sent.numbers.items() if tables.fold(name) in measured}
    counts = [f"count_if({_too_fine(text)})" for text in rounded.values()]
    (found,) = duck.execute(f"SELECT {', '.join(firsts + counts)} FROM {sent.rows}").fetchall()
    for check, row in zip(checks, found, strict=False):
        if row is not None and check.code == "not_a_number" and tables.fold(check.column) not in measured:
            del sent.numbers[check.column]
        elif row is not None:
            ((cell,),) = duck.execute(
                f"SELECT {check.cell} FROM {sent.rows} WHERE {sent.row_number} = {row}"
            ).fetchall()
            where = f"In column {tables.quote(check.column)}, {tables.quote(cell or '')} in row {row}"
            raise Invalid(f"{where} {check.problem}", code=check.code)
    sent.notes += [
        f"In column {tables.quote(name)}, {count:,} of the numbers were rounded to {PLACES} decimal places."
        for name, count in zip(rounded, found[len(checks) :], strict=True)
        if count
    ]


def _checks(cube: Cube, sent: Sent) -> list[_Check]:
    levels, checks = {*map(tables.fold, cube.level_names)}, []
    for name, text in sent.texts.items():
        checks.append(_Check(name, text, f"contains({text}, chr(0))", "invalid_text", "holds a NUL character."))
        if tables.fold(name) in levels:
            problem = f"is longer than {MAX_MEMBER_LENGTH} characters."
            checks.append(_Check(name, text, f"length({text}) > {MAX_MEMBER_LENGTH}", "invalid_text", problem))
    for name, text in sent.numbers.items():
        fails = f"{text} IS NOT NULL AND try_cast({text} AS {NUMBER}) IS NULL"
        checks.append(_Check(name, text, fails, "not_a_number", f"is not a number of at most {38 - PLACES} digits."))
    if day := sent.day:
        checks += [
            _Check(cube.date_column, f"{day}::VARCHAR", *each)
            for each in (
                (f"{day} IS NULL", "not_a_date", "is no date. Every fact needs one."),
                (f"{day} < '{FIRST_DAY}'", "not_a_date", f"is before {FIRST_DAY.year}."),
                (f"{day} > '{last_allowed_day()}'", "future_date", "is more than a day ahead."),
            )
        ]
    return checks


def _too_fine(text: str) -> str:
    return (
        f"CASE WHEN contains(lower({text}), 'e') THEN try_cast({text} AS {NUMBER})::VARCHAR::DOUBLE <> {text}::DOUBLE "
        f"ELSE rtrim(split_part({text}, '.', 2), '0')[{PLACES + 1}:] <> '' END"
    )


def _keep(draft: Path, stored_as: UUID) -> None:
    try:
        with draft.open("rb") as content:
            storage.files().save(name_of(stored_as), content)
    except OSError as error:
        logger.error("A file of facts could not be stored: %s", error)
        raise Unavailable("The server could not store the file. The cause is in its log.") from error
