"""A transition's display form: a JSON Schema for an object, whose properties are the form's fields."""

from tracker.forms.drawing import Field, fields, from_strings
from tracker.forms.schemas import check_schema, schema_in
from tracker.forms.validation import validate

__all__ = ["Field", "check_schema", "fields", "from_strings", "schema_in", "validate"]
