"""The manual's plug-in, installed with pip and found by its entry point, and the manual's other examples."""

import json
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import StringIO

import pytest
from django.core.management import call_command

from tests.support.cast import EXAMPLE
from tests.support.engine import refused
from tests.support.hooks import own_registry, system_items
from tracker import hooks
from tracker.hooks import registry

__all__ = ["own_registry"]

PLUGIN = EXAMPLE.parent / "plugin"
MANUAL = (EXAMPLE.parents[1] / "hooks.md").read_text()


@pytest.fixture
def ledger(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_PUT(self):
            server.received.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(204)
            self.end_headers()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def restart_with(folder, monkeypatch):
    monkeypatch.syspath_prepend(folder)
    registry._registered.cache_clear()


def apply(text, folder, *others):
    (folder / "file.yaml").write_text(text)
    call_command("apply", *others, str(folder / "file.yaml"), stdout=StringIO())


def test_the_manuals_plugin_vetoes_and_calls_out_after_commit(cast, tmp_path, monkeypatch, ledger):
    assert (PLUGIN / "desk_hooks.py").read_text() in MANUAL
    offline = ["--no-index", "--no-build-isolation", "--no-deps", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path, PLUGIN], check=True)
    restart_with(tmp_path, monkeypatch)
    address = f"http://127.0.0.1:{ledger.server_port}"
    apply((PLUGIN / "hooks.yaml").read_text().replace("https://ledger.example.com", address), tmp_path, str(EXAMPLE))

    with refused(409, "vetoed", "Close is only for a qty of up to 50000."):
        cast.close(cast.alert(sym="A", payload={"qty": 50_001}))
    small = cast.close(cast.alert(sym="B", payload={"qty": 50_000}))
    assert ledger.received == []
    assert system_items() == []
    assert ledger.received == [(f"/reviews/{small.pk}", {"resolution": "Resolved"})]


def test_a_plugin_that_cannot_be_imported_costs_only_its_own_hooks(tmp_path, monkeypatch, caplog):
    (tmp_path / "broken_hooks.py").write_text("import a_package_that_was_removed")
    (info := tmp_path / "broken_hooks-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: broken-hooks\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[action_tracker.hooks]\nbroken = broken_hooks\n")
    restart_with(tmp_path, monkeypatch)
    assert "same_sym" in [each.name for each in hooks.available(hooks.CASE)]
    assert "The hooks of broken_hooks could not be loaded" in caplog.text


def test_the_manuals_files_apply_and_it_lists_every_shipped_hook(cast, tmp_path):
    for text in re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL):
        apply(text, tmp_path)
    assert cast.item(cast.alert(payload={"venue": "XLON"})).assignee_group.name == "analysts"
    for point in hooks.Point:
        for each in hooks.available(point):
            (row,) = re.findall(rf"^\| `{each.name}` \| .*{point}.*", MANUAL, re.MULTILINE)
            assert all(f"`{option.name}`" in row for option in each.options)
