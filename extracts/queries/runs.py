"""Requests and loads, for those who see their entities."""

from django.db.models import Q, QuerySet

from extracts.models import Book, ExtractRequest, Fault, TradingEntity
from tracker.common.errors import NotFound
from tracker.public.items import Access
from tracker.public.models import Item


def requests(access: Access) -> QuerySet[ExtractRequest]:
    """Newest first. Show no trigger's title or message, which may name its other entities."""
    seen = ExtractRequest.objects.filter(entity__in=access.visible(TradingEntity))
    return seen.select_related("entity", "trigger", "book").prefetch_related("steps").order_by("-pk")


def request(access: Access, request_id: int) -> ExtractRequest:
    if found := requests(access).filter(pk=request_id).first():
        return found
    raise NotFound(f"There is no extract request {request_id} that you may see.")


def behind(access: Access, item: Item) -> ExtractRequest | None:
    """A trigger alert's run, or the last for the date that a fault is about."""
    of_entity = requests(access).filter(entity=item.audience_id)
    days = Fault.objects.filter(item=item, kind=Fault.Kind.RUN).values("day")
    return of_entity.filter(Q(item=item) | Q(cut_off__in=days)).first()


def loads(access: Access) -> QuerySet[Book]:
    """Newest first."""
    return Book.objects.filter(entity__in=access.visible(TradingEntity)).select_related("entity").order_by("-pk")
