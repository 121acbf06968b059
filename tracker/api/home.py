from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, CharField, IntegerField, Serializer

from tracker.api import answers
from tracker.api.base import View
from tracker.api.notifications import Notice
from tracker.api.reports import ItemCount
from tracker.queries import home
from tracker.queries.rows import item_row


class Need(ItemCount):
    name = CharField()
    title = CharField()
    exact = BooleanField(help_text="False where counting stopped.")
    newest = answers.Item(many=True)


class Mentions(Serializer):
    count = IntegerField()
    newest = Notice(many=True)


class Needs(Serializer):
    needs = Need(many=True)
    mentions = Mentions(help_text="Those that are unread.")


class Home(View):
    @extend_schema(operation_id="read_home", responses=Needs)
    def get(self, request: Request) -> Response:
        """What needs you now, across all apps."""
        self.query()
        access = self.access()
        needs = [
            {
                "name": need.name,
                "title": need.title,
                "count": total.number,
                "exact": total.is_exact,
                "filter": wanted,
                "newest": [item_row(item, access.catalog) for item in newest],
            }
            for need, wanted, total, newest in home.needs(access)
        ]
        count, newest = home.mentions(access)
        return Response({"needs": needs, "mentions": {"count": count, "newest": newest}})


routes = [path("home/", Home.as_view(), name="home")]
