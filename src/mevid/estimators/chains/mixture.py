"""Gaussian mixtures fitted by expectation-maximisation."""

from dataclasses import dataclass

import numpy as np

from mevid.estimators.common.gaussian import Gaussian
from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array

# A convention: the numbers of components that are tried, until this many in a row gain nothing, or
# the effective draws are fewer than this many for each free parameter of the mixture.
_SIZES = (2, 3, 5, 8, 12)
_MOST_FAILURES = 2
_DRAWS_PER_FREE_PARAMETER = 3
# A convention: a component of at most 2 d + 3 effective draws is dropped, as it would shrink onto
# them.
_FEWEST_PER_DIMENSION, _FEWEST_EXTRA = 2, 3
# A convention: in seeding, a squared distance counts up to this many times d, so that outliers are
# not favoured as centres.
_MOST_SQUARED_PER_DIMENSION = 4
# Numerical: these bound the cost. A rough fit adds noise to the evidence, which its error includes.
_K_MEANS_ROUNDS = 4
_TRIAL_ITERATIONS = 5
_ITERATIONS = 30
_CONVERGED = 1e-3
# Numerical: these keep covariances positive definite, and weights clear of 0 and of underflow.
_VARIANCE_FLOOR = 1e-9
_TINY = 1e-300
_LEAST_EXPONENT = -200


@dataclass(frozen=True)
class Mixture:
    """The density sum_k shares[k] parts[k](x). Points are (point, parameter)."""

    shares: Array
    parts: list[Gaussian]

    def log_parts(self, points: Array) -> Array:
        """(part, point): the log of each term of the sum."""
        densities = np.array([part.log_density(points) for part in self.parts])
        return np.asarray(densities + np.log(self.shares)[:, None])

    def log_density(self, points: Array) -> Array:
        return logsumexp(self.log_parts(points), axis=0)

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        counts = rng.multinomial(count, self.shares)
        normals = (rng.standard_normal((n, len(self.parts[0].mean))) for n in counts)
        return np.concatenate([p.coloured(z) for p, z in zip(self.parts, normals, strict=True)])


@dataclass(frozen=True)
class StandardNormal:
    """What stands for a mixture of one part on whitened points, and needs no matrices."""

    dimension: int

    def log_density(self, points: Array) -> Array:
        squares = np.einsum("ij,ij->i", points, points)
        return np.asarray(-(squares + self.dimension * np.log(2 * np.pi)) / 2)

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        return rng.standard_normal((self.dimension, count)).T


def fit(
    points: Array, unwhitened: Array, effective: float, rng: np.random.Generator
) -> Mixture | None:
    """Expectation-maximisation (Dempster, Laird and Rubin 1977), with the size chosen by BIC.

    For K components and n = `effective`, the score is -BIC / 2 (Schwarz 1978):

        n * mean of log density  -  K (1 + d + d (d + 1) / 2) log(n) / 2

    Putting an effective sample size for n is mevid's own rule. `points` is (draw, parameter),
    whitened. Whitening squeezes distant modes together, so starts are tried from the same draws
    `unwhitened` too. The result is None if one Gaussian does best.
    """
    views = points, (unwhitened - unwhitened.mean(axis=0)) / unwhitened.std(axis=0)
    dimension = points.shape[1]
    per_part = 1 + dimension + dimension * (dimension + 1) / 2

    def score(mixture: Mixture) -> float:
        penalty = len(mixture.parts) * per_part * np.log(effective) / 2
        return float(effective * mixture.log_density(points).mean() - penalty)

    sizes = [size for size in _SIZES if _DRAWS_PER_FREE_PARAMETER * size * per_part <= effective]
    if not sizes:
        return None
    best, failures = Mixture(np.ones(1), [Gaussian.fit(points)]), 0
    best_score = score(best)
    for size in sizes:
        if failures == _MOST_FAILURES:
            break
        seeds = (k_means(view, size, rng) for view in views)
        starts = (_maximised(points, seed, effective, _TRIAL_ITERATIONS) for seed in seeds)
        log_parts = max(starts, key=score).log_parts(points)
        membership = np.exp(log_parts - logsumexp(log_parts, axis=0))
        candidate = _maximised(points, membership, effective, _ITERATIONS)
        if (candidate_score := score(candidate)) > best_score:
            best, best_score, failures = candidate, candidate_score, 0
        else:
            failures += 1
    return best if len(best.parts) > 1 else None


def k_means(points: Array, size: int, rng: np.random.Generator) -> Array:
    """(part, point) memberships, by k-means++ (Arthur and Vassilvitskii 2007) and k-means."""
    most_squared = _MOST_SQUARED_PER_DIMENSION * points.shape[1]
    distances = [np.square(points - points[rng.integers(len(points))]).sum(axis=1)]
    for _ in range(size - 1):
        chance = np.minimum(np.min(distances, axis=0), most_squared) + _TINY
        centre = points[rng.choice(len(points), p=chance / chance.sum())]
        distances.append(np.square(points - centre).sum(axis=1))
    membership = np.argmin(distances, axis=0) == np.arange(size)[:, None]
    for _ in range(_K_MEANS_ROUNDS):
        masses = membership + _TINY
        centres = masses @ points / masses.sum(axis=1, keepdims=True)
        nearest = (np.square(centres).sum(axis=1)[:, None] - 2 * centres @ points.T).argmin(axis=0)
        membership = nearest == np.arange(size)[:, None]
    return np.asarray(membership, float)


def _maximised(points: Array, membership: Array, effective: float, iterations: int) -> Mixture:
    """EM from (part, point) memberships, until the mean log density settles."""
    fewest = _FEWEST_PER_DIMENSION * points.shape[1] + _FEWEST_EXTRA
    previous = -np.inf
    for _ in range(iterations):
        shares = membership.mean(axis=1)
        kept = (shares * effective > fewest) | (shares == shares.max())
        parts = [Gaussian.fit(points, one, floor=_VARIANCE_FLOOR) for one in membership[kept]]
        mixture = Mixture(shares[kept] / shares[kept].sum(), parts)
        log_parts = mixture.log_parts(points)
        log_density = logsumexp(log_parts, axis=0)
        membership = np.exp(np.maximum(log_parts - log_density, _LEAST_EXPONENT))
        if abs(log_density.mean() - previous) < _CONVERGED:
            break
        previous = float(log_density.mean())
    return mixture
