"""Each change that the database's owner can make to the record, and what verify says of it."""

import json
from datetime import timedelta
from importlib import import_module
from io import StringIO

import pytest
from django.contrib.auth.models import Group
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection, transaction

from tests.support.cases import case_tracker
from tests.support.cast import SYSTEM
from tests.support.engine import configure, queue, refused
from tests.support.evidence import findings, rewrite, tamper
from tracker.actions.assignment import assign
from tracker.actions.attachments import attach, delete_attachment, scanning
from tracker.actions.comments import add_comment, delete_comment
from tracker.actions.creation import create_item
from tracker.actions.editing import edit_payload
from tracker.actions.links import add_links, remove_link
from tracker.actions.sealing import seal
from tracker.actions.snoozing import snooze
from tracker.actions.tagging import tag
from tracker.common import clock, signing, sql
from tracker.models import Alert, Item, Kind, LinkType, Resolution
from tracker.models.attachments import StoredFile
from tracker.queries.evidence import files
from tracker.queries.evidence.replay import EFFECTS
from tracker.queries.evidence.verify import Verification


@pytest.fixture
def item(cast, settings):
    """Its entries: 1 created, 2 reissued, 3 commented, 4 attached, 5 scanned, 6 edited, 7 linked, 8 and 9 moved."""
    settings.CLAMAV_URL = "unix:///unused"
    configure(cast.tracker, use_reissue_data=True)
    item_id = cast.alert(summary="First", payload={"qty": 1})
    cast.alert(summary="Second", payload={"qty": 2})
    add_comment(cast.analyst, item_id, "The desk was told.")
    (file,) = attach(cast.analyst, [item_id], SimpleUploadedFile("a.txt", b"Orders"))
    scanning._settle(SYSTEM, file.file, "")
    edit_payload(cast.analyst, item_id, {"desk": "Rates"})
    add_links(cast.analyst, item_id, "contains", [create_item(cast.analyst, "LateTrade", "By hand").pk])
    cast.close(item_id)
    seal(SYSTEM)
    assert findings() == []
    return item_id


def entry(change, seq):
    return f"UPDATE tracker_entry SET {change} WHERE item_id = $ AND seq = {seq}"


def row(table, change):
    return f"UPDATE tracker_{table} SET {change} WHERE {'id' if table == 'item' else 'item_id'} = $"


def gone(table, condition="true"):
    return f"DELETE FROM tracker_{table} WHERE {'id' if table == 'item' else 'item_id'} = $ AND {condition}"


LAST = "(SELECT digest FROM tracker_entry WHERE item_id = $ AND seq = 8)"
TAMPERINGS = [
    ("entry 3 has been changed", entry("body = replace(body, 'analyst', 'auditor')", 3)),
    ("entry 3 has been changed", entry("digest = sha256('')", 3)),
    ("entry 3 has been changed", entry("body = 'null'", 3)),
    ("entry 9 has been changed", entry("body = replace(body, 'Resolved', 'Duplicate')", 9)),
    ("entry 3 has been changed: its at", entry("at = at - interval '1 day'", 3)),
    ("entry 3 has been changed: its at", entry("at = 'infinity'", 3)),
    ("its closed_at is", row("item", "closed_at = '-infinity'")),
    ("entry 3 has been changed: its kind", entry("kind = 'reissued'", 3)),
    ("entry 3 has been changed: its user_id", entry("user_id = NULL", 3)),
    ("entry 3 has been changed: it is shown to another", entry("other_audience_id = 0", 3)),
    ("entry 7 has been changed: it is shown to another", entry("other_audience_id = NULL", 7)),
    ("entry 1 has been removed", gone("entry", "seq = 1")),
    ("entries 5 to 6 have been removed", gone("entry", "seq IN (5, 6)")),
    ("entry 9 has been removed", gone("entry", "seq = 9")),
    ("entry 9 has been removed", gone("entry", "seq = 9"), row("item", f"revision = 8, head = {LAST}")),
    ("entry 5 is out of order", entry("seq = 0", 5), entry("seq = 5", 6), entry("seq = 6", 0)),
    ("it has been removed", gone("item")),
    ("it has been removed", *map(gone, ("item", "entry", "alert", "comment", "attachment"))),
    ("the alert of entry 2 has been changed", row("alert", "body = replace(body, 'Second', 'Third')")),
    ("the alert of entry 1 has been changed", row("alert", "sender = 'admin'")),
    ("the alert of entry 1 has been changed", row("alert", "received_at = now() - interval '1 day'")),
    ("the alert of entry 1 has been changed", row("alert", "outcome = 'reissued'")),
    ("the alert of entry 1 has been removed", gone("alert", "seq = 1")),
    ("an alert at entry 1 that its history does not record", row("alert", "seq = 1")),
    ("the comment of entry 3 has been changed", row("comment", "text = 'Nobody was told.'")),
    ("the comment of entry 3 has been changed", row("comment", "salt = left(salt, 31), text = right(salt, 1) || text")),
    ("the comment of entry 3 has been removed", gone("comment")),
    ("a comment at entry 6", "INSERT INTO tracker_comment (item_id, seq, text, salt) VALUES ($, 6, 'Approved', '')"),
    ("belong to no entry", "INSERT INTO tracker_comment (item_id, seq, text, salt) VALUES ($, 60, 'Approved', '')"),
    ("the file 'a.txt' of entry 4 has been changed", row("attachment", "name = 'b.txt'")),
    ("the file 'a.txt' of entry 4 has been changed", "UPDATE tracker_storedfile SET salt = repeat('0', 32)"),
    ("the file 'a.txt' of entry 4 has been changed", "DELETE FROM tracker_storedfile"),
    ("the file 'a.txt' of entry 4 has been removed", gone("attachment")),
    ("the virus scan's verdict", "UPDATE tracker_storedfile SET state = 'infected'"),
    ("its link 'contains' to item", "DELETE FROM tracker_link"),
    ("is not in its history", "UPDATE tracker_link SET source_id = target_id, target_id = source_id"),
    ("its queue is 'Investigating', but its history says 'Closed'", row("item", "queue_id = closed_from_id")),
    ("its closed_from is", row("item", "closed_from_id = queue_id")),
    ("its resolution is none, but its history says 'Resolved'", row("item", "resolution_id = NULL")),
    ("its assignee is none, but its history says 'analyst'", row("item", "assignee_user_id = NULL")),
    ("its severity is 'info'", row("item", "severity = 1")),
    ("its summary disagrees", row("item", "summary = 'First'")),
    ("its payload disagrees", row("item", """payload = '{"qty":1}'""")),
    ("its payload disagrees", row("item", "payload = '{'")),
    ("its edits disagree", row("item", "edits = ''")),
    ("its edits disagree", row("item", "edits = '{'")),
    ("its tracker or audience has been changed since seal 1", row("item", "audience_id = 0")),
    ("its history ends otherwise", row("item", f"head = {LAST}")),
    *((f"its {name} is", row("item", f"{name} = 'x'")) for name in ("sym", "alertkey")),
    *((f"its {name} is", row("item", f"{name} = 7")) for name in ("issue_count", "version")),
    *((f"its {name} is", row("item", f"{name} = true")) for name in ("overdue", "snoozed", "wakes_on_alert")),
    *((f"its {who}_by_id", row("item", f"{who}_by_id = 0")) for who in ("created", "moved", "edited", "locked")),
    *(
        (f"its {name} is", row("item", f"{name} = '2020-01-01'"))
        for name in ("opened_at", "entered_at", "closed_at", "last_alert_at", "snoozed_until")
    ),
    ("its list of tags is", row("item", "tags = '{fine}'")),
]


def test_each_change_is_named_with_its_item(item):
    for said, *statements in TAMPERINGS:
        with transaction.atomic():
            tamper(*(each.replace("$", str(item)) for each in statements))
            found = findings()
            transaction.set_rollback(True)
        assert any(each.startswith(f"Item {item}: ") and said in each for each in found), (statements, found)


def test_one_changed_entry_is_one_finding_and_fails_the_command(item):
    call_command("verify", stdout=(out := StringIO()))
    assert out.getvalue().endswith("Checked items: 2, entries: 11, files: 1, seals: 1.\nThe record is whole.\n")
    tamper(entry("body = replace(body, 'Rates', 'Credit')", 6).replace("$", str(item)))
    with pytest.raises(CommandError, match="1 finding"):
        call_command("verify", stdout=(out := StringIO()))
    assert out.getvalue().startswith(f"Item {item}: entry 6 has been changed")


def test_bytes_that_are_changed_or_removed_in_the_storage_are_named(item):
    path = StoredFile.objects.get().path
    default_storage.delete(path)
    assert findings() == [f"Item {item}: the file 'a.txt' of entry 4 has been removed from the storage."]
    default_storage.save(path, ContentFile(b"Others"))
    assert findings() == [f"Item {item}: the file 'a.txt' of entry 4 has been changed in the storage."]


def test_a_storage_that_fails_is_no_finding_and_no_pass(item, settings):
    path = StoredFile.objects.get().path
    default_storage.delete(path)
    (settings.MEDIA_ROOT / path).mkdir()
    with refused(503, "unavailable", "Is a directory"):
        findings()
    (settings.MEDIA_ROOT / path).rmdir()


@pytest.mark.parametrize("state", ["held", "infected"])
def test_a_file_that_was_never_scanned_cannot_be_withheld(cast, state):
    (file,) = attach(cast.analyst, [cast.alert()], SimpleUploadedFile("a.txt", b"Orders"))
    StoredFile.objects.update(state=state)
    (found,) = findings()
    assert found.startswith(f"Item {file.item_id}: the file 'a.txt' of entry 2 is withheld")


@pytest.mark.parametrize(("column", "name"), [("queue", "Closed"), ("resolution", "Resolved")])
def test_a_namesake_on_another_tracker_does_not_pass(item, column, name):
    other = Resolution.objects.get(queue__tracker=case_tracker())
    tamper(
        f"UPDATE tracker_item SET {column}_id = {other.queue_id if column == 'queue' else other.pk} WHERE id = {item}"
    )
    assert f"Item {item}: its {column} has been swapped for another that is also called '{name}'." in findings()


def keep(folder):
    with (path := folder / "seals.jsonl").open("w") as file:
        call_command("seals", stdout=file)
    return path


def test_a_chain_that_is_recomputed_is_caught_by_its_seal_and_later_seals_do_not_mend_it(cast, item):
    rewrite(item, '"Close"', '"Sign off"')
    add_comment(cast.analyst, item, "Life goes on.")
    seal(SYSTEM)
    assert findings() == [f"Item {item}: its history up to entry 9 has been rewritten since seal 1."]


def test_a_database_that_is_rewritten_and_sealed_again_is_caught_only_by_kept_seals(item, tmp_path):
    kept = keep(tmp_path)
    assert findings(kept) == []
    rewrite(item, '"Close"', '"Sign off"')
    tamper("DELETE FROM tracker_seal")
    seal(SYSTEM)
    assert findings() == []
    assert findings(kept) == [
        "Kept seal 1: it differs from the one in the database, which has been rolled back or rewritten.",
        f"Item {item}: its history up to entry 9 has been rewritten since kept seal 1.",
    ]


def test_a_database_that_is_rolled_back_is_caught_by_kept_seals_even_without_their_heads(cast, item, tmp_path):
    with transaction.atomic():
        add_comment(cast.analyst, item, "Awkward.")
        other = cast.alert(sym="BP.L")
        kept = keep(tmp_path)
        transaction.set_rollback(True)
    assert findings() == []
    assert findings(kept) == [
        lost := "Kept seal 2: it is not in the database, which has been rolled back or rewritten.",
        f"Item {item}: entry 10 is in kept seal 2, but has been removed.",
        f"Item {other}: it is in kept seal 2, but has been removed.",
    ]
    last = json.loads(kept.read_text().splitlines()[-1])
    kept.write_text(json.dumps({"statement": last["statement"], "signature": last["signature"]}))
    assert findings(kept) == [lost]


def test_a_file_of_seals_that_is_damaged_never_passes(item, tmp_path):
    kept = keep(tmp_path)
    kept.write_text(kept.read_text().replace(f'"{item} 9 ', f'"{item} 8 '))
    assert findings(kept) == [f"{kept}, line 1: this seal has been changed since it was signed."]
    for text, said in [("", "holds no seals"), ("\n[]", "Line 2 of"), (None, "Cannot read")]:
        kept.unlink() if text is None else kept.write_text(text)
        with refused(400, "invalid", said):
            findings(kept)


def test_what_is_removed_before_it_is_sealed_is_known_from_the_feed_and_then_from_the_seal(cast):
    item = cast.alert()
    tamper(*(gone(table).replace("$", str(item)) for table in ("item", "entry", "alert")))
    assert findings() == [f"Item {item}: it has been removed."]
    assert seal(SYSTEM) == 1
    assert findings() == [f"Item {item}: it has been removed."]


def test_an_entry_cannot_be_kept_out_of_the_seals(cast, item):
    add_comment(cast.analyst, item, "Never to be sealed.")
    tamper("DELETE FROM tracker_change WHERE position IS NULL")
    assert findings() == [f"Item {item}: entry 10 has no place in the seals or the feed."]


def test_each_change_to_a_seal_is_named(cast, item):
    for text in "AB":
        add_comment(cast.analyst, item, text)
        seal(SYSTEM)
    changed = "Seal 2: it has been changed since it was signed."
    for said, change in [
        ("Seal 2: removed.", None),
        (changed, "heads = replace(heads, ' 10 ', ' 9 ')"),
        (changed, "heads = ''"),
        (changed, "signature = 'none'"),
        (
            "Seal 3: it does not follow from the seal before.",
            "statement = replace(statement, '\"items\":1', '\"items\":0')",
        ),
        ("Seal 2: its columns are not what was signed.", "seqs = '{9}'"),
        ("Seal 2: its columns are not what was signed.", "made_at = '2020-01-01'"),
    ]:
        with transaction.atomic():
            tamper(
                (f"UPDATE tracker_seal SET {change}" if change else "DELETE FROM tracker_seal") + " WHERE number = 2"
            )
            assert said in findings(), change
            transaction.set_rollback(True)


def test_seals_of_another_secret_count_only_once_their_key_is_named(cast, item, settings):
    old, settings.SECRET_KEY = signing.public_key(), "another secret"
    add_comment(cast.analyst, item, "After the change.")
    assert seal(SYSTEM) == 1
    (found,) = findings()
    assert found.startswith(f"Seal 1: it is the first that is signed with the key '{old}'")
    assert findings(keys=[old]) == []
    settings.RETIRED_SEAL_KEYS = [old.upper()]
    assert findings() == []


def test_every_kind_of_entry_is_replayed():
    assert set(EFFECTS) == {kind for name, kind in vars(Kind).items() if name.isupper()}


def test_snoozes_and_tags_are_replayed(cast):
    item = cast.alert()
    tag(cast.analyst, item, add=["desk", "late"])
    tag(cast.analyst, item, remove=["desk"])
    snooze(cast.analyst, item, until=clock.now() + timedelta(hours=1), until_alert=True)
    assert findings() == []
    cast.alert()
    assert (cast.item(item).snoozed, findings()) == (False, [])
    Item.objects.update(tags=[])
    assert findings() == [f"Item {item}: its list of tags is [], but its history says ['late']."]


def test_deletions_that_the_product_allows_are_no_findings(cast, item, monkeypatch):
    (file,) = attach(cast.analyst, [item], SimpleUploadedFile("b.txt", b"Brief"))
    delete_comment(cast.admin, item, 3)
    delete_attachment(cast.admin, item, StoredFile.objects.earliest("pk").attachments.get().pk)
    connection.check_constraints()
    assert findings() == []

    def deleted_meanwhile(stored, read=files.Reading):
        delete_attachment(cast.admin, item, file.pk)
        default_storage.delete(stored.path)
        return read(stored)

    monkeypatch.setattr(files, "Reading", deleted_meanwhile)
    assert findings() == []


def rename_all(cast):
    configure(queue("Closed"), name="Done")
    configure(queue("Investigating"), name="Looking")
    configure(Resolution.objects.get(queue=queue("Done"), name="Resolved"), name="Mended")
    configure(cast.user("analyst"), username="ann")
    configure(Group.objects.get(name="analysts"), name="desk")
    configure(LinkType.objects.get(name="echoes"), name="mirrors", complement="is mirrored by")


@pytest.mark.parametrize("before_the_upgrade", [False, True])
def test_renaming_is_no_finding_but_is_noted(cast, item, before_the_upgrade):
    configure(LinkType(name="echoes", complement="is echoed by"))
    one, two = cast.alert(sym="A"), cast.alert(sym="B")
    assign(cast.analyst, one, group="analysts")
    add_links(cast.analyst, item, "echoes", [one, two])
    rename_all(cast)
    remove_link(cast.admin, item, two)
    if before_the_upgrade:
        tamper("DELETE FROM tracker_formername")
        assert len(findings()) > 5
        sql.run(import_module("tracker.migrations.0008_record").EARLIER_NAMES.replace("%", "%%"))
    verification = Verification()
    assert list(verification.run()) == []
    assert any("the queue 'Done' by its former name 'Closed'" in note for note in verification.notes)


def test_a_reissue_of_an_earlier_release_may_have_replaced_the_data_or_not(cast):
    configure(cast.tracker, use_reissue_data=True)
    item = cast.send({"summary": "First"}, {"summary": "Second"}, {"summary": "Third"})[0].item
    rewrite(item, ',"replaces":true', "")
    for summary in "First", "Second", "Third":
        Item.objects.update(summary=summary)
        assert findings() == []
    Item.objects.update(summary="Fourth")
    assert findings() == [f"Item {item}: its summary disagrees with its history."]


def test_numbers_that_json_respells_and_odd_times_are_no_findings(cast):
    with clock.unsafe_fixed_at(clock.now().replace(microsecond=0) + timedelta(days=1)):
        made = create_item(cast.analyst, "LateTrade", "Numbers", payload={"a": 1e16, "b": 10**30, "c": "\u2028é"})
    edit_payload(cast.analyst, made.pk, {"a": 1e-7, "b": None})
    assert (findings(), Alert.objects.count()) == ([], 0)


def test_the_database_refuses_to_change_the_rest_of_the_record(cast, item):
    configure(queue("Closed"), name="Done")
    cast.send({"id": "1", "sym": "A"}, {"sym": ""})
    sql.run("SET CONSTRAINTS ALL IMMEDIATE")
    guarded = [name for (name,) in sql.run("SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname = 'permanent'")]
    assert {name.split("_")[0] for name in guarded} == {"tracker", "limits", "dcr", "extracts"}
    whole = [name for (name,) in sql.run("SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname = 'whole'")]
    assert set(whole) >= set(guarded)
    for statement in [
        *(f"TRUNCATE {name} CASCADE" for name in ("tracker_seal", "limits_limitalert", "dcr_event", "auth_user")),
        f"TRUNCATE {', '.join(connection.introspection.table_names())} CASCADE",
        *(f"DELETE FROM tracker_{name}" for name in ("comment", "attachment", "seal", "change", "receipt")),
        *(f"DELETE FROM tracker_{name}" for name in ("rejectedalert", "formername")),
        "UPDATE tracker_comment SET text = ''",
        "UPDATE tracker_attachment SET name = ''",
        "UPDATE tracker_storedfile SET digest = ''",
        "UPDATE tracker_seal SET heads = ''",
        "UPDATE tracker_change SET seqs = '{}'",
        "UPDATE tracker_link SET type_id = type_id",
    ]:
        with pytest.raises(IntegrityError, match="permanent record"), transaction.atomic():
            sql.run(statement)
