"""The configuration history, by every way in."""

import csv
import io
import re
from pathlib import Path

import pytest
from django.contrib.auth.models import Group, User
from django.db import DatabaseError, connection, transaction
from django.urls import reverse

from tests.support.cast import EXAMPLE, SYSTEM
from tests.support.surfaces import signed_in
from tracker import demo
from tracker.access import Access
from tracker.actions.accounts import create_token
from tracker.actions.configuration import changing
from tracker.common import clock, sql
from tracker.common.recorded import TABLES
from tracker.configfile import apply_files, export
from tracker.models import Token, Tracker
from tracker.models.audit import ConfigurationChange
from tracker.queries.audit.history import History

NOT_CONFIGURATION = {
    "libraries' own, or unused": """
        django_* axes_* account_* socialaccount_* guardian_* auth_permission auth_group_permissions
        auth_user_user_permissions config_* tracker_cache""",
    "one user's taste": "tracker_preference tracker_savedview* tracker_defaultview tracker_watch tracker_mailbox",
    "items and what happens to them": """
        tracker_item tracker_itemwords tracker_alert tracker_receipt tracker_rejectedalert tracker_entry tracker_comment
        tracker_link tracker_storedfile tracker_attachment tracker_episode tracker_suppressedalert tracker_release
        tracker_fingerprint
        tracker_pendingrelease tracker_notice tracker_message tracker_delivery tracker_bulk* tracker_archive*""",
    "bookkeeping": """
        tracker_audience tracker_epoch tracker_change tracker_queuecount tracker_bookmark tracker_milestone
        tracker_tally tracker_key tracker_keytally tracker_holding tracker_tallied tracker_seal tracker_formername
        tracker_alerttotal
        tracker_intake tracker_trace tracker_alertcount tracker_uncounted tracker_silence tracker_pulse tracker_sweep
        tracker_configurationchange tracker_configurationedit""",
    "limits, which have versions and approval of their own": """
        limits_limit limits_limitversion limits_proposal limits_declaration""",
    "the apps' data": """
        limits_rate limits_evaluation limits_reading limits_limitalert limits_episode limits_fault limits_tick
        limits_load limits_part limits_cubedate limits_supply limits_arrival extracts_book extracts_contract
        extracts_lot extracts_movement extracts_trigger extracts_extractrequest extracts_step extracts_fault
        extracts_heartbeat extracts_snapshot extracts_inventoryrow extracts_physicalrow dcr_request dcr_validation
        dcr_chore dcr_event dcr_hub*""",
}


@pytest.fixture
def news(cast):
    """The changes since it was last called, oldest first."""
    seen = [ConfigurationChange.objects.latest("pk").pk]

    def news(**filters):
        history = History(Access(SYSTEM), filters)
        changes = list(history.changes.filter(pk__gt=seen[-1]).order_by("pk"))
        seen.extend(change.pk for change in changes)
        return history.describe(changes)

    return news


def lines(change):
    return [
        (
            edit["action"],
            edit["what"],
            *(tuple(each.values()) for each in edit["fields"] if edit["action"] == "changed"),
        )
        for edit in change["edits"]
    ]


def test_every_table_is_recorded_or_is_known_to_hold_no_configuration(db):
    triggered = {
        name for (name,) in sql.run("SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname = 'configuration'")
    }
    assert triggered == TABLES.keys()
    exempt = "|".join(" ".join(NOT_CONFIGURATION.values()).split()).replace("*", ".*")
    assert {name for name in connection.introspection.table_names() if not re.fullmatch(exempt, name)} == triggered


def test_the_admin_records_who_and_what_as_one_change(cast, news):
    client, group = signed_in(cast, "admin"), Group.objects.get(name="auditors")
    assert news() == []
    form = {"name": "inspectors", "members": [cast.stranger.user_id]}
    assert client.post(reverse("admin:auth_group_change", args=[group.pk]), form).status_code == 302
    (change,) = news()
    assert (change["actor"], change["via"], change["origin"]) == ("admin", "admin", "127.0.0.1")
    assert abs(clock.now() - change["at"]).total_seconds() < 60
    assert lines(change) == [
        ("changed", "Group inspectors", ("Name", "auditors", "inspectors")),
        ("removed", "Member auditor of the group inspectors"),
        ("added", "Member stranger of the group inspectors"),
    ]


def test_rest_records_the_token_and_names_outlive_their_rows(cast, news, client):
    secret = create_token(cast.admin, "admin", "Script")
    rule = {"tracker": "LateTrade", "name": "Desk", "condition": "sym:VOD.L", "assignee_group": "analysts"}
    answer = client.post(
        reverse("api:routing-rules"), rule, "application/json", headers={"Authorization": f"Bearer {secret}"}
    )
    assert answer.status_code == 201, answer.text
    with changing(cast.admin) as change:
        change.delete(Tracker.objects.get(name="LateTrade"))
    made, posted, deleted = news()
    assert (made["actor"], lines(made)) == ("admin", [("added", "Token Script of admin")])
    assert (posted["actor"], posted["via"], posted["origin"]) == ("admin", "REST", "127.0.0.1, token Script")
    assert lines(posted) == [("added", "Routing rule LateTrade / Desk")]
    assert {"field": "Assignee group", "before": "", "after": "analysts"} in posted["edits"][0]["fields"]
    assert {
        ("removed", "Tracker LateTrade"),
        ("removed", "Resolution LateTrade / Closed / Duplicate"),
        ("removed", "Transition LateTrade / Close, from Investigating"),
        ("removed", "Grant to auditors on the tracker LateTrade: Read items"),
    } <= set(lines(deleted))
    assert "#" not in str(lines(deleted))


def test_apply_records_all_four_apps_and_nothing_for_a_dry_run_or_a_repeat(cast, news, tmp_path):
    root = Path(demo.__file__).parents[2]
    files = [
        *(EXAMPLE.with_name(f"{name}.yaml") for name in ("trading", "data-changes")),
        root / "limits/demo/risk.yaml",
    ]
    changes = []
    for file in [root / "tracker/demo/desk.yaml", *files]:
        assert apply_files(SYSTEM, [file], dry_run=True)
        assert news() == []
        apply_files(SYSTEM, [file])
        (change,) = news()
        changes.append(change)
        apply_files(SYSTEM, [file])
    (exported := tmp_path / "all.yaml").write_text(export(SYSTEM))
    apply_files(SYSTEM, [exported])
    assert news() == []
    edits = [edit for change in changes for edit in change["edits"]]
    assert {edit["area"] for edit in edits} >= {"workflows", "people", "grants", "limits", "extracts", "data changes"}
    assert not [edit["what"] for edit in edits if re.search(r"#\d|\{", edit["what"])]


def test_a_password_shows_only_that_it_changed_and_bookkeeping_not_at_all(cast, news):
    user = cast.user("analyst")
    user.set_password("first-of-two-passwords")
    user.save()
    create_token(SYSTEM, "feed", "Feed")
    client = signed_in(cast, "analyst")
    news()
    Token.objects.update(last_used_at=clock.now())
    User.objects.update(last_login=clock.now())
    assert news() == []
    form = {"old_password": "first-of-two-passwords", "new_password1": "a-second-one", "new_password2": "a-second-one"}
    assert client.post(reverse("change-password"), form).status_code == 302
    (change,) = news()
    assert (change["actor"], change["via"]) == ("analyst", "page")
    assert lines(change) == [("changed", "User analyst", ("Password", "***", "*** (new)"))]


def test_plain_sql_is_recorded_and_cannot_change_the_history(committed_cast):
    sql.run("UPDATE auth_user SET is_superuser = true WHERE username = 'stranger'")
    history = History(Access(SYSTEM), {"via": "SQL"})
    (change,) = history.describe(history.changes)
    assert change["actor"].startswith("database:")
    assert lines(change) == [("changed", "User stranger", ("Superuser status", "no", "yes"))]
    for table in ("tracker_configurationchange", "tracker_configurationedit"):
        for statement in (f"DELETE FROM {table}", f"UPDATE {table} SET id = id", f"TRUNCATE {table} CASCADE"):
            with pytest.raises(DatabaseError, match=table), transaction.atomic():
                sql.run(statement)
    with pytest.raises(DatabaseError, match="tracker_queuegrant"):
        sql.run("TRUNCATE tracker_queuegrant")


def test_filters_narrow_a_download_in_which_text_stays_text(cast):
    with changing(cast.admin) as change:
        change.save(Group(name="=SUM(1)"), Group(name="other"), User(username="summer"))
    client = signed_in(cast, "admin")

    def download(**filters):
        answer = client.get(reverse("audit"), {"kind": "csv", **filters})
        return [row[5:] for row in csv.reader(io.StringIO(answer.getvalue().decode()))][1:]

    wanted = {"q": "sum(", "area": "people", "actor": "admin", "since": "2020-01-01"}
    assert download(**wanted) == [["people", "added", "Group =SUM(1)", "Name", "", "'=SUM(1)"]]
    for other in ({"area": "grants"}, {"actor": "analyst"}, {"via": "REST"}, {"until": "2020-01-01"}):
        assert download(**wanted | other) == []
