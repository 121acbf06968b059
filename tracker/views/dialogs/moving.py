"""A transition's pop-up, with its form."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from tracker import forms
from tracker.access import Access
from tracker.actions.comments import MAX_COMMENT_LENGTH
from tracker.common.errors import Conflict
from tracker.forms.schemas import Schema
from tracker.queries import history
from tracker.queries.paths import paths_from
from tracker.views.dialogs.base import dialog, done
from tracker.views.pane import move_as_posted

_ANSWER = "form:"


@dialog
def move(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    item = access.item(id)
    access.require_work(item)
    name = (request.POST if request.method == "POST" else request.GET).get("transition")
    path = next((each for each in paths_from(item, access) if each.transition.name == name), None)
    if path is None:
        raise Conflict(f"That transition is no longer on offer. {history.news_since(item, item.version - 1)}")
    schema = forms.schema_in(path.transition.form)
    if request.method == "POST":
        move_as_posted(access, id, request.POST, posted_answers(request.POST, schema))
        return done(id)
    if path.refusal:
        raise path.refusal
    context = {"item": item, "path": path, "fields": forms.fields(schema) if schema else []}
    return render(request, "tracker/dialogs/move.html", context | {"max_comment": MAX_COMMENT_LENGTH})


def posted_answers(form: QueryDict, schema: Schema | None) -> dict[str, Any] | None:
    posted = {key.removeprefix(_ANSWER): texts for key, texts in form.lists() if key.startswith(_ANSWER)}
    return forms.from_strings(schema, posted) if schema else None
