"""Seeded random actions go to the tracker and to a reference model, which must agree after every one."""

from collections import Counter
from datetime import timedelta
from random import Random

import pytest
from django.contrib.auth.models import Group
from guardian.shortcuts import assign_perm

from tests.support.cases import case_tracker
from tests.support.cast import SYSTEM
from tests.support.engine import chain_is_whole, configure, counts_are_true, queue
from tests.support.evidence import findings
from tests.support.reference import SEVERITIES, TRANSITIONS, Reference
from tracker.access import Access
from tracker.actions.assignment import assign
from tracker.actions.comments import add_comment
from tracker.actions.creation import create_item
from tracker.actions.editing import edit_payload
from tracker.actions.links import add_links, remove_link
from tracker.actions.locks import lock, release_lapsed, unlock
from tracker.actions.overdue import mark_overdue
from tracker.actions.progress import progress_case
from tracker.actions.sealing import seal
from tracker.actions.transitions import make_transition
from tracker.common import clock, exactjson
from tracker.common.errors import Refusal
from tracker.models import Item
from tracker.queries import history, links
from tracker.queries.evidence.chains import Chains
from tracker.queries.evidence.names import Names
from tracker.queries.rows import item_row

STEPS = 400
PEOPLE = ["analyst"] * 4 + ["supervisor"] * 4 + ["admin"] * 2 + ["auditor", "stranger"]
COMPARED = ("tracker", "queue", "sym", "summary", "severity", "payload", "issue_count", "assignee", "resolution")
SETTINGS = ("reissues", "use_reissue_data", "persist_reissues", "locking", "reopen")
RUNS = [
    (False, False, False, True, "initial"),
    (True, False, False, True, "previous"),
    (True, True, False, False, "named"),
    (True, True, True, True, "previous"),
    (True, False, True, True, "named"),
    (True, False, True, False, "never"),
]


class Run:
    def __init__(self, cast, settings, seed):
        self.cast, self.dice, self.model = cast, Random(seed), Reference(**settings)
        self.ids, self.start, self.accepted, self.refused = [], clock.now(), Counter(), Counter()
        self.rows, self.chains = {}, Chains(Names())

    def step(self):
        weights = {"alert": 5, "transition": 14, "create": 2, "progress": 2, "wait": 1, "link": 2, "lock": 2}
        weights |= dict.fromkeys(("assign", "comment", "edit", "unlock", "unlink"), 1)
        (name,) = self.dice.choices(list(weights), list(weights.values())) if self.ids else ["alert"]
        with clock.unsafe_fixed_at(self.start + timedelta(minutes=self.model.now)):
            if name in ("alert", "wait"):
                getattr(self, name)()
            else:
                self.act(name, self.dice.choice(PEOPLE))

    def alert(self):
        pick = self.dice.choice
        alert = {"sym": pick("AB"), "alertkey": pick(["", "k"]), "severity": pick(SEVERITIES)}
        alert |= {"summary": pick("xyz"), "payload": {pick("pq"): pick([1, 2])}}
        (result,) = self.cast.send(alert)
        outcome, n = self.model.alert(**alert)
        self.ids += [result.item] * (outcome == "created")
        assert (result.outcome, result.item) == (outcome, self.ids[n])
        self.accepted[outcome] += 1

    def wait(self):
        self.model.wait(self.dice.choice([2, 4, 130]))
        with clock.unsafe_fixed_at(self.start + timedelta(minutes=self.model.now)):
            mark_overdue(SYSTEM)
            release_lapsed(SYSTEM)

    def act(self, name, who):
        arguments, real = self.choose(name, getattr(self.cast, who))
        try:
            made, status = real(), None
        except Refusal as refusal:
            status = refusal.status
        expected = getattr(self.model, name)(who, *arguments)
        assert status in (expected or {None}), (name, who, arguments)
        (self.refused if status else self.accepted)[status or name] += 1
        if name == "create" and not status:
            self.ids.append(made.pk)

    def choose(self, name, actor):
        """The model's arguments, and the same action on the tracker. Most are ones that could succeed."""
        pick, ids, items = self.dice.choice, self.ids, self.model.items
        n, other = (pick(range(len(ids))[pick([-6, -6, 0]) :]) for _ in range(2))
        text, resolution = pick(["", " short   text ", "  too few  ", "Long enough."]), pick(["Resolved", "Duplicate"])
        match name:
            case "transition":
                onward = {k: v[1] for k, v in TRANSITIONS[items[n].tracker].items() if v[0] == items[n].queue}
                move = pick([*onward] * 8 + [pick(list(TRANSITIONS["LateTrade"]))])
                resolution = resolution if (onward.get(move) == "Closed") == pick([True] * 9 + [False]) else None
                given = {"comment": text, "resolution": resolution}
                return (n, move, *given.values()), lambda: make_transition(actor, ids[n], move, **given)
            case "create":
                tracker, others = pick(["Cases", "Cases", "LateTrade"]), pick([[], [n], [n], [n, other]])
                wanted = [("contains", ids[each]) for each in others]
                return (tracker, others), lambda: create_item(actor, tracker, "By hand", links=wanted)
            case "progress":
                n = pick([k for k, item in enumerate(items) if item.tracker == "Cases"][-3:] * 3 + [n])
                target = pick(["Open", "Investigating", "Escalated", "Closed"])
                return (n, target, resolution), lambda: progress_case(actor, ids[n], target, resolution=resolution)
            case "assign":
                user = pick([None, "analyst", "supervisor", "auditor"])
                return (n, user), lambda: assign(actor, ids[n], user=user)
            case "edit":
                field, value = pick("pqr"), pick([None, 1, 3])
                return (n, field, value), lambda: edit_payload(actor, ids[n], {field: value})
            case "lock":
                override = pick([False, True])
                return (n, override), lambda: lock(actor, ids[n], override=override)
            case "link":
                return (n, other), lambda: add_links(actor, ids[n], "contains", [ids[other]])
            case "unlink":
                n, other = pick([*sorted(self.model.links), (n, other)])
                return (other, n), lambda: remove_link(actor, ids[other], ids[n])
            case "comment":
                return (n, text), lambda: add_comment(actor, ids[n], text)
        return (n,), lambda: unlock(actor, ids[n])

    def compare_rows(self):
        access = Access(SYSTEM)
        rows = exactjson.loads(
            exactjson.encode([item_row(each, access.catalog) for each in access.each_item(self.ids)])
        )
        assert access.items().count() == len(rows)
        for row, item in zip(rows, self.model.items, strict=True):
            assert {name: row[name] for name in COMPARED} == {name: getattr(item, name) for name in COMPARED}
            assert (row["version"], row["overdue"], row["locked_by"]) == (item.version, item.overdue, item.locker)

    def replay_changed(self):
        """At once, since a later action may cover up what this one left out of history."""
        rows = {row[0]: row for row in Item.objects.values_list()}
        for item_id, row in rows.items():
            if row != self.rows.get(item_id):
                assert list(self.chains.check(item_id)) == []
        self.rows = rows

    def compare_records(self, who):
        access = Access(getattr(self.cast, who))
        seen = [n for n in range(len(self.ids)) if self.model.sees(who, n)]
        assert sorted(access.items().values_list("pk", flat=True)) == [self.ids[n] for n in seen]
        for n in seen:
            item = access.item(self.ids[n])
            entries = history.entries(access, item, 10_000)
            linked = {(each.reading.from_source, self.ids.index(each.other.pk)) for each in links.of_item(access, item)}
            assert linked == self.model.linked(who, n)
            assert [each["comment"] for each in reversed(entries) if each["comment"]] == self.model.items[n].comments
            assert all(self.ids.index(each["data"]["item"]) in seen for each in entries if "item" in each["data"])
            assert chain_is_whole(item.pk)


@pytest.mark.parametrize("seed", range(len(RUNS)))
def test_the_tracker_agrees_with_the_model(cast, seed):
    settings = dict(zip(SETTINGS, RUNS[seed], strict=True))
    mode = settings["reopen"]
    configure(cast.tracker, **{name: settings[name] for name in SETTINGS[:-1]})
    configure(queue("Closed"), reopen=mode, reopen_queue=queue("Escalated") if mode == "named" else None)
    assign_perm("override_lock", Group.objects.get(name="supervisors"), cast.tracker)
    case_tracker().allowed_queues.add(queue("Open"), queue("Investigating"))

    run = Run(cast, settings, seed)
    for step in range(1, STEPS + 1):
        run.step()
        run.compare_rows()
        run.replay_changed()
        if step % 100 == 0:
            assert findings() == []
            seal(SYSTEM)

    for who in ("analyst", "auditor", "stranger"):
        run.compare_records(who)
    assert counts_are_true()
    assert set(run.refused) == {400, 403, 404, 409}
    assert set(run.accepted) >= {"created", "create", "transition", "progress", "link", "unlink", "edit", "assign"}
    assert ("reopened" in run.accepted) == (settings["persist_reissues"] and mode != "never")
