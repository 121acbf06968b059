"""Data change requests to try the product on. No vendor is called: the simulator's verdicts are posted as events."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from datetime import timedelta
from itertools import cycle
from pathlib import Path
from random import Random

from django.contrib.auth.models import User

from dcr.actions.events import post_events
from dcr.actions.profiles import import_profiles
from dcr.actions.raising import raise_request, resubmit
from dcr.asking import Asked, Wish
from dcr.demo import profiles
from dcr.models import Decider, Request, Settings, Status
from dcr.models.events import EVENT_TYPE
from dcr.simulator.researcher import FOUND, IN_PROGRESS, REJECTIONS, Case, Conduct
from tracker.common import clock, exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Refusal
from tracker.public import make_transition
from tracker.public.config import apply_files

_DEMO = Actor.system("demo")
# Profiles below this number have a story of their own.
_FIRST_ORDINARY = 20
_ORDINARY = [number for number in range(_FIRST_ORDINARY, profiles.COUNT) if number % 5 < 3]
# When the requests of the past were answered, in days ago, and how many days each country had taken.
_ROUNDS = (17, 4)
_DAYS_TAKEN = {"CA": 2, "US": 1, "DE": 4}
_A_ROUND = 8
_RESEARCH = timedelta(seconds=20)
# An older request is one of the stories, or was raised while the demo was not running.
_RECENT = timedelta(minutes=5)
_NEW_EVERY = timedelta(minutes=10)


def fill() -> None:
    if Settings.objects.exists():
        return
    apply_files(_DEMO, [Path(__file__).with_name("settings.yaml")])
    with _ago(40):
        import_profiles(_DEMO, profiles.file(map(profiles.row, range(profiles.COUNT))), source="CRM")
    dice, verdicts = Random(5), cycle(verdict for each in REJECTIONS for verdict in (FOUND, FOUND, FOUND, each))
    for turn, days in enumerate(_ROUNDS):
        made = []
        for number in _ORDINARY[turn * _A_ROUND :][:_A_ROUND]:
            asked = profiles.change(number, dice)
            made.append(_ask(asked, days + _DAYS_TAKEN[asked.country] * dice.uniform(0.5, 1.5)))
        with _ago(days):
            _post(_answer(each, next(verdicts)) for each in made)
    _stories()


def _stories() -> None:
    """One of each thing that can become of a request."""
    analyst, reviewer = _person("analyst"), _person("reviewer")
    slow = _ask(profiles.asking(0, Specialty="Geriatrics"), 16)
    silent = _ask(profiles.asking(12, Title="Prof."), 12)
    swiss = _ask(profiles.asking(4, Title="Dr. med."), 9)
    wrong = _ask(profiles.asking(1, PostalCode="2115"), 6)
    clashing = _ask(profiles.asking(2, Phone="221 555 0142"), 5)
    waiting = _ask(profiles.newcomer(65), 4)
    changed = _ask(profiles.asking(5, "Married in June.", LastName="Moreau-Roy", Segment="A"), 3)
    with _ago(8):
        make_transition(reviewer, swiss.pk, "Approve")
    with _ago(2.5):
        import_profiles(_DEMO, profiles.file([{"uri": profiles.uri(2), "Phone": "221 555 0177"}]), source="Congress")
        _post([_answer(slow, IN_PROGRESS), _answer(changed, IN_PROGRESS), _answer(wrong, "VAS_INCOHERENT_REQUEST")])
    with _ago(2):
        resubmit(analyst, wrong.pk, changes=[Wish("PostalCode", "02115")], comment="The leading zero was lost.")
    _ask(profiles.asking(3, "The clinic has moved.", AddressLine1="8 quai Perrache", City="Lyon"), 1.5)
    with _ago(0.5):
        without_id = _answer(waiting, FOUND) | {"individualEidValidated": ""}
        _post([_answer(clashing, FOUND), _answer(changed, FOUND), without_id])
    with _ago(0.2):
        make_transition(analyst, silent.pk, "Propose approval", comment="No answer yet. The faculty confirms it.")
        _post([_answer(changed, "VAS_DUPLICATE_REQUEST"), {"clientRequestId": "x7Qp2LmA", "requestStatus": FOUND}])
    _ask(profiles.asking(0, Specialty="Internal medicine"), 0.1)


def tick() -> None:
    """Plays the vendor for what has just been raised, and now and then raises another."""
    if Settings.current().vendor_url or not (newest := Request.objects.order_by("-pk").first()):
        return
    # Whoever is trying the demo may have taken away its users, grants or profiles.
    with suppress(Refusal, User.DoesNotExist):
        now = clock.now()
        unanswered = Request.objects.filter(
            status=Status.PENDING, route=Decider.VENDOR, approved_by="", validation__response_status=""
        )
        due = unanswered.filter(requested_at__range=(now - _RECENT, now - _RESEARCH)).order_by("pk")[:100]
        _post([_answer(each) for each in due])
        if now - newest.requested_at > _NEW_EVERY:
            dice = Random()
            _ask(profiles.change(dice.choice(_ORDINARY), dice), 0)


def _ago(days: float) -> AbstractContextManager[None]:
    return clock.unsafe_fixed_at(clock.now() - timedelta(days))


def _person(username: str) -> Actor:
    return Actor.of(User.objects.get(username=username))


def _ask(asked: Asked, days_ago: float) -> Request:
    with _ago(days_ago):
        return raise_request(_person("analyst"), asked)


def _answer(request: Request, verdict: str = "") -> dict[str, str]:
    """Without a verdict, the simulator chooses one, or takes the one that the request's comment names."""
    sent = {
        "clientRequestId": request.client_id,
        "clientRequestDate": "",
        "entityType": request.type,
        "country": request.country,
        "comment": verdict or request.comment,
        "changes": [],
        **{f"{kind}EidSource": value for kind, value in request.source_ids},
    }
    # Its dates are those of the real clock, which the demo's past does not keep.
    return {name: value for name, value in Case(sent, Conduct()).latest().items() if not name.endswith("Date")}


def _post(payloads: Iterable[dict[str, str]]) -> None:
    events = [
        {"eventId": f"{each['clientRequestId']}-{each['requestStatus']}", "eventType": EVENT_TYPE, "eventPayload": each}
        for each in payloads
    ]
    if events:
        post_events(_person("feed"), [exactjson.encode(each) for each in events])
