from itertools import islice
from typing import Any

from tracker.common import exactjson
from tracker.common.errors import Invalid, TooLarge
from tracker.forms.dialect import FORMATS, Validator, sentence
from tracker.forms.schemas import Schema, expanded, values_in

MAX_FORM_BYTES = 64 * 1024
MAX_VALUES = 500
_MOST_FAULTS = 5


def validate(schema: Schema, form: Any) -> dict[str, Any]:
    """Returns the filled-in form as history keeps it. A field that the schema does not know is refused."""
    exactjson.check_value(form, "The form")
    encoded = exactjson.encode(form)
    if len(encoded) > MAX_FORM_BYTES or values_in(form) > MAX_VALUES:
        raise TooLarge(f"A form takes at most {MAX_FORM_BYTES:,} bytes and {MAX_VALUES} values.")
    exact: dict[str, Any] = exactjson.loads(encoded)
    validator = Validator({"type": "object", "additionalProperties": False} | expanded(schema), format_checker=FORMATS)
    if faults := [sentence(error) for error in islice(validator.iter_errors(exact), _MOST_FAULTS)]:
        raise Invalid(f"The form is not valid. {' '.join(faults)}", code="invalid_form")
    return exact
