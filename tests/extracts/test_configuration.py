from datetime import time

import pytest
from django.contrib.auth.models import Group
from django.urls import reverse

from extracts.models import Schedule, TradingEntity
from tests.support.cast import SYSTEM
from tests.support.extracts_books import EXAMPLE, contract, extract, load
from tests.support.surfaces import signed_in
from tracker.access import Access
from tracker.common.errors import Invalid
from tracker.configfile import apply_files
from tracker.configfile.exporting import export

EVERY_KEY = """
calendars: [{name: London}]
trading_entities:
  - code: ny
    name: New York
    require_title: true
    data_due: 6:00
    extract_due: "07:30"
    calendar: London
    database: postgresql://reader@db.example.com/trading
    credential: DESK
    contracts_view: race.deals
    lots_view: race.lots
    movements_view: race.moves
    grants: {view: [auditors], run: [analysts], load: [feeds]}
  - {code: "NO"}
extract_schedules:
  - {name: Close, cron: 0 18 * * *, time_zone: America/New_York, entities: "ny, no", cut_off: 0, active: false}
"""


@pytest.fixture
def apply(cast, tmp_path):
    def apply(text):
        (path := tmp_path / "desk.yaml").write_text(text)
        return apply_files(SYSTEM, [path])

    return apply


def test_every_key_is_stored_exported_and_applied_again_without_change(cast, apply):
    apply(EVERY_KEY)
    entity = TradingEntity.objects.get(code="NY")
    assert (entity.extract_due, entity.calendar.name, entity.lots_view) == (time(7, 30), "London", "race.lots")
    assert (Access(cast.auditor).sees(entity.pk), Access(cast.feed).sees(entity.pk)) == (True, False)
    exported = export(SYSTEM)
    assert apply(EVERY_KEY) == apply(exported) == []
    Schedule.objects.all().delete(), TradingEntity.objects.all().delete()
    apply(exported)
    assert export(SYSTEM) == exported


def test_what_a_file_does_not_mention_is_left_alone(apply):
    apply(EVERY_KEY)
    changed = apply("trading_entities: [{code: NY, data_due: }]\nextract_schedules: [{name: Close, active: true}]")
    assert [line.strip() for line in changed if line[0] == " "] == [
        'data_due: "06:00" -> null',
        "active: false -> true",
    ]
    assert Schedule.objects.get().next_run_at


def test_the_example_applies(apply):
    assert "+ extract schedule Morning" in apply(EXAMPLE.with_suffix(".yaml").read_text())


def test_a_mistake_is_refused_at_its_line(br, apply):
    schedule = "extract_schedules:\n  - {{name: A, {}}}".format
    for text, cause in [
        ("trading_entities:\n  - {code: 'B,R'}", "letters, digits"),
        ("trading_entities:\n  - {code: RG, requires_title: true}", "nearest valid key is 'require_title'"),
        ("trading_entities:\n  - {code: RG, credential: DESK}", "is for a database"),
        ("trading_entities:\n  - {code: RG, database: 'postgresql://a:b@c/d'}", "Leave the password out"),
        (schedule("cron: 0 6 * * *, entities: [ZZ]"), "Unknown trading entity 'ZZ'"),
        (schedule("cron: 0 6 * * *"), "at least one entity"),
        (schedule("cron: daily, entities: [BR]"), "no cron rate"),
        (schedule("cron: 0 6 * * *, entities: [BR], time_zone: Mars"), "no time zone"),
        (schedule("cron: 0 6 * * *, entities: [BR], cut_off: -2"), "is no cut-off"),
    ]:
        with pytest.raises(Invalid, match=rf"desk.yaml\D+2\b.*{cause}"):
            apply(text)


def test_an_administrator_adds_an_entity_and_its_schedule(cast, settings):
    admin = signed_in(cast, "admin")
    form = {"code": "br", "data_due": "06:00", "run": [Group.objects.get(name="analysts").pk]}
    form |= {f"{name}_view": name for name in ("contracts", "lots", "movements")}
    assert admin.post(reverse("admin:extracts_tradingentity_add"), form).status_code == 302
    entity = TradingEntity.objects.get(code="BR", data_due=time(6))
    assert Access(cast.analyst).works(entity.pk)
    assert f"06:00 ({settings.TIME_ZONE})" in admin.get(reverse("admin:extracts_tradingentity_changelist")).text
    assert admin.post(reverse("admin:extracts_tradingentity_add"), form).status_code == 200
    assert admin.post(reverse("admin:extracts_tradingentity_change", args=[entity.pk]), form).status_code == 302
    form = {"name": "Morning", "cron": "0 6 * * *", "entities": [entity.pk], "cut_off": "-1", "active": "on"}
    assert admin.post(reverse("admin:extracts_schedule_add"), form).status_code == 302
    assert entity.schedules.get().next_run_at
    assert b"BR" in admin.get(reverse("admin:extracts_schedule_changelist")).content


def test_loads_triggers_and_runs_are_read_only_in_the_admin(cast, br):
    load([contract()])
    request, admin = extract(), signed_in(cast, "admin")
    for name, pk in (("extractrequest", request.pk), ("trigger", request.trigger_id), ("book", request.book_id)):
        page = reverse(f"admin:extracts_{name}_change", args=[pk])
        assert admin.get(reverse(f"admin:extracts_{name}_changelist")).status_code == 200
        assert (admin.get(page).status_code, admin.post(page, {}).status_code) == (200, 403)
        assert admin.post(reverse(f"admin:extracts_{name}_delete", args=[pk]), {"post": "yes"}).status_code == 403
