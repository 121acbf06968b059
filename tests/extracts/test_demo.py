from datetime import timedelta
from pathlib import Path

from extracts import demo
from extracts.models import Book, ExtractRequest
from tests.support.cast import SYSTEM
from tests.support.limits_evaluation import stored, sweep
from tracker import demo as desk
from tracker.common import clock
from tracker.configfile import apply_files


def test_the_demo_has_snapshots_a_failure_and_a_breach_and_grows_once_a_day(db):
    apply_files(SYSTEM, [Path(desk.__file__).with_name("desk.yaml")])
    demo.fill(), demo.fill(), demo.tick(), sweep()
    assert sorted(ExtractRequest.objects.values_list("status", flat=True)) == [*["Done"] * 8, "Failed"]
    assert ("BREACH", "Sugar") in stored("result", "level_member")
    with clock.unsafe_fixed_at(clock.now() + timedelta(days=1)):
        demo.tick(), demo.tick()
    assert (Book.objects.count(), ExtractRequest.objects.filter(finished_at=None).count()) == (4, 2)
