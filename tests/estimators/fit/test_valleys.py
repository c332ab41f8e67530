"""Modes are found where there are some, and nowhere else."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mevid.estimators.fit import summaries
from mevid.estimators.fit.valleys import label_modes


def shares(points, effective=None):
    weights = np.full(len(points), 1 / len(points))
    return np.bincount(label_modes(points, weights, effective or len(points)), weights)


def ring(rng, count):
    angle = rng.uniform(0, 2 * np.pi, count)
    return np.column_stack([np.cos(angle), np.sin(angle)]) * rng.normal(1, 0.01, (count, 1))


def funnel(rng, count):
    scale = rng.normal(0, 3, (count, 1))
    return np.hstack([scale, rng.normal(size=(count, 4)) * np.exp(scale / 2)])


ONE_MODE = {
    "gaussian": lambda rng, count: rng.normal(size=(count, 60)),
    "uniform": lambda rng, count: rng.random((count, 5)),
    "cauchy": lambda rng, count: rng.standard_cauchy((count, 5)),
    "log_uniform": lambda rng, count: np.exp(20 * rng.random((count, 3))),
    "discrete": lambda rng, count: np.column_stack([rng.poisson(2, count), rng.random(count)]),
    "derived": lambda rng, count: rng.normal(size=(count, 2)) @ [[1, 0, 1, 0], [0, 1, 1, 0]],
    "ring": ring,
    "funnel": funnel,
}


@pytest.mark.parametrize("name", ONE_MODE)
@pytest.mark.parametrize("count", [5, 60, 400, 4000])
def test_one_mode(name, count):
    for seed in range(3):
        assert len(shares(ONE_MODE[name](np.random.default_rng(seed), count))) == 1


def test_the_repeats_of_a_chain_are_no_modes():
    points = np.repeat(np.random.default_rng(0).normal(size=(100, 3)), 40, axis=0)
    assert len(shares(points, effective=100)) == 1


@settings(max_examples=20)
@given(st.integers(0, 99), st.integers(1, 12), st.lists(st.integers(1, 6), min_size=2, max_size=4))
def test_separate_peaks_have_their_shares(seed, axes, parts):
    rng, sizes = np.random.default_rng(seed), 200 * np.array(parts)
    points = rng.normal(size=(sizes.sum(), axes))
    points[:, 0] += np.repeat(12 * np.arange(len(sizes)), sizes)
    found = shares(points * rng.lognormal(0, 5, axes))
    assert found == pytest.approx(np.sort(sizes)[::-1] / sizes.sum(), abs=0.002)


def test_peaks_side_by_side_along_a_diagonal():
    rng = np.random.default_rng(0)
    along, across = rng.normal(size=2000), rng.normal(np.tile([0, 0.3], 1000), 0.02)
    assert shares(np.column_stack([along + across, along - across])) == pytest.approx([0.5, 0.5])


def test_thinning_keeps_the_moments_of_interleaved_weighted_rows():
    points = np.tile([[0.0], [1.0]], (20_000, 1))
    sample, weights = summaries.thinned(points, np.tile([0.25, 0.75], 20_000) / 20_000, 4000)
    assert len(sample) <= 4000 and weights @ sample == pytest.approx(0.75, abs=0.02)
