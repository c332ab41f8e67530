import numpy as np
from power_runs import exact_stones

from mevid.estimators.power.start_up import burn_ins

STONES = exact_stones(np.ones(50), 1000, correlation=0.7)


def test_settled_stones_lose_next_to_nothing():
    assert np.mean(burn_ins(STONES)) < 5


def test_a_start_up_is_cut_from_its_stone_alone():
    start_up = 1000 * np.exp(-np.arange(1000) / 20)
    first, *others = burn_ins([STONES[0] - start_up, *STONES[1:]])
    assert start_up[first] < 0.1 * STONES[0].std() and first < 400
    assert np.mean(others) < 5


def test_what_many_stones_show_is_cut_from_all():
    stones = STONES.copy()
    stones[:20, :30] += 100
    assert min(burn_ins(stones)) >= 30
