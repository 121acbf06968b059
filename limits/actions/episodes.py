"""The desk's side of breaches: one item for each limit and member, which is told only of what matters."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from limits.actions import desk
from limits.checks import Check, Member, nearest_bound
from limits.models import Cube, Episode, LimitAlert
from limits.models.evaluations import BREACHES
from limits.notices import Notice, figure_text, notices_of, past_notices
from limits.rules import Result
from tracker.public.items import Work, advance, note, raise_items, restate

WORSENING = Fraction(1, 10)

Episodes = dict[int, dict[str, Episode]]
"""By limit, and then by the key of their items."""


def watch(cube: Cube, checks: Sequence[Check]) -> Episodes:
    """Have the checks report on each member that has an episode, so that a recovery can be told from an absence."""
    live: Episodes = defaultdict(dict)
    for episode in Episode.objects.filter(limit__cube=cube) if checks else ():
        live[episode.limit_id][episode.alertkey] = episode
    for check in checks:
        if check.latest and check.limit in live:
            check.watched = [each.member_key for each in live[check.limit].values() if each.member_key is not None]
    return live


@dataclass
class _Ending:
    episode: Episode
    check: Check
    member: Member | None

    def record(self, work: Work) -> None:
        check, name = self.check, self.episode.member
        if not self.member and self.episode.subject != _subject(check):
            note(work, "stopped watching this, since the limit has changed and no longer covers it")
            return
        if self.episode.member_key is None:
            news = f"the storm is over on {check.day}"
            if check.alerts:
                news += ", and the members still in breach or warning have items of their own"
        elif self.member:
            news = f"back within the limit on {check.day}, at {figure_text(check, self.member)}"
        else:
            news = f"no longer in the facts of {check.day}"
        text = f"recorded the recovery: {news}"
        if work.item.is_open:
            payload = work.item.current_payload | {"result": "RECOVERED", "recovered_on": check.day.isoformat()}
            restate(work, text, summary=f"Recovered: {name[:1000] or check.terms.name}: {news}", payload=payload)
            advance(work, "recovered")
        else:
            note(work, text)


def follow(cube: Cube, checks: Sequence[Check], live: Episodes) -> None:
    """Bring the items up to these checks, and give each of their alerts its item."""
    changed: list[Notice] = []
    endings: list[_Ending] = []
    for check in checks:
        if check.latest and check.query and (check.limit in live or check.alerts):
            known = dict(live.get(check.limit, {}))
            for notice in notices_of(check, known):
                episode = known.pop(notice.alertkey, None)
                if episode:
                    notice.belongs_to(episode.item_id)
                if not episode or _has_changed(episode, notice):
                    changed.append(notice)
            figures = {member.key: member for member in check.members} if known else {}
            endings += [
                _Ending(each, check, figures.get(each.member_key or "") if each.member_key is not None else None)
                for each in known.values()
                if each.member_key not in check.unknown
            ]
    past = past_notices(_not_yet_told([check for check in checks if not check.latest]))

    ended = {ending.episode.item_id: ending for ending in endings}
    held = [*ended, *(notice.item for notice in changed if notice.item)]
    still_open = desk.lock_items(cube, BREACHES, held, [notice.alertkey for notice in changed + past])
    for work in desk.each(ended):
        ended[work.item.pk].record(work)
    _issue(cube, changed, still_open)
    Episode.objects.filter(pk__in=[ending.episode.pk for ending in endings]).delete()
    _tell_of_past(
        cube, past, {key: each.id for key, each in still_open.items()} | {n.alertkey: n.item for n in changed}
    )


def abandon(limits: Collection[int]) -> None:
    """For limits that no longer hold. Their breaches did not recover, so their items stay where they are."""
    episodes = Episode.objects.filter(limit__in=limits)
    for work in desk.each(episodes.values_list("item", flat=True)):
        note(work, "stopped watching this, since the limit is no longer in force")
    episodes.delete()


def _subject(check: Check) -> str:
    return f"{check.terms.measure}\n{check.terms.currency}\n{check.terms.scope}"


def _has_changed(episode: Episode, notice: Notice) -> bool:
    rule, worst = notice.check.rule, notice.worst
    if (episode.as_of, episode.result, episode.subject) != (notice.check.day, worst.result, _subject(notice.check)):
        return True
    headroom = rule.headroom(worst.value)
    if (episode.value, episode.headroom, episode.members) == (str(worst.value), str(headroom), len(notice.members)):
        return False
    # A tighter bound is a worsening, and a looser one does not hide one.
    had = max(Fraction(episode.headroom), Fraction(rule.headroom(Fraction(episode.value))))
    worse_by = had - Fraction(headroom)
    bound = Fraction(nearest_bound(rule.values, worst.value, absolute=rule.absolute))
    has_grown = len(notice.members) >= episode.members * (1 + WORSENING)
    return has_grown or (worse_by > 0 and worse_by >= abs(bound) * WORSENING)


def _issue(cube: Cube, notices: list[Notice], still_open: dict[str, desk.OpenItem]) -> None:
    returning = [
        found.id if found else notice.item
        for notice in notices
        if ((found := still_open.get(notice.alertkey)) and found.role == "recovered") or (notice.item and not found)
    ]
    syms = {alertkey: found.sym for alertkey, found in still_open.items()}
    for work in desk.each(returning):
        advance(work, "open")
        syms[work.item.alertkey] = work.item.sym
    for notice in notices:
        notice.sym = syms.get(notice.alertkey, "")
    _raise(cube, notices)
    Episode.objects.bulk_create(
        (
            Episode(
                limit_id=notice.check.limit,
                alertkey=notice.alertkey,
                member_key=None if notice.is_storm else notice.worst.key,
                member="" if notice.is_storm else notice.worst.name,
                item_id=notice.item,
                as_of=notice.check.day,
                result=notice.worst.result,
                value=str(notice.worst.value),
                headroom=str(notice.check.rule.headroom(notice.worst.value)),
                subject=_subject(notice.check),
                members=len(notice.members),
            )
            for notice in notices
        ),
        batch_size=1000,
        update_conflicts=True,
        unique_fields=["limit", "alertkey"],
        update_fields=["member", "item", "as_of", "result", "value", "headroom", "subject", "members"],
    )


def _raise(cube: Cube, notices: list[Notice]) -> None:
    results = raise_items(BREACHES, cube.pk, [notice.as_alert(cube.server, cube.name) for notice in notices])
    for notice, result in zip(notices, results, strict=True):
        assert result.item
        notice.belongs_to(result.item)


def _not_yet_told(checks: list[Check]) -> Iterable[tuple[Check, Member]]:
    """An alert that repeats a stored one takes that one's item."""
    if not (checks := [check for check in checks if check.alerts]):
        return
    stored = LimitAlert.objects.filter(limit__in={c.limit for c in checks}, as_of__in={c.day for c in checks})
    told = {row[:4]: row[4] for row in stored.values_list("limit", "as_of", "member_key", "result", "item").distinct()}
    for check in checks:
        for member in check.alerts:
            place = check.limit, check.day, member.key
            member.item = told.get((*place, member.result)) or told.get((*place, Result.BREACH))
            if not member.item:
                yield check, member


def _tell_of_past(cube: Cube, notices: list[Notice], open_items: dict[str, int]) -> None:
    """An open item goes on saying what it does of the present, and gains a line in its history."""
    noted = {open_items[notice.alertkey]: notice for notice in notices if notice.alertkey in open_items}
    for work in desk.each(noted):
        notice = noted[work.item.pk]
        note(work, f"also found: {notice.summary}")
        notice.belongs_to(work.item.pk)
    _raise(cube, [notice for notice in notices if notice.alertkey not in open_items])
