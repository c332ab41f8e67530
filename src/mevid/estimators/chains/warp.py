"""A change of variables that brings skewed and heavy-tailed draws closer to a Gaussian."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from mevid.estimators.common.gaussian import Gaussian
from mevid.support.arrays import Array

# Pairs of a percentile and a scale in interquartile ranges. A sharp bend suits only an edge.
_CANDIDATES = np.array(
    [*product((0, 100), (0.003, 0.03, 0.3, 1, 3)), *product((10, 50, 90), (0.3, 1, 3))]
)
_WORTHWHILE = 0.02
_POINTS = 2000


@dataclass(frozen=True)
class Warp:
    """z = asinh((x - centre) / scale) on some parameters: a logarithm far from the centre."""

    parameters: list[int]
    centre: Array
    scale: Array

    def forward(self, points: Array) -> tuple[Array, Array]:
        """The warped points, and the log of the Jacobian at each."""
        warped, reduced = (
            np.array(points, order="F"),
            (points[:, self.parameters] - self.centre) / self.scale,
        )
        warped[:, self.parameters] = np.arcsinh(reduced)
        return warped, -0.5 * np.log1p(reduced**2).sum(axis=1) - np.log(self.scale).sum()

    def backward(self, warped: Array) -> Array:
        points = np.array(warped, order="F")
        points[:, self.parameters] = self.centre + self.scale * np.sinh(
            warped[:, self.parameters].clip(-300, 300)
        )
        return points


NONE = Warp([], np.empty(0), np.empty(0))


def fit(points: Array, effective: float) -> Warp:
    """Warp each parameter where that makes one Gaussian fit all of them clearly better."""
    points = points[:: 1 + len(points) // _POINTS]
    best = NONE
    for parameter, column in enumerate(points.T):
        width = np.ptp(np.percentile(column, [25, 75])) or np.ptp(column) or 1.0
        centres, scales = np.percentile(column, _CANDIDATES[:, 0]), _CANDIDATES[:, 1]
        reduced = (column[:, None] - centres) / (scales * width)
        spreads = np.arcsinh(reduced).std(axis=0) * scales + 1e-300
        choice = (np.log(spreads) + 0.5 * np.log1p(reduced**2).mean(axis=0)).argmin()
        candidate = Warp(
            [*best.parameters, parameter],
            np.append(best.centre, centres[choice]),
            np.append(best.scale, scales[choice] * width),
        )
        if _likelihood(candidate, points) > _likelihood(best, points) + _WORTHWHILE + 3 / effective:
            best = candidate
    return best


def _likelihood(warp: Warp, points: Array) -> float:
    warped, log_jacobian = warp.forward(points)
    return float(Gaussian.fit(warped).log_peak + log_jacobian.mean())
