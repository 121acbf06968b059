"""What the tracker should do, in plain Python that shares nothing with it, for the cast's LateTrade and a Cases.

Each method returns the statuses with which it may be refused. Only if there are none does it change anything.
"""

from dataclasses import dataclass, field

SEVERITIES = ["info", "low", "medium", "high", "critical"]
WORKERS, SENIORS = {"analyst", "supervisor", "admin"}, {"supervisor", "admin"}
READERS = {"LateTrade": WORKERS | {"auditor"}, "Cases": WORKERS}
RESOLUTIONS = {"LateTrade": {"Resolved", "Raised in Error", "Duplicate"}, "Cases": {"Resolved"}}
# From, to, who, and the shortest comment.
TRANSITIONS = {
    "LateTrade": {
        "Investigate": ("Open", "Investigating", WORKERS, 0),
        "Escalate": ("Investigating", "Escalated", WORKERS, 0),
        "Return": ("Escalated", "Investigating", SENIORS, 10),
        "Close": ("Investigating", "Closed", WORKERS, 10),
        "Sign off": ("Escalated", "Closed", SENIORS, 0),
        "Reopen": ("Closed", None, SENIORS, 0),
    },
    "Cases": {"Close": ("Open", "Closed", WORKERS, 0)},
}
ALLOWED_IN_CASES = {("LateTrade", "Open"), ("LateTrade", "Investigating")}
TTL_MINUTES, LOCK_MINUTES = 240, 5


@dataclass
class Item:
    tracker: str
    sym: str
    summary: str
    severity: str
    data: dict
    entered: float
    key: tuple | None = None
    creator: str | None = None
    queue: str = "Open"
    previous: str | None = None
    resolution: str | None = None
    assignee: str | None = None
    mover: str | None = None
    editor: str | None = None
    locker: str | None = None
    locked_until: float = 0
    issue_count: int = 1
    version: int = 1
    overdue: bool = False
    edits: dict = field(default_factory=dict)
    comments: list = field(default_factory=list)

    @property
    def payload(self):
        return {name: value for name, value in (self.data | self.edits).items() if value is not None}


def refusals(**conditions):
    return {int(name[1:4]) for name, holds in conditions.items() if holds}


class Reference:
    def __init__(self, *, reissues, use_reissue_data, persist_reissues, locking, reopen):
        self.reissues, self.use_reissue_data, self.persist = reissues, use_reissue_data, persist_reissues
        self.locking, self.reopen = locking, reopen
        self.items, self.links, self.now = [], set(), 0

    def sees(self, who, n):
        return who in READERS[self.items[n].tracker]

    def linked(self, who, n):
        """Each link as (whether this item contains the other, the other)."""
        ends = {(True, b) for a, b in self.links if a == n} | {(False, a) for a, b in self.links if b == n}
        return {(contains, other) for contains, other in ends if self.sees(who, other)}

    def alert(self, sym, alertkey, severity, summary, payload):
        """Returns the outcome and the item."""
        same = [n for n, item in enumerate(self.items) if self.reissues and item.key == (sym, alertkey)]
        if still_open := [n for n in same if self.items[n].queue != "Closed"]:
            outcome, n = "reissued", still_open[-1]
        elif same and self.persist and self.reopen != "never":
            outcome, n = "reopened", same[-1]
            self._enter(self.items[n], self._reopens_in(self.items[n]))
        else:
            self.items.append(Item("LateTrade", sym, summary, severity, payload, self.now, (sym, alertkey)))
            return "created", len(self.items) - 1
        item = self.items[n]
        item.issue_count += 1
        if self.use_reissue_data:
            item.summary, item.data = summary, payload
        if SEVERITIES.index(severity) > SEVERITIES.index(item.severity):
            item.severity, item.version = severity, item.version + 1
        return outcome, n

    def create(self, who, tracker, others):
        places = {(self.items[n].tracker, self.items[n].queue) for n in others}
        if refused := refusals(
            _403=who not in WORKERS,
            _404=who not in READERS[tracker],
            _400=tracker == "Cases" and places - ALLOWED_IN_CASES,
            _409=any(self._is_kept_out(who, n) for n in others),
        ):
            return refused
        self.items.append(Item(tracker, "", "By hand", "medium", {}, self.now, creator=who))
        self.links |= {(len(self.items) - 1, n) for n in others}
        return set()

    def transition(self, who, n, name, comment, resolution):
        item = self.items[n]
        source, target, allowed, shortest = TRANSITIONS[item.tracker].get(name, (None, None, WORKERS, 0))
        if refused := self._right(who, n):
            return refused
        if source != item.queue:
            return {400, 403, 409} if source is None else {409}
        if refused := refusals(
            _409=name == "Reopen" and self.reopen == "never",
            _403=who not in allowed or (name == "Sign off" and who in (item.creator, item.mover, item.editor)),
            _400=len(comment.strip()) < shortest,
            _400_resolution=resolution not in (RESOLUTIONS[item.tracker] if target == "Closed" else {None}),
        ):
            return refused
        item.comments += [comment.strip()] if comment.strip() else []
        item.assignee = who if name == "Investigate" else item.assignee
        self._enter(item, target or self._reopens_in(item), resolution, who)
        return set()

    def assign(self, who, n, user):
        item = self.items[n]
        if refused := self._right(who, n) or refusals(_409=item.queue == "Closed", _400=user not in {*WORKERS, None}):
            return refused
        item.version += user != item.assignee
        item.assignee = user
        return set()

    def comment(self, who, n, text):
        if not (refused := self._right(who, n) or refusals(_400=not text.strip())):
            self.items[n].comments.append(text.strip())
        return refused

    def edit(self, who, n, name, value):
        item = self.items[n]
        refused = self._right(who, n) or refusals(_409=item.queue == "Closed")
        if not refused and item.payload.get(name) != value:
            item.edits[name], item.editor, item.version = value, who, item.version + 1
        return refused

    def lock(self, who, n, override):
        item, kept_out = self.items[n], self._is_kept_out(who, n)
        if refused := refusals(
            _404=not self.sees(who, n),
            _403=who not in WORKERS or (kept_out and override and who not in SENIORS),
            _409=not self.locking or item.tracker == "Cases" or item.queue == "Closed" or (kept_out and not override),
        ):
            return refused
        item.locker, item.locked_until = who, self.now + LOCK_MINUTES
        return set()

    def unlock(self, who, n):
        refused = self._right(who, n) - {409}
        if not refused and self.items[n].locker == who:
            self.items[n].locker = None
        return refused

    def link(self, who, n, other):
        is_new = (n, other) not in self.links
        refused = self._right(who, n) | refusals(
            _404=not self.sees(who, other),
            _400=n == other,
            _409=(other, n) in self.links or (is_new and self._is_kept_out(who, other)),
        )
        if not refused:
            self.links.add((n, other))
        return refused

    def unlink(self, who, n, other):
        both = {(n, other), (other, n)}
        refused = self._right(who, n) | refusals(
            _404=not self.sees(who, other) or not both & self.links, _409=self._is_kept_out(who, other)
        )
        if not refused:
            self.links -= both
        return refused

    def progress(self, who, n, queue, resolution):
        if refused := self._right(who, n) | refusals(_409=self.items[n].tracker != "Cases"):
            return refused
        for _, other in self.linked(who, n):
            item = self.items[other]
            closes = queue == "Closed"
            is_resolved = not closes or resolution in RESOLUTIONS[item.tracker]
            if is_resolved and not self._right(who, other) and queue in self._shortcuts(who, item):
                self._enter(item, queue, resolution if closes else None, who)
        return set()

    def wait(self, minutes):
        self.now += minutes
        for item in self.items:
            is_timed = (item.tracker, item.queue) == ("LateTrade", "Open")
            item.overdue = is_timed and self.now - item.entered >= TTL_MINUTES
            item.locker = item.locker if item.locked_until > self.now else None

    def _shortcuts(self, who, item):
        if item.tracker == "Cases":
            return {"Closed"} - {item.queue}
        if item.queue == "Escalated" and who in SENIORS:
            return {"Investigating"} | (set() if who in (item.creator, item.mover, item.editor) else {"Closed"})
        onward = {"Open": {"Investigating", "Escalated", "Closed"}, "Investigating": {"Escalated", "Closed"}}
        return onward.get(item.queue, set())

    def _is_kept_out(self, who, n):
        return self.items[n].locker not in (None, who)

    def _right(self, who, n):
        if not self.sees(who, n):
            return {404}
        return {403} if who not in WORKERS else refusals(_409=self._is_kept_out(who, n))

    def _reopens_in(self, item):
        return {"initial": "Open", "previous": item.previous, "named": "Escalated"}[self.reopen]

    def _enter(self, item, queue, resolution=None, mover=None):
        item.previous, item.queue, item.resolution, item.mover = item.queue, queue, resolution, mover or item.mover
        item.entered, item.overdue, item.version = self.now, False, item.version + 1
        item.locker = None if queue == "Closed" else item.locker
