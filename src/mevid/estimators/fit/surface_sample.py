"""A sample of the posterior from a surface fitted to f, where the proposals there are too few."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import normalised
from mevid.estimators.recycling import levels, surface, surface_integral
from mevid.support.arrays import Array

# Derived: in a Gaussian peak, beta (f - least f) has a mean and a variance of d / 2. Less than a
# thousandth of the mass lies beyond the mean by more than this many deviations, plus as many nats.
_DEVIATIONS = 3.5
# A convention: fits are tried on these multiples of the fewest points that cover the posterior.
_WIDENINGS = (1, 2, 4)
# A convention: as in `levels`, a polynomial is trusted over this share of its points.
_SHARE_BELOW_CEILING = 0.7
# A convention: this many points for each stage and replicate give some thousands of effective ones.
_POINTS = 400


class SurfaceSample(NamedTuple):
    points: Array
    weights: Array
    misfit: float
    """The likely error of the log density, in the mean over the posterior."""


def draw(
    points: Array, f: Array, beta: float, allowed: Callable[[Array], Array]
) -> SurfaceSample | None:
    """From the best of a few fits to (point, parameter), which are in order of rising f."""
    half = points.shape[1] / 2
    top = f[0] + (half + _DEVIATIONS * (1 + np.sqrt(half))) / beta
    fewest = max(surface.fewest_points(points.shape[1]), f.searchsorted(top) / _SHARE_BELOW_CEILING)
    counts = {int(fewest * factor) for factor in _WIDENINGS if fewest * factor <= len(f)}
    samples = (_from_lowest(points[:count], f[:count], beta, allowed) for count in sorted(counts))
    return min(filter(None, samples), key=lambda sample: sample.misfit, default=None)


def _from_lowest(
    points: Array, f: Array, beta: float, allowed: Callable[[Array], Array]
) -> SurfaceSample | None:
    ceiling = float(f[int(_SHARE_BELOW_CEILING * len(f))])
    every = 1 + len(f) // levels.FIT_POINTS
    if not (fitted := surface.fit(points[::every], f[::every], ceiling)):
        return None
    drawn = surface_integral.sample(fitted, allowed, beta, _POINTS, np.random.default_rng(0))
    if not len(drawn.value):
        return None
    weights = normalised(np.log(drawn.weight) - beta * drawn.value)
    return SurfaceSample(drawn.position, weights, float(beta * weights @ drawn.uncertainty))
