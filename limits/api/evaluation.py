"""Evaluating, and reading what was found."""

from datetime import date
from typing import Any

from django.template.defaultfilters import pluralize
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from limits import drafting
from limits.actions.evaluation import Outcome, evaluate
from limits.api import evaluation_shapes as shapes
from limits.models import Limit
from limits.queries import alerts, contributors, history, limits
from limits.queries.cubes import cube_named
from limits.queries.standings import standings
from limits.queries.trials import tally
from limits.rules import Result
from tracker.common.errors import Invalid
from tracker.common.web import whole_number
from tracker.public.api import PAGING, View, page_of

_FAULTS_LISTED = 100
_BREAKDOWN = (*contributors.FILTERS, "count")
# A trial ignores these, so its caller need not have chosen them yet.
UNTRIED = {"name": "What if", "start_date": date.min, "polling": "EOD"}


class Evaluate(View):
    @extend_schema(request=shapes.EvaluationRequest, responses=shapes.EvaluationAnswer)
    def post(self, request: Request) -> Response:
        """Evaluate a limit, or a whole cube, and answer once its alerts are stored."""
        asked = self.body(shapes.EvaluationRequest)
        done = evaluate(self.actor, asked["serverName"], asked["cubeName"], asked.get("kpiName"), asked.get("asOfDate"))
        faulty = done.faulty
        return Response(
            {
                "response": sentence(done),
                "asOfDate": done.day,
                "limits": len(done.checks),
                "breaches": done.count(Result.BREACH),
                "warnings": done.count(Result.WARNING),
                "stale": bool(done.caution),
                "unknown": len(faulty),
                "faults": [
                    {"limit": each.limit, "name": each.terms.name, "status": each.fault, "detail": each.cause}
                    for each in faulty[:_FAULTS_LISTED]
                ],
            }
        )


def sentence(done: Outcome) -> str:
    def counted(count: int, word: str, ending: str = "s") -> str:
        return f"{count:,} {word}{pluralize(count, ending)}"

    if not done.checks:
        return f"Nothing was checked, since no such limit is in force on {done.day}. {done.caution}".rstrip()
    faulty = done.faulty
    found = f"{counted(done.count(Result.BREACH), 'breach', 'es')} and {counted(done.count(Result.WARNING), 'warning')}"
    opening = "Evaluated" if faulty else "Successfully evaluated"
    said = f"{opening} against the business cubes: {found} from {counted(len(done.checks), 'limit')} on {done.day}."
    if faulty:
        said += (
            f" {counted(len(faulty), 'limit')} could not be checked in full. {faulty[0].terms.name}: {faulty[0].cause}"
        )
    return f"{said} {done.caution}".rstrip()


class Alerts(View):
    @extend_schema(
        operation_id="list_limit_alerts",
        parameters=[*map(OpenApiParameter, alerts.FILTERS), *PAGING],
        responses=page_of(shapes.StoredLimitAlert),
    )
    def get(self, request: Request) -> Response:
        """Every breach and warning that was found on the cubes that you may see."""
        rows, cursor = self.newest(alerts.matching(self.access(), self.query(alerts.FILTERS)))
        return self.page([*map(alerts.as_json, rows)], cursor)


def _standing_rows(listed: list[Limit]) -> list[dict[str, Any]]:
    found = standings(listed)
    return [{"limit": limit.pk, "name": limit.name, **found[limit.pk].as_json()} for limit in listed]


class Standings(View):
    @extend_schema(
        operation_id="list_limit_statuses",
        parameters=[*map(OpenApiParameter, limits.FILTERS), *PAGING],
        responses=page_of(shapes.LimitStanding),
    )
    def get(self, request: Request) -> Response:
        """Each limit's status just now, with its last figure."""
        rows, cursor = self.newest(limits.matching(self.access(), self.query(limits.FILTERS)))
        return self.page(_standing_rows(rows), cursor)


class Standing(View):
    @extend_schema(operation_id="get_limit_status", responses=shapes.LimitStanding)
    def get(self, request: Request, id: int) -> Response:
        """The limit's status just now, with its last figure."""
        return Response(_standing_rows([limits.one(self.access(), id)])[0])


def _point_row(point: history.Point) -> dict[str, Any]:
    return {name: value for name, value in shapes.row_of(point).items() if name != "result"} | {"status": point.status}


class History(View):
    @extend_schema(operation_id="list_limit_history", parameters=PAGING, responses=page_of(shapes.LimitPoint))
    def get(self, request: Request, id: int) -> Response:
        """The limit's result on each date that was evaluated, with the bounds that held."""
        self.query()
        limit, (size, cursor) = limits.one(self.access(), id), self.paging()
        before = None if cursor is None else date.fromordinal(whole_number(cursor, "cursor", 1, date.max.toordinal()))
        points = history.history(limit, size + 1, before)[::-1]
        last = points[size - 1].as_of.toordinal() if len(points) > size else None
        return self.page([*map(_point_row, points[:size])], last)


class Contributors(View):
    @extend_schema(
        operation_id="get_limit_contributors",
        parameters=[*map(OpenApiParameter, _BREAKDOWN)],
        responses=shapes.LimitBreakdown,
    )
    def get(self, request: Request, id: int) -> Response:
        """The largest contributors to the limit's figure, or to that of one of its members."""
        limit, asked = limits.one(self.access(), id), self.query(_BREAKDOWN)
        return Response(shapes.row_of(contributors.as_asked(limit, asked)))


class WhatIf(View):
    @extend_schema(operation_id="try_limit", request=shapes.LimitTrial, responses=shapes.LimitTrialAnswer)
    def post(self, request: Request) -> Response:
        """What a new or changed limit would have done on the stored history. Nothing is stored."""
        access, asked = self.access(), self.body(shapes.LimitTrial)
        if "limit" in asked:
            limit = limits.one(access, asked["limit"])
            cube, terms = limit.cube, drafting.draft(drafting.read(asked["written"]), limit.terms)
        elif "server" in asked and "cube" in asked:
            cube = cube_named(access, asked["server"], asked["cube"])
            terms = drafting.draft(drafting.read(UNTRIED | asked["written"]))
        else:
            raise Invalid("Name a server and cube, or a limit.")
        points = history.what_if(cube, terms, asked["dates"])
        breached, warned, unknown, _ = tally(points)
        summary = {"dates": len(points), "breached": breached, "warned": warned, "unknown": unknown}
        return Response(summary | {"points": [*map(_point_row, points)]})


urlpatterns = [
    path("limit-alerts/", Alerts.as_view(), name="limit-alerts"),
    path("limit-statuses/", Standings.as_view(), name="limit-statuses"),
    path("limits/what-if/", WhatIf.as_view(), name="limit-what-if"),
    path("limits/<int:id>/status/", Standing.as_view(), name="limit-status"),
    path("limits/<int:id>/history/", History.as_view(), name="limit-history"),
    path("limits/<int:id>/contributors/", Contributors.as_view(), name="limit-contributors"),
]
