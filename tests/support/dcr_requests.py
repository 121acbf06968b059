"""Stewards at work on data change requests, in this process."""

import uuid
from datetime import timedelta

from django.contrib.auth.models import Group, User

from dcr.actions import chores
from dcr.actions.configuring import save_settings
from dcr.actions.events import post_events
from dcr.actions.raising import raise_request
from dcr.asking import Asked, Wish
from dcr.hubs.builtin import BuiltinHub
from dcr.models import Event, Permit, Settings
from dcr.models.settings import EXCEPTIONS
from dcr.queries import requests
from dcr.tasks import STEPS
from tests.support.cast import SYSTEM
from tracker.access import Access
from tracker.actions.configuration import changing
from tracker.actions.transitions import make_transition
from tracker.common import clock, exactjson
from tracker.common.actor import Actor
from tracker.models import Item

GRANTS = {Permit.VIEW: ["reader"], Permit.WORK: ["steward", "checker", "third"], Permit.EVENTS: ["onekey"]}


def event(client_id, status, event_id=None, **fields):
    payload = {"clientRequestId": client_id, "requestStatus": status, **fields}
    return {"eventId": event_id or uuid.uuid4().hex, "eventType": "ONEKEY_RESPONSE", "eventPayload": payload}


class Office:
    def __init__(self):
        with changing(SYSTEM) as change:
            change.save(settings := Settings.current())
            for permit, names in GRANTS.items():
                group = Group.objects.create(name=permit.value)
                users = User.objects.bulk_create(User(username=name) for name in names)
                group.user_set.set(users)
                change.grant(settings, permit, [group])
                vars(self).update({user.username: Actor.of(user) for user in users})

    def configure(self, **values):
        with changing(SYSTEM) as change:
            vars(settings := Settings.current()).update(values)
            save_settings(change, settings)

    def ask(self, entity="", *, type="HCP", country="CA", source="", by=None, **values):
        """Returns the request's number."""
        changes = [Wish(*each) for each in (values or {"LastName": "Roy"}).items()]
        return raise_request(by or self.steward, Asked(type, country, changes, entity, source)).pk

    def shown(self, pk):
        access = Access(self.reader)
        return requests.rows(access, [requests.one(access, pk)])[0]

    def state(self, pk):
        row = self.shown(pk)
        assert (row["status"] == "PENDING") == Item.objects.get(pk=pk).is_open
        return row["status"], row["stage"]

    def post(self, *events):
        return post_events(self.onekey, [exactjson.encode(each) for each in events])

    def answer(self, pk, status, **fields):
        """Returns what came of the event."""
        (stored,) = self.post(event(self.shown(pk)["request_client_id"], status, **fields))
        return Event.objects.get(pk=stored.id).outcome

    def move(self, who, pk, transition):
        return make_transition(getattr(self, who), pk, transition, comment="Checked by phone.")

    def by_hand(self, pk, what):
        self.move("steward", pk, f"Propose {what}")
        self.move("checker", pk, f"Confirm {what}")

    def work(self, **later):
        """Does what is due, as the worker would now or this much later."""
        with clock.unsafe_fixed_at(clock.now() + timedelta(**later)):
            for _ in range(100):
                if not (due := chores.due()):
                    return
                for name in sorted(due):
                    STEPS[name]()
        raise AssertionError("The work never ends.")


def profile(entity):
    return BuiltinHub().profiles([entity])[entity]


def exceptions():
    return list(Item.objects.filter(tracker__builtin=EXCEPTIONS).order_by("pk"))
