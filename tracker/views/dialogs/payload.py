"""Editing a payload as rows of a name, a kind and a value."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from tracker.access import Access
from tracker.actions.editing import edit_payload
from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.views.dialogs.base import dialog, done, posted_version


@dialog
def edit(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    if request.method == "POST":
        edit_payload(access.actor, id, posted_fields(request.POST), version=posted_version(request))
        return done(id)
    item = access.item(id)
    access.require_work(item)
    return render(request, "tracker/dialogs/edit.html", {"item": item, "payload": item.current_payload})


def posted_fields(form: QueryDict) -> dict[str, Any]:
    """The page sends only the rows that were changed. A removed field comes out as None."""
    columns = [form.getlist(f"field-{part}") for part in ("name", "kind", "value")]
    if len({len(column) for column in columns}) > 1:
        raise Invalid("Each payload field needs a name, a kind and a value.")
    fields: dict[str, Any] = {}
    for name, kind, text in zip(*columns, strict=True):
        if not name.strip():
            raise Invalid("A payload field needs a name.")
        if fields.get(name) is not None:
            raise Invalid(f"There are two payload fields named {name[:100]}.")
        fields[name] = _value(name, kind, text)
    return fields


def _value(name: str, kind: str, text: str) -> Any:
    if kind != "json":
        return None if kind == "removed" else text.replace("\r\n", "\n")
    try:
        return exactjson.loads(text)
    except Invalid as error:
        raise Invalid(f"{name[:100]} needs a number like 1250.5, or other JSON, or the kind Text. {error}") from None
