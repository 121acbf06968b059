"""Requests that read a slow cube leave threads for everything else."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from time import sleep

import pytest

from limits.cubes import turnstile
from limits.models import Cube
from tests.support.limits_definitions import make_limit
from tests.support.limits_evaluation import ask_to_evaluate, load_desks
from tests.support.rest import Caller, problem


@pytest.fixture
def stall(monkeypatch):
    monkeypatch.setattr(turnstile, "STALLED_SECONDS", 0.01)
    with ExitStack() as visits:
        yield lambda cube: visits.enter_context(turnstile.admitted(cube))


def test_a_stalled_cube_refuses_further_requests_and_holds_up_no_other(risk, stall):
    limit = make_limit(risk.cube)
    make_limit(risk.other)
    load_desks(risk.other, Rates=1)
    for _ in range(turnstile.MOST_FOR_A_CUBE):
        stall(risk.cube)

    viewer = Caller("viewer")
    assert problem(ask_to_evaluate()) == (503, "cube_busy")
    assert problem(viewer.get(f"limits/{limit.pk}/contributors/")) == (503, "cube_busy")
    assert problem(viewer.post("limits/what-if/", {"limit": limit.pk})) == (503, "cube_busy")
    assert ask_to_evaluate("outsider", cubeName="Other").status_code == 200


def test_many_stalled_cubes_take_only_so_many_threads(stall):
    for pk in range(turnstile.MOST):
        stall(Cube(pk=pk))
    with pytest.raises(turnstile.Busy):
        stall(Cube(pk=99))


def test_a_crowd_at_a_quick_cube_is_served_a_few_at_a_time():
    inside = []

    def visit(_):
        with turnstile.admitted(Cube(pk=1)):
            inside.append(1)
            sleep(0.01)
            company = len(inside)
            inside.pop()
        return company

    with ThreadPoolExecutor(16) as threads:
        assert max(threads.map(visit, range(16))) <= turnstile.MOST_FOR_A_CUBE
