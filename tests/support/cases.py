"""A case tracker beside the cast's LateTrade, which auditors cannot see."""

from django.contrib.auth.models import Group
from guardian.shortcuts import assign_perm

from tracker.actions.creation import create_item
from tracker.models import Queue, Resolution, Tracker, Transition


def case_tracker():
    tracker = Tracker.objects.create(name="Cases", case=True)
    assign_perm("work_items", Group.objects.get(name="analysts"), tracker)
    opened = Queue.objects.create(tracker=tracker, name="Open", state="initial")
    closed = Queue.objects.create(tracker=tracker, name="Closed", state="final")
    Resolution.objects.create(queue=closed, name="Resolved")
    Transition.objects.create(tracker=tracker, name="Close", from_queue=opened, to_queue=closed)
    return tracker


def case_of(actor, *item_ids, link="contains"):
    return create_item(actor, "Cases", "A pattern", links=[(link, each) for each in item_ids]).pk
