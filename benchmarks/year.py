"""A year of a busy desk, for the `shell` of a home that has the late-trade example and no item yet.

Nobody can work a year through REST, so the rows are written with SQL. Their digests are empty, and would not verify.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from itertools import accumulate
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, transaction

from tracker import catalog
from tracker.actions.keys import reissue_key
from tracker.actions.tallying import catch_up
from tracker.actions.upkeep import fold_counts
from tracker.common import clock, exactjson, sql, words
from tracker.common.actor import Actor
from tracker.configfile import apply_files
from tracker.models import Queue

_CHUNK = 10_000
# These shares of the items came in a storm in the last hour, and before that in the last three days.
_STORM, _RECENT = 0.1, 0.02
_TRACKERS = ["LateTrade", *(f"Feed{number:02}" for number in range(1, 36))]
_TRACKER_WEIGHTS = list(accumulate(rank**-1.8 for rank in range(1, len(_TRACKERS) + 1)))
_SYMS = [f"S{number:04}.L" for number in range(5000)]
_SYM_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_SYMS) + 1)))
_SUMMARIES = (
    "Trade of {quantity} reported {minutes} minutes late",
    "Trade of {quantity} reported {minutes} minutes late",
    "Price unchanged for {minutes} minutes on {venue}",
    "Order for {quantity} cancelled near the close",
)
_VENUES = ("XLON",) * 12 + ("XPAR",) * 4 + ("XETR", "XETR", "BATE", "TRQX")
_DESKS = ("Cash equities", "Program trading", "Delta one", "ETF market making")
_COMMENTS = ("Checked with the desk, and nothing is wrong.", "The venue replayed its feed.", "Asked the broker why.")
_WORKFLOW = """
    queues:
      - {name: Open, state: initial}
      - {name: Investigating}
      - {name: Closed, state: final, resolutions: [Resolved, Raised in Error, Duplicate]}
    transitions:
      - {name: Investigate, from: Open, to: Investigating}
      - {name: Close, from: Investigating, to: Closed}
"""
_ITEM = """tracker_item (
    id, audience_id, tracker_id, queue_id, closed_from_id, resolution_id, assignee_user_id, overdue, opened_at,
    entered_at, closed_at, last_alert_at, issue_count, revision, version, severity, reissue_key, head, tags,
    sym, alertkey, summary, payload
)"""
_HISTORY = """
    WITH item AS (SELECT * FROM tracker_item WHERE id BETWEEN %s AND %s), step AS (
        SELECT item.*, steps.*, row_number() OVER (PARTITION BY id ORDER BY at) AS seq FROM item, LATERAL (VALUES
            ('created', opened_at, NULL, '{"queue":"Open","alert_digest":""}', true),
            ('reissued', last_alert_at, NULL, '{"issue_count":2}', issue_count > 1),
            ('overdue', opened_at + interval '4 hours', NULL, '{"queue":"Open"}', overdue),
            ('transitioned', coalesce(opened_at + (closed_at - opened_at) / 2, entered_at), assignee_user_id,
                '{"from":"Open","to":"Investigating","resolution":null}', assignee_user_id IS NOT NULL),
            ('transitioned', closed_at, assignee_user_id,
                '{"from":"Investigating","to":"Closed","resolution":null,"comment_digest":""}', closed_at IS NOT NULL)
        ) steps (kind, at, person, data, happens) WHERE happens
    ), entry AS (
        INSERT INTO tracker_entry (item_id, seq, at, user_id, kind, body, digest)
        SELECT id, seq, at, person, kind, concat(
            '{"item":', id, ',"seq":', seq, ',"version":1,"kind":"', kind, '","actor":"someone","at":"', at,
            '","data":', data, '}'
        ), '' FROM step
    ), alert AS (
        INSERT INTO tracker_alert (tracker_id, item_id, seq, received_at, outcome, sender, body)
        SELECT tracker_id, id, seq, at, kind, 'feed', concat(
            '{"id":null,"time":null,"severity":"low","sym":"', sym, '","alertkey":"', alertkey,
            '","summary":"', summary, '","payload":', payload, '}'
        ) FROM step WHERE kind IN ('created', 'reissued')
    ), counted AS (
        INSERT INTO tracker_queuecount (audience_id, queue_id, delta)
        SELECT audience_id, queue_id, count(*) FROM item GROUP BY 1, 2
    )
    INSERT INTO tracker_change (items, seqs)
    SELECT array_agg(id), array_agg(seq) FROM step GROUP BY id / 500 ORDER BY id / 500
"""
_AFTERWARDS = (
    "SELECT setval('tracker_item_id_seq', max(id)) FROM tracker_item",
    """
    INSERT INTO tracker_alertcount (span, tracker_id, audience_id, outcome, alerts)
    SELECT span, tracker_id, tracker_id, counted, sum(alerts) FROM (
        SELECT date_bin('5 minutes', received_at, 'epoch') AS span, tracker_id, outcome, count(*) AS alerts
        FROM tracker_alert GROUP BY 1, 2, 3
    ) spans, unnest(ARRAY[outcome, 'received']) counted GROUP BY 1, 2, 4 ORDER BY 1
    """,
    """
    INSERT INTO tracker_notice (user_id, reason, item_id, audience_id, text, at, count, items, made_at, read, unmailed)
    SELECT assignee_user_id, 'assigned', id, audience_id, 'someone assigned it to you', entered_at, 1, ARRAY[id],
        entered_at, closed_at IS NOT NULL, 0
    FROM tracker_item WHERE assignee_user_id IS NOT NULL AND entered_at > now() - interval '30 days'
    """,
    # Nobody else is to be notified of this history.
    "DELETE FROM tracker_bookmark",
    "INSERT INTO tracker_bookmark (id, position, since) SELECT 1, max(position), now() FROM tracker_change",
    # What autovacuum would do within minutes.
    "VACUUM ANALYZE",
)


def _configure() -> None:
    """The analyst works every tracker, and the auditor reads all. `guest` sees only the smallest."""
    text = "groups: [guests]\nusers:\n  - {username: guest, groups: [guests]}\ntrackers:\n"
    for name in _TRACKERS[1:]:
        workers = "analysts, guests" if name == _TRACKERS[-1] else "analysts"
        text += f"  - name: {name}\n    grants: {{view: [auditors], work: [{workers}], raise: [feeds]}}{_WORKFLOW}"
    with TemporaryDirectory() as folder:
        (file := Path(folder, "trackers.yaml")).write_text(text)
        apply_files(Actor.system("benchmark"), [file])


class _Year:
    def __init__(self, size: int) -> None:
        self.size, self.now, known = size, clock.now(), catalog.current()
        self.people = list(User.objects.filter(groups__name="analysts").values_list("pk", flat=True))
        self.workflows = [
            {queue.name: queue for queue in known.queues_of[known.trackers_by_name[name].pk]} for name in _TRACKERS
        ]
        self.resolutions: dict[int, list[int]] = {}
        for pk, resolution in known.resolutions.items():
            self.resolutions.setdefault(resolution.queue_id, []).append(pk)

    def write(self, first: int) -> None:
        last = min(first + _CHUNK - 1, self.size)
        items, lines, comments = zip(*self._rows(first, last), strict=True)
        with transaction.atomic():
            sql.copy(_ITEM, items)
            sql.copy("tracker_itemwords (item_id, names, summary, payload, comments, words)", lines)
            sql.copy("tracker_comment (item_id, seq, text, salt)", filter(None, comments))
            sql.run(_HISTORY, first, last)
        connection.close()

    def _opened(self, number: int) -> datetime:
        later = 1 - number / self.size
        if later < _STORM:
            return self.now - timedelta(hours=later / _STORM, minutes=2)
        if later < _STORM + _RECENT:
            return self.now - timedelta(hours=2 + 70 * (later - _STORM) / _RECENT)
        return self.now - timedelta(days=3 + 362 * (later - _STORM - _RECENT) / (1 - _STORM - _RECENT))

    def _rows(self, first: int, last: int) -> Iterator[tuple[Any, Any, Any]]:
        dice, numbers = Random(first), range(first, last + 1)
        workflows = dice.choices(self.workflows, cum_weights=_TRACKER_WEIGHTS, k=len(numbers))
        syms = dice.choices(_SYMS, cum_weights=_SYM_WEIGHTS, k=len(numbers))
        for number, queues, sym in zip(numbers, workflows, syms, strict=True):
            yield self._row(number, queues, sym, dice)

    def _row(self, number: int, queues: dict[str, Queue], sym: str, dice: Random) -> tuple[Any, Any, Any]:
        opened, luck, tracker = self._opened(number), dice.random(), queues["Open"].tracker_id
        is_old = number < self.size * (1 - _STORM - _RECENT)
        is_closed, is_taken = is_old and luck > 0.02, luck > (0.01 if is_old else 0.99)
        is_noisy, is_overdue = dice.random() < 0.2, is_old and not is_taken
        queue = queues["Closed" if is_closed else "Investigating" if is_taken else "Open"]
        entered = opened + timedelta(minutes=4 + dice.random() ** 3 * 3000 if is_old else 1.5) * is_taken
        key = f"KEY-{int(dice.paretovariate(1))}" if is_noisy and is_closed else f"ORD-{number}"
        payload = _payload(number, dice)
        summary = dice.choice(_SUMMARIES).format(minutes=payload["minutes_late"], **payload)
        revision = 1 + is_noisy + is_overdue + is_taken + is_closed
        item = (
            *(number, tracker, tracker, queue.pk, queues["Investigating"].pk if is_closed else None),
            dice.choice(self.resolutions[queue.pk]) if is_closed else None,
            *(dice.choice(self.people) if is_taken else None, is_overdue, opened, entered),
            *(entered if is_closed else None, opened + timedelta(minutes=is_noisy), 1 + is_noisy, revision, 1),
            # No item is critical.
            *(dice.choice((1, 2, 2, 3, 3, 3, 4)), None if is_closed else reissue_key(tracker, tracker, sym, key), b""),
            *("{audit}" if dice.random() < 0.001 else "{}", sym, key, summary, exactjson.dumps(payload)),
        )
        comment = dice.choice(_COMMENTS) if is_closed and dice.random() < 0.3 else ""
        said = words.Lines.of(sym, key, summary, words.apart(exactjson.leaves(payload)))
        lines = (*said, words.line(comment, words.COMMENT_BYTES))
        return item, (number, *lines, "".join(lines)), comment and (number, revision, comment, "")


def _payload(number: int, dice: Random) -> dict[str, Any]:
    payload = {
        "order": f"ORD-{number}",
        "venue": dice.choice(_VENUES),
        "side": dice.choice(("Buy", "Sell")),
        "quantity": int(dice.paretovariate(1.2)) * 100,
        "price": f"{dice.random() * 1000:.2f}",
        "desk": dice.choice(_DESKS),
        "minutes_late": int(dice.random() * 90) + 1,
    }
    if dice.random() < 0.01:
        payload |= {f"leg_{leg}": {"book": f"B{dice.randrange(300)}", "size": leg * 50} for leg in range(60)}
    return payload


def fill(size: int) -> None:
    """Prints how many items a second the reports' tallies took in, while they shared the machine with the writing."""
    _configure()
    year, tallying = _Year(size), 0.0
    with ThreadPoolExecutor(2) as pool:
        for _ in pool.map(year.write, range(1, size + 1, _CHUNK)):
            started = time.perf_counter()
            catch_up(seconds=3600)
            tallying += time.perf_counter() - started
    fold_counts()
    for statement in _AFTERWARDS:
        sql.run(statement)
    print(round(size / tallying))
