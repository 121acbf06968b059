"""What the desk's pane shows of an item."""

from django.template.loader import render_to_string

from dcr.queries import requests
from tracker.public.items import Access
from tracker.public.models import Item


def of_request(access: Access, item: Item) -> str:
    (row,) = requests.rows(access, [requests.one(access, item.pk)])
    return render_to_string("dcr/panels/request.html", {"request_row": row})


def of_exception(access: Access, item: Item) -> str:
    context = {"kind": item.alertkey, "request_id": item.current_payload.get("request")}
    return render_to_string("dcr/panels/exception.html", context)
