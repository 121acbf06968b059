from typing import Any

from django.db import models

from tracker.common import exactjson


class ExactJSON(models.Field):
    """JSON kept as text, so that numbers and the order of keys stay as they were sent."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *context: Any) -> Any:
        return None if value is None else exactjson.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else exactjson.dumps(value)
