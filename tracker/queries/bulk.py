"""The items that a bulk job would work, and the jobs that there are."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, Min, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Cast, Concat, Replace

from tracker.access import Access
from tracker.common.errors import NotFound, TooLarge
from tracker.models import Item, Transition
from tracker.models.bulk import BulkJob
from tracker.queries import patience
from tracker.queries.filters import ItemFilter
from tracker.queries.paths import ways_from
from tracker.queries.search.meaning import read

MOST_ITEMS = 100_000
_MOST_REASONS = 20


class Chosen(NamedTuple):
    """An id that names no visible item has nothing else."""

    id: int
    version: int = 0
    audience_id: int | None = None
    queue_id: int | None = None


def require_within_limit(count: int) -> None:
    if count > MOST_ITEMS:
        raise TooLarge(f"A bulk job takes at most {MOST_ITEMS:,} items. Narrow the filter.", code="too_many_items")


@dataclass(frozen=True)
class Choice:
    """Everything that matches a filter, or else these ids."""

    ids: Collection[int] = ()
    wanted: ItemFilter | None = None

    def items(self, access: Access) -> QuerySet[Item]:
        require_within_limit(len(self.ids))
        if self.wanted is None:
            return access.items().filter(pk__in=self.ids)
        if self.wanted.hints:
            # A list makes the best of a mistyped condition. After a `not`, that is nearly every item.
            read(self.wanted.q, strict=True)
        return self.wanted.matching(access)

    def fix(self, access: Access) -> list[Chosen]:
        """In the order of their ids, and as they all were at one moment. It stops at one past the limit."""
        with patience.limited():
            rows = self.items(access).values_list(*Chosen._fields)[: MOST_ITEMS + 1]
            found = {row[0]: Chosen(*row) for row in rows}
        return [found.get(pk) or Chosen(pk) for pk in sorted({*found, *self.ids})]

    def places(self, access: Access) -> Counter[tuple[int, int]]:
        """How many are in each audience and queue. It stops at one past the limit."""
        some = self.items(access).values_list("audience", "queue")[: MOST_ITEMS + 1]
        with patience.limited():
            return Counter(some)


class Offer(NamedTuple):
    """Transitions of one name, and how many of the chosen items they lead on from."""

    transition: Transition
    targets: list[str]
    resolutions: dict[str, str]
    items: int


def offers(access: Access, places: Counter[tuple[int, int]]) -> list[Offer]:
    """The most widely usable first. What depends on an item, such as four-eyes, is left to the job."""
    catalog, found = access.catalog, dict[str, Offer]()
    for (audience_id, queue_id), count in places.most_common():
        if not access.works(audience_id) or not (source := catalog.queues.get(queue_id)):
            continue
        typical = Item(tracker_id=source.tracker_id, queue_id=queue_id)
        for transition, target in ways_from(typical, catalog):
            if access.may_use(transition, source, target):
                known = found.get(transition.name, Offer(transition, [], {}, 0))
                targets = [] if transition.is_reopen else list(dict.fromkeys([*known.targets, target.label]))
                resolutions = known.resolutions | {each.name: each.label for each in catalog.resolutions_of[target.pk]}
                found[transition.name] = Offer(known.transition, targets, resolutions, known.items + count)
    return sorted(found.values(), key=lambda offer: -offer.items)


def jobs(access: Access) -> QuerySet[BulkJob]:
    every = BulkJob.objects.select_related("user")
    return every if access.unrestricted else every.filter(user__in=[access.actor.user_id])


def job(access: Access, job_id: int, *, lock: bool = False) -> BulkJob:
    found = (jobs(access).select_for_update(of=["self"]) if lock else jobs(access)).filter(pk=job_id).first()
    if found is None:
        raise NotFound(f"There is no bulk job {job_id} that you may see.")
    return found


def unsafe_running() -> list[int]:
    return list(BulkJob.objects.filter(state=BulkJob.State.RUNNING).order_by("pk").values_list("pk", flat=True))


def job_row(job: BulkJob) -> dict[str, Any]:
    counts = {name: getattr(job, name) for name in ("total", "done", "skipped", "remaining")}
    return {
        "id": job.pk,
        "action": job.action,
        "title": job.title,
        "user": job.user.get_username(),
        "state": job.state,
        "cause": job.cause or None,
        **counts,
        "started_at": job.started_at,
        "finished_at": job.finished_at,
    }


def skips(access: Access, job: BulkJob) -> QuerySet[Any]:
    """Each has `why` and `because`: its code and its sentence, unless the reader no longer sees its item."""
    is_seen = Q(audience=None) | Q(audience__in=access.audiences)
    hidden = Value("You may no longer see this item.")
    return job.skips.annotate(
        why=Case(When(is_seen, then="code"), default=Value(NotFound.code), output_field=TextField()),
        because=Case(When(is_seen, then="detail"), default=hidden, output_field=TextField()),
    )


def reasons(access: Access, job: BulkJob) -> list[dict[str, Any]]:
    """The commonest reasons for skipping, each with its `count` and its `first` item."""
    if not job.skipped:
        return []
    number = Cast("item", TextField())
    sentence: Any = F("because")
    for lead, plain in (("#", "this item"), ("no item ", "no such item")):
        sentence = Replace(sentence, Concat(Value(lead), number, output_field=TextField()), Value(plain))
    alike = skips(access, job).values("why", sentence=Cast(sentence, TextField()))
    return list(alike.annotate(count=Count("*"), first=Min("item")).order_by("-count", "first")[:_MOST_REASONS])
