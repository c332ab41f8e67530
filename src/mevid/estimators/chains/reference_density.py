"""The normalised density that Gelfand-Dey compares the posterior with.

It must resemble the posterior and lie inside its support. So a Gaussian mixture is fitted to the
warped draws, tilted towards their logged density, cut at a low density level and at the boundaries
that the draws reveal, and normalised by Monte Carlo.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import mixture, warp
from mevid.estimators.chains.mixture import Mixture
from mevid.estimators.chains.warp import Warp
from mevid.estimators.common import polynomial
from mevid.estimators.common.gaussian import Gaussian
from mevid.support.arrays import Array

_CUT = 0.01
_FIT_POINTS = 10_000
_MIXTURE_POINTS = 4_000
_MOST_TILT_TERMS = 900
_MOST_DIMENSIONS_FOR_PAIRS = 24
_POINTS_AT_ONCE = 1 << 14


class Tilt(NamedTuple):
    """A quadratic, held within the values that it takes among the draws."""

    coefficients: Array
    bounds: Array


class Mass(NamedTuple):
    total: float
    variance: float
    """That of the log of `total`."""
    inner_share: float


@dataclass(frozen=True)
class ReferenceDensity:
    warp: Warp
    frame: Gaussian
    mixture: Mixture
    """Over the warped points, whitened by `frame`."""
    tilt: Tilt | None
    """Added to the mixture's log density."""
    cut_level: float
    inner_level: float
    """The denser half of the draws lie above this."""
    normals: Array
    """(boundary, parameter): the reference density lies where normals @ point <= extent."""
    extent: Array

    def log_density(self, points: Array) -> tuple[Array, Array]:
        """Not normalised; and whether each point lies in the inner part."""
        values, inner = [], []
        for some in np.array_split(points, 1 + len(points) // _POINTS_AT_ONCE):
            warped, log_jacobian = self.warp.forward(some)
            height, factor = self._height_and_factor(self.frame.whitened(warped), some)
            values.append(np.where(factor > 0, height + log_jacobian, -np.inf))
            inner.append(height > self.inner_level)
        log_stretch = np.log(np.diag(self.frame.factor)).sum()
        return np.concatenate(values) - log_stretch, np.concatenate(inner)

    def mass(self, count: int, rng: "np.random.Generator") -> Mass:
        sums = []
        for _ in range(1 + count // _POINTS_AT_ONCE):
            standard = self.mixture.draw(_POINTS_AT_ONCE, rng)
            points = self.warp.backward(self.frame.coloured(standard))
            height, factor = self._height_and_factor(standard, points)
            sums.append(
                [factor.mean(), np.mean(factor**2), np.mean(factor * (height > self.inner_level))]
            )
        total, squares, inner = np.mean(sums, axis=0)
        return Mass(total, (squares / total**2 - 1) / (len(sums) * _POINTS_AT_ONCE), inner / total)

    def _height_and_factor(self, standard: Array, points: Array) -> tuple[Array, Array]:
        """The tilted mixture's log density, and the ratio of the reference to the mixture."""
        tilt = _tilted(self.tilt, standard)
        height = self.mixture.log_density(standard) + tilt
        inside = (self.normals @ points.T <= self.extent[:, None]).all(axis=0)
        return height, np.exp(tilt) * (inside & (height > self.cut_level))


def fit(
    points: Array, log_posterior: Array, weight: Array, effective: float, rng: "np.random.Generator"
) -> ReferenceDensity:
    """Warped or not, whichever fits better. Raises LinAlgError if the points are flat."""
    warping = warp.fit(points, effective)
    options = [warp.NONE, warping] if warping.parameters else [warp.NONE]
    fits = [_fit(option, points, log_posterior, weight, effective, rng) for option in options]
    return min(fits, key=lambda pair: pair[1])[0]


def _fit(
    warping: Warp,
    points: Array,
    log_posterior: Array,
    weight: Array,
    effective: float,
    rng: "np.random.Generator",
) -> tuple[ReferenceDensity, float]:
    """The reference density, and the variance of its log ratio to the posterior."""
    thinned = slice(None, None, 1 + len(points) // (_FIT_POINTS + 1))
    warped, log_jacobian = warping.forward(points[thinned])
    log_density = log_posterior[thinned] - log_jacobian
    # The lowest draws will be cut away, and a far tail among them would spoil the fit.
    kept = log_density >= np.quantile(log_density, _CUT / 2)
    warped, log_density, weight = warped[kept], log_density[kept], weight[thinned][kept]
    frame = Gaussian.fit(warped, weight)
    if (np.diag(frame.factor) < 1e-6 * warped.std(axis=0)).any():
        raise np.linalg.LinAlgError("one column is a linear function of others")
    standard = frame.whitened(warped)

    few = slice(None, None, 1 + len(standard) // max(_MIXTURE_POINTS, 10 * len(frame.mean) ** 2))
    worth = float(np.clip(3 * effective, 10, len(standard[few])))
    fitted = mixture.fit(np.asfortranarray(standard[few]), warped[few], weight[few], worth, rng)
    base = fitted.log_density(standard)
    tilt = _fit_tilt(standard, log_density - base)
    height = base + _tilted(tilt, standard)
    cut, inner = np.quantile(height, [2 * _CUT if tilt is None else _CUT, 0.5])
    drawn = warping.backward(frame.coloured(fitted.draw(20_000, rng)))
    reference = ReferenceDensity(
        warping, frame, fitted, tilt, cut, inner, *_boundaries(points, drawn, effective)
    )
    return reference, float(np.var(height - log_density))


def _fit_tilt(standard: Array, log_ratio: Array) -> Tilt | None:
    """The quadratic that best makes up the log ratio of the posterior to the mixture."""
    count = polynomial.term_count(standard.shape[1], 2)
    if count > min(_MOST_TILT_TERMS, np.count_nonzero(np.diff(log_ratio)) / 4):
        return None
    terms = polynomial.monomials(standard, 2)
    coefficients = polynomial.least_squares(terms, log_ratio - log_ratio.mean())
    return Tilt(coefficients, np.quantile(coefficients @ terms, [0, 0.998]))


def _tilted(tilt: Tilt | None, standard: Array) -> Array:
    if tilt is None:
        return np.zeros(len(standard))
    return polynomial.evaluate(tilt.coefficients, standard, 2).clip(*tilt.bounds)


def _boundaries(points: Array, drawn: Array, effective: float) -> tuple[Array, Array]:
    """The draws' bounds in each direction in which the mixture spills well past them.

    Besides single parameters, differences and sums are tried, for orderings and for shares.
    """
    unit_vectors = np.eye(points.shape[1])
    pairs = (
        list(combinations(unit_vectors, 2))
        if len(unit_vectors) <= _MOST_DIMENSIONS_FOR_PAIRS
        else []
    )
    sums = [*(a - b for a, b in pairs), *(a + b for a, b in pairs), unit_vectors.sum(axis=0)]
    directions = np.concatenate([unit_vectors, -unit_vectors, sums, np.negative(sums)])
    points = points[:: 1 + len(points) // 200_000]
    extent = np.max([(directions @ some.T).max(axis=1) for some in _pieces(points)], axis=0)
    spill = sum(
        (directions @ some.T > extent[:, None]).sum(axis=1) for some in _pieces(drawn)
    ) / len(drawn)
    is_boundary = (np.arange(len(directions)) < 2 * len(unit_vectors)) | (
        spill > min(4 / effective, 0.01)
    )
    return directions[is_boundary], extent[is_boundary]


def _pieces(points: Array) -> list[Array]:
    return np.array_split(points, 1 + len(points) // 4096)
