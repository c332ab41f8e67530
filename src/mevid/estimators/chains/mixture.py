"""Gaussian mixtures fitted to weighted points by expectation-maximisation."""

from dataclasses import dataclass

import numpy as np

from mevid.estimators.common.gaussian import Gaussian
from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array

_SIZES = (2, 3, 5, 8, 12)
_ITERATIONS = 30
_CONVERGED = 1e-3


@dataclass(frozen=True)
class Mixture:
    shares: Array
    parts: list[Gaussian]

    def log_parts(self, points: Array) -> Array:
        """(part, point)"""
        densities = np.array([part.log_density(points) for part in self.parts])
        return np.asarray(densities + np.log(self.shares)[:, None])

    def log_density(self, points: Array) -> Array:
        return logsumexp(self.log_parts(points), axis=0)

    def draw(self, count: int, rng: "np.random.Generator") -> Array:
        counts = rng.multinomial(count, self.shares)
        normals = (rng.standard_normal((n, len(self.parts[0].mean))) for n in counts)
        return np.concatenate([p.coloured(z) for p, z in zip(self.parts, normals, strict=True)])


def fit(
    points: Array, unwhitened: Array, weight: Array, effective: float, rng: "np.random.Generator"
) -> Mixture:
    """The mixture with the best BIC, for whitened points that are worth `effective` free ones.

    Whitening squeezes distant modes together, so starts are tried from `unwhitened` too.
    """
    views = points, (unwhitened - unwhitened.mean(axis=0)) / unwhitened.std(axis=0)
    dimension = points.shape[1]
    weight = weight / weight.sum()
    per_part = 1 + dimension + dimension * (dimension + 1) / 2

    def score(mixture: Mixture) -> float:
        penalty = len(mixture.parts) * per_part * np.log(effective) / 2
        return float(effective * (weight @ mixture.log_density(points)) - penalty)

    best, failures = Mixture(np.ones(1), [Gaussian.fit(points, weight)]), 0
    for size in _SIZES:
        if failures == 2 or 3 * size * per_part > effective:
            break
        starts = (_seeded(view, weight, size, rng) for view in views)
        start = max((_maximised(points, weight, one, effective, 5) for one in starts), key=score)
        membership = np.exp(start.log_parts(points) - start.log_density(points))
        candidate = _maximised(points, weight, membership, effective, _ITERATIONS)
        best, failures = (candidate, 0) if score(candidate) > score(best) else (best, failures + 1)
    return best


def _seeded(points: Array, weight: Array, size: int, rng: "np.random.Generator") -> Array:
    """(part, point) memberships, by a few rounds of k-means++."""
    distances = [np.square(points - points[rng.choice(len(points), p=weight)]).sum(axis=1)]
    for _ in range(size - 1):
        chance = weight * np.minimum(np.min(distances, axis=0), 4 * points.shape[1]) + 1e-300
        centre = points[rng.choice(len(points), p=chance / chance.sum())]
        distances.append(np.square(points - centre).sum(axis=1))
    membership = np.argmin(distances, axis=0) == np.arange(size)[:, None]
    for _ in range(4):
        masses = membership * weight + 1e-300
        centres = masses @ points / masses.sum(axis=1, keepdims=True)
        nearest = (np.square(centres).sum(axis=1)[:, None] - 2 * centres @ points.T).argmin(axis=0)
        membership = nearest == np.arange(size)[:, None]
    return np.asarray(membership, float)


def _maximised(
    points: Array, weight: Array, membership: Array, effective: float, iterations: int
) -> Mixture:
    previous = -np.inf
    for _ in range(iterations):
        masses = membership * weight
        shares = masses.sum(axis=1)
        # A part that holds only a few points would shrink onto them.
        kept = (shares * effective > 2 * points.shape[1] + 3) | (shares == shares.max())
        parts = [Gaussian.fit(points, mass, floor=1e-9) for mass in masses[kept]]
        mixture = Mixture(shares[kept] / shares[kept].sum(), parts)
        log_parts = mixture.log_parts(points)
        log_density = logsumexp(log_parts, axis=0)
        membership = np.exp(np.maximum(log_parts - log_density, -200))
        if abs(weight @ log_density - previous) < _CONVERGED:
            break
        previous = float(weight @ log_density)
    return mixture
