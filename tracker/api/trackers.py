from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from tracker.api import answers
from tracker.api.base import View
from tracker.queries.lists import Counts


class Trackers(View):
    @extend_schema(operation_id="list_trackers", responses=answers.page_of(answers.Tracker))
    def get(self, request: Request) -> Response:
        """The trackers that you may see, with the number of items in each queue."""
        self.query()
        access = self.access()
        counts = Counts().by_queue(access)
        rows = [
            {
                "name": tracker.name,
                "display_name": tracker.label,
                "description": tracker.description,
                "active": tracker.active,
                "queues": [
                    {"name": queue.name, "display_name": queue.label, "state": queue.state, "count": counts[queue.pk]}
                    for queue in access.catalog.queues_of[tracker.pk]
                ],
            }
            for tracker in access.trackers
        ]
        return self.page(rows)
