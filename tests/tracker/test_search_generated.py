"""Generated searches: none fails, and each finds what a plain reading of it does."""

import operator
from decimal import Decimal
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from tracker.access import Access
from tracker.actions.ingest.alert import SEVERITIES, Content
from tracker.common.errors import Invalid
from tracker.queries import lists
from tracker.queries.filters import ItemFilter
from tracker.queries.search import rules
from tracker.queries.search.fields import FIELDS, FLAGS

PIECES = [
    *(f"{name}{sign}" for name in [*FIELDS, "payload.a", "payload.0", 'payload."'] for sign in (":", ">=", "!=")),
    *FLAGS,
    *"\"\\'()*%_:.#{}$&|!\0\ud800\u0301\u093f\u3000\x1f ",
    *(" and ", " OR ", " not ", "payload.", "-999999w", "9999-12-31", "2026-01-01T00:00+23:59", "1e999", "9" * 30),
    *("%s", "{0}", "today", "5", "late", "証", "a" * 2100),
]
TYPED = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8).map("".join)

WORDS, SYMS = ["red", "green", "blue"], ["A.L", "B.L", "A"]
COMPARE = {":": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
NUMBERS = [-1, 0, Decimal("2.50"), 3]


def _number(sign, number):
    def holds(alert):
        value = alert["payload"].get("n")
        return value not in (None, "none") and COMPARE[sign](Decimal(value), number)

    return f"payload.n{sign}{number}", holds


def _severity(sign, name):
    return f"severity{sign}{name}", lambda alert: COMPARE[sign](SEVERITIES[alert["severity"]], SEVERITIES[name])


def _phrase(phrase):
    return f'"{phrase}"', lambda alert: phrase in alert["summary"] or phrase == alert["payload"].get("colour")


def _joined(left, word, right):
    combine = any if word == " or " else all
    return f"({left[0]}{word}{right[0]})", lambda alert: combine([left[1](alert), right[1](alert)])


def _unbracketed(a, b, c):
    return f"({a[0]} or not {b[0]} {c[0]})", lambda alert: a[1](alert) or (not b[1](alert) and c[1](alert))


SIGNS = st.sampled_from(list(COMPARE))
TERMS = st.one_of(
    st.builds(_number, SIGNS, st.sampled_from(NUMBERS)),
    st.builds(_severity, SIGNS, st.sampled_from(list(SEVERITIES))),
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=2).map(" ".join).map(_phrase),
    st.sampled_from(SYMS).map(lambda sym: (f"sym:{sym.lower()}", lambda alert: alert["sym"] == sym)),
    st.sampled_from(WORDS).map(lambda w: (f"payload.colour!={w}", lambda alert: alert["payload"].get("colour") != w)),
)
SEARCHES = st.recursive(
    TERMS,
    lambda inner: st.one_of(
        inner.map(lambda term: (f"not {term[0]}", lambda alert: not term[1](alert))),
        st.builds(_joined, inner, st.sampled_from([" ", " AND ", " or "]), inner),
        st.builds(_unbracketed, inner, inner, inner),
    ),
    max_leaves=6,
)


def _alerts():
    dice = Random(1)
    for number in range(40):
        fields = {"n": dice.choice([*NUMBERS, "2.5", "none", None]), "colour": dice.choice(WORDS)}
        yield {
            "sym": dice.choice(SYMS),
            "alertkey": str(number),
            "severity": dice.choice(list(SEVERITIES)),
            "summary": " ".join(dice.choices(WORDS, k=dice.randrange(4))),
            "payload": {name: value for name, value in fields.items() if dice.random() < 0.8},
        }


def test_no_text_fails(cast):
    pk, access = cast.alert(payload={"a": [1, "x"]}), Access(cast.analyst)
    unstored = [(cast.tracker.pk, Content("VOD.L", "", None, "", {"a": [1, "x"]}))]

    @settings(max_examples=400, deadline=None, derandomize=True)
    @given(TYPED)
    def holds(text):
        assert lists.page_ids(access, ItemFilter.parse({"q": text}), 5) in ([], [pk])
        try:
            rules.check(text)
        except Invalid:
            return
        assert rules.matches([text], unstored, access.catalog) in ([[]], [[0]])

    holds()


def test_lists_and_rules_agree_with_a_plain_reading(cast):
    alerts, access = list(_alerts()), Access(cast.analyst)
    ids = [result.item for result in cast.send(*alerts)]
    unstored = [(cast.tracker.pk, Content(**alert)) for alert in alerts]

    @settings(max_examples=100, deadline=None, derandomize=True)
    @given(SEARCHES)
    def holds(search):
        text, reading = search
        expected = [bool(reading(alert)) for alert in alerts]
        listed = lists.page_ids(access, ItemFilter(q=text), 100)
        assert [pk in listed for pk in ids] == expected
        assert list(map(bool, rules.matches([text], unstored, access.catalog))) == expected

    holds()
