"""An entity's snapshots as a cube, with a fact for each lot and each open contract."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from itertools import product
from typing import Any

from django.db import connection
from django.db.models import F, Value
from django.db.models.functions import Sign

from extracts.models import Side, Snapshot, TradingEntity
from extracts.queries.browsing import EXTRACTS
from tracker.common.cubes import Dated, Figure, Lines, Provided, Spec
from tracker.common.errors import Unavailable

SERVER, SOURCE = "Race", "race"

# Each with what it is for a lot, and for a contract.
_LEVELS: dict[str, tuple[Any, Any]] = {
    "Extract": (Value("Inventory"), Value("Physicals")),
    "Commodity": (F("commodity"), F("commodity")),
    "Unit": (F("unit"), F("unit")),
    "Side": (Value(Side.PURCHASE.value), F("side")),
    "Ownership": (F("ownership"), F("ownership")),
    "Counterparty": (F("counterparty"), F("counterparty")),
    "Warehouse": (F("warehouse"), Value("")),
    "Country": (F("country"), Value("")),
    "Contract": (F("purchase_contract"), F("contract")),
    "Lot": (F("lot"), Value("")),
}
_MEASURES: dict[str, Any] = {
    "Quantity": F("quantity"),
    "PricedQuantity": F("priced_quantity"),
    "UnpricedQuantity": F("unpriced_quantity"),
    "SignedQuantity": F("signed_quantity"),
    "SignedPricedQuantity": F("priced_quantity") * Sign("signed_quantity"),
    "SignedUnpricedQuantity": F("unpriced_quantity") * Sign("signed_quantity"),
}


def of(entity: TradingEntity) -> Provided:
    measures = {name: Figure(name, unit_level="Unit") for name in _MEASURES}
    return Provided(SERVER, entity.code, SOURCE, list(_LEVELS), measures, entity.pk)


class Positions:
    """The snapshots that were current when it was opened. Their rows outlast a rerun, so this is one state."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._snapshots = list(Snapshot.objects.filter(Snapshot.actual(), entity__code=spec.name))

    def dates(self) -> list[Dated]:
        """Facts are as old as their source, however new the run."""
        return [
            Dated(each.cut_off, each.inventory_rows + each.physical_rows, str(each.pk), each.source_loaded_at)
            for each in self._snapshots
        ]

    def facts(self, days: Collection[date]) -> Lines:
        return Lines(self._lines(each for each in self._snapshots if each.cut_off in days))

    def _lines(self, snapshots: Iterable[Snapshot]) -> Iterator[memoryview]:
        numbers = {f"number_{name}": _MEASURES[name] for name in self._spec.numbers}
        for snapshot, (index, extract) in product(snapshots, enumerate(EXTRACTS)):
            texts = {f"level_{name}": _LEVELS[name][index] for name in self._spec.texts}
            columns = {"day": Value(snapshot.cut_off), **texts, **numbers}
            rows = extract.model.objects.filter(snapshot=snapshot).annotate(**columns).values_list(*columns)
            select, given = rows.query.sql_with_params()
            with connection.wrap_database_errors, connection.cursor() as cursor:
                statement = cursor.mogrify(f"COPY ({select}) TO STDOUT (FORMAT csv)", given)
                with cursor.copy(statement) as copy:
                    yield from copy


@contextmanager
def open_positions(spec: Spec) -> Iterator[Positions]:
    # Any other cube with this source would show an entity's rows to those who may not see the entity.
    if spec.server != SERVER:
        raise Unavailable("This source serves only the cubes of trading entities.", code="source_failed")
    yield Positions(spec)
