"""A long file is read in pieces, whose edges must not show."""

import io
import json
import tracemalloc

import pytest

from tracker.common import jsonlist
from tracker.common.errors import Invalid
from tracker.common.tables import delimited, read_table, spool
from tracker.importing import from_json, from_table
from tracker.importing.source import Options

OPTIONS = Options("LateTrade", {}, (), None, None, None)


def table(rows):
    lines = (
        f'S{n},{n % 12 + 1:02}/02/2026 09:30,"é {n}\r\n[,]",{n}.500,2026-01-{n % 28 + 1:02}\r\n' for n in range(rows)
    )
    end = 'X,13/02/2026 09:30,="007",0.5,\r\nY,,,,,one too many\r\nZ,,,n/a,2026-01-01\r\n\r\nSource: the venue\r\n'
    return f"Late trades\r\n\r\nsym,time,note,price,settles\r\n{''.join(lines)}{end}".encode()


def alerts(rows):
    return [{"sym": f"S{n}", "note": 'é "],[' * 5, "legs": [n, {"n": n}]} for n in range(rows)]


FILES = {
    ".csv": table,
    ".json": lambda rows: json.dumps(alerts(rows), indent=1, ensure_ascii=False).encode("utf-16"),
    ".jsonl": lambda rows: "\r\n".join(json.dumps(each, ensure_ascii=False) for each in alerts(rows)).encode(),
}


def read(suffix, file):
    return from_table.read(file, OPTIONS) if suffix == ".csv" else from_json.read(file, suffix, OPTIONS)


def shrink(monkeypatch, cells, block):
    monkeypatch.setattr(spool, "_BYTES_IN_MEMORY", block)
    monkeypatch.setattr(spool, "CELLS_AT_ONCE", cells)
    for module in delimited, from_json, jsonlist:
        monkeypatch.setattr(module, "_BLOCK", block)


@pytest.mark.parametrize("suffix", FILES)
def test_the_size_of_a_piece_changes_nothing(monkeypatch, suffix):
    def everything():
        source = read(suffix, io.BytesIO(FILES[suffix](40)))
        return source.count, source.skipped, [(entry.place, entry.alert) for entry in source.entries]

    whole = everything()
    assert whole[0] == len(whole[2]) >= 40
    for cells, block in (1, 61), (7, 64), (80, 101):
        shrink(monkeypatch, cells, block)
        assert everything() == whole


def test_a_row_keeps_the_id_that_it_was_first_imported_under(monkeypatch):
    shrink(monkeypatch, 7, 64)
    first = next(iter(read(".csv", io.BytesIO(table(40))).entries))
    assert json.loads(first.alert)["id"] == "file:274b3e400acbceb2df6359d707ba8f4c:1"


def test_cells_far_apart_still_disagree(monkeypatch):
    shrink(monkeypatch, 7, 64)
    (_, prices) = read_table(("sym;price\nA;1,5\n" + "B;7\n" * 40 + "C;2.5\n").encode()).columns
    with pytest.raises(Invalid, match=r'"1,5" in row 2 and "2\.5" in row 43 disagree'):
        prices.values()


@pytest.mark.parametrize("suffix", FILES)
def test_rows_are_not_kept_in_memory(monkeypatch, suffix):
    shrink(monkeypatch, 1000, 4096)
    monkeypatch.setattr("tracker.common.tables.column._REMEMBERED", 50)
    # Python rebuilds its table of these at moments of its own.
    monkeypatch.setattr("sys.intern", str)

    def peak(rows):
        file = io.BytesIO(FILES[suffix](rows))
        tracemalloc.start()
        try:
            assert sum(1 for _ in read(suffix, file).entries) >= rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    small = peak(1000)
    assert peak(4000) < small + 600_000
