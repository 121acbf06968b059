"""The other database is a second one in the tests' own cluster."""

from decimal import Decimal

import psycopg
import pytest
from django.db import connection
from psycopg.conninfo import make_conninfo

from extracts.models import TradingEntity
from extracts.source import views
from tests.support.extracts_books import contract, current, extract, inventory, load, open_items, physicals
from tests.support.extracts_snapshots import make_entity
from tests.support.rest import Caller, problem, read
from tracker.common import credentials
from tracker.common.errors import Conflict

TABLES = """
DROP SCHEMA IF EXISTS desk CASCADE; CREATE SCHEMA desk; SET search_path = desk;
CREATE TABLE deals (
    entity char(4), contract text, side text, ownership text, commodity text, counterparty text,
    contract_date timestamptz, closed_on date, "Quantity" float8, unit text
);
CREATE VIEW contracts AS SELECT * FROM deals;
CREATE TABLE lots (
    entity text, lot int, purchase_contract text, commodity text, warehouse text, country text, quantity numeric,
    unit text, warehoused_on date, released_on date, closed_on date, sales_invoiced_on date,
    has_title bool, marking text
);
CREATE TABLE movements (entity text, contract text, kind text, date date, quantity numeric);
INSERT INTO deals VALUES
    ('br', 'P1', 'Purchase', 'ENTITY', 'Sugar', NULL, '2026-02-01 01:00Z', NULL, 1000.1, 'MT'),
    ('ZZ', 'P1', 'swap', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO lots VALUES ('BR', 7, 'P1', NULL, NULL, 'usa', 300, 'MT', '2026-01-10', NULL, NULL, NULL, true, 'equity');
INSERT INTO movements VALUES ('BR', 'P1', 'priced', '2026-01-05', 100);
"""


@pytest.fixture(scope="module")
def other_database(django_db_setup):
    ours = connection.settings_dict
    address = {"host": ours["HOST"], "port": ours["PORT"] or None, "user": ours["USER"]}
    password = ours["PASSWORD"] or "unused"
    with psycopg.connect(dbname=ours["NAME"], password=password, autocommit=True, **address) as own:
        own.execute("CREATE DATABASE trading_desk")
        with psycopg.connect(dbname="trading_desk", password=password, autocommit=True, **address) as other:
            yield other, make_conninfo(dbname="trading_desk", **address), password
        own.execute("DROP DATABASE trading_desk (FORCE)")


@pytest.fixture
def other(cast, other_database, monkeypatch, settings):
    other, address, password = other_database
    settings.TIME_ZONE = "America/Sao_Paulo"
    monkeypatch.setenv(f"{credentials.PREFIX}DESK", password)
    other.execute(TABLES)
    names = {f"{name}_view": f"desk.{name}" for name in ("contracts", "lots", "movements")}
    make_entity("BR", database=address, credential="DESK", **names)
    return other


def test_each_run_reads_the_entitys_rows_as_they_are_then(other):
    first = extract()
    assert (inventory(), physicals()) == ({"7": (300, 200)}, {"P1": (0, Decimal("700.1"))})
    other.execute("UPDATE movements SET quantity = 300")
    extract()
    assert inventory() == {"7": (300, 0)}
    assert current().source_loaded_at > first.finished_at


def test_the_three_views_are_read_in_one_state(other, monkeypatch):
    rows = views.Views.rows

    def changing_meanwhile(self, layout):
        if layout.name == "movements":
            other.execute("UPDATE movements SET quantity = 300")
        return rows(self, layout)

    monkeypatch.setattr(views.Views, "rows", changing_meanwhile)
    extract()
    assert inventory() == {"7": (300, 200)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("INSERT INTO lots SELECT * FROM lots", 'desk.lots: a duplicate lot of one entity, in row 1 ("7")'),
        ("UPDATE lots SET quantity = 'NaN'", "quantity takes at most"),
        ("UPDATE lots SET closed_on = 'infinity'", "a date is not in the years"),
        ("UPDATE lots SET entity = NULL", "no such trading entity"),
        ("ALTER TABLE lots DROP marking", "has no column marking"),
        ("ALTER TABLE lots ALTER closed_on TYPE text", "closed_on must be a date"),
        ("ALTER TABLE lots ALTER quantity TYPE text USING 'many'", "Reading the view desk.lots failed"),
        ("DROP VIEW contracts", '"desk.contracts" does not exist'),
    ],
)
def test_a_bad_source_fails_the_run_and_keeps_the_last_good_data(other, change, cause):
    extract()
    other.execute(change)
    assert cause in extract().detail
    assert (inventory(), len(open_items())) == ({"7": (300, 200)}, 1)


def test_a_halved_view_fails_runs_until_someone_confirms_it(other):
    extract()
    other.execute("DELETE FROM lots")
    assert "needs confirmation" in extract().detail
    feed = Caller("feed")
    assert problem(feed.post("trading-entities/br/loads/", {})) == (409, "needs_confirmation")
    read(feed.post("trading-entities/br/loads/", {"confirm": True}), 201)
    assert (extract().status, inventory(), open_items()) == ("Done", {}, [])


def test_views_that_have_never_had_the_entity_are_no_empty_book(other):
    TradingEntity.objects.update(code="RG")
    assert "have no rows for RG" in extract("RG").detail


def test_an_entity_with_a_database_takes_no_files(other):
    with pytest.raises(Conflict, match="takes no files"):
        load([contract()])
