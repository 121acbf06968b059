from tests.support.engine import chain_is_whole, found, refused
from tests.support.files import let_supervisors_delete
from tests.support.rest import Caller, problem, read
from tracker.actions.comments import add_comment, delete_comment
from tracker.actions.editing import edit_payload
from tracker.models import Comment


def test_a_deleted_comment_leaves_who_deleted_whose_and_a_whole_chain(cast):
    item = cast.alert()
    let_supervisors_delete(cast)
    route = f"items/{item}/comments/{add_comment(cast.analyst, item, 'A private number').seq}/"
    supervisor = Caller("supervisor")
    assert problem(Caller("analyst").post(route, "", "DELETE")) == (403, "forbidden")
    assert problem(Caller("stranger").post(route, "", "DELETE")) == (404, "not_found")
    assert supervisor.post(route, "", "DELETE").status_code == 204
    assert problem(supervisor.post(route, "", "DELETE")) == (404, "not_found")

    answer = supervisor.get(f"items/{item}/history/")
    deletion, commented, _ = read(answer)["results"]
    assert (deletion["actor"], deletion["description"]) == ("supervisor", "deleted a comment by analyst")
    assert (deletion["data"]["entry"], commented["comment"]) == (commented["seq"], None)
    assert b"private" not in answer.content
    assert chain_is_whole(item)


def test_search_forgets_only_the_words_that_nothing_else_on_the_item_has(cast):
    item, other = cast.alert(summary="Late report", payload={"venue": "XLON"}), cast.alert(sym="B", summary="Zürich")
    edit_payload(cast.analyst, item, {"desk": "rates"})
    add_comment(cast.analyst, item, "Asked the broker")
    secret = add_comment(cast.analyst, item, "VOD late at XLON: rates broker in ZÜRICH, 0044")
    assert found(cast.auditor, q="0044") == [item]
    delete_comment(cast.admin, item, secret.seq)
    assert (found(cast.auditor, q="0044"), found(cast.auditor, q="zürich")) == ([], [other])
    assert found(cast.auditor, q="vod late xlon rates broker") == [item]


def test_a_transitions_comment_can_be_deleted_from_a_closed_item(cast):
    item = cast.close(cast.alert())
    with refused(404, "not_found", "no comment at entry 1"):
        delete_comment(cast.admin, item.pk, 1)
    delete_comment(cast.admin, item.pk, item.revision)
    assert (Comment.objects.count(), cast.item(item.pk).queue.name) == (0, "Closed")


def test_a_comment_without_words_can_be_deleted(cast):
    item = cast.alert()
    delete_comment(cast.admin, item, add_comment(cast.analyst, item, "?!").seq)
    assert found(cast.auditor, q="vod") == [item]
