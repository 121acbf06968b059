"""Suppressions, routing rules and suppressed alerts."""

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from tracker.actions.releasing import release, release_all
from tracker.actions.rules import delete_routing_rule, end_suppression, preview, save_routing_rule, save_suppression
from tracker.api import answers
from tracker.api import rule_shapes as shapes
from tracker.api.alerts import outcome_row
from tracker.api.base import View
from tracker.common import exactjson
from tracker.common.web import whole_number
from tracker.models.rules import RoutingRule, Suppression
from tracker.queries import rules, suppressed
from tracker.queries.lists import MAX_ID

_TRACKER = OpenApiParameter("tracker")


def _of_tracker(rows: QuerySet, asked: dict[str, str]) -> QuerySet:
    exactjson.check_text(name := asked.get("tracker", ""), "The filter tracker")
    return rows.filter(tracker__name=name) if name else rows


class _RuleView(View):
    def suppression(self, rule: Suppression, status: int = 200) -> Response:
        return Response(rules.suppression_rows([rule], self.access().catalog)[0], status)

    def routing_rule(self, rule: RoutingRule, status: int = 200) -> Response:
        return Response(rules.routing_row(rule, self.access().catalog), status)


class Suppressions(_RuleView):
    @extend_schema(
        operation_id="list_suppressions",
        parameters=[_TRACKER, OpenApiParameter("state", description="scheduled, active or ended.")],
        responses=answers.page_of(shapes.Suppression),
    )
    def get(self, request: Request) -> Response:
        """The suppression rules and maintenance windows of the trackers that you see."""
        asked = self.query(["tracker", "state"])
        found, cursor = self.newest(_of_tracker(rules.suppressions(self.access(), asked.get("state", "")), asked))
        return self.page(rules.suppression_rows(found, self.access().catalog), cursor)

    @extend_schema(
        operation_id="create_suppression", request=shapes.NewSuppression, responses={201: shapes.Suppression}
    )
    def post(self, request: Request) -> Response:
        """Hold matching alerts back for a while. It needs the tracker's rules grant."""
        return self.suppression(save_suppression(self.actor, None, **self.body(shapes.NewSuppression)), 201)


class OneSuppression(_RuleView):
    @extend_schema(operation_id="get_suppression", responses=shapes.Suppression)
    def get(self, request: Request, suppression: int) -> Response:
        """One suppression, with its counts."""
        return self.suppression(rules.suppression(self.access(), suppression))

    @extend_schema(operation_id="change_suppression", request=shapes.SuppressionChange, responses=shapes.Suppression)
    def patch(self, request: Request, suppression: int) -> Response:
        """Change one that has not ended."""
        return self.suppression(save_suppression(self.actor, suppression, **self.body(shapes.SuppressionChange)))


class End(_RuleView):
    @extend_schema(operation_id="end_suppression", request=None, responses=shapes.Suppression)
    def post(self, request: Request, suppression: int) -> Response:
        """End it now. What it holds stays held."""
        return self.suppression(end_suppression(self.actor, suppression))


class ReleaseAll(View):
    @extend_schema(operation_id="release_all", request=None, responses=shapes.ReleasedAll)
    def post(self, request: Request, suppression: int) -> Response:
        """Release all that it holds now."""
        released, pending = release_all(self.actor, suppression)
        return Response({"released": released, "pending": pending})


class SuppressedAlerts(View):
    @extend_schema(
        operation_id="list_suppressed_alerts",
        parameters=[
            _TRACKER,
            OpenApiParameter("rule", int),
            OpenApiParameter("state", description="held or released."),
        ],
        responses=answers.page_of(shapes.SuppressedAlert),
    )
    def get(self, request: Request) -> Response:
        """The suppressed alerts of the trackers that you see."""
        asked, access = self.query(["tracker", "rule", "state"]), self.access()
        rows = _of_tracker(suppressed.alerts(access, asked.get("state", "")), asked)
        if asked.get("rule"):
            rows = rows.filter(rule=whole_number(asked["rule"], "rule", 1, MAX_ID))
        found, cursor = self.newest(rows)
        return self.page([suppressed.alert_row(alert, access.catalog) for alert in found], cursor)


class Release(View):
    @extend_schema(operation_id="release_alerts", request=shapes.NewRelease, responses=answers.Outcomes)
    def post(self, request: Request) -> Response:
        """Let up to 1,000 suppressed alerts in. One that was released before answers resent."""
        ids = self.body(shapes.NewRelease)["alerts"]
        results = release(self.actor, ids)
        return Response({"results": [outcome_row(results[pk]) for pk in ids]})


class RoutingRules(_RuleView):
    @extend_schema(
        operation_id="list_routing_rules", parameters=[_TRACKER], responses=answers.page_of(shapes.RoutingRule)
    )
    def get(self, request: Request) -> Response:
        """The routing rules of the trackers that you see. They apply in the order of `position`."""
        found, cursor = self.newest(_of_tracker(rules.routing_rules(self.access()), self.query(["tracker"])))
        catalog = self.access().catalog
        return self.page([rules.routing_row(rule, catalog) for rule in found], cursor)

    @extend_schema(
        operation_id="create_routing_rule", request=shapes.NewRoutingRule, responses={201: shapes.RoutingRule}
    )
    def post(self, request: Request) -> Response:
        """Set the assignee, severity or tags of new items. It needs the tracker's rules grant."""
        return self.routing_rule(save_routing_rule(self.actor, None, **self.body(shapes.NewRoutingRule)), 201)


class OneRoutingRule(_RuleView):
    @extend_schema(operation_id="get_routing_rule", responses=shapes.RoutingRule)
    def get(self, request: Request, routing: int) -> Response:
        """One routing rule."""
        return self.routing_rule(rules.routing_rule(self.access(), routing))

    @extend_schema(operation_id="change_routing_rule", request=shapes.RoutingRuleChange, responses=shapes.RoutingRule)
    def patch(self, request: Request, routing: int) -> Response:
        """Change it, or move it to another position."""
        return self.routing_rule(save_routing_rule(self.actor, routing, **self.body(shapes.RoutingRuleChange)))

    @extend_schema(operation_id="delete_routing_rule", responses={204: None})
    def delete(self, request: Request, routing: int) -> Response:
        """Items keep what it gave them."""
        delete_routing_rule(self.actor, routing)
        return Response(status=204)


class Preview(View):
    @extend_schema(operation_id="preview_rule", request=shapes.NewPreview, responses=shapes.Preview)
    def post(self, request: Request) -> Response:
        """What a condition matches among the tracker's latest alerts. Nothing is stored."""
        return Response(preview(self.actor, **self.body(shapes.NewPreview)))


routes = [
    path("suppressions/", Suppressions.as_view(), name="suppressions"),
    path("suppressions/<int:suppression>/", OneSuppression.as_view(), name="suppression"),
    path("suppressions/<int:suppression>/end/", End.as_view(), name="end-suppression"),
    path("suppressions/<int:suppression>/release/", ReleaseAll.as_view(), name="release-all"),
    path("suppressed-alerts/", SuppressedAlerts.as_view(), name="suppressed-alerts"),
    path("suppressed-alerts/release/", Release.as_view(), name="release"),
    path("routing-rules/", RoutingRules.as_view(), name="routing-rules"),
    path("routing-rules/<int:routing>/", OneRoutingRule.as_view(), name="routing-rule"),
    path("rule-previews/", Preview.as_view(), name="rule-preview"),
]
