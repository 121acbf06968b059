import html
import re
from collections import Counter
from datetime import UTC, datetime, timedelta

from tests.support.engine import configure
from tests.support.rest import Caller, read
from tests.support.surfaces import signed_in
from tracker.actions.comments import add_comment
from tracker.common import clock
from tracker.models import Queue, Resolution, Tracker


def test_earlier_items_are_the_visible_ones_on_the_sym_or_key_with_how_they_ended(cast):
    configure(Resolution.objects.get(queue__tracker=cast.tracker, name="Resolved"), false_alarm=True)
    Queue.objects.create(tracker=Tracker.objects.create(name="Hidden"), name="Open", state="initial")
    both = cast.close(cast.alert(alertkey="late")).pk
    on_key, on_sym = cast.alert(sym="BP.L", alertkey="late"), cast.alert(alertkey="other")
    cast.alert(sym="BP.L")
    cast.send({"tracker": "Hidden", "alertkey": "late"}, actor=cast.admin)
    item = cast.alert(alertkey="late")
    cast.alert(alertkey="newer")

    context = read(Caller("auditor").get(f"items/{item}/context/"))
    first, *_ = earlier = context["earlier"]
    assert [(each["id"], each["same"]) for each in earlier] == [
        (both, ["sym", "key"]),
        (on_sym, ["sym"]),
        (on_key, ["key"]),
    ]
    ending = [first[name] for name in ("closed_by", "resolution", "false_alarm", "comment")]
    assert ending == ["analyst", "Resolved", True, "Nothing wrong."]
    assert len(read(Caller("admin").get(f"items/{item}/context/"))["earlier"]) == 4
    pane = signed_in(cast, "auditor").get(f"/items/{item}/", headers={"X-Requested-With": "fetch"}).text
    assert all(text in pane for text in ("1 false alarm.", "closed by analyst", "2 still open"))


def test_alerts_over_time_are_exact_whatever_else_is_in_the_history(cast, settings):
    settings.TIME_ZONE, start = "UTC", datetime(2026, 3, 2, 9, tzinfo=UTC)
    sent = {0: 3, 1: 1, 5: 40, 6: 2, 20: 1}
    for hour, count in sent.items():
        with clock.unsafe_fixed_at(start + timedelta(hours=hour)):
            item = cast.send(*[{"severity": "high" if hour else "low"}] * count)[0].item
            add_comment(cast.analyst, item, "Seen.")

    context = read(Caller("auditor").get(f"items/{item}/context/"))
    by_hour = {
        (datetime.fromisoformat(each["start"]) - start) // timedelta(hours=1): each["alerts"]
        for each in context["alerts_over_time"]
    }
    assert (context["stretch_seconds"], len(by_hour), +Counter(by_hour)) == (3600, 21, sent)
    pane = signed_in(cast, "auditor").get(f"/items/{item}/", headers={"X-Requested-With": "fetch"}).text
    assert "02 Mar 14:00: 40 alerts" in pane


def test_an_item_leads_those_who_set_rules_to_a_suppression_of_its_alerts(cast):
    item = cast.alert(sym="VOD.L", alertkey='late "a*" or b')
    cast.alert(sym="VOD.L", alertkey="other")

    def link(role):
        pane = signed_in(cast, role).get(f"/items/{item}/", headers={"X-Requested-With": "fetch"})
        return re.search(r'href="([^"]*)">Suppress', pane.text)

    form = signed_in(cast, "admin").get(html.unescape(link("admin")[1]))
    assert "<b>1</b> of the last 2 alerts" in form.text
    assert link("analyst") is None
