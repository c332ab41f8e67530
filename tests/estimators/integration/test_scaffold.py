"""Where a minimum that was left out comes back into play, by Laplace's masses."""

import numpy as np
import pytest

from mevid.estimators.integration.descent import Waypoint
from mevid.estimators.integration.scaffold import reach


def minimum(energy, log_width):
    return Waypoint(np.zeros(1), energy, np.array([[np.exp(-2.0 * log_width)]]))


def test_a_broad_minimum_limits_the_hot_side_and_a_deep_one_the_cold():
    best, broad, deep = minimum(0, -20), minimum(30, -4), minimum(-20, -54)
    assert reach([best]) == pytest.approx((0.6, 2.6))
    # Both are 14 too light, and may gain 8.
    assert reach([best, broad, deep]) == pytest.approx((1 - 8 / 30, 1 + 8 / 20), rel=0.03)
