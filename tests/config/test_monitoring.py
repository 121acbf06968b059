import json
import logging
import sys

import httpx
import pytest
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse

from config import logs
from tests.support.server import Server, wait_for
from tracker.common.errors import Invalid


@pytest.mark.parametrize("formatter", [logs.Text, logs.Json])
def test_no_secret_reaches_the_log(formatter, monkeypatch):
    names = (
        "ACTION_TRACKER_SECRET_KEY",
        "ACTION_TRACKER_METRICS_TOKEN",
        "ACTION_TRACKER_CREDENTIAL_HUB",
        "OIDC_CLIENT_SECRET",
    )
    planted = {name: f'planted"{n}' for n, name in enumerate(names)}
    for name, value in {**planted, "EMAIL_URL": "smtp://desk:planted%2Fmail@mail"}.items():
        monkeypatch.setenv(name, value)
    token, link = "at_" + "f0" * 24, default_token_generator.make_token(User(pk=1))
    said = [
        *planted.values(),
        "planted/mail",
        "redis://:planted@cache",
        token,
        reverse("set-password", args=["MQ", link]),
    ]
    try:
        raise ValueError(" ".join(said))
    except ValueError:
        record = logging.LogRecord("django", logging.ERROR, "", 0, "Failed:\n%s", (" ".join(said),), sys.exc_info())
    record.request = "<GET /callback/?code=planted>"
    line = formatter().format(record)
    assert "Failed" in line
    assert "ValueError" in line
    assert [each for each in ("planted", token, link) if each in line] == []


def test_an_unknown_format_is_refused(monkeypatch):
    monkeypatch.setenv(logs.VARIABLE, "xml")
    with pytest.raises(Invalid, match="text or json"):
        logs.configuration()


@pytest.mark.long
def test_real_processes_report_themselves_and_log_json():
    with Server(env={logs.VARIABLE: "json"}) as server:
        admin = server.bearer("admin")

        def status():
            return httpx.get(f"{server.url}/api/v1/status/", headers=admin, timeout=30).json()

        wait_for(lambda: status()["ok"], "every check to pass")
        assert {each["role"] for each in status()["processes"]} == {"web", "worker", "beat"}

        def state_of_tidy():
            return next((each["state"], each["error"]) for each in status()["sweeps"] if each["name"] == "tidy")

        server.python("from tracker.common import sql; sql.run('ALTER TABLE tracker_item RENAME locked_until TO gone')")
        wait_for(lambda: state_of_tidy() == ("failing", "ProgrammingError"), "the sweep to fail")
        plain = ("Sign in", "  user", "  password", "Action Tracker is ready", "Its home")
        records = [json.loads(line) for line in server.output.splitlines() if not line.startswith(plain)]
        assert any(each["role"] == "worker" and "locked_until" in each.get("exception", "") for each in records)
