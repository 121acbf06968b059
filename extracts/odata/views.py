"""The three routes. They only read, and never start a run."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from msgspec import Raw

from extracts.odata import bookmarks, headers, metadata, resources
from extracts.odata.bookmarks import Bookmark
from extracts.odata.errors import Broken, ReadOnly
from extracts.odata.options import Options
from extracts.odata.question import Question
from extracts.odata.reading import Reader
from extracts.queries import snapshots
from tracker.common import clock, exactjson
from tracker.common.errors import Refusal, Unauthenticated
from tracker.common.web import as_refusal, refused
from tracker.public.items import Access

logger = logging.getLogger(__name__)

PAGE_SIZE = 1000
MAX_PAGE_SIZE = 10_000


def _odata(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def answer(request: HttpRequest, **route: str) -> HttpResponse:
        try:
            access = headers.caller(request)
            if request.method not in ("GET", "HEAD"):
                raise ReadOnly("This service is read-only, and takes no batches. Use GET.")
            headers.check_version(request)
            response = view(request, access, Options.read(request.META.get("QUERY_STRING", "")), **route)
        except Exception as error:
            if not (refusal := as_refusal(error)):
                logger.exception("Reading %r failed", request.path)
                refusal = Broken("The service failed. The server's log has the cause.")
            response = _error(refusal)
        response["OData-Version"] = "4.0"
        return response

    return csrf_exempt(never_cache(answer))


def _error(refusal: Refusal) -> HttpResponse:
    body = exactjson.encode({"error": {"code": refusal.code, "message": refusal.detail}})
    response = refused(refusal, body, headers.JSON)
    response["Content-Language"] = "en"
    if isinstance(refusal, Unauthenticated):
        response["WWW-Authenticate"] = 'Basic realm="Action Tracker"'
    if isinstance(refusal, ReadOnly):
        response["Allow"] = "GET, HEAD"
    return response


def _json(request: HttpRequest, form: headers.Form, fragment: str, body: dict[str, Any]) -> HttpResponse:
    if form.with_context:
        body = {"@odata.context": request.build_absolute_uri(reverse("odata:metadata")) + fragment, **body}
    return HttpResponse(exactjson.encode(body), form.content_type)


@_odata
def service(request: HttpRequest, access: Access, options: Options) -> HttpResponse:
    options.allow("$format")
    form = headers.negotiate(request, options.given.get("$format"), headers.JSON)
    return _json(request, form, "", {"value": metadata.service_entries()})


@_odata
def metadata_document(request: HttpRequest, access: Access, options: Options) -> HttpResponse:
    options.allow("$format")
    # Clients send the Accept that they use for rows, and expect XML all the same.
    headers.negotiate(request, options.given.get("$format", "xml"), headers.XML)
    return HttpResponse(metadata.document(), headers.XML)


@_odata
def rows(request: HttpRequest, access: Access, options: Options, path: str) -> HttpResponse:
    resource = resources.resolve(path, options)
    if resource.only_count:
        options.allow("$filter")
    question = Question.of(resource.feed, options)
    preference = headers.preferred_page_size(request)
    bookmark = bookmarks.read(resource, options)
    read = resource.pinned(access, bookmark.snapshot_ids) if bookmark else resource.current(access)
    question = question.over(read)
    if not bookmark:
        # Each sorted page costs a pass over the snapshots, so there should be few of them.
        size = MAX_PAGE_SIZE if question.sort_keys else PAGE_SIZE
        bookmark = Bookmark([each.pk for each in read], clock.now().isoformat(), size)
    if preference:
        bookmark = bookmark._replace(page_size=min(preference.size, MAX_PAGE_SIZE))
    reader = Reader(question, read, bookmark)
    if resource.only_count:
        response = HttpResponse(str(reader.count()), headers.TEXT)
    else:
        response = _page(request, resource, options, question, reader, bookmark)
        if preference:
            response["Preference-Applied"] = f"{preference.name}={bookmark.page_size}"
    # Had one expired since it was found, its rows could have been deleted under the reading.
    snapshots.pinned(access, bookmark.snapshot_ids)
    return response


def _page(
    request: HttpRequest,
    resource: resources.Resource,
    options: Options,
    question: Question,
    reader: Reader,
    bookmark: Bookmark,
) -> HttpResponse:
    form = headers.negotiate(request, options.given.get("$format"), headers.JSON)
    size, top = bookmark.page_size, question.top
    body: dict[str, Any] = {}
    if question.counted:
        bookmark = bookmark._replace(total=reader.count() if bookmark.total is None else bookmark.total)
        body["@odata.count"] = str(bookmark.total) if form.numbers_as_text else bookmark.total
    found = reader.rows(size + 1 if top is None else min(size + 1, top), decimals_as_text=form.numbers_as_text)
    body["value"] = [Raw(row.json) for row in found[:size]]
    if len(found) > size:
        last = found[size - 1]
        onward = bookmark._replace(snapshot_id=last.snapshot_id, position=last.position)
        query = options.continued(bookmarks.write(onward, resource, options), None if top is None else top - size)
        body["@odata.nextLink"] = f"{request.build_absolute_uri(request.path)}?{query}"
    fragment = f"#{resource.feed.entity_set}"
    if question.selected != resource.feed.properties:
        fragment += f"({','.join(each.name for each in question.selected)})"
    return _json(request, form, fragment, body)
