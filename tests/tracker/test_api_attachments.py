from email.message import Message

import pytest
from django.urls import reverse

from tests.support.files import empty_storage, stored, upload  # noqa: F401
from tests.support.rest import Caller, problem, read
from tracker.actions.attachments import attach
from tracker.api.attachments import Attachment

pytestmark = pytest.mark.usefixtures("empty_storage")


def send(caller, route, **form):
    return caller.client.post(f"/api/v1/{route}", form)


def test_a_file_is_uploaded_listed_downloaded_and_deleted(cast):
    route, analyst, auditor = f"items/{cast.alert()}/attachments/", Caller("analyst"), Caller("auditor")
    content = bytes(range(256)) * 12_000
    first = read(send(analyst, route, file=upload("big.zip", content)), 201)
    second = read(send(analyst, route, file=upload()), 201)
    assert first.keys() == Attachment().fields.keys()
    page = read(auditor.get(route, page_size=1))
    assert page["results"] + read(auditor.client.get(page["next"]))["results"] == [second, first]

    one = f"{route}{first['id']}/"
    download = auditor.get(one)
    assert (download.streaming, download["Content-Length"], download.getvalue()) == (True, "3072000", content)
    assert problem(analyst.post(one, "", "DELETE")) == (403, "forbidden")
    assert Caller("admin").post(one, "", "DELETE").status_code == 204
    assert problem(auditor.get(one)) == (404, "not_found")


def test_one_upload_serves_many_items(cast):
    a, b, c = (cast.alert(sym=sym) for sym in "ABC")
    rows = read(send(Caller("analyst"), "attachments/", file=upload(), items=[f"{a}, {b}", c]), 201)["results"]
    assert ([row["item"] for row in rows], len(stored())) == ([a, b, c], 1)


def test_a_form_that_is_not_right_gets_its_cause(cast):
    item, analyst = cast.alert(), Caller("analyst")
    route = f"items/{item}/attachments/"
    for answer, expected in [
        (analyst.post(route, {"file": "a.txt"}), (400, "file_required")),
        (send(analyst, route, file="a.txt"), (400, "file_required")),
        (send(analyst, route, upload=upload()), (400, "file_required")),
        (send(analyst, route, file=[upload(), upload()]), (400, "file_required")),
        (send(analyst, route, file=[upload() for _ in range(101)]), (400, "malformed_form")),
        (send(analyst, route, file=upload(), items=item), (400, "invalid")),
        (send(analyst, "attachments/", file=upload()), (400, "invalid")),
        (send(analyst, "attachments/", file=upload(), items="first"), (400, "invalid")),
        (send(analyst, "attachments/", file=upload(), items="1," * 1000 + "1"), (413, "too_many_items")),
        (analyst.client.generic("POST", f"/api/v1/{route}", "x", "multipart/form-data"), (400, "malformed_form")),
        (send(Caller("analyst", read_only=True), route, file=upload()), (403, "read_only_token")),
    ]:
        assert problem(answer) == expected
    assert stored() == []


def test_a_request_past_the_limit_is_refused_by_its_length(cast, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    answer = send(Caller("analyst"), f"items/{cast.alert()}/attachments/", file=upload(content=bytes(1000)))
    assert problem(answer) == (413, "too_large")


@pytest.mark.parametrize("view", ["attachment", "api:attachment"])
def test_a_download_needs_the_right_to_see_its_item(cast, client, view):
    item, other = cast.alert(sym="A"), cast.alert(sym="B")
    (made,) = attach(cast.analyst, [item], upload())
    assert client.get(reverse(view, args=[item, made.pk])).status_code in (302, 401)
    for name, item_id, status in [("stranger", item, 404), ("feed", item, 404), ("auditor", other, 404)]:
        client.force_login(cast.user(name))
        assert client.get(reverse(view, args=[item_id, made.pk])).status_code == status
    assert client.get(reverse(view, args=[item, made.pk])).getvalue() == b"Called the desk."


@pytest.mark.parametrize("view", ["attachment", "api:attachment"])
@pytest.mark.parametrize("name", ["page.txt", 'the "final"; copy.txt', "تقرير 取引 100%.txt"])
def test_a_download_is_saved_under_its_name_and_never_shown(cast, client, view, name):
    (made,) = attach(cast.analyst, [cast.alert()], upload(name, b"<html><h1>A page</h1></html>"))
    client.force_login(cast.user("auditor"))
    answer = client.get(reverse(view, args=[made.item_id, made.pk]))
    header = Message()
    header["Content-Disposition"] = answer["Content-Disposition"]
    assert (header.get_content_disposition(), header.get_filename()) == ("attachment", name)
    assert (answer["Content-Type"], answer["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
    assert answer["Content-Security-Policy"].startswith("sandbox;")
    assert "no-store" in answer["Cache-Control"]
    assert answer.getvalue().startswith(b"<html>")
