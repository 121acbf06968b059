from datetime import timedelta
from decimal import Decimal

import pytest
import yaml
from django.db import connection
from django.test.utils import CaptureQueriesContext

from limits.actions.proposals import propose_change
from limits.actions.scheduling import set_scheduled
from limits.models import Limit, LimitVersion
from tests.support.cast import SYSTEM
from tests.support.limits_definitions import WRITTEN, approve, change_limit, make_limit, raise_limit
from tracker.common.errors import Invalid
from tracker.common.schedules import today
from tracker.configfile.exporting import export
from tracker.public.config import apply_files

ENTRY = {"server": "Risk", "cube": "Positions", **WRITTEN}


@pytest.fixture
def apply(risk, tmp_path):
    def run(*entries, text=None, **options):
        path = tmp_path / "limits.yaml"
        path.write_text(text or yaml.safe_dump({"limits": [ENTRY | each for each in entries]}, sort_keys=False))
        return apply_files(SYSTEM, [path], **options)

    return run


def stored(*fields):
    return [tuple(limit.terms.as_data()[name] for name in fields) for limit in Limit.objects.order_by("pk")]


def test_limits_from_a_file_are_approved_exact_and_unchanged_by_a_repeat(apply):
    text = """limits:
      - {name: Big, server: Risk, cube: Positions, measure: exposure, kpi_type: not between, polling: On demand,
         values: [-0.1, 12345678901234567890.0000000001], start_date: 2020-01-01, limit_id: 007}"""
    assert apply(text=text, dry_run=True)[0] == "+ limit Big"
    assert not Limit.objects.exists()
    apply(text=text)
    assert Limit.objects.get().values == [Decimal("-0.1"), Decimal("12345678901234567890.0000000001")]
    assert stored("limit_id", "kpi_type") == [("007", "Not Between")]
    assert (apply(text=text), LimitVersion.objects.count()) == ([], 1)


def test_an_overlap_is_a_change_and_other_dates_or_polling_are_another_limit(apply):
    apply({"end_date": "2025-12-31", "currency": "USD"})
    assert apply({"start_date": "2021-01-01", "values": [200]}) == [
        "~ limit Desk limit",
        '    values: ["100"] -> ["200"]',
        '    start_date: "2020-01-01" -> "2021-01-01"',
    ]
    apply({"start_date": "2026-01-01"}, {"polling": "Intraday"})
    assert stored("start_date", "end_date", "currency") == [
        ("2021-01-01", "2025-12-31", "USD"),
        ("2026-01-01", None, ""),
        ("2020-01-01", None, ""),
    ]


def test_a_file_can_split_a_limit_and_move_the_handover(apply):
    apply({})
    apply({"start_date": "2026-01-01"}, {"end_date": "2025-12-31"})
    apply({"end_date": "2026-06-30"}, {"start_date": "2026-07-01"})
    assert stored("start_date", "end_date") == [("2020-01-01", "2026-06-30"), ("2026-07-01", None)]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([{}, {"start_date": "2021-01-01"}], "line 12: .* would overlap"),
        ([{"scope": "Trader=*"}], "line 6: .* no level 'Trader'"),
        ([{"values": ["lots"]}], "line 8: values must be a number"),
        ([{"cube": "Position"}], "line 3: .* Did you mean 'Risk/Positions'"),
        ([{"warning_treshold": 90}], "nearest valid key is 'warning_threshold'"),
        ([{"measure": None}], "needs its measure"),
        ([{"polling": ["EOD"]}], "a single value"),
    ],
)
def test_a_fault_names_its_line_and_nothing_is_applied(apply, entries, message):
    with pytest.raises(Invalid, match=message):
        apply(*entries)
    assert not Limit.objects.exists()


def test_no_number_of_applies_undoes_an_approved_change(apply, risk):
    apply({})
    approve(risk.approver, propose_change(risk.manager, Limit.objects.get().pk, "change", {"values": 200}))
    for _ in range(3):
        (remark,) = apply({})
        assert 'keeps what was approved (values: ["200"])' in remark
    apply({"warning_threshold": 80})
    assert stored("values", "warning_threshold") == [(["200"], "80")]
    assert apply({"values": [200]}) == []
    apply({"values": [100]})
    assert stored("values") == [(["100"],)]


def test_an_edit_made_without_knowing_of_an_approved_change_is_held_back(apply):
    apply({})
    change_limit(Limit.objects.get(), values=200)
    for _ in range(2):
        assert "keeps what was approved" in apply({"values": [150], "description": "New"})[-1]
        assert stored("values", "description") == [(["200"], "New")]


@pytest.mark.parametrize(
    "approved", [{"name": "Renamed"}, {"polling": "Intraday"}, {"start_date": "2030-01-01"}, {"retired": True}]
)
def test_a_file_does_not_bring_back_a_limit_that_was_renamed_moved_or_retired(apply, approved):
    apply({})
    change_limit(Limit.objects.get(), **approved)
    for _ in range(2):
        assert apply({})[0].startswith("! limit Desk limit")
    assert stored(*approved) == [tuple(approved.values())]


def test_a_file_leaves_the_approved_successor_of_its_retired_limit_alone_until_it_is_edited(apply, risk):
    apply({})
    change_limit(Limit.objects.get(), retired=True)
    make_limit(risk.cube, values=200)
    assert "stays retired" in apply({})[0]
    assert stored("values") == [(["100"],), (["200"],)]
    apply({"values": [300]})
    assert apply({"values": [300]}) == []
    assert stored("values") == [(["100"],), (["300"],)]


def test_a_file_leaves_an_increase_and_an_unscheduling_in_place(apply, risk):
    apply({})
    raise_limit(Limit.objects.get(), values=150, end_date=today() + timedelta(days=3))
    set_scheduled(risk.approver, Limit.objects.get().pk, scheduled=False)
    apply({"values": [120], "description": "New"})
    limit = Limit.objects.get()
    assert (limit.terms.rule_on(today()).values, limit.unscheduled, limit.description) == ((150,), True, "New")


def test_an_export_applies_as_no_change_and_holds_every_term(apply, risk):
    more = {"absolute": True, "warning_values": ["0.5"], "polling": "Intraday", "rate": "*/5 * * * * *"}
    apply(more | {"end_date": "2040-01-01", "currency": "EUR", "limit_id": "1", "description": "a\nb"}, {})
    change_limit(make_limit(risk.cube, name="Gone"), retired=True)
    exported = yaml.safe_load(export(SYSTEM))["limits"]
    assert apply(text=yaml.safe_dump({"limits": exported})) == []
    apply(text=yaml.safe_dump({"limits": [each | {"cube": "Other"} for each in exported]}))
    here, there = (
        [each.terms for each in cube.limits.filter(retired=False).order_by("pk")] for cube in (risk.cube, risk.other)
    )
    assert here == there


def test_fifty_limits_take_the_queries_of_one(apply):
    counts = []
    for names in ["Warm"], ["One"], range(50):
        with CaptureQueriesContext(connection) as queries:
            apply(*({"name": str(name)} for name in names))
        counts.append(len(queries))
    assert counts[1] == counts[2]


@pytest.mark.parametrize("approved", [{"values": ["200"]}, {"name": "Renamed"}, {"retired": True}])
def test_an_old_export_of_a_limit_made_by_hand_undoes_nothing(apply, risk, approved):
    limit = make_limit(risk.cube)
    exported = yaml.safe_dump({"limits": yaml.safe_load(export(SYSTEM))["limits"]})
    change_limit(limit, **approved)
    for _ in range(2):
        assert apply(text=exported)[0].startswith("! limit Desk limit")
    assert stored(*approved) == [tuple(approved.values())]


def test_a_file_can_take_over_a_limit_made_by_hand_or_the_name_of_a_retired_one(apply, risk):
    change_limit(make_limit(risk.cube), description="Approved")
    change_limit(make_limit(risk.cube, name="Gone"), retired=True)
    apply({"values": [150]}, {"name": "Gone", "values": [150]})
    assert stored("values", "description") == [(["150"], "Approved"), (["100"], ""), (["150"], "")]


def test_a_file_does_not_undo_an_approved_change_by_editing_a_term_that_is_bound_up_with_it(apply):
    apply({"warning_threshold": 90})
    change_limit(Limit.objects.get(), kpi_type="Less Than", warning_values=120)
    apply({"values": [50], "warning_threshold": 80})
    assert stored("kpi_type", "values", "warning_values") == [("Less Than", ["100"], ["120"])]
