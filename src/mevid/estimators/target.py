"""The normalised density that Gelfand-Dey compares the posterior with.

It must resemble the posterior and lie inside its support. So a Gaussian mixture is fitted to the
draws, tilted towards their logged density, cut at a low density level and at the walls that the
draws reveal, and normalised by Monte Carlo.
"""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from mevid.estimators import mixture, polynomial
from mevid.estimators.gaussian import Gaussian
from mevid.estimators.mixture import Mixture
from mevid.run import Array

_CUT = 0.01
_FIT_POINTS = 10_000
_MIXTURE_POINTS = 4_000
_MOST_TILT_TERMS = 900
_MOST_AXES_FOR_PAIRS = 24
_POINTS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Target:
    frame: Gaussian
    mixture: Mixture
    """Over points whitened by `frame`."""
    tilt: Array | None
    """A quadratic, added to the mixture's log density."""
    tilt_range: tuple[float, float]
    level: float
    walls: Array
    """(wall, axis): the target lies where walls @ point <= extent."""
    extent: Array
    log_mass: float = 0.0
    mass_variance: float = 0.0
    """That of log_mass."""

    def log_density(self, points: Array) -> Array:
        pieces = np.array_split(points, 1 + len(points) // _POINTS_AT_ONCE)
        values = [np.add(*self._base_and_factor(self.frame.whitened(some))) for some in pieces]
        return np.asarray(np.concatenate(values) + self._log_jacobian - self.log_mass)

    @property
    def _log_jacobian(self) -> float:
        return float(-np.log(np.diag(self.frame.factor)).sum())

    def _base_and_factor(self, standard: Array) -> tuple[Array, Array]:
        """The mixture's log density, and the log of what the target multiplies it by."""
        base = self.mixture.log_density(standard)
        tilt = np.zeros(len(base))
        if self.tilt is not None:
            tilt = polynomial.evaluate(self.tilt, standard, 2).clip(*self.tilt_range)
        inside = (self.walls @ standard.T <= self.extent[:, None]).all(axis=0)
        return base, np.where(inside & (base + tilt > self.level), tilt, -np.inf)

    def normalised(self, count: int, rng: np.random.Generator) -> "Target":
        draws = (
            self.mixture.draw(_POINTS_AT_ONCE, rng) for _ in range(1 + count // _POINTS_AT_ONCE)
        )
        factor = np.exp(np.concatenate([self._base_and_factor(some)[1] for some in draws]))
        mass = factor.mean()
        return replace(
            self, log_mass=np.log(mass), mass_variance=factor.var() / len(factor) / mass**2
        )


def fit(
    points: Array, log_posterior: Array, weight: Array, effective: float, rng: np.random.Generator
) -> Target:
    """Not yet normalised. Raises LinAlgError if the points do not fill their space."""
    thinned = slice(None, None, 1 + len(points) // (_FIT_POINTS + 1))
    some, log_posterior, weight = points[thinned], log_posterior[thinned], weight[thinned]
    # The lowest draws will be cut away, and a heavy tail among them would spoil the fit.
    core = log_posterior >= np.quantile(log_posterior, _CUT / 2)
    frame = Gaussian.fit(some[core], weight[core])
    if (np.diag(frame.factor) < 1e-6 * some[core].std(axis=0)).any():
        raise np.linalg.LinAlgError("one column is a linear function of others")
    standard, log_posterior, weight = frame.whitened(some[core]), log_posterior[core], weight[core]

    few = slice(None, None, 1 + len(standard) // max(_MIXTURE_POINTS, 10 * len(frame.mean) ** 2))
    worth = float(np.clip(3 * effective, 10, len(standard[few])))
    fitted = mixture.fit(np.asfortranarray(standard[few]), weight[few], worth, rng)
    base = fitted.log_density(standard)
    tilt, values = _tilt(standard, log_posterior - base)
    level = float(np.quantile(base + values, _CUT if tilt is not None else 2 * _CUT))
    walls, extent = _walls(frame, points, fitted.draw(20_000, rng), effective)
    return Target(frame, fitted, tilt, (values.min(), values.max()), level, walls, extent)


def _tilt(standard: Array, log_ratio: Array) -> tuple[Array | None, Array]:
    """The quadratic that best makes up the log ratio of posterior to mixture, and its values."""
    count = polynomial.term_count(standard.shape[1], 2)
    if count > min(_MOST_TILT_TERMS, len(np.unique(log_ratio)) / 4):
        return None, np.zeros(len(standard))
    terms = polynomial.monomials(standard, 2)
    coefficients = polynomial.least_squares(terms, log_ratio - log_ratio.mean())
    return coefficients, coefficients @ terms


def _walls(frame: Gaussian, points: Array, drawn: Array, effective: float) -> tuple[Array, Array]:
    """The draws' bounds in each direction in which the mixture spills well past them.

    Besides the axes, differences and sums are tried, for ordered parameters and for shares.
    """
    axes = np.eye(len(frame.mean))
    pairs = list(combinations(axes, 2)) if len(axes) <= _MOST_AXES_FOR_PAIRS else []
    sums = [*(a - b for a, b in pairs), *(a + b for a, b in pairs), axes.sum(axis=0)]
    directions = np.concatenate([axes, sums]) @ frame.factor
    directions = np.concatenate([directions, -directions])
    standard = frame.whitened(points[:: 1 + len(points) // 200_000])
    pieces = np.array_split(standard, 1 + len(standard) // 4096)
    extent = np.max([(directions @ some.T).max(axis=1) for some in pieces], axis=0)
    spill = np.mean(
        [(directions @ s.T > extent[:, None]).mean(axis=1) for s in np.array_split(drawn, 5)],
        axis=0,
    )
    is_axis = np.arange(len(directions)) % (len(directions) // 2) < len(axes)
    is_wall = is_axis | (spill > min(4 / effective, 0.01))
    return directions[is_wall], extent[is_wall]
