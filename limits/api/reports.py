"""The board, and the downloads of what the pages show."""

from collections.abc import Callable, Sequence
from typing import Any

from django.http import FileResponse
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, DictField, IntegerField, Serializer

from limits.api.evaluation_shapes import LimitStanding
from limits.queries import alerts, board, contributors, exports, limits
from tracker.public.api import PAGING, View


class LimitBoard(Serializer):
    results = LimitStanding(many=True)
    next = CharField(allow_null=True)
    counts = DictField(child=IntegerField(), help_text=f"For each of {', '.join(board.GROUPS.values())}.")


class Board(View):
    @extend_schema(
        operation_id="get_limit_board",
        parameters=[*map(OpenApiParameter, board.FILTERS), *PAGING],
        responses=LimitBoard,
    )
    def get(self, request: Request) -> Response:
        """The limits that are not retired, worst first. The order is of the moment, so pages may overlap."""
        filters, (size, cursor) = self.query(board.FILTERS), self.paging()
        start = cursor or 0
        ids, counts = board.board(self.access(), filters)
        end = start + size
        results = [
            {"limit": limit.pk, "name": limit.name, **standing.as_json()}
            for limit, standing in board.rows_of(ids[start:end])
        ]
        answer = self.page(results, end if end < len(ids) else None)
        answer.data["counts"] = counts
        return answer


def _download(operation_id: str, filters: Sequence[str] = ()) -> Callable[[Any], Any]:
    kind = OpenApiParameter("kind", enum=["csv", "xlsx"], default="csv")
    return extend_schema(
        operation_id=operation_id,
        parameters=[kind, *map(OpenApiParameter, filters)],
        responses={(200, "application/octet-stream"): bytes},
    )


class _Sheet(View):
    def asked(self, filters: Sequence[str] = ()) -> tuple[str, dict[str, str]]:
        given = self.query([*filters, "kind"])
        return given.pop("kind", "csv"), given


class BoardSheet(_Sheet):
    @_download("download_limit_board", board.FILTERS)
    def get(self, request: Request) -> FileResponse:
        """The whole board, worst first."""
        return exports.board_file(self.access(), *self.asked(board.FILTERS))


class AlertSheet(_Sheet):
    @_download("download_limit_alerts", alerts.FILTERS)
    def get(self, request: Request) -> FileResponse:
        """Up to 50,000 alerts, newest first."""
        return exports.alerts_file(self.access(), *self.asked(alerts.FILTERS))


class HistorySheet(_Sheet):
    @_download("download_limit_history")
    def get(self, request: Request, id: int) -> FileResponse:
        """The limit's result on each date, oldest first."""
        return exports.history_file(limits.one(self.access(), id), self.asked()[0])


class ContributorSheet(_Sheet):
    @_download("download_limit_contributors", contributors.FILTERS)
    def get(self, request: Request, id: int) -> FileResponse:
        """Up to 10,000 contributors, and a row for the rest."""
        return exports.contributors_file(limits.one(self.access(), id), *self.asked(contributors.FILTERS))


urlpatterns = [
    path("limit-board/", Board.as_view(), name="limit-board"),
    path("limit-board/sheet/", BoardSheet.as_view(), name="limit-board-sheet"),
    path("limit-alerts/sheet/", AlertSheet.as_view(), name="limit-alert-sheet"),
    path("limits/<int:id>/history/sheet/", HistorySheet.as_view(), name="limit-history-sheet"),
    path("limits/<int:id>/contributors/sheet/", ContributorSheet.as_view(), name="limit-contributor-sheet"),
]
