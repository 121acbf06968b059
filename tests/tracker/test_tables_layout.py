import pytest

from tracker.common.errors import Invalid, TooLarge
from tracker.common.tables import limits, read_table

TABLE = "sym,desk,qty\nVOD,Zürich,5\nBP,€ desk,7\n"
CONTENT = {"sym": ["VOD", "BP"], "desk": ["Zürich", "€ desk"], "qty": ["5", "7"]}


def content(table):
    return {column.name: column.texts() for column in table.columns}


def refusal(text, **options):
    with pytest.raises(Invalid) as caught:
        read_table(text.encode(), **options)
    return caught.value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("separator", "line_end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), (" , ", "\n")])
def test_encodings_separators_and_line_ends_give_one_table(encoding, separator, line_end):
    data = TABLE.replace(",", separator).replace("\n", line_end).encode(encoding)
    assert content(read_table(data)) == CONTENT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["£", "€5", "½", "€é"])
def test_a_short_file_keeps_its_symbols(encoding, word):
    assert content(read_table(f"{word},a\n{word},1\n".encode(encoding))) == {word: [word], "a": ["1"]}


def test_invisible_characters_and_text_formulas_are_undone():
    text = 'sym,ref\nBRK\N{NO-BREAK SPACE}B\N{ZERO WIDTH SPACE},="00123"\n'
    assert content(read_table(text.encode())) == {"sym": ["BRK B"], "ref": ["00123"]}


def test_excels_first_line_names_the_separator():
    table = read_table(("sep=|\r\n" + TABLE.replace(",", "|")).encode())
    assert (content(table), table.skipped, list(table.row_numbers)) == (CONTENT, [], [3, 4])


def test_decimal_commas_are_not_taken_for_separators():
    table = read_table(b"Prices, as of today\nbid;ask\n1,5;2,5\n3,5;4,5\n")
    assert content(table) == {"bid": ["1,5", "3,5"], "ask": ["2,5", "4,5"]}


def test_blank_rows_and_columns_are_passed_over():
    table = read_table(",,,,,\n,sym,desk,,qty,\n,VOD,Zürich,,5,\n  \n,BP,€ desk,,7,\n,,,,,\n".encode())
    assert (content(table), table.skipped, list(table.row_numbers)) == (CONTENT, [], [3, 5])


@pytest.mark.parametrize("expected", [(), ["SYM"]])
@pytest.mark.parametrize(
    "title",
    [
        "Late trades\n",
        "Late trades,,\n,,\n",
        "Late trades, London\n\n",
        "Made:,2026-01-31\nBy:,Ann\n",
        "Trade,,Size\n",
    ],
)
def test_titles_are_skipped_and_reported(title, expected):
    table = read_table((title + TABLE).encode(), expected=expected)
    assert content(table) == CONTENT
    assert table.skipped[0].startswith("Row 1, above the header: ")


@pytest.mark.parametrize(
    "note",
    [
        "\nConfidential\n",
        "End of report,,\n",
        "* estimated\n",
        "Source: Ann, Bob, Cy, Di\n",
        "Total,,12\n",
        "(2 rows)\n",
        "\n2026-01-31\n",
        "\nNotes\nPrices are mid, in euros\n",
    ],
)
def test_notes_and_totals_are_skipped_and_reported(note):
    table = read_table((TABLE + note).encode())
    assert content(table) == CONTENT
    assert len(table.skipped) == len(note.strip().splitlines())
    assert all("below the table" in sentence for sentence in table.skipped)


@pytest.mark.parametrize("last", ["SHEL,,", "BRK B,,", "\nSHEL,London,", "SHEL,London", "TOTAL,Paris,3", ",,9"])
def test_a_sparse_last_row_is_data(last):
    table = read_table(f"{TABLE}{last}\n".encode())
    assert (len(table.row_numbers), table.skipped) == (3, [])


@pytest.mark.parametrize("note", ["\nSource: desk, back office", "\nPrices are mid, in euros", "Total,12"])
def test_a_note_as_wide_as_the_table_is_skipped(note):
    table = read_table(f"sym,qty\nVOD,5\nBP,7\n{note}\n".encode())
    assert (content(table), len(table.skipped)) == ({"sym": ["VOD", "BP"], "qty": ["5", "7"]}, 1)


@pytest.mark.parametrize("last", ["TOTAL,3", "\nRoyal Dutch Shell,3", "\nRoyal Dutch Shell,n/a"])
def test_a_full_last_row_is_data_whatever_it_is_called(last):
    table = read_table(f"sym,qty\nVOD,5\nBP,7\n{last}\n".encode())
    assert (len(table.row_numbers), table.skipped) == (3, [])


NARROW = "desk,amount\nA,1\nEmerging Markets Rates,20\n"
WIDE = "desk,book,ccy,ref,note,amount\nA,x,USD,r,n,1\nB,y,USD,r,n,20\n"


def of_amounts(text):
    table = read_table(text.encode(), expected=["desk", "amount"], amounts=["amount"])
    return len(table.row_numbers), len(table.skipped)


@pytest.mark.parametrize(
    "text",
    [
        *(f"{WIDE}{name},,,,,500" for name in ("SUM", "New York", "EM: Asia", "#7", "\nNotes")),
        *(NARROW + last for last in ("C,", "Emerging Markets Credit,", "C,abc", "Source,abc")),
    ],
)
def test_a_last_row_with_an_amount_or_an_empty_place_for_one_is_data(text):
    assert of_amounts(text) == (3, 0)


@pytest.mark.parametrize(
    "text",
    [
        *(NARROW + note for note in ("Unaudited", "(a) Provisional,", "¹ Provisional,", "* provisional, see note")),
        *(NARROW + note for note in ("Source: Risk, 2026", "\nAs of 5 January, 2027", "\nRows:,2", "\nSource,EIA")),
        NARROW + "Total (USD),21",
        WIDE + "Unaudited,,,,,",
        WIDE + "\nNet of hedges,,,,,7",
    ],
)
def test_a_short_note_under_amounts_is_skipped(text):
    assert of_amounts(text) == (2, 1)


@pytest.mark.parametrize("titles", ["Report,Positions\nDate,2027-01-05\n", "By desk, in USD\nJanuary 5, 2027\n\n"])
def test_titles_as_wide_as_a_table_whose_header_is_known_are_skipped(titles):
    assert of_amounts(titles + NARROW) == (2, 2)


def test_a_row_of_units_is_skipped_and_reported():
    table = read_table(TABLE.replace("qty\n", "qty\n,-,lots\n").encode())
    assert (content(table), table.skipped) == (CONTENT, ['Row 2, the columns\' units: "-, lots"'])


def test_a_column_without_a_name_is_kept():
    assert content(read_table(b",sym,qty\n0,VOD,5\n")) == {"column 1": ["0"], "sym": ["VOD"], "qty": ["5"]}


def test_a_header_alone_is_a_table():
    assert content(read_table(b"sym,qty\n")) == {"sym": [], "qty": []}


@pytest.mark.parametrize(
    "text",
    [
        TABLE + TABLE,
        TABLE + "\nbook,trader,limit\nA,Ann,5\n",
        TABLE + "\nLimits\nbook,limit\nA,5\n",
        "sym,desk\nVOD,London\n\nbook,limit\nA,5\n",
        "sym,desk\nVOD,London\n\nbook,trader,city\nA,Ann,Rome\n",
        "book,trader,limit\nA,Ann,5\n\n" + TABLE,
        "book,limit\nA,5\nB,6\n\n" + TABLE,
        "sym,a,b,c\nVOD,x,y,z\n\nbook name,limit\nBook A,5\nBook B,6\n",
        "sym,qty,price\nVOD,5,1\nbook,limit\nA,5\n",
        "sym,qty,,book,limit\nVOD,5,,A,9\nBP,7,,,\n",
    ],
)
def test_two_tables_are_refused(text):
    assert refusal(text, expected=["sym"]).code == "two_tables"


def test_a_repeated_name_is_refused():
    assert '"SYM" twice' in refusal("sym,SYM\na,b\n").detail


def test_a_stray_quote_does_not_swallow_the_rows_after_it():
    assert "Row 2 cannot be read" in refusal('sym,summary\nVOD,"late\nBP,fine\n').detail


def test_a_row_longer_than_the_header_is_refused_or_handed_over():
    text = "sym,desk,qty\nVOD,Zürich,5\nSHEL,London, UK,6\nBP,€ desk,7\n"
    assert "Row 3" in refusal(text).detail
    table = read_table(text.encode(), allow_overlong=True)
    assert (content(table), [row.number for row, _ in table.overlong]) == (CONTENT, [3])


def test_a_header_that_most_rows_outgrow_is_refused():
    assert "Row 2" in refusal("sym,qty\n1,VOD,5\n2,BP,7\n", allow_overlong=True).detail


def test_columns_are_found_whatever_their_case_and_spaces():
    table = read_table(b" Alert Key ,qty\nk,5\n")
    assert table.column("alertkey").name == "Alert Key"
    with pytest.raises(Invalid, match=r'no column "price"\. The columns are "Alert Key", "qty"'):
        table.column("price")


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "empty_file"),
        (b" \n,,\n", "empty_file"),
        (b"\x81\x00\x8d", "unreadable_file"),
        (b"a\0,\0", "unreadable_file"),
    ],
)
def test_what_is_no_table_is_refused(data, code):
    with pytest.raises(Invalid) as caught:
        read_table(data)
    assert caught.value.code == code


@pytest.mark.parametrize(("limit", "value"), [("BYTES", 9), ("ROWS", 2), ("COLUMNS", 2), ("CELLS", 8)])
def test_each_limit_refuses(monkeypatch, limit, value):
    monkeypatch.setattr(limits, f"MAX_{limit}", value)
    with pytest.raises(TooLarge):
        read_table(TABLE.encode())
