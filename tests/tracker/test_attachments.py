import os
from datetime import timedelta
from hashlib import sha256
from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from tests.support.engine import chain_is_whole, configure, kinds, refused
from tests.support.files import empty_storage, let_supervisors_delete, stored, upload  # noqa: F401
from tests.support.racing import behind
from tracker.access import Access
from tracker.actions import attachments
from tracker.actions.attachments import attach, delete_attachment, files
from tracker.actions.locks import lock
from tracker.common import clock
from tracker.models.attachments import StoredFile
from tracker.queries import history
from tracker.queries.attachments import of_item
from tracker.tasks.attachments import scan

pytestmark = pytest.mark.usefixtures("empty_storage")


def last_entry(cast, item_id):
    return history.entries(Access(cast.auditor), cast.item(item_id), 1)[0]


def test_one_file_goes_on_many_items_and_is_stored_once_under_a_generated_name(cast):
    ids = [cast.alert(sym=sym) for sym in "ABC"]
    attach(cast.analyst, [*ids, ids[0]], upload("Call.txt", b"words"))
    file = StoredFile.objects.get()
    assert (stored(), "Call" in file.path) == ([b"words"], False)
    for item_id in ids:
        (row,) = of_item(cast.item(item_id))
        assert (row["name"], row["size"], row["state"], row["uploader"]) == ("Call.txt", 5, "available", "analyst")
        entry = last_entry(cast, item_id)
        assert (entry["actor"], entry["description"]) == ("analyst", "attached Call.txt")
        assert entry["data"]["file_digest"] == sha256(file.salt.encode() + b"words").hexdigest()
        assert chain_is_whole(item_id)


def test_the_same_bytes_have_another_digest_each_time(cast):
    item = cast.alert()
    assert len({attach(cast.analyst, [item], upload())[0].file.digest for _ in range(2)}) == 2


def test_a_closed_item_takes_a_file(cast):
    item = cast.close(cast.alert())
    attach(cast.analyst, [item.pk], upload())
    assert len(of_item(item)) == 1


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("SCAN 001.PDF", "SCAN 001.PDF"),
        ("v1.2.final.Xlsx", "v1.2.final.Xlsx"),
        ("取引報告.csv", "取引報告.csv"),
        ("re\u0301sume\u0301.txt", "r\xe9sum\xe9.txt"),
        (" notes.txt. ", "notes.txt"),
        ("folder/notes.txt", "notes.txt"),
        ("two\r\nlines\0.txt", "twolines.txt"),
        ("a\u202eb.txt", "ab.txt"),
        ("x" * 300 + ".txt", "x" * 251 + ".txt"),
    ],
)
def test_names_are_taken_as_people_bring_them(cast, sent, kept):
    assert attach(cast.analyst, [cast.alert()], upload(sent))[0].name == kept


@pytest.mark.parametrize("name", ["setup.exe", "report.pdf.exe", "page.html", "README", "pdf", "a.xpdf", "a.exe."])
def test_other_types_are_refused_with_the_allowed_ones(cast, name):
    with refused(400, "attachment_type", ".pdf, .png"):
        attach(cast.analyst, [cast.alert()], upload(name))
    assert stored() == []


def test_a_tracker_chooses_its_types_or_takes_none(cast):
    item = cast.alert()
    configure(cast.tracker, attachment_types="gz")
    attach(cast.analyst, [item], upload("logs.TAR.gz"))
    with refused(400, "attachment_type"):
        attach(cast.analyst, [item], upload("note.txt"))
    configure(cast.tracker, attachment_types="")
    with refused(400, "attachment_type", "takes no attachments"):
        attach(cast.analyst, [item], upload("logs.tar.gz"))


def test_a_file_has_from_one_byte_to_the_trackers_limit(cast):
    item = cast.alert()
    configure(cast.tracker, max_attachment_mb=1)
    with refused(400, "attachment_empty"):
        attach(cast.analyst, [item], upload(content=b""))
    with refused(413, "attachment_too_large", "at most 1 MB"):
        attach(cast.analyst, [item], upload(content=bytes(2**20 + 1)))
    attach(cast.analyst, [item], upload(content=bytes(2**20)))
    assert stored() == [bytes(2**20)]


def test_one_refusal_leaves_the_file_on_no_item(cast):
    free, locked = cast.alert(sym="A"), cast.alert(sym="B")
    configure(cast.tracker, locking=True)
    lock(cast.supervisor, locked)
    for actor, ids, refusal in [
        (cast.analyst, [free, locked], (409, "locked")),
        (cast.analyst, [free, locked + 1], (404, "not_found")),
        (cast.auditor, [free], (403, "forbidden")),
        (cast.stranger, [free], (404, "not_found")),
    ]:
        with refused(*refusal):
            attach(actor, ids, upload())
    assert (kinds(free), stored(), StoredFile.objects.count()) == (["created"], [], 0)


def test_a_refusal_that_arises_while_the_file_is_stored_removes_it(cast, monkeypatch):
    item, store = cast.alert(), files.store

    def store_slowly(sent):
        configure(cast.tracker, attachment_types="pdf")
        return store(sent)

    monkeypatch.setattr(files, "store", store_slowly)
    with refused(400, "attachment_type"):
        attach(cast.analyst, [item], upload())
    assert (stored(), StoredFile.objects.count()) == ([], 0)


def test_the_sweep_removes_what_a_crash_left_and_spares_an_upload_under_way(cast, monkeypatch):
    item = cast.alert()
    attach(cast.analyst, [item], upload(content=b"kept"))
    monkeypatch.setattr(attachments, "attaching", lambda *args: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        attach(cast.analyst, [item], upload(content=b"left"))
    scan()
    assert sorted(stored()) == [b"kept", b"left"]
    with clock.unsafe_fixed_at(clock.now() + timedelta(hours=2)):
        scan()
    assert (stored(), StoredFile.objects.count()) == ([b"kept"], 1)


def test_a_file_and_its_folders_are_flushed_before_it_is_acknowledged(cast, monkeypatch):
    flushed = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.append(os.fstat(descriptor).st_ino))
    (made,) = attach(cast.analyst, [cast.alert()], upload())
    path = Path(default_storage.path(made.file.path))
    assert flushed == [each.stat().st_ino for each in (path, *path.parents[:3])]


def test_a_storage_that_fails_is_a_503_and_attaches_nothing(cast, settings):
    item = cast.alert()
    settings.MEDIA_ROOT.write_text("A file, where a folder should be.")
    with refused(503, "unavailable", "could not store"):
        attach(cast.analyst, [item], upload())
    assert kinds(item) == ["created"]


def test_deleting_needs_the_grant_and_the_right_item(cast):
    item, other = cast.alert(sym="A"), cast.alert(sym="B")
    let_supervisors_delete(cast)
    (made,) = attach(cast.analyst, [item], upload())
    with refused(403, "forbidden", "may not delete"):
        delete_attachment(cast.analyst, item, made.pk)
    with refused(404, "not_found"):
        delete_attachment(cast.supervisor, other, made.pk)
    assert len(of_item(cast.item(item))) == 1


def test_the_bytes_go_with_the_last_item_and_history_says_who_deleted_what(committed_cast):
    cast = committed_cast
    let_supervisors_delete(cast)
    first, second = attach(cast.analyst, [cast.alert(sym="A"), cast.alert(sym="B")], upload(content=b"words"))
    delete_attachment(cast.supervisor, first.item_id, first.pk)
    assert (of_item(first.item), len(of_item(second.item)), stored()) == ([], 1, [b"words"])
    delete_attachment(cast.supervisor, second.item_id, second.pk)
    assert (stored(), StoredFile.objects.count()) == ([], 0)
    entry = last_entry(cast, second.item_id)
    assert (entry["actor"], entry["description"]) == ("supervisor", "deleted the attachment note.txt")
    assert chain_is_whole(second.item_id)


def test_the_last_two_items_giving_a_file_up_at_once_leave_no_bytes(committed_cast):
    cast = committed_cast
    first, second = attach(cast.analyst, [cast.alert(sym="A"), cast.alert(sym="B")], upload())
    assert behind(
        lambda: delete_attachment(cast.admin, first.item_id, first.pk),
        lambda: delete_attachment(cast.admin, second.item_id, second.pk),
    ) == [None]
    assert stored() == []
