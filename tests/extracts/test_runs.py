from datetime import timedelta

import pytest

from extracts.actions import pruning, runs, watching
from extracts.models import Book, Contract, ExtractRequest, InventoryRow, Snapshot, TradingEntity
from extracts.queries import snapshots
from extracts.queries.health import STUCK_AFTER
from tests.support import racing
from tests.support.cast import SYSTEM
from tests.support.extracts_books import (
    ask,
    contract,
    current,
    extract,
    finish,
    inventory,
    load,
    lot,
    open_items,
    physicals,
)
from tests.support.extracts_snapshots import DAY, make_entity
from tracker.access import Access
from tracker.actions.transitions import make_transition
from tracker.common import clock, sql


class Killed(BaseException):
    """Stands for the death of the process: no handler runs."""


def book_of(quantity):
    return load([contract(quantity=10 * quantity)], [lot(quantity=quantity)]).books[0]


def once_at(monkeypatch, status, interruption):
    """Do something when the next run has entered this status."""
    count = runs._count

    def interrupted(step, statement):
        if step.status == status:
            monkeypatch.setattr(runs, "_count", count)
            interruption()
        return count(step, statement)

    monkeypatch.setattr(runs, "_count", interrupted)


def crash(monkeypatch, request_id):
    def die():
        raise Killed

    once_at(monkeypatch, "Write 2", die)
    with pytest.raises(Killed):
        finish(request_id)


def later(**by):
    return clock.unsafe_fixed_at(clock.now() + timedelta(**by))


def test_a_request_goes_through_its_steps_and_leaves_nothing_to_close(br):
    book = load([contract()], [lot(), lot("L2")]).books[0]
    request_id = ask()
    assert [item.summary for item in open_items()] == ["Extract BR as at 2026-01-31"]
    request = finish(request_id)
    steps = [("Start", None), ("Read 1", 2), ("Write 1", 2), ("Read 2", 1), ("Write 2", 1), ("Done", None)]
    assert list(request.steps.values_list("status", "rows")) == steps
    assert (request.type, request.status, request.inventory_rows, request.physical_rows) == ("Race", "Done", 2, 1)
    assert current().source_loaded_at == book.loaded_at
    assert not open_items()
    assert finish(request_id).attempts == 1


def test_a_rerun_replaces_its_entity_and_date_and_empty_is_a_result(br):
    book_of(1)
    extract(), extract(day=DAY - timedelta(days=1))
    load([contract(closed_on="2026-01-01")], confirm=True)
    assert extract().status == "Done"
    assert (inventory(), physicals()) == ({}, {})
    assert inventory(day=DAY - timedelta(days=1)) == {"L1": (1, 1)}


def test_both_reads_see_one_state_though_a_load_comes_between(br, monkeypatch):
    book_of(1)
    once_at(monkeypatch, "Read 2", lambda: book_of(2))
    extract()
    assert (inventory(), physicals()) == ({"L1": (1, 1)}, {"P1": (0, 9)})


def test_an_entity_with_no_data_fails_until_a_run_mends_it(cast, br):
    failed = extract()
    assert (failed.status, failed.detail) == ("Failed", "No trading data has ever been loaded for BR.")
    assert not Snapshot.objects.exists()
    extract()
    (item,) = open_items()
    assert (item.audience_id, item.issue_count, item.tracker.name) == (br.pk, 2, "ExtractFaults")
    book_of(1)
    extract(day=DAY - timedelta(days=1))
    assert open_items() == [item]
    extract()
    assert not open_items()


def test_a_fault_that_someone_has_closed_troubles_no_later_run(cast, br):
    extract()
    make_transition(cast.analyst, open_items()[0].pk, "Close", resolution="Not needed")
    book_of(1)
    assert extract().status == "Done"


def test_a_failed_run_keeps_the_last_good_data_and_raises_an_item(br, monkeypatch):
    book_of(1)
    extract()
    book_of(2)
    once_at(monkeypatch, "Write 2", lambda: sql.run("SELECT 1 / 0"))
    assert extract().detail.startswith("DataError at Write 2.")
    assert inventory() == {"L1": (1, 1)}
    assert "as at 2026-01-31 failed" in open_items()[0].summary
    pruning.prune(SYSTEM)
    assert InventoryRow.objects.count() == 1


def test_a_run_fails_rather_than_guess_at_a_title_that_has_come_to_matter(br):
    load([contract()], [lot(has_title="")])
    TradingEntity.objects.update(require_title=True)
    assert 'has_title is blank in lots such as "L1"' in extract().detail


def test_a_crash_shows_nothing_new_and_the_request_is_run_again(br, monkeypatch):
    book_of(1)
    extract()
    book_of(2)
    crash(monkeypatch, request_id := ask())
    assert (inventory(), physicals()) == ({"L1": (1, 1)}, {"P1": (0, 9)})
    assert runs.entities_waiting() == [br.pk]
    runs.run_waiting(SYSTEM, br.pk)
    assert (inventory(), physicals()) == ({"L1": (2, 2)}, {"P1": (0, 18)})
    assert (finish(request_id).attempts, open_items()) == (2, [])


def test_a_request_that_keeps_crashing_fails(br, monkeypatch):
    book_of(1)
    request_id = ask()
    for _ in range(runs.MOST_ATTEMPTS):
        crash(monkeypatch, request_id)
    assert finish(request_id).detail == "It was interrupted 3 times, last at Write 2."
    assert len(open_items()) == 1


def test_a_stuck_run_raises_one_item_which_its_end_closes(br):
    book_of(1)
    request_id = ask()
    watching.report_stuck(SYSTEM)
    assert len(open_items()) == 1
    with later(seconds=STUCK_AFTER.total_seconds() + 1):
        watching.report_stuck(SYSTEM), watching.report_stuck(SYSTEM)
    _, fault = open_items()
    assert ("is stuck" in fault.summary, fault.issue_count) == (True, 1)
    finish(request_id)
    assert not open_items()


def test_of_racing_runs_both_end_done_and_the_newer_source_wins(br, monkeypatch):
    book_of(1)
    once_at(monkeypatch, "Read 2", lambda: (book_of(2), extract()))
    assert "its rows stand" in extract().detail
    assert [each.status for each in ExtractRequest.objects.all()] == ["Done", "Done"]
    assert (inventory(), open_items()) == ({"L1": (2, 2)}, [])


def test_a_replaced_snapshot_outlasts_its_readers_and_a_replaced_book_its_snapshots_use(cast, br):
    book_of(1)
    extract()
    old, used = current(), book_of(2)
    extract()
    book_of(3)
    with later(minutes=59):
        pruning.prune(SYSTEM)
        assert InventoryRow.objects.get(snapshot=snapshots.pinned(Access(cast.auditor), [old.pk])[0]).quantity == 1
    with later(hours=3):
        pruning.prune(SYSTEM)
    assert list(InventoryRow.objects.values_list("quantity", flat=True)) == [2]
    assert sorted(Contract.objects.values_list("quantity", flat=True)) == [20, 30]
    with later(days=15):
        pruning.prune(SYSTEM)
    assert (Contract.objects.get().quantity, Book.objects.get(pk=used.pk).kept) == (30, False)
    assert inventory() == {"L1": (2, 2)}


def test_on_connections_of_their_own_runs_show_their_status_take_turns_and_survive_losing_one(
    committed_cast, monkeypatch
):
    make_entity("BR")
    book_of(1)
    first, seen = ask(), []

    def rival():
        # Another listener sees how far it is, and leaves it alone.
        seen.extend(racing.finish([racing.start(lambda: finish(first))]))

    once_at(monkeypatch, "Read 2", rival)
    assert finish(first).status == "Done"
    assert [(each.status, each.attempts) for each in seen] == [("Read 2", 1)]

    cut = ask()
    once_at(monkeypatch, "Write 1", lambda: sql.run("SELECT pg_terminate_backend(pg_backend_pid())"))
    (error,) = racing.finish([racing.start(lambda: finish(cut))])
    assert isinstance(error, Exception)
    assert ExtractRequest.objects.get(pk=cut).status == "Write 1"

    waiting = [cut, ask(), ask(), ask()]
    monkeypatch.setattr(runs.locks, "entity", racing.meeting_after(runs.locks.entity, 4))
    assert [each.status for each in racing.together(4, lambda: finish(waiting.pop()))] == ["Done"] * 4
    assert (inventory(), open_items()) == ({"L1": (1, 1)}, [])
    monkeypatch.undo()

    assert isinstance(racing.behind(lambda: book_of(2), lambda: book_of(3))[0], Book)
    extract()
    assert inventory() == {"L1": (3, 3)}
