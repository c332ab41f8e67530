"""A change of variables that brings skewed and heavy-tailed draws closer to a Gaussian."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from mevid.estimators.common.gaussian import Gaussian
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
# Numerical: these bound the cost, keep sinh from overflowing, and keep a logarithm from 0.
_POINTS = 2000
_MOST_EXPONENT = 300
_TINY = 1e-300


@dataclass(frozen=True)
class Warp:
    """z = asinh((x - centre) / scale) on some parameters: a logarithm far from the centre.

    This is the transformation of Johnson's S_U distributions (1949, Biometrika 36, 149). Points are
    (point, parameter). `centre` and `scale` have an entry for each index in `parameters`.
    """

    parameters: list[int]
    centre: Array
    scale: Array

    def forward(self, points: Array) -> tuple[Array, Array]:
        """The warped points, and log |dz/dx| at each."""
        warped, reduced = (
            np.array(points, order="F"),
            (points[:, self.parameters] - self.centre) / self.scale,
        )
        warped[:, self.parameters] = np.arcsinh(reduced)
        return warped, -0.5 * np.log1p(reduced**2).sum(axis=1) - np.log(self.scale).sum()

    def backward(self, warped: Array) -> Array:
        points = np.array(warped, order="F")
        bounded = warped[:, self.parameters].clip(-_MOST_EXPONENT, _MOST_EXPONENT)
        points[:, self.parameters] = self.centre + self.scale * np.sinh(bounded)
        return points


NONE = Warp([], np.empty(0), np.empty(0))


def fit(points: Array, effective: float) -> Warp:
    """Warp each parameter where that makes one Gaussian fit all of them clearly better.

    `points` is (draw, parameter), unweighted, and `effective` is their effective sample size. Each
    parameter in turn gets the candidate that is likeliest for it alone. That is kept if it raises
    `_likelihood` by more than 0.02 + 3 / effective. The search is mevid's own.
    """
    points = points[:: 1 + len(points) // _POINTS]
    best, best_likelihood = NONE, _likelihood(NONE, points)
    for parameter, column in enumerate(points.T):
        width = np.ptp(np.percentile(column, [25, 75])) or np.ptp(column) or 1.0
        centres, scales = np.percentile(column, _CANDIDATES[:, 0]), _CANDIDATES[:, 1]
        reduced = (column[:, None] - centres) / (scales * width)
        spreads = np.arcsinh(reduced).std(axis=0) * scales + _TINY
        choice = (np.log(spreads) + 0.5 * np.log1p(reduced**2).mean(axis=0)).argmin()
        candidate = Warp(
            [*best.parameters, parameter],
            np.append(best.centre, centres[choice]),
            np.append(best.scale, scales[choice] * width),
        )
        likelihood = _likelihood(candidate, points)
        if likelihood > best_likelihood + _WORTHWHILE + _CHANCE_GAIN / effective:
            best, best_likelihood = candidate, likelihood
    return best


def _likelihood(warp: Warp, points: Array) -> float:
    """The mean log density of the points if the warped ones are Gaussian, plus d / 2."""
    warped, log_jacobian = warp.forward(points)
    return float(Gaussian.fit(warped).log_peak + log_jacobian.mean())
