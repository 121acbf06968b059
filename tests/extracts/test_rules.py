import random
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest

from extracts.models import InventoryRow, PhysicalRow
from extracts.queries.explaining import explain
from tests.support.extracts_books import contract, current, extract, inventory, load, lot, movement, physicals
from tests.support.extracts_snapshots import DAY, make_entity
from tracker.access import Access


def test_the_worked_example(br):
    load([contract()], [lot("L1", 200, sales_invoiced_on="2026-01-20"), lot("L2", 300)], [movement(quantity=300)])
    extract()
    assert physicals() == {"P1": (0, 500)}
    assert inventory() == {"L2": (300, 200)}


def test_a_sale_is_open_by_what_is_not_invoiced_and_is_signed_negative(br):
    sale = contract("S1", 600, side="sale", ownership="association")
    load([sale], [], [movement("S1", 450), movement("S1", 100, kind="invoiced"), movement("S1", 100, kind="invoiced")])
    extract()
    row = PhysicalRow.objects.get()
    assert (row.quantity, row.priced_quantity, row.unpriced_quantity, row.signed_quantity) == (400, 250, 150, -400)
    assert (row.ownership, row.contract_quantity, row.counterparty) == ("association", 600, "Usina")


def test_all_that_is_unpriced_of_a_closed_purchase_falls_on_its_lots_latest_first(br):
    lots = [lot("L1", warehoused_on="2026-01-12"), lot("L2"), lot("L3", warehoused_on="2026-01-11")]
    load([contract(closed_on="2026-01-31")], lots, [movement(quantity=870)])
    extract()
    assert physicals() == {}
    assert inventory() == {"L1": (100, 100), "L3": (100, 30), "L2": (100, 0)}


def test_quantities_are_exact_to_their_last_digit(br):
    most = "999999999999999999.9999999999"
    lots = [lot("L1", "0.1"), lot("L2", "0.2")]
    load([contract("P1", "0.3"), contract("P2", most)], lots, [movement("P2", "0.0000000001")])
    extract()
    assert physicals() == {"P2": (Decimal("1e-10"), Decimal("999999999999999999.9999999998"))}


def by(day, cut_off):
    return day is not None and day <= cut_off


def plainly(contracts, lots, movements, cut_off, require_title):
    """The rules, one contract at a time, in fractions."""
    stock, open_contracts = {}, {}
    for each in contracts:
        own = [one for one in lots if one["purchase_contract"] == each["contract"]]
        held = [
            one
            for one in own
            if by(one["warehoused_on"], cut_off)
            and not any(by(one[name], cut_off) for name in ("released_on", "closed_on", "sales_invoiced_on"))
            and not (require_title and one["has_title"].lower() in ("no", "false"))
            and (one["marking"].lower() != "equity" or one["country"].lower() in ("us", "usa", "united states"))
        ]
        moves = [one for one in movements if one["contract"] == each["contract"] and by(one["date"], cut_off)]
        if each["side"].lower() == "sale":
            gone = [one for one in moves if one["kind"] == "invoiced"]
        else:
            gone = held + [one for one in own if by(one["sales_invoiced_on"], cut_off) or by(one["closed_on"], cut_off)]
        left = total([each]) - total(gone)
        unpriced = max(total([each]) - total(one for one in moves if one["kind"] == "priced"), 0)
        live = by(each["contract_date"], cut_off) and not by(each["closed_on"], cut_off)
        if live and each["ownership"].lower() != "third-party" and left > 0:
            share = min(unpriced, left)
            open_contracts[each["contract"]] = left - share, share
            unpriced -= share
        for one in sorted(held, key=lambda one: (one["warehoused_on"], one["lot"]), reverse=True):
            share = min(unpriced, total([one]))
            stock[one["lot"]] = total([one]), share
            unpriced -= share
    return stock, open_contracts


def total(rows):
    return sum(Fraction(row["quantity"]) for row in rows)


def random_book(rng, code):
    def day(blank):
        return None if rng.random() < blank else DAY + timedelta(days=rng.randint(-3, 2))

    def amount(most):
        return rng.choice([Decimal(rng.randint(0, most // 50) * 50), Decimal(rng.randint(0, most * 10_000)) / 10_000])

    contracts, lots, movements = [], [], []
    for number in range(120):
        name, side = f"C{number}", rng.choice(["purchase", "PURCHASE", "Sale"])
        ownership = rng.choice(["entity", "Entity", "association", "Third-Party"])
        dates = {"contract_date": day(0.05), "closed_on": day(0.8)}
        contracts.append(contract(name, amount(600), entity=code, side=side, ownership=ownership, **dates))
        for _ in range(rng.randint(0, 4)):
            kind = rng.choice(["priced", "invoiced"]) if side == "Sale" else "priced"
            movements.append(movement(name, amount(200), entity=code, kind=kind, date=day(0.1)))
        for _ in range(0 if side == "Sale" else rng.randint(0, 5)):
            fields = {name: day(0.8) for name in ("released_on", "closed_on", "sales_invoiced_on")} | {
                "warehoused_on": day(0.1),
                "country": rng.choice(["US", "usa", "United States", "BR", "Australia"]),
                "has_title": rng.choice(["yes", "TRUE", "true", "No", "false"]),
                "marking": rng.choice(["", "", "EQUITY", "equity", "Bonded"]),
            }
            lots.append(lot(f"L{len(lots)}", amount(200), entity=code, purchase_contract=name, **fields))
    return [rng.sample(table, len(table)) for table in (contracts, lots, movements)]


@pytest.mark.parametrize("seed", range(3))
def test_random_books_agree_with_a_plain_calculation(cast, seed):
    rng = random.Random(seed)
    # Both use the same names for contracts and lots, which must not meet.
    books = {make_entity(code, require_title=code == "RG"): random_book(rng, code) for code in ("BR", "RG")}
    load(*(first + second for first, second in zip(*books.values(), strict=True)))
    for entity, book in books.items():
        for day in (date(2026, 1, 30), DAY, date(2026, 2, 1)):
            extract(entity.code, day)
            stock, open_contracts = plainly(*book, day, entity.require_title)
            assert min(len(stock), len(open_contracts)) > 10
            assert inventory(entity.code, day) == stock
            assert physicals(entity.code, day) == open_contracts
        rows = InventoryRow.objects.filter(snapshot=current(entity.code, day)).order_by("position")
        assert list(rows.values_list("position", "lot")) == list(enumerate(sorted(stock), 1))
        for kind, table, wanted in (("lot", book[1], stock), ("contract", book[0], open_contracts)):
            for row in table[:4]:
                why = explain(Access(cast.auditor), entity.code, day, kind, row[kind])
                assert why.included == all(each.met for each in why.verdicts) == (row[kind] in wanted)
