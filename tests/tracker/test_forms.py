import time
from decimal import Decimal

import pytest
from django.test import override_settings

from tests.support.engine import configure, found, kinds, refused, transition
from tracker import forms
from tracker.access import Access
from tracker.actions.transitions import make_transition
from tracker.common import exactjson
from tracker.queries import history

pytestmark = pytest.mark.django_db

SCHEMA = {
    "type": "object",
    "required": ["cause", "checked"],
    "$defs": {"money": {"type": "number", "minimum": 0, "multipleOf": Decimal("0.01")}},
    "properties": {
        "cause": {"enum": ["Outage", "Unknown"], "default": "Unknown"},
        "checked": {"type": "boolean"},
        "loss": {"$ref": "#/$defs/money", "title": "Estimated loss"},
        "trade_count": {"type": "integer"},
        "ticket": {"type": "string", "pattern": r"^[A-Z]+-\d+$"},
        "notes": {"type": "string", "maxLength": 2000},
        "day": {"type": "string", "format": "date"},
        "seen": {"type": "string", "format": "date-time"},
        "rules": {"type": "array", "items": {"oneOf": [{"const": 1, "title": "One"}, {"const": 2}]}},
        "more": {"type": "object"},
    },
    "if": {"properties": {"cause": {"const": "Outage"}}, "required": ["cause"]},
    "then": {"required": ["ticket"]},
}
LEAST = {"cause": "Unknown", "checked": False}


def having(field, **more):
    return {"properties": {"a": field}, **more}


@pytest.mark.parametrize("name", ["Investigate", "Reopen"])
def test_a_form_is_required_kept_exactly_in_history_and_searchable(cast, name):
    item_id = cast.close(cast.alert()).pk if name == "Reopen" else cast.alert()
    configure(transition(name), form=exactjson.dumps(SCHEMA))
    before = kinds(item_id)
    with refused(400, "invalid_form", "'cause' is a required property"):
        make_transition(cast.supervisor, item_id, name)
    assert kinds(item_id) == before
    form = LEAST | {"loss": Decimal("12345678901234567890123456789012.10"), "notes": "zebra"}
    item = make_transition(cast.supervisor, item_id, name, form=form)
    kept = history.entries(Access(cast.auditor), item, 1)[0]["data"]["form"]
    assert exactjson.dumps(kept) == exactjson.dumps(form)
    assert found(cast.analyst, q="zebra") == [item_id]


def test_a_transition_without_a_form_takes_none(cast):
    with refused(400, "invalid_form", "Investigate has no form"):
        make_transition(cast.analyst, cast.alert(), "Investigate", form={"a": 1})


@pytest.mark.parametrize(
    "values",
    [{"loss": Decimal("0.07")}, {"loss": Decimal("1e300")}, {"trade_count": Decimal("2.0")}, {"ticket": "OPS-1"}],
)
def test_values_that_fit(values):
    assert forms.validate(SCHEMA, LEAST | values) == LEAST | values


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"loss": Decimal("0.001")}, "loss: 0.001 is not a multiple of 0.01"),
        ({"loss": Decimal("-0.50")}, "loss: -0.50 is less than the minimum"),
        ({"loss": "1"}, "not of type 'number'"),
        ({"trade_count": True}, "not of type 'integer'"),
        ({"trade_count": Decimal("2.5")}, "not of type 'integer'"),
        ({"ticket": "OPS-1\n"}, "does not match"),
        ({"notes": "x" * 2001}, "is too long"),
        ({"day": "2027-02-30"}, "is not a 'date'"),
        ({"seen": "2027-02-03T10:00:00"}, "is not a 'date-time'"),
        ({"rules": [3]}, "rules.0"),
        ({"cause": "Outage"}, "'ticket' is a required property"),
        ({"los": 1}, "'los' was unexpected"),
    ],
)
def test_values_that_do_not(values, cause):
    with refused(400, "invalid_form", cause):
        forms.validate(SCHEMA, LEAST | values)


def test_a_form_is_an_object_of_bounded_size_and_storable_text():
    with refused(400, "invalid_form", "not of type 'object'"):
        forms.validate(having(True), [1])
    with refused(400, "invalid_text"):
        forms.validate(SCHEMA, LEAST | {"ticket": "\0"})
    for large in ("x" * 70_000, list(range(500))):
        with refused(413, "too_large"):
            forms.validate(having(True), {"a": large})


def test_a_pattern_that_would_backtrack_for_ever_is_quick():
    schema, began = having({"pattern": "^(a+)+(a|aa)*$"}), time.monotonic()
    forms.check_schema(schema)
    with refused(400, "invalid_form"):
        forms.validate(schema, {"a": "a" * 60_000 + "b"})
    assert time.monotonic() - began < 2


DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": True}


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ([], "of type object"),
        ({"type": "string"}, "of type object"),
        ({"properties": 5}, "not a JSON Schema"),
        (having({"type": "text"}), "not a JSON Schema"),
        (having({"multipleOf": 0}), "not a JSON Schema"),
        (having({"minimun": 1}), "keyword 'minimun'"),
        (having({"format": "colour"}), "not 'colour'"),
        (having(True, required=["b"]), "requires 'b'"),
        (having(True, patternProperties={"a": True}), "keyword 'patternProperties'"),
        (having({"$ref": "other.json"}), "one of its own definitions"),
        (having({"$ref": "#/$defs/absent"}), "one of its own definitions"),
        (having({"$dynamicRef": "#a"}), "keyword '$dynamicRef'"),
        (having({"$ref": "#/$defs/a"}, **{"$defs": {"a": {"items": {"$ref": "#/$defs/a"}}}}), "recursive"),
        (having({"$ref": "#/$defs/d0"}, **{"$defs": DOUBLING}), "at most 200 parts"),
        (having({"pattern": r"(a*)\1"}), "back-references"),
        (having({"pattern": "(a"}), "cannot be used"),
        (having({"title": "x" * 70_000}), "at most 65,536 bytes"),
        (having({"allOf": [{}] * 2000}), "2,000 values"),
    ],
)
def test_schemas_that_are_refused(schema, cause):
    with refused(400, "invalid", cause):
        forms.check_schema(schema)


def test_fields_say_how_to_draw_each_property():
    fields = {field.name: field for field in forms.fields(SCHEMA)}
    assert " ".join(field.kind for field in fields.values()) == (
        "select checkbox number number text textarea date datetime-local multiselect json"
    )
    assert [name for name, field in fields.items() if field.required] == ["cause"]
    assert (fields["loss"].label, fields["loss"].attributes) == ("Estimated loss", {"min": "0", "step": "any"})
    assert fields["cause"].choices == [("Outage", "Outage", False), ("Unknown", "Unknown", True)]
    assert fields["rules"].choices == [("1", "One", False), ("2", "2", False)]


@override_settings(TIME_ZONE="Europe/London")
def test_a_nullable_field_and_a_default_time_are_drawn_as_a_browser_takes_them():
    seen = {"type": "string", "format": "date-time", "default": "2026-07-02T09:30:00Z"}
    note, seen = forms.fields({"properties": {"note": {"type": ["string", "null"]}, "seen": seen}})
    assert (note.kind, seen.default) == ("text", "2026-07-02T10:30")


@override_settings(TIME_ZONE="Europe/London")
def test_a_browsers_strings_become_exact_values():
    posted = {"cause": ["Unknown"], "loss": [".10"], "trade_count": ["007"], "ticket": [" "], "notes": ["a\r\nb"]}
    posted |= {"seen": ["2027-07-01T09:30"], "rules": ["1", "2"], "more": ['{"n": 1.50}'], "other": ["x"]}
    assert exactjson.dumps(forms.validate(SCHEMA, forms.from_strings(SCHEMA, posted))) == (
        '{"cause":"Unknown","checked":false,"loss":0.10,"trade_count":7,"notes":"a\\nb",'
        '"seen":"2027-07-01T09:30:00+01:00","rules":[1,2],"more":{"n":1.50}}'
    )


@pytest.mark.parametrize(
    ("name", "text"), [("loss", "NaN"), ("loss", "1,5"), ("loss", "1e999999"), ("seen", "soon"), ("more", "{")]
)
def test_a_string_that_is_no_such_value_names_its_field(name, text):
    with refused(400, "invalid_form", f"{name}: "):
        forms.from_strings(SCHEMA, {name: [text]})
