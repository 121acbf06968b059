import time
from concurrent.futures import ThreadPoolExecutor

from tracker.common.sharing import SharedRun


def test_a_lone_caller_never_waits_for_company():
    rounds = []
    shared, began = SharedRun(rounds.append, patience=60), time.monotonic()
    for number in range(3):
        shared([number])
    assert rounds == [[0], [1], [2]]
    assert time.monotonic() - began < 60


def test_callers_who_keep_coming_back_end_up_in_one_round_and_lose_nothing():
    rounds = []
    shared = SharedRun(lambda work: (rounds.append(work), time.sleep(0.01)), patience=0.5)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda caller: [shared([(caller, turn)]) for turn in range(20)], range(4)))
    assert sorted(each for work in rounds for each in work) == [(c, turn) for c in range(4) for turn in range(20)]
    assert sum(len(work) == 4 for work in rounds) >= 10
