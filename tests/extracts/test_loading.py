import io
import shutil
from datetime import date
from decimal import Decimal

import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from extracts.models import Book, Contract, Lot
from tests.support.extracts_books import EXAMPLE, as_csv, contract, extract, inventory, load, lot, movement, physicals
from tests.support.extracts_snapshots import make_entity
from tests.support.rest import Caller, problem, read
from tracker.common.errors import Conflict, Forbidden, Invalid, Refusal

SALE = contract("S1", side="sale")


def books():
    return {
        book.entity.code: (book.contracts, book.lots, book.movements) for book in Book.objects.filter(replaced_at=None)
    }


def import_trading(*arguments):
    call_command("import_trading", *map(str, arguments), stdout=(out := io.StringIO()), stderr=out)
    return out.getvalue()


def upload(caller, tables, **fields):
    files = {name: SimpleUploadedFile(f"export-of-{name}.csv", data) for name, data in tables.items()}
    return caller.client.post("/api/v1/trading-loads/", files | fields)


@pytest.fixture
def folder(br, tmp_path):
    make_entity("RG", require_title=True)
    return shutil.copytree(EXAMPLE, tmp_path / "trading")


def test_the_example_gives_the_figures_of_the_manual(folder):
    assert import_trading(folder) == "BR: 4 contracts, 2 lots, 3 movements\nRG: 1 contracts, 3 lots, 1 movements\n"
    extract("BR"), extract("RG")
    assert (inventory(), physicals()) == ({"L-2": (300, 200)}, {"P-100": (0, 500), "S-200": (250, 150)})
    assert (inventory("RG"), physicals("RG")) == ({"L-3": (Decimal("100.25"), 0)}, {"P-300": (Decimal("150.25"), 0)})


def test_a_workbook_will_do_and_what_it_leaves_out_is_said(folder):
    (folder / "contracts.csv").unlink()
    with xlsxwriter.Workbook(folder / "Contracts.XLSX", {"default_date_format": "dd/mm/yyyy"}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write(0, 0, "Contracts at the end of the month")
        for number, (code, name) in enumerate([("br", "P-100"), ("br", "S-200"), ("rg", "P-300")], 3):
            side = "Sale" if name[0] == "S" else "Purchase"
            row = contract(name, 0.1 + 0.2, entity=code, side=side, contract_date=date(2026, 2, 1), closed_on="")
            sheet.write_row(2, 0, [*(key.replace("_", " ").title() for key in row), "Trader"])
            sheet.write_row(number, 0, [*row.values(), "Ana"])
    said = import_trading(folder)
    assert "Contracts.XLSX: Row 1, above the header" in said
    assert 'Contracts.XLSX: Column "Trader"' in said
    assert set(Contract.objects.values_list("quantity", "contract_date")) == {(Decimal("0.3"), date(2026, 2, 1))}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "lots.csv").unlink(), "needs all three tables.* has no lots"),
        (lambda folder: (folder / "lots.xlsx").touch(), 'Both "lots.csv" and "lots.xlsx"'),
        (lambda folder: (folder / "lots.csv").write_text(""), "lots.csv: The file is empty"),
        (lambda folder: (folder / "lots.csv").write_text("entity,lot\n"), 'lots.csv: There is no column "purchase_'),
        (shutil.rmtree, "cannot be read"),
    ],
)
def test_a_load_needs_each_table_once_and_whole(folder, spoil, cause):
    spoil(folder)
    with pytest.raises(Invalid, match=cause):
        import_trading(folder)
    assert not books()


def test_a_doubtful_number_or_date_is_asked_about(folder):
    (folder / "movements.csv").write_text("entity;contract;kind;date;quantity\nBR;P-100;priced;01/02/2026;1.250\n")
    with pytest.raises(Invalid, match="Use --dates"):
        import_trading(folder)
    with pytest.raises(Invalid, match="Use --decimal"):
        import_trading(folder, "--dates", "month-first")
    import_trading(folder, "--dates", "month-first", "--decimal", "point")
    extract()
    assert inventory() == {"L-2": (300, 300)}


def test_three_places_after_a_point_are_a_fraction_where_commas_part_the_cells(br):
    load([contract(quantity="12.345")])
    assert Contract.objects.get().quantity == Decimal("12.345")


def test_a_load_replaces_every_entity_that_it_names_and_no_other(br):
    make_entity("RG"), make_entity("NY")
    load([contract(entity=code) for code in ("BR", "RG", "NY")], [lot(entity="RG")])
    load([contract("P2"), contract("P3"), contract(entity="rg")], confirm=True)
    assert books() == {"BR": (2, 0, 0), "RG": (1, 0, 0), "NY": (1, 0, 0)}
    extract()
    assert physicals().keys() == {"P2", "P3"}


def test_listed_values_match_in_any_case_and_the_united_states_are_one_country(br):
    countries = ["us", "USA", " United  States", "U.S.A."]
    lots = [
        lot(f"L{n}", country=each, marking="Equity", has_title="YES", unit="mt") for n, each in enumerate(countries)
    ]
    load([contract(side="PURCHASE", ownership="Third Party")], lots, [movement(kind="Priced")])
    assert set(Lot.objects.values_list("country", "marking", "has_title")) == {("US", "EQUITY", True)}
    assert Contract.objects.values_list("side", "ownership").get() == ("purchase", "third-party")


@pytest.mark.parametrize(
    ("contracts", "lots", "movements", "cause"),
    [
        ([contract(entity="br")], [], [], r'contracts.csv: a duplicate contract.* row 2 \("P1"\), row 4 \("P1"\)'),
        ([], [lot(), lot("L2"), lot()], [], r'lots.csv: a duplicate lot.* row 2 \("L1"\), row 4'),
        ([], [], [movement(entity="ZZ")], r'movements.csv: there is no such trading entity, in row 2 \("ZZ"\)'),
        ([], [lot(purchase_contract="P9")], [], r'unknown purchase_contract, in row 2 \("P9"\)'),
        ([], [lot(entity="RG")], [], "unknown purchase_contract"),
        ([], [lot(purchase_contract="S1")], [], "purchase_contract is a sale"),
        ([], [lot(unit="BBL")], [], r'unit differs.* row 2 \("L1 in BBL, P1 in MT"\)'),
        ([], [], [movement("P9")] * 12, r"unknown contract, in row 2 .* row 11 \S+ and 2 more"),
        ([], [], [movement(kind="invoiced")], "only a sale is invoiced"),
        ([], [lot(country="", marking="equity")], [], r'country is blank.* row 2 \("L1"\)'),
        ([contract(entity="RG")], [lot(entity="RG", has_title="")], [], r'has_title is blank.* row 2 \("L1"\)'),
        ([], [lot(has_title="maybe")], [], "has_title must be true, false, yes or no"),
        ([contract("P2", side="swap", ownership="")], [], [], "side must be purchase or sale.* ownership must be"),
        ([contract("", unit="")], [], [], "contract is blank.* unit is blank"),
        ([contract("P2", "")], [], [], "quantity is blank"),
        ([contract("P2", -1)], [], [], "quantity is negative"),
        ([contract("P2", "NaN")], [], [], "row 4 is not a number"),
        ([contract("P2", "1e18"), contract("P3", "0.00000000001")], [], [], "at most 18 digits.* row 4 .* row 5"),
        ([contract("P2", closed_on="2026-02-30")], [], [], "row 4 is not a date"),
        ([contract("P" * 251)], [], [], "longer than 250"),
        ([contract("P\0")], [], [], "row 4 holds a NUL"),
    ],
)
def test_bad_rows_are_named_and_nothing_is_loaded(br, contracts, lots, movements, cause):
    make_entity("RG", require_title=True)
    with pytest.raises(Refusal, match=cause):
        load([contract(), SALE, *contracts], lots, movements)
    assert not books()


def test_a_blank_that_decides_nothing_is_taken(br):
    make_entity("RG", require_title=True)
    lots = [
        lot("L1", country="", has_title=""),
        lot("L2", country="", marking="EQUITY", warehoused_on=""),
        lot("L3", entity="RG", country="", marking="EQUITY", has_title="no"),
        lot("L4", entity="RG", marking="EQUITY", has_title=""),
    ]
    load([contract(), contract(entity="RG")], lots)
    extract("BR"), extract("RG")
    assert (inventory().keys(), inventory("RG")) == ({"L1"}, {})


def test_three_headers_alone_replace_nothing_and_say_so(folder):
    import_trading(folder)
    for name, header in as_csv().items():
        (folder / f"{name}.csv").write_bytes(header)
    assert "nothing was replaced" in import_trading(folder)
    assert read(upload(Caller("feed"), as_csv()), 201)["loads"] == []
    assert books() == {"BR": (4, 2, 3), "RG": (1, 3, 1)}


def test_a_load_that_halves_a_table_waits_for_confirmation(folder):
    import_trading(folder)
    before = books()
    (folder / "lots.csv").write_bytes(as_csv(lots=[lot(purchase_contract="P-100")])["lots"])
    with pytest.raises(Conflict, match=r"BR's lots go from 2 to 1.* --confirm") as refused:
        import_trading(folder)
    assert "RG's lots go from 3 to 0" in refused.value.detail
    assert books() == before
    import_trading(folder, "--confirm")
    assert books() == {"BR": (4, 1, 3), "RG": (1, 0, 1)}
    assert Book.objects.filter(confirmed=True).count() == 2


def test_loading_needs_the_grant_on_every_entity_and_tells_nothing_of_a_hidden_one(cast, br):
    make_entity("RG", view=["feeds"], load=[]), make_entity("NY", load=[])
    with pytest.raises(Forbidden, match="for RG"):
        load([contract(), contract(entity="RG")], actor=cast.feed)
    with pytest.raises(Invalid, match="no such trading entity"):
        load([contract(), contract(entity="NY")], actor=cast.feed)
    assert not books()


def test_rest_loads_and_confirms(br):
    feed = Caller("feed")
    (made,) = read(upload(feed, as_csv([contract(), SALE])), 201)["loads"]
    assert (made["trading_entity"], made["contracts"], made["loaded_by"]) == ("BR", 2, "feed")
    assert problem(upload(feed, as_csv([SALE]))) == (409, "needs_confirmation")
    assert read(upload(feed, as_csv([SALE]), confirm="true"), 201)["loads"][0]["confirmed"]
    page = read(Caller("auditor").get("trading-loads/", trading_entity="br", page_size=1))
    assert [each["contracts"] for each in page["results"]] == [1]
    assert read(Caller("auditor").client.get(page["next"]))["results"][0]["id"] == made["id"]


def test_rest_refuses_a_form_that_is_not_the_three_tables(br):
    feed, tables = Caller("feed"), as_csv([contract()])
    assert problem(upload(feed, {"contracts": tables["contracts"]})) == (400, "missing_table")
    assert problem(upload(feed, tables | {"prices": b"a"})) == (400, "unknown_table")
    assert problem(feed.post("trading-loads/", {})) == (400, "missing_table")
    for fields in ({"confirm": "perhaps"}, {"confrim": "true"}, {"decimal_mark": "dot"}):
        assert problem(upload(feed, tables, **fields)) == (400, "invalid")
