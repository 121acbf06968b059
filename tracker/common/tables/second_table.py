"""Refuses a file that holds another table above, below or beside the one that was found."""

from collections.abc import Collection, Sequence
from itertools import chain, groupby, pairwise

from tracker.common.errors import Invalid
from tracker.common.tables.cells import Row, fold, text_of
from tracker.common.tables.layout import Layout
from tracker.common.tables.looks import SAMPLE_ROWS, could_be_header, is_number, is_value, kinds


def refuse_second_table(layout: Layout, expected: Collection[str]) -> None:
    _refuse_table_above(layout, expected)
    _refuse_skipped_table(layout)
    _refuse_table_below(layout)
    _refuse_table_beside(layout)


def _two_tables(first: Row, second: Row) -> Invalid:
    return Invalid(
        f"The file holds two tables: row {first.number} ({first}) and row {second.number} ({second}) "
        "both look like headers. Save each table in a file of its own or, if there is only one, "
        "delete its titles, notes and blank rows.",
        code="two_tables",
    )


def _refuse_table_above(layout: Layout, expected: Collection[str]) -> None:
    # Pairs of label and value are how exports describe themselves.
    least = min(3, len(layout.header.filled))
    certain = layout.header.count_names(expected) > 1
    for row, below in pairwise(layout.titles):
        if certain and not (could_be_header(row) and row.count_names(expected) and any(map(is_number, below.cells))):
            continue
        if below.number == row.number + 1 and len(row.filled) >= least <= len(below.filled) > 1:
            raise _two_tables(row, layout.header)


def _refuse_skipped_table(layout: Layout) -> None:
    """A narrow table passes for titles or notes, but for its column of numbers under a name."""
    for rows in layout.titles, layout.notes:
        for row, *below in zip(rows, rows[1:], rows[2:], strict=False):
            if below[-1].number == row.number + 2 and could_be_header(row):
                columns = zip(row.cells, *(each.cells for each in below), strict=False)
                if any(name != "" and all(map(is_number, cells)) for name, *cells in columns):
                    raise _two_tables(*sorted([row, layout.header]))


def _refuse_table_below(layout: Layout) -> None:
    header, body = layout.header, layout.body
    names = {fold(text_of(cell)) for cell in header.filled}
    spellings = {text_of(cell).casefold() for cell in header.filled}
    lead = next(index for index, cell in enumerate(header.cells) if cell != "")
    holds_values: dict[int, bool] = {}
    for index, (above, row) in enumerate(pairwise(chain([header], body))):
        cells = row.cells
        # Most rows of a long file get no further than this cheap look.
        name = cells[lead] if len(cells) > lead else None
        renamed = isinstance(name, str) and name.casefold() in spellings
        apart = row.number > above.number + 1 or len(above.cells) - above.cells.count("") == 1
        if renamed and row.count_names(names) * 2 > len(names):
            raise _two_tables(header, row)
        reshaped = len(above.cells) != len(cells) != len(header.cells)
        if (apart or reshaped) and 0 < index < len(body) - 1 and could_be_header(row):
            holds_values = holds_values or kinds(body[: min(index, SAMPLE_ROWS)])
            below = body[index + 1]
            if apart:
                starts = _starts_table(row, below, header, holds_values) or row.count_names(names) > 1
            else:
                starts = len(below.cells) == len(cells) and _has_words_over_values(row, holds_values)
            if starts:
                raise _two_tables(header, row)


def _has_words_over_values(row: Row, holds_values: dict[int, bool]) -> bool:
    return any(holds_values.get(index) for index, cell in enumerate(row.cells) if cell != "")


def _starts_table(row: Row, below: Row, header: Row, holds_values: dict[int, bool]) -> bool:
    """Whether a row of words, after a break, has another shape than the data before it."""
    return (
        len(row.cells) == len(below.cells) != len(header.cells)
        or _has_words_over_values(row, holds_values)
        or any(holds_values.get(index) is False and is_value(cell) for index, cell in enumerate(below.cells))
    )


def _refuse_table_beside(layout: Layout) -> None:
    """An empty column may be only a spacer. It parts two tables when both are full and one is longer."""
    header, body = layout.header, layout.body
    runs = groupby(enumerate(header.cells), key=lambda pair: pair[1] != "")
    spans = [[index for index, _ in run] for named, run in runs if named]
    blocks = [slice(span[0], span[-1] + 1) for span in spans if len(span) > 1]
    for left, right in pairwise(blocks):
        if any(cell != "" for row in body for cell in row.cells[left.stop : right.start]):
            continue
        lengths = _full_length(body, left), _full_length(body, right)
        if all(lengths) and lengths[0] != lengths[1]:
            raise Invalid(
                f"The file holds two tables side by side, on either side of empty column {left.stop + 1}. "
                "Save each in a file of its own or, if they are one, delete that column.",
                code="two_tables",
            )


def _full_length(body: Sequence[Row], block: slice) -> int:
    """How many rows use these columns, if they are the first rows and leave no hole; otherwise 0."""
    used = bytes(any(cell != "" for cell in row.cells[block]) for row in body)
    return sum(used) if all(used[: sum(used)]) else 0
