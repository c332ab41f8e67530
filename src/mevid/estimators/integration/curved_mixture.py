"""A mixture of Student-t distributions, each bent so that it can follow a curved valley.

A component turns a point into principal coordinates y, the widest first. Each is then predicted
from those before it, linearly and by the squares and products of the few widest:

    z[j] = (y[j] - polynomial_j(y[:j])) / width[j]

The map from y to z is triangular, so its Jacobian is the product of the widths, and z has a
standard multivariate t distribution.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array

# Tuned on benchmarks/fit_problems.py: the degrees of freedom, and the number of widest coordinates
# along which a component can bend.
_FREEDOM, _BENDING_COORDINATES = 8, 3
# This many coordinates at a time stay in the processor's cache.
_CELLS_AT_ONCE = 1 << 16


@cache
def monomials(dimension: int) -> list[tuple[int, ...]]:
    """The coordinates that each term multiplies: (), (0), (0, 0), (1), (0, 1), (1, 1), (2), ..."""
    terms: list[tuple[int, ...]] = [()]
    for axis in range(dimension):
        terms.append((axis,))
        if axis < min(_BENDING_COORDINATES, dimension - 1):
            terms += [(earlier, axis) for earlier in range(axis + 1)]
    return terms


@cache
def linear_terms(dimension: int) -> list[int]:
    return [monomials(dimension).index((axis,)) for axis in range(dimension)]


@dataclass(frozen=True)
class CurvedMixture:
    share: Array
    """(component), with a sum of 1."""
    mean: Array
    """(component, d)."""
    rotation: Array
    """(component, d, d): y = rotation @ (x - mean)."""
    coefficients: Array
    """(component, d, monomial): z = coefficients @ monomials(y)."""

    @classmethod
    def straight(cls, share: Array, mean: Array, covariance: Array) -> CurvedMixture:
        dimension = mean.shape[1]
        variances, axes = np.linalg.eigh(covariance)
        # Rounding can leave the thinnest direction of a thin valley without any width.
        variances = np.maximum(variances, np.finfo(float).eps * variances[:, -1:])
        rotation = (axes / np.sqrt(variances)[:, None, :]).transpose(0, 2, 1)[:, ::-1]
        identity = np.eye(len(monomials(dimension)))[linear_terms(dimension)]
        return cls(share / share.sum(), mean, rotation, np.tile(identity, (len(share), 1, 1)))

    @classmethod
    def blend(cls, parts: Iterable[tuple[float, CurvedMixture]]) -> CurvedMixture:
        fields = [(w * one.share, one.mean, one.rotation, one.coefficients) for w, one in parts]
        share, *others = map(np.concatenate, zip(*fields, strict=True))
        return cls(share / share.sum(), *others)

    def with_shares(self, share: Array) -> CurvedMixture:
        return replace(self, share=share / share.sum())

    def widened(self, by: float) -> CurvedMixture:
        """The bends stay, so the wider components still follow the valley."""
        return replace(self, coefficients=self.coefficients / by)

    @cached_property
    def _log_heights(self) -> Array:
        dimension = self.mean.shape[1]
        diagonal = self.coefficients[:, np.arange(dimension), linear_terms(dimension)]
        log_jacobian = np.linalg.slogdet(self.rotation)[1] + np.log(diagonal).sum(axis=1)
        return np.asarray(np.log(self.share) + log_jacobian)[:, None]

    def features(self, points: Array) -> Array:
        """(component, monomial, point)."""
        dimension = points.shape[1]
        y = self.rotation @ points.T - self.rotation @ self.mean[:, :, None]
        features = np.empty((len(y), len(monomials(dimension)), len(points)))
        features[:, 0], features[:, linear_terms(dimension)] = 1, y
        for index, term in enumerate(monomials(dimension)):
            if len(term) == 2:
                np.multiply(y[:, term[0]], y[:, term[1]], out=features[:, index])
        return features

    def log_terms(self, features: Array, freedom: float = _FREEDOM) -> Array:
        """(component, point): the log of each component's share times its density."""
        z = self.coefficients @ features
        dimension = z.shape[1]
        power = (freedom + dimension) / 2
        constant = math.lgamma(power) - math.lgamma(freedom / 2)
        constant -= dimension / 2 * math.log(freedom * math.pi)
        falls = power * np.log(1 + np.einsum("kdn,kdn->kn", z, z) / freedom)
        return np.asarray(constant + self._log_heights - falls)

    def log_density(self, points: Array) -> Array:
        pieces = np.array_split(points, 1 + len(points) * self.mean.size // _CELLS_AT_ONCE)
        return np.concatenate([logsumexp(self.log_terms(self.features(p)), 0) for p in pieces])

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        counts = rng.multinomial(count, self.share)
        parts = [self._draw_from(k, counts[k], rng) for k in np.flatnonzero(counts).tolist()]
        return rng.permutation(np.vstack(parts))

    def _draw_from(self, component: int, count: int, rng: np.random.Generator) -> Array:
        """Solve for each coordinate in turn."""
        dimension, rows = self.mean.shape[1], self.coefficients[component]
        z = rng.standard_normal((dimension, count))
        z /= np.sqrt(rng.chisquare(_FREEDOM, count) / _FREEDOM)
        features, linear = np.ones((rows.shape[1], count)), linear_terms(dimension)
        for index, term in enumerate(monomials(dimension)):
            if len(term) == 1:
                row = rows[term[0]]
                features[index] = (z[term[0]] - row[:index] @ features[:index]) / row[index]
            elif term:
                features[index] = features[linear[term[0]]] * features[linear[term[1]]]
        offsets = np.linalg.inv(self.rotation[component]) @ features[linear]
        return np.asarray(self.mean[component] + offsets.T)
