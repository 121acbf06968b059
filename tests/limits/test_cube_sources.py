"""Another PostgreSQL, plug-ins, and cubes that other apps provide."""

from contextlib import nullcontext
from datetime import timedelta
from decimal import Decimal
from importlib.metadata import EntryPoint

import psycopg
import pytest
from django.db import connection
from psycopg.conninfo import make_conninfo

from limits.actions import supply
from limits.models import Arrival, Cube
from limits.queries.cubes import visible_cubes
from limits.queries.freshness import freshness
from tests.support.cast import SYSTEM
from tests.support.limits_cubes import load, make_cube, totals
from tracker.access import Access
from tracker.actions.configuration import changing
from tracker.common import clock, cubes
from tracker.common.errors import Conflict, Unavailable
from tracker.common.schedules import today


@pytest.fixture
def remote(db):
    """A connection of its own to the tests' server, and a cube on a table that it has committed."""
    ours = connection.connection.info
    address = make_conninfo(host=ours.host, port=ours.port, dbname=ours.dbname, user=ours.user)
    with psycopg.connect(address, autocommit=True) as other:
        other.execute('CREATE SCHEMA far; CREATE TABLE far.risk (as_of date, desk text, "AMOUNT" float8)')
        other.execute(
            "INSERT INTO far.risk VALUES (%(d)s, 'Rates', 0.1), (%(d)s, ' rates', 0.2), (%(d)s, NULL, NULL), "
            "(%(d)s - 1, E'a\"b,\\nc', 5), (%(d)s + 400, 'Typo', 9)",
            {"d": today()},
        )
        where = {"source": "postgresql", "database": address, "table": "far.risk", "date_column": "As of"}
        yield other, make_cube(levels=["Desk"], **where)
        other.execute("DROP SCHEMA far CASCADE")


def test_a_remote_table_is_read_exactly_and_by_the_same_rules(remote):
    _, cube = remote
    assert totals(cube) == {"Rates": Decimal("0.3"), "(blank)": None}
    assert totals(cube, today() - timedelta(1)) == {'a"b,\nc': 5}
    with pytest.raises(Conflict, match="takes no files"):
        load(cube, "Desk,Amount\nA,1\n")


def test_looking_finds_the_dates_that_are_new_or_changed(remote):
    other, cube = remote
    assert supply.due_for_a_look() == [cube]
    supply.look(cube)
    assert (freshness(cube).is_fresh, Arrival.objects.all().delete()[0], supply.due_for_a_look()) == (True, 2, [])
    other.execute("""UPDATE far.risk SET "AMOUNT" = 7 WHERE desk = 'Rates'""")
    supply.look(cube)
    assert [each.day for each in Arrival.objects.all()] == [today()]
    with clock.unsafe_fixed_at(clock.now() + timedelta(minutes=11)):
        assert (freshness(cube).state, supply.due_for_a_look()) == ("unreadable", [cube])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("DROP TABLE far.risk", "does not exist"),
        ("ALTER TABLE far.risk DROP desk", "no column 'Desk'"),
        ("UPDATE far.risk SET as_of = NULL WHERE desk IS NULL", "no date"),
        (
            "ALTER TABLE far.risk RENAME TO old; CREATE SEQUENCE far.s; "
            "CREATE VIEW far.risk AS SELECT * FROM far.old WHERE nextval('far.s') > 0",
            "read-only",
        ),
    ],
)
def test_a_source_that_fails_leaves_its_cube_unreadable(remote, damage, cause):
    other, cube = remote
    supply.look(cube)
    other.execute(damage)
    supply.look(cube)
    assert (freshness(cube).state, cause in freshness(cube).cause) == ("unreadable", True)


def test_a_remote_value_that_is_no_number_fails_the_reading(remote):
    other, cube = remote
    other.execute("""UPDATE far.risk SET "AMOUNT" = 'NaN' WHERE desk = 'Rates'""")
    with pytest.raises(Unavailable, match="NaN"):
        totals(cube)


class Stock:
    tonnes = Decimal("1E+3")

    def dates(self):
        return [cubes.Dated(today(), 1, str(self.tonnes))]

    def facts(self, days):
        return [(day, "Metals", self.tonnes) for day in days]


def open_stock(spec):
    return nullcontext(Stock())


@pytest.fixture
def plugged_in(monkeypatch):
    entry = EntryPoint("stock", f"{__name__}:open_stock", cubes.ENTRY_POINTS)
    monkeypatch.setattr(cubes, "entry_points", lambda group: [entry] if group == entry.group else [])
    cubes._plugged_in.cache_clear()
    yield
    cubes._plugged_in.cache_clear()


def test_a_plug_in_is_a_source_like_any_other(db, plugged_in, monkeypatch):
    cube = make_cube(levels=["Desk"], source="stock")
    assert totals(cube) == {"Metals": 1000}
    monkeypatch.setattr(Stock, "dates", lambda self: 1 / 0)
    supply.look(cube)
    assert "ZeroDivisionError" in freshness(cube).cause


def test_another_app_provides_a_cube_to_those_who_see_its_audience(cast, plugged_in, monkeypatch):
    (host,), measures = cubes.hosts, {"Exposure": cubes.Figure("Quantity", unit_level="Desk")}
    for _ in range(2):
        with changing(SYSTEM) as change:
            host.provide(change, cubes.Provided("Race", "BR", "stock", ["Desk"], measures, cast.tracker.pk))
    cube = Cube.objects.get()
    assert [[*visible_cubes(Access(each))] for each in (cast.auditor, cast.stranger)] == [[cube], []]
    monkeypatch.setattr(Stock, "tonnes", 5)
    host.announce("Race", "BR")
    assert [each.cause for each in cube.arrivals.order_by("pk")] == ["cube", "facts"]
    assert (totals(cube), freshness(cube).is_fresh, supply.due_for_a_look()) == ({"Metals": 5}, True, [])
