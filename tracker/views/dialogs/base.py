"""What the desk's dialogs share. A GET draws one, and a POST is answered by `done` or by a refusal's sentence."""

import re
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.views.decorators.http import require_http_methods

from tracker.access import Access
from tracker.actions.work import require_few
from tracker.common.errors import Invalid
from tracker.common.web import whole_number
from tracker.queries.lists import MAX_ID
from tracker.queries.rows import shown_item
from tracker.views.base import signed_in


def dialog(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponseBase]:
    return require_http_methods(["GET", "POST"])(signed_in(view))


def done(item_id: int | None = None, saying: str = "") -> HttpResponse:
    """The desk opens the item, and shows the sentence."""
    return JsonResponse({"item": item_id, "saying": saying})


def item_ids(*texts: str, check: Callable[[int], None] = require_few) -> list[int]:
    """Ids as people type them, such as "#12, 15 16"."""
    words = [word for text in texts for word in re.split(r"[\s,;#]+", text) if word]
    check(len(words))
    if wrong := [word for word in words if not word.isdecimal()]:
        raise Invalid(f"{wrong[0][:40]!r} is not an item's number.")
    return list(dict.fromkeys(whole_number(word, "An item's number", 1, MAX_ID) for word in words))


def selected(request: HttpRequest, access: Access) -> list[dict[str, Any]]:
    """The items that are ticked in the list, as far as they are still visible."""
    found = access.items().filter(pk__in=item_ids(request.GET.get("selected", ""))).defer("payload", "edits")
    return [shown_item(item, access.catalog) for item in found.order_by("pk")]


def posted_version(request: HttpRequest) -> int:
    return whole_number(request.POST.get("version"), "version", 1, MAX_ID)
