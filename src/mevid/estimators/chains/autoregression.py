"""A change of variables that straightens funnels and bends.

The parameters are put in order, and each is standardised by regressions on those before it:

    z[j] = (warp(x[j]) - mean(earlier)) / exp(log_width(earlier))

The Jacobian is triangular, so the map has an exact inverse and an exact determinant. `mean` and
`log_width` are polynomials of a few terms in the earlier parameters and in their warped forms. The
choice of the order and of the terms is mevid's own. Points are (point, parameter).
"""

from dataclasses import dataclass
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import stepwise, warp
from mevid.estimators.chains.warp import Warp
from mevid.estimators.common import polynomial
from mevid.support.arrays import Array

# Numerical: these bound the cost. A parameter has the earlier ones to which it is most related as
# its parents, and the first few of those enter products and cubes too.
_POINTS = 4000
_MOST_PARAMETERS_FOR_ORDERS = 12
_MOST_PARENTS, _LEADING_PARENTS = 10, 2
# Numerical: past this many parameters, only those that show a need are fitted, on fewer parents.
_MOST_PARAMETERS_IN_FULL = 40
_MOST_PARENTS_OF_MANY = 3
# Derived: among a million pairs of unrelated parameters, few correlations reach 5 standard errors.
_SIGNIFICANT = 5
# Numerical: the mean and the width are fitted in turn, and the width by Fisher's scoring, whose
# steps are bounded so that an outlier cannot throw it off.
_ROUNDS = 3
_SCORING_STEPS = 5
_LARGEST_SCORE = 8
# Numerical: this share of the typical residual keeps the logarithm of a small one finite.
_RESIDUAL_FLOOR = 0.01


class _Input(NamedTuple):
    """A parameter as a regression sees it: warped or not, and between -1 and 1 at the draws."""

    parameter: int
    warp: Warp | None
    low: float
    high: float

    @classmethod
    def of(cls, parameter: int, warping: Warp | None, points: Array) -> _Input:
        values = _warped(points[:, parameter], warping)
        return cls(parameter, warping, values.min(), values.max())

    def at(self, points: Array) -> Array:
        """It is held at its ends beyond the draws, where a polynomial would run wild."""
        values = _warped(points[:, self.parameter], self.warp).clip(self.low, self.high)
        return np.asarray((2 * values - self.low - self.high) / (self.high - self.low))


_Term = tuple[_Input, ...]


class _Regression(NamedTuple):
    terms: list[_Term]
    """Each is a product of inputs. The first is the empty one, which is 1."""
    coefficients: Array

    def at(self, points: Array) -> Array:
        return np.asarray(self.coefficients @ _values(self.terms, points))


class _Conditional(NamedTuple):
    parameter: int
    warp: Warp | None
    mean: _Regression
    log_width: _Regression

    @property
    def is_linear(self) -> bool:
        are_plain = all(len(term) == 1 and not term[0].warp for term in self.mean.terms[1:])
        return are_plain and not self.warp and len(self.log_width.terms) == 1

    def forward(self, points: Array) -> tuple[Array, Array]:
        """z[j], and log dz[j]/dx[j]."""
        values, log_width = points[:, self.parameter], self.log_width.at(points)
        standard = (_warped(values, self.warp) - self.mean.at(points)) * np.exp(-log_width)
        return standard, (self.warp.log_slope(values) if self.warp else 0) - log_width


@dataclass(frozen=True)
class Autoregression:
    conditionals: tuple[_Conditional, ...] = ()
    """In order. A parameter that has none stays as it is."""

    def forward(self, points: Array) -> tuple[Array, Array]:
        """The changed points, and log |dz/dx| at each."""
        changed, log_jacobian = np.array(points, order="F"), np.zeros(len(points))
        for one in self.conditionals:
            changed[:, one.parameter], log_slope = one.forward(points)
            log_jacobian += log_slope
        return changed, log_jacobian

    def backward(self, changed: Array) -> Array:
        points = np.array(changed, order="F")
        for one in self.conditionals:
            width = np.exp(one.log_width.at(points))
            values = one.mean.at(points) + width * changed[:, one.parameter]
            points[:, one.parameter] = one.warp.backward(values) if one.warp else values
        return points


def fit(points: Array, effective: float) -> Autoregression:
    """For draws of equal weight with that effective size. It is empty if a linear map would do."""
    points = np.asfortranarray(points[:: 1 + len(points) // (_POINTS + 1)])
    effective = float(np.clip(effective, 2, len(points)))
    warps = [warp.fit(column, effective) for column in points.T]
    inputs = [
        [_Input.of(parameter, form, points) for form in dict.fromkeys([None, warping])]
        for parameter, warping in enumerate(warps)
    ]
    dependence = _dependence(np.array([forms[-1].at(points) for forms in inputs]))
    # Parameters that lead come first. A bend or a funnel can look like the other from its far
    # end, and models are often written with their leading parameters first. So three are tried.
    leads = [dependence.on_width.sum(axis=0), dependence.on_mean.sum(axis=0), np.zeros(len(warps))]
    leads = leads if len(warps) <= _MOST_PARAMETERS_FOR_ORDERS else [leads[0] + leads[1]]
    orders = dict.fromkeys(tuple(np.argsort(-lead, kind="stable")) for lead in leads)
    fits = [_fit_in_order(np.array(one), inputs, dependence, points, effective) for one in orders]
    best = max(fits, key=lambda fitted: sum(_log_likelihood(one, points) for one in fitted))
    return Autoregression(() if all(one.is_linear for one in best) else tuple(best))


class _Dependence(NamedTuple):
    """Squared correlations [j, k]. A residual is that of a linear regression on all the others."""

    linear: Array
    """Of j with k."""
    on_mean: Array
    """Of j's residual with the square of k."""
    on_width: Array
    """Of the log size of j's residual with k."""

    @property
    def influence(self) -> Array:
        return np.asarray(self.on_mean + self.on_width)


def _fit_in_order(
    order: Array,
    inputs: list[list[_Input]],
    dependence: _Dependence,
    points: Array,
    effective: float,
) -> list[_Conditional]:
    influence, are_many = dependence.influence, len(order) > _MOST_PARAMETERS_IN_FULL
    relevance = dependence.linear + influence + influence.T
    conditionals = []
    for place, parameter in enumerate(order):
        earlier = order[:place]
        is_influenced = (influence[parameter, earlier] > _SIGNIFICANT**2 / effective).any()
        if are_many and not (is_influenced or inputs[parameter][-1].warp):
            continue
        parents = earlier[np.argsort(-relevance[parameter, earlier], kind="stable")]
        parents = parents[: _MOST_PARENTS_OF_MANY if are_many else _MOST_PARENTS]
        terms = _candidate_terms([inputs[parent] for parent in parents])
        options = [_fit_conditional(form, terms, points, effective) for form in inputs[parameter]]
        conditionals.append(max(options, key=lambda one: _log_likelihood(one, points)))
    return conditionals


def _dependence(values: Array) -> _Dependence:
    """For (parameter, draw)."""

    def standardised(rows: Array) -> Array:
        centred = rows - rows.mean(axis=1, keepdims=True)
        return np.asarray(np.nan_to_num(centred / np.linalg.norm(centred, axis=1, keepdims=True)))

    values = standardised(values)
    correlation = values @ values.T
    residuals = standardised(np.linalg.inv(correlation) @ values)
    on_mean = residuals @ standardised(values**2).T
    on_width = standardised(_log_size(residuals)) @ values.T
    are_others = ~np.eye(len(values), dtype=bool)
    return _Dependence(*(one**2 * are_others for one in (correlation, on_mean, on_width)))


def _candidate_terms(parents: list[list[_Input]]) -> list[_Term]:
    every = [form for forms in parents for form in forms]
    leading = [form for forms in parents[:_LEADING_PARENTS] for form in forms]
    powers = [(one,) * power for power in (1, 2) for one in every]
    products = [(a, b) for a, b in product(leading, every) if every.index(a) < every.index(b)]
    return [(), *powers, *products, *((one,) * 3 for one in leading)]


def _fit_conditional(
    target: _Input, terms: list[_Term], points: Array, effective: float
) -> _Conditional:
    """By weighted least squares for the mean, and maximum likelihood for the width."""
    values, table = _warped(points[:, target.parameter], target.warp), _values(terms, points)
    centre, precision = np.median(values), np.ones(len(points))
    # A width can vary by many orders of magnitude, so its logarithm gets no products or cubes.
    plain = table[: 1 + 2 * sum(len(term) == 1 for term in terms)]
    for _ in range(_ROUNDS):
        weighted, scaled = table * precision, (values - centre) * precision
        of_mean = stepwise.select(weighted, scaled, effective)
        mean = polynomial.least_squares(weighted[of_mean], scaled)
        residual = values - centre - mean @ table[of_mean]
        of_width = stepwise.select(plain, _log_size(residual), effective)
        log_width = _fit_log_width(plain[of_width], residual)
        precision = np.exp(-log_width @ plain[of_width])
        if len(of_width) == 1:
            break
    mean[0] += centre
    return _Conditional(
        target.parameter,
        target.warp,
        _Regression([terms[index] for index in of_mean], mean),
        _Regression([terms[index] for index in of_width], log_width),
    )


def _fit_log_width(terms: Array, residual: Array) -> Array:
    coefficients = polynomial.least_squares(terms, _log_size(residual))
    for _ in range(_SCORING_STEPS):
        squares = np.square(residual * np.exp(-coefficients @ terms))
        coefficients[0] += np.log(squares.mean()) / 2
        scores = np.minimum((squares / squares.mean() - 1) / 2, _LARGEST_SCORE)
        coefficients += polynomial.least_squares(terms, scores - scores.mean())
    return coefficients


def _log_likelihood(conditional: _Conditional, points: Array) -> float:
    standard, log_slope = conditional.forward(points)
    return float(log_slope.mean() - np.log(standard.std()))


def _log_size(residuals: Array) -> Array:
    sizes = np.abs(residuals)
    return np.asarray(np.log(sizes + _RESIDUAL_FLOOR * np.median(sizes, axis=-1, keepdims=True)))


def _warped(values: Array, warping: Warp | None) -> Array:
    return warping.forward(values) if warping else values


def _values(terms: list[_Term], points: Array) -> Array:
    """(term, point)"""
    inputs = {one: one.at(points) for one in {one for term in terms for one in term}}
    ones = np.ones(len(points))
    return np.array([prod((inputs[one] for one in term), start=ones) for term in terms])
