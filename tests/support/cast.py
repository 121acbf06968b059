"""The fixed cast of most tests: the late-trade example's people, an administrator and a stranger."""

from datetime import timedelta
from pathlib import Path

from django.contrib.auth.models import Group, User
from guardian.shortcuts import assign_perm

from tracker.access import Access
from tracker.actions.ingest import ingest
from tracker.actions.transitions import make_transition
from tracker.common import exactjson
from tracker.common.actor import Actor
from tracker.models import Queue, Resolution, Tracker, Transition

SYSTEM = Actor.system("test")
EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "late-trade.yaml"


class Cast:
    """Built row by row, since applying EXAMPLE takes four times as long. A test keeps the two alike."""

    def __init__(self):
        self.secrets = {}
        groups = {n: Group.objects.create(name=n) for n in ("analysts", "supervisors", "auditors", "feeds")}
        members = {
            "analyst": ["analysts"],
            "supervisor": ["analysts", "supervisors"],
            "auditor": ["auditors"],
            "feed": ["feeds"],
            "stranger": [],
            "admin": [],
        }
        for name, listed in members.items():
            user = User.objects.create(username=name, is_superuser=name == "admin", is_staff=name == "admin")
            user.groups.set(groups[each] for each in listed)
            setattr(self, name, Actor.of(user))
        self.tracker = t = Tracker.objects.create(
            name="LateTrade",
            display_name="Late trades",
            description="Trades reported after the venue's deadline.",
            reissues=True,
        )
        for grant, group in (
            ("view_items", "auditors"),
            ("work_items", "analysts"),
            ("raise_alerts", "feeds"),
        ):
            assign_perm(grant, groups[group], t)
        o = Queue.objects.create(tracker=t, name="Open", state="initial", ttl=timedelta(hours=4))
        i = Queue.objects.create(tracker=t, name="Investigating")
        e = Queue.objects.create(tracker=t, name="Escalated", color="#c62828", text_style="bold")
        c = Queue.objects.create(tracker=t, name="Closed", state="final", reopen="previous")
        for name in ("Resolved", "Raised in Error", "Duplicate"):
            Resolution.objects.create(queue=c, name=name)
        for name, a, b, more, only in (
            ("Investigate", o, i, {"assign_to_current_user": True}, False),
            ("Escalate", i, e, {}, False),
            ("Return", e, i, {"min_comment": 10}, True),
            ("Close", i, c, {"min_comment": 10}, False),
            ("Sign off", e, c, {"four_eyes": True}, True),
            ("Reopen", None, None, {}, True),
        ):
            made = Transition.objects.create(tracker=t, name=name, from_queue=a, to_queue=b, **more)
            if only:
                assign_perm("use_transition", groups["supervisors"], made)

    def user(self, name):
        return User.objects.get(username=name)

    def send(self, *alerts, actor=None):
        """Ingest alerts, which are for LateTrade and VOD.L unless they say otherwise."""
        whole = [{"tracker": "LateTrade", "sym": "VOD.L", **alert} for alert in alerts]
        return ingest(actor or self.feed, [exactjson.encode(alert) for alert in whole])

    def alert(self, **fields):
        """Ingest one alert and return its item's id."""
        (result,) = self.send(fields)
        assert result.refusal is None, result.refusal
        return result.item

    def item(self, item_id):
        return Access(SYSTEM).item(item_id)

    def close(self, item_id):
        if self.item(item_id).queue.name == "Open":
            make_transition(self.analyst, item_id, "Investigate")
        return make_transition(self.analyst, item_id, "Close", comment="Nothing wrong.", resolution="Resolved")
