"""Moving, assigning, locking and commenting on an item."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from tracker.access import working_groups, working_users
from tracker.actions.assignment import assign
from tracker.actions.comments import add_comment
from tracker.actions.locks import lock, unlock
from tracker.actions.transitions import make_transition
from tracker.api import answers, shapes
from tracker.api.base import View
from tracker.api.items import changed
from tracker.common import exactjson
from tracker.queries import history
from tracker.queries.paths import paths_from


class Transitions(View):
    @extend_schema(operation_id="list_transitions", responses=answers.page_of(answers.Path))
    def get(self, request: Request, id: int) -> Response:
        """The transitions that you may make now."""
        self.query()
        access = self.access()
        rows = [
            {
                "name": path.transition.name,
                "to": path.target.name,
                "resolutions": [resolution.name for resolution in path.resolutions],
                "min_comment": path.transition.min_comment,
                "four_eyes": path.transition.four_eyes,
                "popup": path.transition.popup,
                "form": exactjson.loads(path.transition.form or "null"),
            }
            for path in paths_from(access.item(id), access)
            if not path.refusal
        ]
        return self.page(rows)

    @extend_schema(operation_id="make_transition", request=shapes.Move, responses=answers.Item)
    def post(self, request: Request, id: int) -> Response:
        """Move the item, or reopen it."""
        move = self.body(shapes.Move)
        return changed(make_transition(self.actor, id, move.pop("transition"), **move))


class Comments(View):
    @extend_schema(operation_id="add_comment", request=shapes.NewComment, responses={201: answers.Entry})
    def post(self, request: Request, id: int) -> Response:
        """Comment on the item. The answer is the new history entry."""
        comment = add_comment(self.actor, id, **self.body(shapes.NewComment))
        return Response(history.entries(self.access(), comment.item, 1, before=comment.seq + 1)[0], 201)


class Assignment(View):
    @extend_schema(operation_id="list_assignees", responses=answers.page_of(answers.Assignee))
    def get(self, request: Request, id: int) -> Response:
        """The users and groups that you may give the item to."""
        self.query()
        access = self.access()
        audience_id = access.item(id).audience_id
        kinds = {"user": working_users, "group": working_groups} if access.works(audience_id) else {}
        return self.page(
            [{"name": name, "type": kind} for kind, of in kinds.items() for name in of(access.catalog, audience_id)]
        )

    @extend_schema(operation_id="assign", request=shapes.Assignment, responses=answers.Item)
    def post(self, request: Request, id: int) -> Response:
        """Give the item to a user or a group that may work it, or to nobody."""
        return changed(assign(self.actor, id, **self.body(shapes.Assignment)))


class Lock(View):
    @extend_schema(operation_id="lock", request=shapes.Lock, responses=answers.HeldLock)
    def post(self, request: Request, id: int) -> Response:
        """Keep others from changing the item for five minutes. Post again to keep them out longer."""
        item = lock(self.actor, id, **(self.body(shapes.Lock) if request.body else {}))
        return Response({"locked_by": self.actor.name, "locked_until": item.locked_until})

    @extend_schema(operation_id="unlock", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Give up your own lock, if you hold it."""
        unlock(self.actor, id)
        return Response(status=204)
