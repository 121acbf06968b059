"""A surveillance desk to try the product on."""

import json
import shlex
from importlib import import_module
from pathlib import Path
from types import ModuleType

from django.apps import apps
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.module_loading import module_has_submodule

from tracker.actions import accounts
from tracker.actions.saved_views import save_view
from tracker.common.actor import Actor
from tracker.configfile import apply_files
from tracker.demo import feed, noise
from tracker.demo.past import Past
from tracker.models import Alert, Audience, Item, Token, Tracker

_ACTOR = Actor.system("demo")
_ROLES = {
    "analyst": "works alerts",
    "reviewer": "works them too: try a second browser",
    "supervisor": "also signs off and reopens",
    "operator": "works stale prices only",
    "auditor": "reads everything",
}
_VIEWS = {
    "Worst first": "sort=-severity,opened",
    "Late trades by sym": "tracker=LateTrade&group=sym&columns=severity,summary,payload.venue,queue,assignee,age",
}
_FIRST_ALERT = {"tracker": "LateTrade", "sym": "VOD.L", "severity": "high", "summary": "My first alert"}


def holds_real_data() -> bool:
    """A demo that a plain `up` has since taken over counts as real once anything has been put in."""
    trackers = Tracker.objects.filter(builtin="")
    if (task := feed.schedule()) is None:
        put_in = (
            Audience.objects.exclude(tracker__builtin__gt=""),
            Item.objects,
            User.objects.exclude(username="admin"),
        )
        return any(rows.exists() for rows in put_in)
    return not task.enabled and (
        trackers.filter(modified_at__gt=task.date_changed).exists()
        or Alert.objects.filter(tracker__in=trackers, received_at__gt=task.date_changed).exists()
        or Item.objects.filter(opened_at__gt=task.date_changed).exclude(created_by=None).exists()
    )


def _parts() -> list[ModuleType]:
    """The other apps' demos. Each has `fill`, which does nothing a second time, and `tick`, which keeps it going."""
    others = (app for app in apps.get_app_configs() if app.name != "tracker")
    return [import_module(f"{app.name}.demo") for app in others if module_has_submodule(app.module, "demo")]


def tick() -> None:
    if feed.is_running():
        feed.send_one()
        for part in _parts():
            part.tick()


def pause() -> None:
    feed.switch(on=False)


@transaction.atomic
def start(url: str, home: Path) -> str:
    """Fills the desk if it is empty, and turns the feed on. Returns how to get in."""
    file = home / "demo-credentials.json"
    secrets = json.loads(file.read_text()) if file.exists() else {}
    if feed.schedule() is None:
        secrets = {"admin": accounts.ensure_administrator(_ACTOR)}
        apply_files(_ACTOR, [Path(__file__).with_name("desk.yaml")])
        secrets["others"] = accounts.give_password(_ACTOR, _ROLES)
        Past().play()
        lead = Actor.of(User.objects.get(username="supervisor"))
        for name, query in _VIEWS.items():
            save_view(lead, name, query, "analysts")
        noise.fill()
    for part in _parts():
        part.fill()
    token = Token.objects.filter(digest=Token.digest_of(secrets.get("token", ""))).first()
    if token is None or token.state != "valid":
        sender = "feed" if User.objects.filter(username="feed", is_active=True).exists() else None
        secrets["token"] = accounts.create_token(_ACTOR, sender, "Demo") if sender else "TOKEN"
    feed.switch(on=True)
    file.touch(0o600)
    file.write_text(json.dumps(secrets))
    return _welcome(url, secrets)


def _welcome(url: str, secrets: dict[str, str]) -> str:
    lines = ["This is the demo. Its passwords were generated for this home."]
    if secrets.get("admin"):
        lines += ["  user: admin", f"  password: {secrets['admin']}"]
    if secrets.get("others"):
        lines += [f"These users have the password {secrets['others']}"]
        lines += [f"  {name:12}{role}" for name, role in _ROLES.items()]
    curl = [
        *("curl", f"{url}/api/v1/alerts/", "-H", f"Authorization: Bearer {secrets['token']}"),
        *("-H", "Content-Type: application/json", "-d", json.dumps(_FIRST_ALERT)),
    ]
    return "\n".join([*lines, "Send an alert, and watch it arrive:", f"  {shlex.join(curl)}"])
