"""Some weeks of the desk's life, played through the product's own actions in the order of their times."""

import heapq
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count
from random import Random

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from tracker import catalog
from tracker.actions.assignment import assign
from tracker.actions.attachments import attach
from tracker.actions.comments import add_comment
from tracker.actions.creation import create_item
from tracker.actions.overdue import mark_overdue
from tracker.actions.transitions import make_transition, transitioning
from tracker.actions.work import working_together
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.demo.alerts import DESKS, HABITS, any_alert, habitual_alert, late_trade_of
from tracker.demo.feed import send, send_all

DAYS = 28
ALERTS_A_DAY = 6
ALERTS_OF_THE_LAST_HOURS = 24
CASES_DAYS_AGO = (16, 9, 0.03)
# Days ago, how many trades seemed late, hours until someone looked, and how that ended.
OUTAGES = ((19, 22, 1.5, 0), (6, 34, 4.5, 2))

# A story acts, and yields the time of its next step.
Story = Iterator[datetime]

LATE_TRADE_ENDINGS = [
    ("Resolved", "The reporting gateway was restarting. The trade has since been published."),
    ("Resolved", "Booked by hand after a voice trade. The desk has been reminded of the deadline."),
    ("Raised in Error", "Large in scale, so publication was lawfully deferred."),
    ("Duplicate", "Another fill of the same order is already on the desk."),
]
ABUSE_ENDINGS = [
    ("False alarm", "Two-sided quoting under a market making agreement."),
    ("No further action", "The orders follow a client instruction received that morning."),
]


class Past:
    def __init__(self) -> None:
        self.dice = Random(1)
        self.people = {user.username: Actor.of(user) for user in User.objects.all()}

    def play(self) -> None:
        end, order = clock.now(), count()
        waiting = [(start, next(order), self._story()) for start in self._arrivals(end)]
        waiting += [(end - timedelta(days=days), next(order), self._case()) for days in CASES_DAYS_AGO]
        waiting += [(end - timedelta(days=each[0], hours=5), next(order), self._outage(*each[1:])) for each in OUTAGES]
        heapq.heapify(waiting)
        while waiting and waiting[0][0] < end:
            at, _, story = heapq.heappop(waiting)
            with clock.unsafe_fixed_at(at):
                if later := next(story, None):
                    heapq.heappush(waiting, (later, next(order), story))

    def _arrivals(self, end: datetime) -> Iterator[datetime]:
        for _ in range(DAYS * ALERTS_A_DAY):
            day = timezone.localtime(end) - timedelta(days=self.dice.randint(1, DAYS))
            if day.weekday() < 5:
                yield day.replace(hour=8, minute=0) + timedelta(hours=self.dice.uniform(0, 9))
        for _ in range(ALERTS_OF_THE_LAST_HOURS):
            yield end - timedelta(hours=self.dice.uniform(0, 5))

    def _after(self, hours: float) -> datetime:
        """About that much later, and in office hours unless it is soon."""
        at = timezone.localtime(clock.now() + timedelta(hours=self.dice.expovariate(1 / hours)))
        while hours > 2 and (at.weekday() > 4 or not 7 <= at.hour < 19):
            at += timedelta(hours=1)
        return at

    def _story(self) -> Story:
        alert = habitual_alert(self.dice) if self.dice.random() < 0.2 else any_alert(self.dice)
        result = send(self.people["feed"], alert)
        if result.outcome == "reissued" or result.item is None:
            return
        known = catalog.current()
        ttl = known.initial[known.trackers_by_name[alert["tracker"]].pk].ttl
        assert ttl
        due = clock.now() + ttl + timedelta(seconds=3)
        if self.dice.random() < 0.35:
            yield self._after(0.05)
            repeats = self.dice.randint(1, 2 if alert["tracker"] == "LateTrade" else 7)
            send_all(self.people["feed"], [alert | {"time": clock.now()}] * repeats)
        taken_at = self._after(2)
        if taken_at > due:
            yield due
            mark_overdue(Actor.system("ttl"))
        yield taken_at
        if (alert["sym"], alert["alertkey"]) == HABITS[0]:
            yield from self._market_maker(result.item)
            return
        work = {"LateTrade": self._late_trade, "MarketAbuse": self._market_abuse, "StalePrice": self._stale_price}
        yield from work[alert["tracker"]](result.item)

    def _case(self) -> Story:
        analyst, desk = self._analyst(), self.dice.choice(DESKS)
        alerts = [late_trade_of(self.dice, desk) for _ in range(3)]
        items = [send(self.people["feed"], alert).item for alert in alerts]
        yield clock.now() + timedelta(minutes=20)
        links = [("contains", item) for item in items if item]
        case = create_item(analyst, "Cases", f"{desk} keeps reporting late", payload={"desk": desk}, links=links).pk
        orders = "".join(f"{each['alertkey']},{each['sym']},{each['payload']['minutes_late']}\n" for each in alerts)
        attach(analyst, [case], SimpleUploadedFile("orders.csv", f"order,sym,minutes_late\n{orders}".encode()))
        assign(analyst, case, group="analysts")
        add_comment(analyst, case, "@supervisor all three went through one gateway. The orders are attached.")
        yield clock.now() + timedelta(hours=3)
        comment = "One gateway held all three reports back. It has been replaced."
        make_transition(analyst, case, "Close case", comment=comment, resolution="Resolved")

    def _outage(self, trades: int, hours: float, ending: int) -> Story:
        """Many alerts with one cause, which are worked together."""
        desk, analyst = self.dice.choice(DESKS), self._analyst()
        sent = send_all(self.people["feed"], [late_trade_of(self.dice, desk) for _ in range(trades)])
        items = {each.item for each in sent if each.item}
        yield clock.now() + timedelta(hours=hours)
        mark_overdue(Actor.system("ttl"))
        resolution, comment = LATE_TRADE_ENDINGS[ending]
        for deed in transitioning("Investigate"), transitioning("Close", comment=comment, resolution=resolution):
            with working_together(analyst, items) as works:
                for work in works:
                    deed(work)
            yield clock.now() + timedelta(minutes=40)

    def _analyst(self) -> Actor:
        return self.people[self.dice.choice(["analyst", "reviewer"])]

    def _late_trade(self, item: int) -> Story:
        analyst = self._analyst()
        make_transition(analyst, item, "Investigate")
        yield self._after(0.3)
        add_comment(analyst, item, "Asked the desk for the order's time stamps.")
        yield self._after(8)
        if self.dice.random() < 0.75:
            resolution, comment = self.dice.choice(LATE_TRADE_ENDINGS)
            make_transition(analyst, item, "Close", comment=comment, resolution=resolution)
            return
        make_transition(analyst, item, "Escalate", comment="This desk has been late before, and gave no reason.")
        assign(analyst, item, user="supervisor")
        add_comment(analyst, item, "@supervisor could you take this up with the head of desk?")
        yield self._after(60)
        comment = "Raised with the head of desk, who has changed the booking procedure."
        make_transition(self.people["supervisor"], item, "Sign off", comment=comment, resolution="Resolved")

    def _market_abuse(self, item: int) -> Story:
        analyst = self._analyst()
        make_transition(analyst, item, "Review")
        yield self._after(1)
        add_comment(analyst, item, "Replayed the order book around the alert, and requested the account's messages.")
        yield self._after(30)
        if self.dice.random() < 0.65:
            resolution, comment = self.dice.choice(ABUSE_ENDINGS)
            make_transition(analyst, item, "Close", comment=comment, resolution=resolution)
            return
        make_transition(analyst, item, "Refer", comment="The pattern repeats on three days, with no client order.")
        yield self._after(100)
        if self.dice.random() < 0.5:
            comment = "A suspicious transaction and order report has been filed."
            form = {"authority": "FCA", "filed_on": timezone.localdate(clock.now()).isoformat()}
            make_transition(self.people["supervisor"], item, "Report", comment=comment, form=form)
        else:
            make_transition(self.people["supervisor"], item, "Clear", resolution="No further action")

    def _market_maker(self, item: int) -> Story:
        analyst = self._analyst()
        make_transition(analyst, item, "Review")
        yield self._after(0.5)
        resolution, comment = ABUSE_ENDINGS[self.dice.random() < 0.15]
        make_transition(analyst, item, "Close", comment=comment, resolution=resolution)

    def _stale_price(self, item: int) -> Story:
        operator = self.people["operator"]
        if self.dice.random() < 0.5:
            make_transition(operator, item, "Chase vendor", comment="Opened a ticket with the vendor.")
            yield self._after(20)
        make_transition(operator, item, "Fix", comment="Ticks are arriving again.")
