import asyncio
import io
import itertools
import threading

import pytest
from django.core.handlers.wsgi import WSGIRequest
from django.http import FileResponse, HttpResponse, StreamingHttpResponse

from config.bridge import Bridge
from tracker.api.problems import answer

LIMIT = 2 * 1024 * 1024
CHUNKED = [(b"transfer-encoding", b"chunked")]


def serving(view):
    """A WSGI application that answers as Django's does."""

    def application(environ, start_response):
        response = view(WSGIRequest(environ))
        start_response(f"{response.status_code} {response.reason_phrase}", list(response.items()))
        return response

    return application


@serving
def echo(request):
    try:
        return HttpResponse(request.body)
    except Exception as error:
        return answer(error, None)


def parts(*chunks, complete=True):
    yield from ({"type": "http.request", "body": chunk, "more_body": True} for chunk in chunks)
    yield {"type": "http.request" if complete else "http.disconnect"}


def call(application, incoming=None, headers=(), on_send=lambda message: None):
    """The messages that the bridge sends. Once `incoming` runs out, the client stays and is silent."""
    sent, incoming = [], incoming or parts()

    async def receive():
        await asyncio.sleep(0)
        return next(incoming, None) or await asyncio.Future()

    async def send(message):
        sent.append(message)
        on_send(message)

    scope = {"type": "http", "http_version": "1.1", "method": "POST", "path": "/", "query_string": b""}
    bridge = Bridge(application, threads=1, max_body=LIMIT, max_form=2 * LIMIT)
    asyncio.run(asyncio.wait_for(bridge(scope | {"headers": list(headers)}, receive, send), 10))
    return sent


@pytest.fixture(autouse=True)
def _limit(settings, db):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = LIMIT


@pytest.mark.parametrize("size", [1, LIMIT // 2])
def test_a_chunked_body_arrives_whole_up_to_the_limit(size):
    start, body = call(echo, parts(b"a" * size, b"", b"b" * size), CHUNKED)
    assert (start["status"], body["body"]) == (200, b"a" * size + b"b" * size)


def test_a_body_declared_too_large_is_refused_unread():
    incoming = parts(b"first")
    start, _ = call(echo, incoming, [(b"content-length", b"%d" % (LIMIT + 1))])
    assert (start["status"], next(incoming)["body"]) == (413, b"first")


def test_a_chunked_body_is_read_no_further_than_the_limit():
    incoming = parts(*[b"x" * (LIMIT // 2)] * 10)
    start, _ = call(echo, incoming, CHUNKED)
    assert (start["status"], len(list(incoming))) == (413, 8)


def test_a_form_with_files_is_read_up_to_its_own_larger_limit():
    incoming = parts(*[b"x" * (LIMIT // 2)] * 10)
    call(echo, incoming, [*CHUNKED, (b"content-type", b"multipart/form-data; boundary=b")])
    assert len(list(incoming)) == 6


def test_half_a_request_never_reaches_the_application():
    requests = []
    assert call(serving(requests.append), parts(b"[", complete=False), CHUNKED) == requests == []


def test_a_header_spelt_with_underscores_cannot_pass_for_another():
    application = serving(lambda request: HttpResponse(request.headers["X-Forwarded-For"]))
    _, body = call(application, headers=[(b"x-forwarded-for", b"proxy"), (b"x_forwarded_for", b"client")])
    assert body["body"] == b"proxy"


def test_an_application_may_start_its_answer_only_when_iterated():
    def lazy(environ, start_response):
        start_response("201 Created", [])
        yield b"made"

    start, body = call(lazy)
    assert (start["status"], body["body"]) == (201, b"made")


def test_a_streamed_answer_goes_out_chunk_by_chunk_from_one_thread():
    events, threads = [], set()

    def rows():
        for row in (b"a", b"b"):
            events.append(("made", row))
            threads.add(threading.get_ident())
            yield row

    response = StreamingHttpResponse(rows())
    sent = call(serving(lambda request: response), on_send=lambda message: events.append(("sent", message.get("body"))))
    assert events == [("made", b"a"), ("sent", None), ("sent", b"a"), ("made", b"b"), ("sent", b"b"), ("sent", None)]
    assert [message.get("more_body", False) for message in sent[1:]] == [True, True, False]
    assert (len(threads), response.closed) == (1, True)


def test_a_stream_stops_when_its_client_leaves():
    response = StreamingHttpResponse(itertools.repeat(b"row", 5000))
    sent = call(serving(lambda request: response), itertools.chain(parts(), parts(complete=False)))
    assert len(sent) < 100
    assert response.closed


def test_a_stream_that_fails_is_not_passed_off_as_complete():
    def rows():
        yield b"a"
        raise OSError("The disk is gone.")

    sent = []
    with pytest.raises(OSError, match="disk"):
        call(serving(lambda request: StreamingHttpResponse(rows())), on_send=sent.append)
    assert sent[-1]["more_body"]


def test_a_file_goes_out_in_blocks_and_is_closed():
    file = io.BytesIO(b"x" * 10_000)
    start, *blocks, end = call(serving(lambda request: FileResponse(file)))
    assert (start["status"], [len(block["body"]) for block in blocks]) == (200, [4096, 4096, 1808])
    assert (end.get("more_body", False), file.closed) == (False, True)


def test_a_file_stops_when_its_client_leaves():
    file = io.BytesIO(bytes(4096 * 1000))
    sent = call(serving(lambda request: FileResponse(file)), itertools.chain(parts(), parts(complete=False)))
    assert (len(sent) < 100, file.closed) == (True, True)


def test_a_client_that_stalls_in_a_download_holds_no_thread():
    bridge = Bridge(serving(lambda request: FileResponse(io.BytesIO(b"x"))), threads=1, max_body=LIMIT)
    scope = {"type": "http", "http_version": "1.1", "method": "GET", "path": "/", "query_string": b"", "headers": []}

    async def download(both_begun):
        incoming = parts()

        async def receive():
            return next(incoming, None) or await asyncio.Future()

        async def send(message):
            if message.get("body"):
                await asyncio.wait_for(both_begun.wait(), 5)

        await bridge(scope, receive, send)
        return "whole"

    async def both():
        barrier = asyncio.Barrier(2)
        return await asyncio.gather(download(barrier), download(barrier))

    assert asyncio.run(both()) == ["whole", "whole"]


def test_large_bodies_leave_a_thread_for_a_small_request():
    small_is_in, waited = threading.Event(), []
    scope = {"type": "http", "http_version": "1.1", "method": "POST", "path": "/", "query_string": b"", "headers": []}

    @serving
    def view(request):
        if request.body:
            waited.append(small_is_in.wait(2))
        small_is_in.set()
        return HttpResponse()

    async def post(bridge, body):
        incoming = parts(body)
        await bridge(scope, lambda: asyncio.sleep(0, next(incoming)), lambda message: asyncio.sleep(0))

    async def requests():
        bridge = Bridge(view, threads=4, max_body=LIMIT)
        await asyncio.gather(*(post(bridge, body) for body in [b"a" * 100_000] * 6 + [b""]))

    asyncio.run(requests())
    assert waited == [True] * 6
