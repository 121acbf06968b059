"""Against a real clamd, which knows one harmless signature."""

import io
import socket
import subprocess
import tempfile
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest

from tests.support.clamd import find_clamd
from tests.support.engine import chain_is_whole, configure, kinds
from tests.support.files import empty_storage, upload  # noqa: F401
from tests.support.racing import finish, start
from tests.support.rest import Caller, problem
from tests.support.server import wait_for
from tracker.actions.attachments import attach, clamav, delete_attachment
from tracker.actions.locks import lock
from tracker.common import clock
from tracker.models import Item
from tracker.queries.attachments import of_item
from tracker.tasks.attachments import scan

pytestmark = pytest.mark.usefixtures("empty_storage")

MARK = b"the tracker's own harmless test mark"
THREAT = "Tracker.Test.UNOFFICIAL"


@pytest.fixture(scope="module")
def clamd():
    """Its URL by each scheme."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # A socket's path must be shorter than those of pytest's folders.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "test.ndb").write_text(f"Tracker.Test:0:*:{MARK.hex()}\n")
        (folder / "clamd.conf").write_text(
            f"Foreground yes\nDatabaseDirectory {folder}\nLocalSocket {folder}/socket\n"
            f"TCPAddr 127.0.0.1\nTCPSocket {port}\nStreamMaxLength 1M\n"
        )
        with subprocess.Popen([find_clamd(), "--config-file", folder / "clamd.conf"]) as process:
            try:
                wait_for(lambda: process.poll() is not None or (folder / "socket").exists(), "clamd to listen")
                assert process.poll() is None
                yield {"unix": f"unix://{folder}/socket", "tcp": f"tcp://127.0.0.1:{port}"}
            finally:
                process.kill()


@pytest.fixture(autouse=True)
def _scanning(settings, clamd):
    settings.CLAMAV_URL = clamd["unix"]


def download(made):
    return Caller("admin").get(f"items/{made.item_id}/attachments/{made.pk}/")


def state(made):
    return next(row["state"] for row in of_item(made.item) if row["id"] == made.pk)


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner.txt", content * 20)
    return buffer.getvalue()


@pytest.mark.parametrize("scheme", ["unix", "tcp"])
def test_a_file_is_held_until_it_passes(cast, settings, clamd, scheme):
    settings.CLAMAV_URL = clamd[scheme]
    (made,) = attach(cast.analyst, [cast.alert()], upload())
    assert (state(made), problem(download(made))) == ("held", (409, "attachment_held"))
    scan()
    scan()
    assert download(made).getvalue() == b"Called the desk."
    assert kinds(made.item_id) == ["created", "attached", "scanned"]


@pytest.mark.parametrize(("name", "content"), [("a.txt", b"x" * 200_000 + MARK), ("a.zip", zipped(MARK))], ids=[1, 2])
def test_an_infected_file_is_never_served_from_any_of_its_items(cast, settings, client, name, content):
    attached = attach(cast.analyst, [cast.alert(sym="A"), cast.alert(sym="B")], upload(name, content))
    configure(cast.tracker, locking=True)
    lock(cast.supervisor, attached[0].item_id)
    scan()
    settings.CLAMAV_URL = ""
    client.force_login(cast.user("admin"))
    for made in attached:
        assert problem(download(made)) == (409, "attachment_infected")
        assert client.get(f"/items/{made.item_id}/attachments/{made.pk}/").status_code == 409
        entry = Caller("auditor").get(f"items/{made.item_id}/history/").json()["results"][0]
        assert (entry["actor"], entry["description"]) == ("system:scan", f"found {THREAT} in {name}")
        assert chain_is_whole(made.item_id)


@pytest.mark.parametrize("broken", ["unix://{}/absent", "clamd", "tcp://127.0.0.1:port", ""])
def test_without_its_scanner_a_file_stays_held_and_administrators_hear_of_it(cast, settings, clamd, tmp_path, broken):
    (made,) = attach(cast.analyst, [cast.alert()], upload())
    settings.CLAMAV_URL = broken.format(tmp_path)
    hour = clock.now().replace(minute=0) + timedelta(hours=1)
    for minutes in (0, 10):
        with clock.unsafe_fixed_at(hour + timedelta(minutes=minutes)):
            scan()
    fault = Item.objects.get(tracker__builtin="system")
    assert (state(made), fault.sym, fault.issue_count) == ("held", "ClamAV", 1)

    settings.CLAMAV_URL = clamd["unix"]
    with clock.unsafe_fixed_at(hour + timedelta(minutes=20)):
        scan()
    assert state(made) == "available"


def test_a_file_that_the_scanner_refuses_stays_held_and_holds_up_no_other(cast):
    item = cast.alert()
    (large,), (small,) = (attach(cast.analyst, [item], upload(content=b"x" * size)) for size in (2_000_000, 10))
    scan()
    scan()
    assert (state(large), state(small)) == ("held", "available")
    assert Item.objects.get(tracker__builtin="system").is_open


def test_during_a_scan_a_second_sweep_passes_and_the_file_can_be_deleted(committed_cast, monkeypatch):
    cast, threat_in = committed_cast, clamav.threat_in
    gone, kept = attach(cast.analyst, [cast.alert(sym="A"), cast.alert(sym="B")], upload())

    def slowly(content):
        assert finish([start(scan), start(lambda: delete_attachment(cast.admin, gone.item_id, gone.pk))]) == [None] * 2
        return threat_in(content)

    monkeypatch.setattr(clamav, "threat_in", slowly)
    scan()
    assert (kinds(gone.item_id)[2:], kinds(kept.item_id)[2:]) == (["attachment_deleted"], ["scanned"])
