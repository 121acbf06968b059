"""What the first and the last OData page cost: python -m benchmarks.odata [LOTS]"""

import csv
import sys
import time
from pathlib import Path
from statistics import median

import httpx

from tests.support.server import Server, wait_for

REPEATS = 9
ENTITIES = ("BR", "RG")
FEED = f"/odata/InventoryExtract(tradingentityid='{','.join(ENTITIES)}',cutOffDate=20260131)"
QUERIES = ("", "$select=Lot,Quantity&$count=true", "$filter=Warehouse eq 'W1'", "$orderby=Quantity desc")


def _write_book(folder: Path, lots: int) -> None:
    """Every lot is in the warehouse, with ten to a purchase."""
    contract = {"side": "purchase", "ownership": "entity", "counterparty": "Usina", "contract_date": "2026-01-02"}
    lot = {"country": "BR", "warehoused_on": "2026-01-05", "has_title": "yes"}
    lot |= dict.fromkeys(("released_on", "sales_invoiced_on", "marking"), "")
    tables = {
        "contracts": ({"contract": f"P{i}", "quantity": 10_000, **contract} for i in range(lots // 10)),
        "lots": (
            {
                "lot": f"L{i:07}",
                "purchase_contract": f"P{i // 10}",
                "warehouse": f"W{i % 5}",
                "quantity": f"{i * 7919 % 900 + 1}.125",
                **lot,
            }
            for i in range(lots // 10 * 10)
        ),
    }
    shared = {"commodity": "Sugar", "unit": "MT", "closed_on": ""}
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            for i, row in enumerate(rows):
                if not i:
                    writer.writerow(["entity", *row, *shared])
                writer.writerows([code, *row.values(), *shared.values()] for code in ENTITIES)
    (folder / "movements.csv").write_text("entity,contract,kind,date,quantity\n")


def _extract(server: Server, client: httpx.Client, lots: int) -> None:
    book, entities = server.folder / "book", server.folder / "entities.yaml"
    book.mkdir()
    _write_book(book, lots // len(ENTITIES))
    entities.write_text(f"trading_entities: {[{'code': code} for code in ENTITIES]}")
    server.run("apply", entities)
    server.run("import_trading", book)
    parameters = [{"Key": "TradingEntityIds", "Value": ",".join(ENTITIES)}, {"Key": "CutOff", "Value": 20260131}]
    body = {"TID": "benchmark", "InnerBody": {"AdditionalParameters": parameters}}
    client.post("/api/v1/Events/Publish", json=body).raise_for_status()
    wait_for(lambda: client.get(f"{FEED}/$count").is_success, "the extract", seconds=600)


def _milliseconds(client: httpx.Client, url: str) -> float:
    return client.get(url).raise_for_status().elapsed.total_seconds() * 1000


def _measure(client: httpx.Client, query: str) -> None:
    full, rows, started = [], 0, time.perf_counter()
    url = f"{FEED}?{query}"
    while url:
        page = client.get(url).raise_for_status().json()
        # A short last page would flatter the result.
        if not rows or len(page["value"]) == rows // len(full):
            full.append(url)
        rows += len(page["value"])
        url = page.get("@odata.nextLink")
    seconds = time.perf_counter() - started
    pairs = [(_milliseconds(client, full[0]), _milliseconds(client, full[-1])) for _ in range(REPEATS)]
    first, last = map(median, zip(*pairs, strict=True))
    print(f"{query or 'Everything':36}{rows:10,}{len(full):8,}{first:10.1f}{last:10.1f}{rows / seconds:12,.0f}")


def main(lots: int) -> None:
    with Server() as server, httpx.Client(base_url=server.url, headers=server.bearer("admin"), timeout=120) as client:
        _extract(server, client, lots)
        print(f"{'':36}{'Rows':>10}{'Pages':>8}{'First ms':>10}{'Last ms':>10}{'Rows/s':>12}")
        for query in QUERIES:
            _measure(client, query)
        skipping = median(_milliseconds(client, f"{FEED}?$skip={lots - 1000}") for _ in range(REPEATS))
        print(f"The last 1,000 rows by $skip: {skipping:.1f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500_000)
