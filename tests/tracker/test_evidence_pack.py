import json
import os
import runpy
import tracemalloc
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.cases import case_tracker
from tests.support.cast import SYSTEM
from tests.support.evidence import rewrite, tamper
from tests.support.surfaces import signed_in
from tracker.actions.attachments import attach
from tracker.actions.comments import add_comment, delete_comment
from tracker.actions.creation import create_item
from tracker.actions.links import add_links
from tracker.actions.system_items import tell_administrators
from tracker.common import signing
from tracker.models import Item
from tracker.models.attachments import StoredFile
from tracker.models.seals import Seal
from tracker.queries.evidence import report

check = runpy.run_path(str(Path(__file__).parents[2] / "docs/examples/check_pack.py"))["check"]


def pack(cast, item_id, role="analyst"):
    return ZipFile(BytesIO(signed_in(cast, role).get(f"/api/v1/items/{item_id}/evidence/").getvalue()))


def page(cast, item_id):
    return signed_in(cast, "analyst").get(f"/items/{item_id}/evidence/").getvalue().decode()


def last_seal():
    last = Seal.objects.last()
    return f"seal {last.number} of {last.made_at:%Y-%m-%dT%H:%M:%S}Z"


@pytest.fixture
def item(cast):
    cast.send(*({"sym": sym} for sym in "ABCD"))
    item_id = cast.alert(summary="<b>Late</b>", payload={"order": "ORD-1"})
    add_comment(cast.analyst, item_id, "The desk was told.")
    attach(cast.analyst, [item_id], SimpleUploadedFile("zürich.txt", b"Orders"))
    cast.close(item_id)
    return item_id


def test_the_report_has_history_alerts_files_digests_and_the_seal(cast, item):
    shown = page(cast, item)
    for text in (
        *("&lt;b&gt;Late", "ORD-1", "The desk was told.", "moved it from Investigating to Closed", "zürich.txt"),
        *(sha256(b"Orders").hexdigest(), cast.item(item).head.hex(), signing.public_key(), "which is the last"),
    ):
        assert text in shown
    assert "<b>Late" not in shown
    assert "notice error" not in shown


def test_an_auditor_recomputes_the_zip_and_finds_any_change_to_it(cast, item):
    whole, key = pack(cast, item), signing.public_key()
    assert check(whole, item, key) == f"Item {item}: entries 1 to 5 of 5 are unchanged since {last_seal()}."
    assert whole.read(f"{item}/files/3-zürich.txt") == b"Orders"
    for old, new in [(b"Orders", b"Others"), (b"was told", b"was not"), (b"ORD-1", b"ORD-2"), (b"Resolved", b"Fine")]:
        changed = ZipFile(BytesIO(), "w")
        for name in whole.namelist():
            changed.writestr(name, whole.read(name).replace(old, new))
        with pytest.raises(SystemExit, match="has been changed"):
            check(changed, item, key)
    with pytest.raises(SystemExit, match="did not sign"):
        check(whole, item, "11" * 32)


def test_a_case_holds_the_linked_items_that_the_user_sees_and_no_trace_of_the_others(cast, item):
    case_tracker()
    case = create_item(cast.analyst, "Cases", "A pattern", links=[("contains", item)]).pk
    tell_administrators("Zanzibar", "", "For administrators", {})
    hidden = Item.objects.get(sym="Zanzibar").pk
    add_links(cast.admin, case, "derives to", [hidden])
    add_comment(cast.analyst, case, "Done.")

    seen = pack(cast, case)
    assert json.loads(seen.read("pack.json"))["items"] == [case, item]
    everything = b"".join(map(seen.read, seen.namelist())).decode() + page(cast, case)
    assert "ORD-1" in everything
    for trace in "Zanzibar", "derives to", f"#{hidden}<", cast.item(hidden).head.hex():
        assert trace not in everything
    assert f"entries 4 to 4 of 4 are unchanged since {last_seal()}. A withheld" in check(
        seen, case, signing.public_key()
    )
    assert json.loads(pack(cast, case, "admin").read("pack.json"))["items"] == [case, item, hidden]
    assert json.loads(pack(cast, item).read("pack.json"))["items"] == [item]


def test_a_held_file_and_a_deleted_comment_are_named_but_left_out(cast, item, settings):
    settings.CLAMAV_URL = "unix:///unused"
    attach(cast.analyst, [item], SimpleUploadedFile("new.txt", b"Unscanned"))
    delete_comment(SYSTEM, item, 2)
    made = pack(cast, item)
    assert not any("new.txt" in name for name in made.namelist())
    assert "not in the pack: [2, 6]" in check(made, item, signing.public_key())
    assert all(text in page(cast, item) for text in ("Waiting for the virus scan", "The comment has been deleted."))


def test_a_report_does_not_pass_off_what_has_been_tampered_with(cast, item):
    default_storage.delete(StoredFile.objects.get().path)
    assert "This file has been removed from the storage." in page(cast, item)
    assert "does not agree" not in page(cast, item)
    tamper("UPDATE tracker_comment SET text = 'Nobody was told.'")
    assert "does not agree with its history" in pack(cast, item).read("report.html").decode()


def test_a_later_seal_does_not_make_a_rewritten_history_pass(cast, item):
    assert "does not agree" not in page(cast, item)
    rewrite(item, '"Close"', '"Sign off"')
    add_comment(cast.analyst, item, "The next seal takes the chain as it finds it.")
    assert "does not agree" in page(cast, item)


@pytest.mark.parametrize("change", ["signature = repeat('0', 128)", "statement = 'null'", "heads = heads || ' '", ""])
def test_a_seal_that_this_installation_did_not_sign_covers_nothing(cast, item, change, settings):
    assert "covers its history" in page(cast, item)
    if change:
        tamper(f"UPDATE tracker_seal SET {change}")
    else:
        settings.SECRET_KEY = "another secret"
    made = pack(cast, item)
    shown = made.read("report.html").decode()
    assert ("does not agree" in shown, "covers its history" in shown) == (True, False)
    assert f"{item}/seal.json" not in made.namelist()


def test_a_noisy_items_report_is_cut_short_and_its_zip_is_not(cast, monkeypatch):
    monkeypatch.setattr(report, "MOST_ALERTS", 60)
    item = cast.send(*({"summary": f"Alert {n}."} for n in range(1, 121)))[0].item
    add_comment(cast.analyst, item, "Noisy.")
    made = pack(cast, item)
    shown = made.read("report.html").decode()
    assert [text in shown for text in ("Alert 60.", "Alert 61.", "making 61", "Noisy.")] == [True, False, False, True]
    assert f"Item {item}: entries 1 to 121 of 121 are unchanged" in check(made, item, signing.public_key())


def test_a_pack_is_never_in_memory_as_a_whole(cast, item):
    attach(cast.analyst, [item], SimpleUploadedFile("large.zip", os.urandom(8_000_000)))
    page(cast, item)
    answer = signed_in(cast, "analyst").get(f"/api/v1/items/{item}/evidence/")
    tracemalloc.start()
    try:
        size, (_, peak) = sum(map(len, answer.streaming_content)), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert size > 8_000_000 > 4 * peak
