"""The items that wait for an actor as their second person: `paths.py`'s rule, for all items at once."""

from collections import defaultdict

from django.db.models import Q

from tracker import blueprints
from tracker.access import Access


def awaiting(access: Access) -> Q:
    """Open items with a four-eyes transition that the actor may make."""
    catalog, found = access.catalog, Q(pk__in=[])
    if (me := access.actor.user_id) is None:
        return found
    worked = defaultdict(list)
    for audience_id, queue in access.places:
        if access.works(audience_id):
            worked[queue.pk].append(audience_id)
    for tracker in access.trackers:
        blueprint = blueprints.by_key.get(tracker.builtin)
        queues = [
            each.from_queue.pk
            for each in catalog.transitions_of[tracker.pk]
            if each.four_eyes and each.from_queue and each.to_queue and not each.from_queue.is_final
            if access.may_use(each, each.from_queue, each.to_queue)
            if not (blueprint and blueprint.fixed) or blueprint.step_of(each)
        ]
        if audiences := {audience_id for pk in queues for audience_id in worked[pk]}:
            allowed = blueprint.approvable(access) if blueprint and blueprint.approvable else Q()
            found |= Q(audience__in=audiences, queue__in=queues) & allowed
    return found & ~Q(created_by=me) & ~Q(moved_by=me) & ~Q(edited_by=me)


def granted(access: Access, grant: str) -> Q:
    """The items on whose audience the actor holds this grant."""
    return Q(audience__in=[pk for pk in access.audiences if access.holds(grant, pk)])
