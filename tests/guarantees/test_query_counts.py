"""The same number of statements at 1 row and at 50."""

import psycopg
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.engine import configure
from tests.support.rest import ALERT, Caller, read
from tracker import catalog
from tracker.actions.assignment import assign
from tracker.actions.attachments import attach
from tracker.actions.comments import add_comment
from tracker.actions.editing import edit_payload
from tracker.actions.links import add_links
from tracker.common import sql
from tracker.models import Item


@pytest.fixture
def statements(monkeypatch):
    """Counts what a call sends. Ingest goes past Django's cursor, so this listens on psycopg's."""
    sent = []

    def listening(method):
        def listen(cursor, statement, *args, **kwargs):
            sent.append(statement)
            return method(cursor, statement, *args, **kwargs)

        return listen

    for name in ("execute", "executemany", "copy"):
        monkeypatch.setattr(psycopg.Cursor, name, listening(getattr(psycopg.Cursor, name)))

    def count(call):
        catalog.current()
        sent.clear()
        result = call()
        return len(sent), result

    return count


def test_the_count_hears_both_djangos_statements_and_the_engines_own(cast, statements):
    assert statements(lambda: [Item.objects.count(), sql.run("SELECT 1"), Item.objects.exists()])[0] == 3


def test_ingest_takes_as_many_statements_for_fifty_alerts_of_each_outcome_as_for_one(cast, statements):
    configure(cast.tracker, use_reissue_data=True)
    feed, counts = Caller("feed"), {}
    feed.get("tokens/")
    cast.send({"severity": "loud"})
    for size in (1, 50):
        new = [ALERT | {"sym": f"{size}-{n}", "id": f"{size}-{n}"} for n in range(size)]
        for outcome, alerts in {
            "created": new,
            "resent": new,
            "reissued": [alert | {"id": None, "severity": "high"} for alert in new],
            "rejected": [alert | {"severity": "loud"} for alert in new],
        }.items():
            count, response = statements(lambda alerts=alerts: feed.post("alerts/", alerts))
            assert [row["outcome"] for row in read(response)["results"]] == [outcome] * size
            assert counts.setdefault(outcome, count) == count, outcome


def test_a_token_costs_a_sender_no_statement(cast, statements):
    feed = Caller("feed")
    # The first use in each minute is noted.
    feed.get("tokens/")
    direct, _ = statements(cast.alert)
    over_rest, response = statements(lambda: feed.post("alerts/", ALERT | {"sym": "BP.L"}))
    assert (over_rest, response.status_code) == (direct, 201)


def test_lists_and_pages_take_as_many_statements_for_fifty_rows_as_for_one(cast, client, statements):
    def add_rows(numbers):
        """Items with something in every column, and as many alerts, comments, links and files on the first."""
        for n in numbers:
            item_id = cast.alert(sym=f"Row{n}", summary="Late")
            edit_payload(cast.analyst, item_id, {"qty": n})
            assign(cast.analyst, item_id, **({"group": "analysts"} if n % 2 else {"user": "analyst"}))
            add_comment(cast.analyst, cast.alert(sym="Row1", summary=f"Row{n}"), f"Row{n}")
            add_links(
                cast.analyst, cast.alert(sym="Row1"), "contains", [cast.alert(sym=f"Linked{n}", summary=f"Row{n}")]
            )
            attach(cast.analyst, [cast.alert(sym="Row1")], SimpleUploadedFile(f"Row{n}.txt", b"A"))
            if n % 10 == 0:
                cast.close(item_id)

    def measure(showing):
        counts = {}
        for url in urls:
            counts[url], response = statements(lambda url=url: client.get(url, headers=fetch if url == pane else {}))
            assert response.status_code == 200, url
            assert showing in response.content or "trackers" in url, url
        return counts

    client.force_login(cast.user("analyst"))
    add_rows([1])
    first = Item.objects.get(sym="Row1").pk
    pane, fetch = f"/items/{first}/", {"X-Requested-With": "fetch"}
    lists = ["items/", "items/?q=late", f"items/{first}/history/", f"items/{first}/alerts/", "trackers/"]
    lists += [f"items/{first}/links/", f"items/{first}/attachments/", "changes/?page_size=1000"]
    urls = ["/", f"/?item={first}", "/desk/poll/", "/desk/poll/?q=late", pane, *(f"/api/v1/{each}" for each in lists)]
    at_one = measure(b"Row1")
    add_rows(range(2, 51))
    assert measure(b"Row49") == at_one
