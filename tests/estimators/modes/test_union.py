"""Runs that saw known parts of a posterior pool to its known mass."""

import numpy as np
import pytest

from mevid.estimators.modes.union import Sightings, find_sightings, jackknife_error
from mevid.estimators.recycling.weighted_sample import WeightedSample

CENTRES = {"a": [0, 50], "mirror of a": [50, 0], "b": [100, 200]}
MASSES = {"a": 1.0, "mirror of a": 1.0, "b": 0.25}


def pooled_z(seen_by_each_run, groups=None):
    rng, positions, weights = np.random.default_rng(0), [], []
    for seen in seen_by_each_run:
        names = np.repeat(seen, 120 // len(seen))
        positions.append(rng.normal([CENTRES[name] for name in names]))
        weights.append([MASSES[name] * len(seen) / 120 for name in names])
    weights = np.array(weights)
    sample = WeightedSample(np.array(positions), 0 * weights, np.log(weights), 1 + 0 * weights)
    sightings = find_sightings(sample, 1.0, np.ones(2), groups)
    return weights.sum(axis=1) @ sightings.coefficients.sum(axis=1)


@pytest.mark.parametrize(
    ("runs", "mass"),
    [
        ([["a"]] * 3, 1),
        ([["a"], ["mirror of a"]], 2),
        ([["a"], ["a"], ["a"], ["b"]], 1.25),
        ([["a", "b"], ["a"], ["mirror of a", "b"]], 2.25),
    ],
)
def test_the_same_mode_is_averaged_and_different_ones_add(runs, mass):
    assert pooled_z(runs) == pytest.approx(mass)


@pytest.mark.parametrize(
    "runs", [[["a", "b"]], [["a", "mirror of a", "b"]], [["a"], ["mirror of a"], ["b"]]]
)
def test_exchangeable_groups_count_each_mirror_image_once(runs):
    assert pooled_z(runs, groups=np.array([[0], [1]])) == pytest.approx(2 * 1.25)


def test_in_one_mode_the_jackknife_is_the_standard_error_of_the_mean():
    z = np.array([0.9, 1.0, 1.3, 0.8])
    error = jackknife_error(np.log(z), Sightings.of_one_mode(4))
    assert error == pytest.approx(z.std(ddof=1) / 2 / z.mean())


def test_a_mode_that_one_run_saw_makes_the_error_large_though_all_values_agree():
    seen = np.eye(2)[[0, 0, 0, 1]]
    assert jackknife_error(np.zeros(4), Sightings(seen, seen, 1)) == pytest.approx(3 / 8)


def test_a_correction_goes_to_the_mode_that_was_only_glimpsed():
    """Both runs know that Z is 2. The second's plain sum has a fifth of one of the two modes."""
    rng = np.random.default_rng(0)
    positions = [rng.normal([CENTRES["a"]] * n + [CENTRES["b"]] * (400 - n)) for n in (200, 1)]
    weights = np.array([[1 / 200] * 400, [0.2] + [1 / 399] * 399])
    sample = WeightedSample(np.array(positions), 0 * weights, np.log(weights), 1 + 0 * weights)
    sightings = find_sightings(sample, 1.0, np.ones(2), plain_share=weights.sum(axis=1) / 2)
    assert 2 * sightings.coefficients.sum() == pytest.approx(2, abs=0.03)
