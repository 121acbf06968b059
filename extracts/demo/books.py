"""Trading files for any day. A contract's life depends only on its date, so one day's book follows from the last."""

import csv
import io
from collections.abc import Iterator
from datetime import date, timedelta
from random import Random
from typing import Any

from extracts.source.files import File, Files
from extracts.source.layout import LAYOUTS

ENTITIES = ("BR", "RG")

_LIFE = 24
# Sugar is bought in larger parcels than it is sold, which keeps BR over its limit.
_TRADES = [
    ("purchase", "Sugar", "MT", 2000),
    ("sale", "Sugar", "MT", 400),
    ("purchase", "Coffee", "MT", 150),
    ("sale", "Ethanol", "BBL", 3000),
]
_COUNTERPARTIES = {"purchase": ["Usina Norte", "Usina Sul", "Fazenda Alta"], "sale": ["Harbour Foods", "Coastal Trade"]}
_WAREHOUSES = [("Santos", "BR"), ("Paranaguá", "BR"), ("Antwerp", "BE"), ("New Orleans", "US")]


def files_on(today: date) -> Files:
    texts = {layout.name: io.StringIO() for layout in LAYOUTS}
    writers = {layout.name: csv.DictWriter(texts[layout.name], layout.columns) for layout in LAYOUTS}
    for writer in writers.values():
        writer.writeheader()
    for code in ENTITIES:
        for back in range(_LIFE + 10):
            for table, row in _traded(code, today - timedelta(days=back)):
                known = {name: each for name, each in row.items() if not (isinstance(each, date) and each > today)}
                writers[table].writerow(known | {"entity": code})
    return Files({name: File(f"{name}.csv", io.BytesIO(text.getvalue().encode()).read) for name, text in texts.items()})


def _traded(code: str, day: date) -> Iterator[tuple[str, dict[str, Any]]]:
    random = Random(f"{code} {day}")

    def after(least: int, most: int) -> date:
        return day + timedelta(days=random.randint(least, most))

    for number, (side, commodity, unit, parcel) in enumerate(_TRADES, 1):
        name, quantity = f"{side[0].upper()}-{day:%y%m%d}-{number}", parcel + random.randint(0, 8) * parcel // 10
        goods = {"commodity": commodity, "unit": unit}
        terms = {
            "side": side,
            "ownership": random.choices(["entity", "association", "third-party"], [16, 3, 1])[0],
            "counterparty": random.choice(_COUNTERPARTIES[side]),
            "contract_date": day,
            "closed_on": after(_LIFE - 4, _LIFE),
        }
        yield "contracts", {"contract": name, "quantity": quantity} | goods | terms
        yield "movements", {"contract": name, "kind": "priced", "date": after(1, 12), "quantity": quantity * 3 // 5}
        if side == "sale":
            yield "movements", {"contract": name, "kind": "invoiced", "date": after(8, 18), "quantity": quantity // 2}
            continue
        warehouse, country = random.choice(_WAREHOUSES)
        stored = {
            "warehouse": warehouse,
            "country": country,
            "warehoused_on": after(3, 8),
            "sales_invoiced_on": after(14, _LIFE - 4),
            "has_title": random.random() > 0.15,
            "marking": "EQUITY" if random.random() < 0.15 else "",
        }
        yield "lots", {"lot": f"L{name[1:]}", "purchase_contract": name, "quantity": quantity // 3} | goods | stored
