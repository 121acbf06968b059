"""What every system starts with: the trackers that the product itself raises items on, and some link types."""

from itertools import chain, count
from typing import Any

from django.db import transaction

from tracker import blueprints, catalog
from tracker.access import Access
from tracker.blueprints import Blueprint
from tracker.common.actor import Actor
from tracker.models import LinkType, Queue, Resolution, Tracker, Transition
from tracker.models.link_types import BUNDLED
from tracker.models.workflow import REOPEN

SYSTEM = blueprints.SYSTEM.key


@transaction.atomic
def ensure_link_types(actor: Actor) -> None:
    catalog.lock_for_change()
    Access(actor).require_administrator()
    stored = set(LinkType.objects.values_list("name", flat=True))
    LinkType.objects.bulk_create(
        LinkType(name=name, complement=BUNDLED[name]) for name in BUNDLED if name not in stored
    )


@transaction.atomic
def ensure_trackers(actor: Actor) -> None:
    catalog.lock_for_change()
    Access(actor).require_administrator()
    stored = dict(Tracker.objects.values_list("name", "builtin"))
    for blueprint in blueprints.by_key.values():
        if blueprint.key not in stored.values():
            # An upgrade can bring a name that a desk already uses.
            names = chain([blueprint.name], (f"{blueprint.name} {number}" for number in count(2)))
            _install(blueprint, next(name for name in names if name not in stored), actor)


def _install(blueprint: Blueprint, name: str, actor: Actor) -> None:
    by: dict[str, Any] = {"created_by": actor.name, "modified_by": actor.name}
    tracker = Tracker.objects.create(
        builtin=blueprint.key,
        name=name,
        display_name=blueprint.display_name,
        description=blueprint.description,
        reissues=True,
        use_reissue_data=True,
        **by,
    )
    queues = {
        each.role: Queue(tracker=tracker, name=each.name, role=each.role, state=each.state, position=position, **by)
        for position, each in enumerate(blueprint.stages)
    }
    for stage in blueprint.stages:
        queues[stage.role].color, queues[stage.role].ttl = stage.color, stage.ttl
    Queue.objects.bulk_create(queues.values())
    Resolution.objects.bulk_create(
        Resolution(queue=queues[stage.role], name=resolution, position=position, **by)
        for stage in blueprint.stages
        for position, resolution in enumerate(stage.resolutions)
    )
    transitions = [
        Transition(
            tracker=tracker,
            name=step.name,
            from_queue=queues[step.source],
            to_queue=queues[step.target],
            four_eyes=step.four_eyes,
            min_comment=step.min_comment,
            position=position,
            **by,
        )
        for position, step in enumerate(blueprint.steps)
    ]
    if blueprint.reopens:
        transitions.append(Transition(tracker=tracker, name=REOPEN, position=len(transitions), **by))
    Transition.objects.bulk_create(transitions)
