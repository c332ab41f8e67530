"""Whether the walkers had reached a minimum of f, or were still descending when the run ended."""

import numpy as np

from mevid.support.arrays import Array

# A convention: the gradient is fitted to this many of the lowest points.
_SLOPE_POINTS = 200
# A convention: a proposal is near the lowest point if its squared distance, in steps, is below
# 16 + 4 d. One Gaussian step has a mean squared length of d.
_NEAR_SQUARED = 16
_NEAR_SQUARED_PER_DIMENSION = 4
# A convention: a proposal has passed the lowest point if it lies this many steps downhill of it.
_LEAST_OVERSHOOT = 0.5
# Numerical: a larger f could overflow when it is squared.
LARGEST_F = 1e100


def is_enclosed(lowest: Array, f: Array, fair: Array) -> bool:
    """Whether any proposal went on downhill past the lowest point. The rule is mevid's own.

    If none did, most of the mass may lie further on. Downhill is minus the gradient of a plane
    fitted to the lowest points. At a boundary, the proposals that crossed it count.

    `lowest` holds the points of least `f` in order, and `fair` a sample of all proposals. Both are
    (point, parameter), in steps from the lowest point.
    """
    near, f = lowest[:_SLOPE_POINTS], f[:_SLOPE_POINTS]
    slope = np.linalg.lstsq(near - near.mean(axis=0), (f - f[0]).clip(max=LARGEST_F))[0]
    points = np.concatenate([lowest, fair])
    squared_radius = _NEAR_SQUARED + _NEAR_SQUARED_PER_DIMENSION * points.shape[1]
    points = points[np.square(points).sum(axis=1) < squared_radius]
    return bool((points @ -slope >= np.linalg.norm(slope) * _LEAST_OVERSHOOT).any())
