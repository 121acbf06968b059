"""Secrets are planted wherever one can be kept, and then looked for wherever people read."""

import base64
import logging
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from allauth.mfa.models import Authenticator
from django.contrib import admin
from django.db import connection
from django.urls import NoReverseMatch, reverse

from dcr import calls
from dcr.failure import Failure
from extracts.actions import runs, triggers
from extracts.models import TradingEntity
from limits.actions import supply
from limits.models import Cube, Supply
from tests.support.cast import SYSTEM
from tests.support.dcr_requests import Office
from tests.support.surfaces import routes, signed_in
from tracker.actions.accounts import create_token
from tracker.actions.delivering import sweep
from tracker.actions.notifications import dispatch
from tracker.common.addresses import masked
from tracker.common.errors import Refusal
from tracker.configfile import apply_files, export
from tracker.models import Item, Token
from tracker.models.audit import ConfigurationEdit
from tracker.models.outbox import Delivery
from tracker.models.webhooks import Webhook

MARKER = "Marker0Zanzibar9"
CONFIGURATION = """
webhooks:
  - {{name: Chat, url: "http://u:{marker}@{peer}/a/{marker}?key={marker}", trackers: [LateTrade], events: [created]}}
  - {{name: Pager, url: "http://{peer}/garbled/${{PLANTED}}", trackers: [LateTrade], events: [created]}}
cubes:
  - server: Risk
    name: Live
    source: postgresql
    database: "{database}"
    credential: PLANTED
    table: positions
    date_column: as_of
    levels: [desk]
    measures: {{Exposure: {{column: amount}}}}
dcr:
  vendor: {{url: "http://{peer}", credential: PLANTED}}
"""


class Parrot(BaseHTTPRequestHandler):
    """Refuses every call, and quotes it."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        if "garbled" not in self.path:
            self.send_response(401)
            self.end_headers()
        self.wfile.write(f"{self.headers['Authorization']} {self.path}\r\n\r\n".encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def peer():
    with HTTPServer(("127.0.0.1", 0), Parrot) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def apply(cast, tmp_path):
    def apply(text):
        (file := tmp_path / "secrets.yaml").write_text(text)
        return "\n".join(apply_files(SYSTEM, [file]))

    return apply


def every_address(known):
    """Each route that these values can fill, and the admin's pages for each row of configuration."""
    for name, pattern in routes():
        if not name.startswith("admin:") and name not in ("api:schema", "api:docs", "api:unknown"):
            try:
                yield reverse(name, args=[known.get(each, known["id"]) for each in re.findall(r"(\w+)>", pattern)])
            except NoReverseMatch:
                continue
    for model in admin.site._registry:
        prefix = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        yield reverse(f"{prefix}_changelist")
        for row in model.objects.order_by("-pk")[: 2 if model in (Webhook, Delivery) else 1]:
            yield reverse(f"{prefix}_change", args=[row.pk])


def test_no_page_export_history_fault_or_log_holds_a_secret(cast, apply, peer, monkeypatch, settings, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.setenv("ACTION_TRACKER_CREDENTIAL_PLANTED", MARKER)
    settings.SECRET_KEY = settings.EMAIL_HOST_PASSWORD = settings.OIDC_CLIENT_SECRET = MARKER * 4
    monkeypatch.setitem(settings.STORAGES, "planted", {"OPTIONS": {"secret_key": MARKER}})
    user = cast.user("admin")
    user.set_password(MARKER)
    user.save()
    Authenticator.objects.create(user=user, type="recovery_codes", data={"seed": MARKER, "used_mask": 0})
    token = create_token(SYSTEM, "admin", "Script")
    own = connection.settings_dict
    database = f"host={own['HOST']} port={own['PORT'] or 5432} dbname=absent user={own['USER']}"
    read = {"apply": apply(CONFIGURATION.format(marker=MARKER, peer=peer, database=database))}

    views = {f"{name}_view": name for name in ("contracts", "lots", "movements")}
    TradingEntity.objects.create(code="UK", name="Metals", database=database, credential="PLANTED", **views)

    item = cast.alert()
    dispatch()
    sweep()
    assert Delivery.objects.exclude(error="").count() == 2
    supply.look(Cube.objects.get(name="Live"))
    assert "The source database failed" in Supply.objects.get(cube__name="Live").fault
    (run,) = triggers.fire(SYSTEM, "UK", "20240105")
    runs.run_waiting(SYSTEM, run.entity_id)
    read["items"] = str(list(Item.objects.values("summary", "payload")))
    assert "The source database failed" in read["items"]
    for path in ("refused", "garbled"):
        for sent in (f"Bearer {MARKER}", f"Basic {base64.b64encode(MARKER.encode()).decode()}"):
            with pytest.raises(Failure) as failed:
                calls.call(
                    "It", "POST", f"http://{peer}/{path}", seconds=9, headers={"Authorization": sent}, body={}
                ).json()
            read[f"{path} {sent[:6]}"] = str(failed.value)
    assert "Bearer ***" in read["refused Bearer"]
    for mistake in (
        f'dcr: {{vendor: {{url: "https://u:{MARKER}@example.com"}}}}',
        f"dcr: {{vendor: {{credential: {MARKER}}}}}",
        f'cubes: [{{server: Risk, name: Live, database: "postgresql://u:{MARKER}@example.com/risk"}}]',
        f'webhooks: [{{name: Chat, url: "ftp://example.com/{MARKER}"}}]',
    ):
        with pytest.raises(Refusal) as failed:
            apply(mistake)
        read[mistake] = failed.value.detail

    read["export"], read["history"] = export(SYSTEM), str(list(ConfigurationEdit.objects.values()))
    client, answered = signed_in(cast, "admin"), 0
    known = {
        "id": item,
        "part": "tokens",
        "server": "Risk",
        "cube": "Live",
        "username": "admin",
        "kind": "csv",
        "code": "UK",
    }
    for address in [*every_address(known), reverse("admin:auth_user_change", args=[user.pk])]:
        answer = client.get(address, headers={"Authorization": f"Bearer {token}"} if "/api/" in address else {})
        answered += answer.status_code == 200
        read[address] = f"{answer.headers} {answer.getvalue().decode(errors='replace')}"
    assert answered > 100
    read["log"] = caplog.text

    secrets = [MARKER, base64.b64encode(MARKER.encode()).decode(), token, Token.digest_of(token), user.password[-20:]]
    secrets += Webhook.objects.values_list("secret", flat=True)
    assert [place for place, text in read.items() if any(each in text for each in secrets)] == []


def test_a_vendor_that_quotes_its_credential_does_not_put_it_on_a_request(db, peer, monkeypatch, caplog):
    monkeypatch.setenv("ACTION_TRACKER_CREDENTIAL_PLANTED", MARKER)
    office = Office()
    office.configure(vendor_url=f"http://{peer}", vendor_credential="PLANTED")
    request = office.ask()
    office.work()
    assert "Bearer ***" in office.shown(request)["problem"]
    assert MARKER not in f"{office.shown(request)} {list(Item.objects.values())} {caplog.text}"


def test_a_hidden_address_survives_an_export_and_the_admin_and_shows_when_it_changes(cast, apply):
    declared = "webhooks: [{{name: {}, url: '{}', trackers: [LateTrade], events: [created]}}]".format
    apply(declared("Chat", url := f"https://chat.example.com/hooks/surveillance-alerts/{MARKER}"))
    assert re.fullmatch(r"https://chat.example.com/hooks/surveillance-alerts/\*\*\*\w{6}", masked(url))
    assert apply(export(SYSTEM)) == apply(declared("Chat", url)) == ""
    assert "name: Chat" in export(SYSTEM)
    assert "active" in apply(declared("Chat", masked(url)).replace("events", "active: false, events"))
    client, page = signed_in(cast, "admin"), reverse("admin:tracker_webhook_change", args=[Webhook.objects.get().pk])
    form = {"name": "Chat", "url": masked(url), "trackers": [cast.tracker.pk], "events": ["overdue"]}
    assert client.post(page, form).status_code == 302
    assert Webhook.objects.values_list("url", "events").get() == (url, "overdue")
    assert "url: " in apply(declared("Chat", f"{url}x"))
    with pytest.raises(Refusal, match="Write the whole of it"):
        apply(declared("Copy", masked(url)))
