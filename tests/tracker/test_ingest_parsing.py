import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.engine import refused
from tracker.actions.ingest.alert import MAX_ALERT_BYTES, MAX_LENGTH, ParsedAlert
from tracker.common import jsonlist
from tracker.common.exactjson import MAX_DEPTH

JSON = st.recursive(
    st.none() | st.integers() | st.text('[]{},"\\ a'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('],"\\'), inner, max_size=3),
    max_leaves=8,
)


def parse(**fields):
    return ParsedAlert(json.dumps({"tracker": "T", "sym": "S", **fields}).encode())


@pytest.mark.parametrize(
    ("fields", "code", "cause"),
    [
        ({"tracker": None}, "invalid", "needs a tracker"),
        ({"actionTracker": "U"}, "invalid", "different trackers"),
        ({"sym": " "}, "invalid", "sym"),
        ({"sym": ["S"]}, "invalid", "sym"),
        ({"sumary": "x"}, "invalid", "sumary"),
        ({"payload": [1]}, "invalid", "payload"),
        ({"time": "2026-03-02T09:00:00"}, "invalid", "timezone"),
        ({"time": "yesterday"}, "invalid", "time"),
        ({"severity": "loud"}, "unknown_severity", "loud"),
        ({"id": "a\0"}, "invalid_text", "id holds a NUL"),
        ({"payload": {"a\0": 1}}, "invalid_text", "NUL"),
        ({"payload": {"a": ["\udc00"]}}, "invalid_text", "lone surrogate"),
        ({"summary": "\ud800"}, "invalid_text", "lone surrogate"),
        ({"payload": {"a": float("inf")}}, "malformed_json", "JSON"),
    ],
)
def test_a_bad_alert_is_refused_with_its_cause(fields, code, cause):
    with refused(400, code, cause):
        parse(**fields)


@pytest.mark.parametrize("field", MAX_LENGTH)
def test_a_field_may_reach_its_limit_and_not_pass_it(field):
    parse(**{field: "x" * MAX_LENGTH[field]})
    with refused(400, "too_long", field):
        parse(**{field: "x" * (MAX_LENGTH[field] + 1)})


def test_a_payload_may_reach_the_deepest_nesting_and_not_pass_it():
    deepest = json.loads('{"a":' * MAX_DEPTH + "1" + "}" * MAX_DEPTH)
    assert json.loads(parse(payload=deepest).content.payload) == deepest
    with refused(400, "too_deep"):
        parse(payload={"a": deepest})


def test_an_alert_has_a_largest_size():
    with refused(413, "too_large", f"{MAX_ALERT_BYTES:,}"):
        parse(payload={"a": "x" * MAX_ALERT_BYTES})


@pytest.mark.parametrize("number", ["1e401", "1e-401", "1e999999", "1e99999999999999999999", "0." + "1" * 1000])
def test_a_number_out_of_range_is_refused(number):
    with refused(400, "number_out_of_range"):
        ParsedAlert(b'{"tracker": "T", "sym": "S", "payload": {"n": %s}}' % number.encode())


@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(JSON, max_size=4))
def test_a_list_is_cut_alike_with_and_without_a_malformed_element(values):
    elements = [json.dumps(value).encode() for value in values]
    for listed in (elements, [b"NaN", *elements]):
        assert jsonlist.split(b" [%s]\n" % b" , ".join(listed), 10) == listed


@pytest.mark.parametrize("body", [b"[", b'[{"a": 1}', b'[{"a": "1}]', b"[1}", b"[1] [2]"])
def test_a_list_whose_brackets_do_not_pair_up_is_refused_whole(body):
    with refused(400, "malformed_json"):
        jsonlist.split(body, 10)


def test_a_sound_list_with_too_many_values_is_called_too_large_and_not_malformed(monkeypatch):
    monkeypatch.setattr(jsonlist, "_MAX_COMMAS", 5)
    monkeypatch.setattr(jsonlist, "_MAX_MARKS", 20)
    with refused(413, "too_large", "shorter lists"):
        jsonlist.split(json.dumps([list(range(30))]).encode(), 10)
