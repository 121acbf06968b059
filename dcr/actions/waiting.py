"""Approved requests that wait for their profile's OV URI."""

from collections.abc import Collection, Mapping
from datetime import timedelta

from dcr.actions import chores
from dcr.actions.cases import Case, holding_cases
from dcr.actions.exceptions import after_failure
from dcr.failure import Failure
from dcr.models import Chore, Request, Settings
from tracker.common.actor import Actor

HUB = Actor.system("hub")
BATCH = 250
_NEAR, _FAR = (timedelta(seconds=2), timedelta(seconds=30)), (timedelta(seconds=10), timedelta(minutes=15))


def look_batch() -> int:
    """Look again for the OV URI of some of those that wait, and return how many they were."""
    settings = Settings.current()
    tries = chores.claim(Chore.Kind.LOOK_FOR_OV, BATCH, _NEAR if settings.hub().local else _FAR)
    try:
        look_for_ov(settings, tries)
    except Failure as failure:
        after_failure(settings, "hub", failure, max(tries.values()))
    return len(tries)


def look_for_ov(settings: Settings, ids: Collection[int]) -> None:
    news = news_of_ov(settings, Request.objects.filter(awaits_ov=True).in_bulk(ids))
    with holding_cases(HUB, news) as cases:
        take_news(cases, news)


def news_of_ov(settings: Settings, requests: Mapping[int, Request]) -> dict[int, str]:
    """Why each of those that wait need wait no longer."""
    if not (waiting := {pk: request.entity for pk, request in requests.items() if request.awaits_ov}):
        return {}
    if not settings.wait_for_ok_ov_before_accept:
        return dict.fromkeys(waiting, "stopped waiting for the OV URI, since the setting is now off")
    profiles = settings.hub().profiles(set(waiting.values()) - {""})
    found = {pk: profiles[entity].ov_uri() for pk, entity in waiting.items() if entity in profiles}
    return {pk: f"found the OV URI {uri}" for pk, uri in found.items() if uri}


def take_news(cases: Mapping[int, Case], news: Mapping[int, str]) -> None:
    for pk, text in news.items():
        if cases[pk].request.awaits_ov:
            cases[pk].request.awaits_ov = False
            cases[pk].note(text)
