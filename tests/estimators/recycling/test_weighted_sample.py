"""The weighted sample against the exact sums of the proposals that it stands for."""

from functools import reduce

import numpy as np
import pytest
from scipy.special import logsumexp

from mevid.estimators.recycling import weighted_sample

POINTS = np.random.default_rng(0).uniform(-1, 1, (40_000, 2))
ROWS = np.column_stack([np.square(POINTS).sum(axis=1), POINTS])
WEIGHT = np.full(len(ROWS), 4 / len(ROWS))


def drawn(seed, rows=ROWS, batches=4):
    rng = np.random.default_rng(seed)
    parts = (
        weighted_sample.nominate(rows[i::batches], WEIGHT[: len(rows)][i::batches], rng)
        for i in range(batches)
    )
    return weighted_sample.finish(reduce(weighted_sample.merge, parts), log_unit=0)


@pytest.mark.parametrize("beta", [0, 3, 100, 3000])
def test_it_is_unbiased_and_precise_at_every_beta(beta):
    exact = logsumexp(-beta * ROWS[:, 0], b=WEIGHT)
    samples = [drawn(seed) for seed in range(30)]
    ratios = np.exp([logsumexp(one.log_weight - beta * one.f) - exact for one in samples])
    assert ratios.std() < 0.1
    assert abs(ratios.mean() - 1) <= 3 * ratios.std() / np.sqrt(30) + 1e-9


def test_it_is_small_and_begins_with_the_lowest_point():
    sample = drawn(0)
    assert sample.position.shape == (weighted_sample.SIZE, 2)
    np.testing.assert_array_equal(sample.position[0], POINTS[ROWS[:, 0].argmin()])


def test_few_proposals_are_all_kept_with_their_own_weights():
    sample = drawn(0, ROWS[:200])
    np.testing.assert_array_equal(sample.f, np.sort(ROWS[:200, 0]))
    np.testing.assert_allclose(np.exp(sample.log_weight), WEIGHT[:200])
