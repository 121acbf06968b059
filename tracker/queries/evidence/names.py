"""Whether a name in history means the row that an item points at."""

from collections import defaultdict

from django.contrib.auth.models import Group, User

from tracker.models import LinkType, Queue, Resolution, Tracker
from tracker.models.seals import FormerName


class Names:
    """Read from the tables and not from the catalog, which may be older or newer than the caller's snapshot."""

    def __init__(self) -> None:
        self.current: dict[str, dict[int, str]] = {
            "queue": dict(Queue.objects.values_list("pk", "name")),
            "resolution": dict(Resolution.objects.values_list("pk", "name")),
            "user": dict(User.objects.values_list("pk", "username")),
            "group": dict(Group.objects.values_list("pk", "name")),
            "link": dict(LinkType.objects.values_list("pk", "name")),
            "backlink": dict(LinkType.objects.values_list("pk", "complement")),
        }
        self.owners: dict[str, dict[int, int]] = {
            "queue": dict(Queue.objects.values_list("pk", "tracker")),
            "resolution": dict(Resolution.objects.values_list("pk", "queue")),
        }
        """These names are unique only within a tracker, and within a queue."""
        self.final_queues = set(Queue.objects.filter(state=Queue.State.FINAL).values_list("pk", flat=True))
        self.builtin_trackers = set(Tracker.objects.exclude(builtin="").values_list("pk", flat=True))
        self._former = {(each.kind, each.row_id, each.name): each for each in FormerName.objects.all()}
        self.relied_on: defaultdict[FormerName, int] = defaultdict(int)

    def of(self, kind: str, pk: int | None) -> str | None:
        return None if pk is None else self.current[kind].get(pk, f"{kind} {pk}")

    def means(self, kind: str, pk: int | None, name: str | None) -> bool:
        if pk is None or name is None:
            return pk is None and name is None
        if self.current[kind].get(pk) == name:
            return True
        if former := self._former.get((kind, pk, name)):
            self.relied_on[former] += 1
        return former is not None
