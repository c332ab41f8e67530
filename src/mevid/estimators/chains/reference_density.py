"""The normalised density that Gelfand-Dey compares the posterior with.

It must resemble the posterior and lie inside its support, with lighter tails. The construction is
mevid's own. With z the warped and whitened point x (`warp`):

    height(z) = log mixture(z) + tilt(z)
    h(x)      = exp(height(z)) |dz/dx| / C,  if height(z) > cut and x is inside the boundaries

and h is 0 elsewhere. `mixture` is Gaussian, `tilt` corrects it towards the logged density, the cut
leaves out the lowest 1% or 2% of the draws, and `boundaries` are the flat ones that the draws
reveal. C is found by Monte Carlo. Points are (point, parameter).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import boundaries, mixture, tilt, warp
from mevid.estimators.chains.mixture import Mixture
from mevid.estimators.chains.tilt import Tilt
from mevid.estimators.chains.warp import Warp
from mevid.estimators.common.gaussian import Gaussian
from mevid.support.arrays import Array

# Tuned on benchmarks/chain_problems.py: the share of the draws that lie below the cut. A larger
# share wastes draws, and a smaller one lets in the tails, where the ratio to the posterior is wild.
_CUT = 0.01
_CUT_WITHOUT_TILT = 0.02
# The lowest draws will be cut away, and a far tail among them would spoil the fit.
_LEFT_OUT_OF_FIT = 0.005
# Tuned on benchmarks/chain_problems.py: the mixture's BIC counts this many times the slowest
# parameter's effective sample size, but at least the fewest and at most the number of draws.
_WORTH_PER_EFFECTIVE = 3
_LEAST_WORTH = 10

# A convention: the inner part holds this share of the draws.
_INNER_SHARE = 0.5
# Numerical: these bound the cost. The mixture is fitted to more points if 10 d^2 is more.
_FIT_POINTS = 10_000
_MIXTURE_POINTS = 4_000
_MIXTURE_POINTS_PER_COVARIANCE = 10
_SPILL_POINTS = 20_000
_POINTS_AT_ONCE = 1 << 14
# Numerical: a column is a linear function of others if they leave only this share of its spread.
_COLLINEAR = 1e-6


class Mass(NamedTuple):
    total: float
    """C"""
    variance: float
    """That of the log of `total`."""
    inner_share: float
    """The share of C that lies in the inner part."""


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
        """log(C h), and whether each point lies in the inner part."""
        values, inner = [], []
        for some in np.array_split(points, 1 + len(points) // _POINTS_AT_ONCE):
            warped, log_jacobian = self.warp.forward(some)
            height, factor = self._height_and_factor(self.frame.whitened(warped), some)
            values.append(np.where(factor > 0, height + log_jacobian, -np.inf))
            inner.append(height > self.inner_level)
        log_stretch = np.log(np.diag(self.frame.factor)).sum()
        return np.concatenate(values) - log_stretch, np.concatenate(inner)

    def mass(self, count: int, rng: "np.random.Generator") -> Mass:
        """C = the mean of exp(tilt) [h > 0] over more than `count` draws from the mixture."""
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
        log_factor = tilt.evaluate(self.tilt, standard)
        height = self.mixture.log_density(standard) + log_factor
        inside = (self.normals @ points.T <= self.extent[:, None]).all(axis=0)
        return height, np.exp(log_factor) * (inside & (height > self.cut_level))


def fit(
    points: Array, log_posterior: Array, weight: Array, effective: float, rng: "np.random.Generator"
) -> ReferenceDensity:
    """Warped or not, whichever leaves the least variance in log(h / posterior) at the draws.

    `points` is (draw, parameter), `log_posterior` and `weight` are (draw), and `effective` is the
    effective sample size. Raises LinAlgError if the points are flat.
    """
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
    kept = log_density >= np.quantile(log_density, _LEFT_OUT_OF_FIT)
    warped, log_density, weight = warped[kept], log_density[kept], weight[thinned][kept]
    frame = Gaussian.fit(warped, weight)
    if (np.diag(frame.factor) < _COLLINEAR * warped.std(axis=0)).any():
        raise np.linalg.LinAlgError("one column is a linear function of others")
    standard = frame.whitened(warped)

    most = max(_MIXTURE_POINTS, _MIXTURE_POINTS_PER_COVARIANCE * len(frame.mean) ** 2)
    few = slice(None, None, 1 + len(standard) // most)
    worth = float(np.clip(_WORTH_PER_EFFECTIVE * effective, _LEAST_WORTH, len(standard[few])))
    fitted = mixture.fit(np.asfortranarray(standard[few]), warped[few], weight[few], worth, rng)
    base = fitted.log_density(standard)
    tilting = tilt.fit(standard, log_density - base)
    height = base + tilt.evaluate(tilting, standard)
    cut_share = _CUT_WITHOUT_TILT if tilting is None else _CUT
    cut, inner = np.quantile(height, [cut_share, 1 - _INNER_SHARE])
    drawn = warping.backward(frame.coloured(fitted.draw(_SPILL_POINTS, rng)))
    normals, extent = boundaries.find(points, drawn, effective)
    reference = ReferenceDensity(warping, frame, fitted, tilting, cut, inner, normals, extent)
    return reference, float(np.var(height - log_density))
