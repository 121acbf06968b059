"""Calls go to the address that an administrator gave, and nowhere else."""

import ast
import base64

import pytest
from django.core.exceptions import ValidationError

from dcr import calls
from dcr.failure import Failure
from tests.support.receivers import Endpoint
from tests.support.server import CHECKOUT
from tracker.actions.delivering import sweep
from tracker.actions.notifications import dispatch
from tracker.models.outbox import Delivery
from tracker.models.webhooks import Webhook, check_url
from tracker.views.accounts.provider import SocialAdapter

_CLIENTS = ("httpx", "requests", "urllib.request", "urllib3", "http.client", "socket", "smtplib", "boto3", "clamdpy")
_REVIEWED = {
    "config/embedded/child.py",
    "config/embedded/listening.py",
    "config/embedded/up.py",
    "dcr/calls.py",
    "tracker/actions/attachments/clamav.py",
    "tracker/actions/notifications/calls.py",
    "tracker/actions/pulses.py",
    "tracker/common/storage/bucket.py",
    "tracker/models/webhooks.py",
}


@pytest.fixture
def endpoint():
    with Endpoint() as endpoint:
        yield endpoint


def call_webhook(cast, url):
    Webhook.objects.create(name="Chat", url=url, events="created").trackers.add(cast.tracker)
    cast.alert()
    dispatch()
    sweep()
    return Delivery.objects.get().error


def test_a_new_file_that_can_call_out_is_looked_at_and_listed_in_the_manual():
    calling = set()
    for file in (
        each for app in ("config", "tracker", "limits", "dcr", "extracts") for each in (CHECKOUT / app).rglob("*.py")
    ):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
                if any(f"{name}.".startswith(f"{client}.") for name in names for client in _CLIENTS):
                    calling.add(str(file.relative_to(CHECKOUT)))
    assert calling == _REVIEWED


@pytest.mark.parametrize("status", [302, 307])
def test_no_client_follows_a_redirect(cast, endpoint, status):
    endpoint.status = status
    assert "Redirects are not followed" in call_webhook(cast, f"{endpoint.url}/webhook")
    with pytest.raises(Failure, match="Redirects are not followed"):
        calls.call("The hub", "POST", f"{endpoint.url}/hub", seconds=10, headers={}, body={}).json()
    with pytest.raises(OSError, match="redirects"), SocialAdapter().get_requests_session() as session:
        session.post(f"{endpoint.url}/provider", data="code")
    assert [path for path, _, _ in endpoint.calls] == ["/webhook", "/hub", "/provider"]


def test_a_credential_fills_its_place_in_an_address_and_cannot_move_the_call(cast, endpoint, monkeypatch):
    with Endpoint() as other:
        monkeypatch.setenv("ACTION_TRACKER_CREDENTIAL_PASS", password := f"x@127.0.0.1:{other.server_port}/")
        monkeypatch.setenv("ACTION_TRACKER_CREDENTIAL_CHAT", "T0/B0/key?#")
        check_url(url := f"http://desk:${{PASS}}@127.0.0.1:{endpoint.server_port}/services/${{CHAT}}")
        assert call_webhook(cast, url) == ""
        ((path, headers, _),) = endpoint.calls
        assert (path, other.calls) == ("/services/T0/B0/key%3F%23", [])
        assert base64.b64decode(headers["Authorization"].split()[1]).decode() == f"desk:{password}"
    with pytest.raises(ValidationError):
        check_url("https://${CHAT}/hook")


def test_a_missing_credential_is_named_and_nothing_is_sent(cast, endpoint):
    assert "ACTION_TRACKER_CREDENTIAL_ABSENT is not set" in call_webhook(cast, f"{endpoint.url}/${{ABSENT}}")
    assert endpoint.calls == []


def test_the_operators_proxy_carries_the_call(cast, endpoint, monkeypatch):
    with Endpoint() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert call_webhook(cast, f"{endpoint.url}/hook") == ""
        assert ([path for path, _, _ in proxy.calls], endpoint.calls) == ([f"{endpoint.url}/hook"], [])
