"""A change of variable that brings a skewed or heavy-tailed parameter closer to a Gaussian."""

from itertools import product
from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

# Tuned on benchmarks/chain_problems.py: the warps that are tried, as pairs of a percentile for the
# centre and a scale in interquartile ranges. A sharp bend suits only an edge.
_CANDIDATES = np.array(
    [*product((0, 100), (0.003, 0.03, 0.3, 1, 3)), *product((10, 50, 90), (0.3, 1, 3))]
)
# Tuned on benchmarks/chain_problems.py: a warp must raise the mean log likelihood by this, and by
# this over the effective sample size for what chance gives.
_WORTHWHILE = 0.02
_CHANCE_GAIN = 3
# Numerical: these bound the cost, and keep sinh from overflowing.
_POINTS = 2000
_MOST_EXPONENT = 300


class Warp(NamedTuple):
    """z = asinh((x - centre) / scale), which is a logarithm far from the centre.

    This is the transformation of Johnson's S_U distributions (1949, Biometrika 36, 149).
    """

    centre: float
    scale: float

    def forward(self, values: Array) -> Array:
        return np.asarray(np.arcsinh((values - self.centre) / self.scale))

    def log_slope(self, values: Array) -> Array:
        """log dz/dx"""
        return np.asarray(-np.log(np.hypot(values - self.centre, self.scale)))

    def backward(self, warped: Array) -> Array:
        return np.asarray(
            self.centre + self.scale * np.sinh(warped.clip(-_MOST_EXPONENT, _MOST_EXPONENT))
        )


def fit(values: Array, effective: float) -> Warp | None:
    """The candidate under which a Gaussian fits best, or None if that gains too little.

    `values` is (draw), and `effective` is their effective sample size. The search is mevid's own.
    """
    least_gain = _WORTHWHILE + _CHANCE_GAIN / effective
    squares = (standard := (values - values.mean()) / values.std()) ** 2
    # This approximates the most that any change of variable could gain, and costs far less.
    if np.mean(squares * standard) ** 2 / 12 + (np.mean(squares**2) - 3) ** 2 / 48 < least_gain / 2:
        return None
    width = np.ptp(np.percentile(values, [25, 75])) or np.ptp(values)
    warps = list(
        map(Warp, np.percentile(values, _CANDIDATES[:, 0]), _CANDIDATES[:, 1] * width, strict=True)
    )
    if values.min() > 0:
        # This is the plain logarithm, at all the draws.
        warps.append(Warp(0, values.min()))
    values = values[:: 1 + len(values) // _POINTS]
    gains = [
        np.log(values.std() / one.forward(values).std()) + one.log_slope(values).mean()
        for one in warps
    ]
    return warps[int(np.argmax(gains))] if max(gains) > least_gain else None
