from datetime import timedelta

import pytest

from extracts.models.snapshots import READABLE_FOR
from extracts.queries import snapshots
from tests.support.extracts_snapshots import DAY, make_entity, make_snapshot
from tracker.access import Access
from tracker.common import clock
from tracker.common.errors import NotFound


def test_the_latest_snapshot_is_that_of_the_latest_cut_off_and_of_a_visible_entity(cast):
    br, rg = make_entity("BR"), make_entity("RG", view=())
    wanted = make_snapshot(br, lots=[{"lot": "L1"}], contracts=[{"contract": "P1"}])
    make_snapshot(br, DAY - timedelta(days=1))
    make_snapshot(rg)
    assert snapshots.latest(Access(cast.auditor)) == [wanted]


def test_an_entity_that_lacks_the_date_is_named_with_its_latest(cast):
    make_snapshot(make_entity("BR"))
    make_snapshot(make_entity("RG"), DAY - timedelta(days=1))
    with pytest.raises(NotFound, match=r"^RG has no extract for 2026-01-31 .* latest is for 2026-01-30"):
        snapshots.at(Access(cast.auditor), ["BR", "RG"], DAY)


def test_a_replaced_snapshot_can_be_read_for_a_while_and_is_then_an_error(cast):
    br, access = make_entity("BR"), Access(cast.auditor)
    old, new = make_snapshot(br), make_snapshot(br)
    assert snapshots.at(access, ["br"], DAY) == [new]
    assert snapshots.pinned(access, [old.pk]) == [old]
    with clock.unsafe_fixed_at(clock.now() + READABLE_FOR), pytest.raises(snapshots.Expired):
        snapshots.pinned(access, [old.pk])
