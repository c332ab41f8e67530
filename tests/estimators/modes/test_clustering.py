"""Modes are told apart, and no mode is split, whatever its size against the step."""

import numpy as np
import pytest

from mevid.estimators.modes.clustering import label_modes


@pytest.mark.parametrize("dimension", [1, 3, 10])
@pytest.mark.parametrize("width", [0.01, 1, 100])
@pytest.mark.parametrize("runs", [2, 40])
def test_gaussian_modes(dimension, width, runs):
    rng = np.random.default_rng(0)
    run = np.repeat(np.arange(runs), 100)
    # The first run holds both modes, and each of the others one.
    mode = np.where(run == 0, rng.integers(2, size=len(run)), run % 2)
    widths = width * np.geomspace(1, 0.01, dimension)
    points = rng.normal(0, widths, (len(run), dimension)) + mode[:, None] * 30 * max(width, 1)
    labels = label_modes(points, np.ones(len(run)), run)
    np.testing.assert_array_equal(labels == labels[0], mode == mode[0])
    assert labels.max() == 1
