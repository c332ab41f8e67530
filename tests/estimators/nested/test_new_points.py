"""Each score is standard normal for sound runs, and large for the fault that it looks for."""

import numpy as np
import pytest

from benchmarks.nested_problems import RADIAL, exact_run
from mevid.estimators.nested import live_points, new_points

AXES = 10


def lives(name, seed, **options):
    values, births = exact_run(RADIAL[name], seed, live=40, **options)
    return values, births, live_points.count_live(values, births)


def positions(values, births, seed, memory):
    """On the spheres of `gaussian10`. A new point keeps some of the direction of a live one."""
    rng = np.random.default_rng(seed)
    directions = rng.standard_normal((len(values), AXES))
    for point in births.argsort()[40:]:
        parent = rng.choice(np.flatnonzero((births < births[point]) & (values > births[point])))
        directions[point] = memory * directions[parent] + (1 - memory**2) ** 0.5 * directions[point]
    return directions * np.sqrt(-values / np.square(directions).sum(axis=1))[:, None]


def is_standard(scores):
    return abs(np.mean(scores)) < 0.55 and 0.65 < np.std(scores) < 1.35


@pytest.mark.parametrize("name", ["gaussian2", "terraces"])
def test_lifetimes(name):
    assert is_standard([new_points.score_of_lifetimes(*lives(name, seed)) for seed in range(30)])


def test_lifetimes_show_a_bias_of_either_sign():
    assert new_points.score_of_lifetimes(*lives("gaussian10", 0, bias=1.4)) > 3
    assert new_points.score_of_lifetimes(*lives("gaussian10", 0, bias=0.7)) < -3


def test_ranks():
    rng, live = np.random.default_rng(0), np.tile([2.0, 5, 50], 300)
    assert is_standard([new_points.score_of_ranks(rng.integers(live), live) for _ in range(50)])
    assert new_points.score_of_ranks(rng.integers(live) * (rng.random(900) > 0.15), live) < -3


def test_kinship():
    def score(seed, memory):
        run = lives("gaussian10", seed)
        return new_points.score_of_kinship(*run, positions(*run[:2], seed, memory))

    assert is_standard([score(seed, 0) for seed in range(20)])
    assert sum(score(seed, 0.95) for seed in range(9)) / 9**0.5 > 3


def test_kinship_ignores_units_and_columns_that_add_nothing():
    run = lives("gaussian10", 0)
    x = positions(*run[:2], 0, 0.9)
    more = np.column_stack([x * np.geomspace(1e-9, 1e9, AXES), x[:, 0] + x[:, 1], 0 * x[:, 0]])
    assert new_points.score_of_kinship(*run, more) == pytest.approx(
        new_points.score_of_kinship(*run, x), abs=0.2
    )
    assert np.isnan(new_points.score_of_kinship(*run, x[:, :0]))
