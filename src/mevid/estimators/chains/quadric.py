"""An oblique or curved boundary of a posterior's support, learnt from where its draws stop.

The draws are modelled as those of a density q behind a gate,

    q(x) sigmoid(-f(x)) / constant

where f is a quadratic. Maximum likelihood makes f steep along a hard boundary that q spills over.
The method is mevid's own. Points are (point, parameter).
"""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common import polynomial
from mevid.estimators.common.gaussian import Gaussian
from mevid.estimators.common.logspace import logsumexp, normalised
from mevid.support.arrays import Array

# Numerical: these bound the cost. With more parameters f is linear, and then there is none.
_MOST_PARAMETERS_FOR_CURVES, _MOST_PARAMETERS = 10, 40
_POINTS = 4000
_MOST_STEPS = 30
_STEP_LENGTHS = np.array([2, 1, 1 / 2, 1 / 8, 1 / 32])
_CONVERGED = 1e-5
# A convention: the fit needs this many effective draws for each term.
_DRAWS_PER_TERM = 10
# A convention: a gate is sought if the means of the terms differ by this many times what chance
# gives, in squared distance.
_LEAST_DISCREPANCY = 3
# A convention: at first the gate is half shut at this quantile of the draws.
_START_QUANTILE = 0.95


class Quadric(NamedTuple):
    """The space where a polynomial of the whitened point is at most 0."""

    frame: Gaussian
    degree: int
    coefficients: Array

    def at(self, points: Array) -> Array:
        return polynomial.evaluate(self.coefficients, self.frame.whitened(points), self.degree)

    def widened_to(self, points: Array) -> Quadric:
        """The same shape, through the furthest of the points."""
        coefficients = self.coefficients.copy()
        # The margin keeps that point inside whatever the rounding.
        coefficients[0] -= np.max(values := self.at(points)) + 1e-9 * np.ptp(values)
        return self._replace(coefficients=coefficients)


def can_fit(dimension: int, effective: float) -> bool:
    terms = polynomial.term_count(dimension, _degree(dimension))
    return dimension <= _MOST_PARAMETERS and _DRAWS_PER_TERM * terms <= effective


def _degree(dimension: int) -> int:
    return 2 if dimension <= _MOST_PARAMETERS_FOR_CURVES else 1


def fit(points: Array, drawn: Array, effective: float) -> Quadric | None:
    """A boundary around `points`, the posterior's draws. None if `drawn`, from q, are like them."""
    degree = _degree(points.shape[1])
    frame = Gaussian.fit(points)
    real, proposed = (
        polynomial.monomials(frame.whitened(some[:: 1 + len(some) // _POINTS]), degree)
        for some in (points, drawn)
    )
    gap = proposed.mean(axis=1) - real.mean(axis=1)
    direction = np.linalg.lstsq(np.cov(proposed), gap)[0]
    chance = len(real) * (1 / min(effective, real.shape[1]) + 1 / proposed.shape[1])
    if not gap @ direction > _LEAST_DISCREPANCY * chance:
        return None
    start = direction / (direction @ real).std()
    start[0] -= np.quantile(start @ real, _START_QUANTILE)
    # A quadratic that has found a plane can open again far beyond it, so planes are tried too.
    counts = {one: polynomial.term_count(points.shape[1], one) for one in range(1, degree + 1)}
    found = [
        Quadric(frame, one, _maximised(start[:n], real[:n], proposed[:n])).widened_to(points)
        for one, n in counts.items()
    ]
    return max(found, key=lambda one: np.mean(one.at(drawn) > 0))


def _maximised(coefficients: Array, real: Array, proposed: Array) -> Array:
    """By Fisher's scoring. The tables are (term, point)."""

    def log_open(gates: Array, terms: Array) -> Array:
        values = gates @ terms
        return np.asarray(-np.maximum(values, 0) - np.log1p(np.exp(-np.abs(values))))

    previous = -np.inf
    for _ in range(_MOST_STEPS):
        log_passing = log_open(coefficients, proposed)
        scores, passing = proposed * -np.expm1(log_passing), normalised(log_passing)
        expected = scores @ passing
        information = (scores * passing) @ scores.T - np.outer(expected, expected)
        observed = real @ -np.expm1(log_open(coefficients, real)) / real.shape[1]
        step = np.linalg.lstsq(information, expected - observed)[0]
        tried = coefficients + _STEP_LENGTHS[:, None] * step
        likelihood = log_open(tried, real).mean(axis=1)
        likelihood -= logsumexp(log_open(tried, proposed))
        if not likelihood.max() > previous + _CONVERGED:
            break
        coefficients, previous = tried[likelihood.argmax()], likelihood.max()
    return coefficients
