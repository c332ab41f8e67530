"""The integral of exp(-beta g) for a fitted surface g, which costs little to evaluate."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.gaussian import Gaussian
from mevid.estimators.common.logspace import kish_size, logsumexp, softened
from mevid.estimators.recycling.surface import Surface
from mevid.support.arrays import Array

# A convention: the variance between this many replicates has 11 degrees of freedom.
REPLICATES = 12

# A convention: these shape the sample. They change its noise, which the replicates measure.
_FEWEST_POINTS = 32
_MOST_STAGES = 14
# Each Gaussian is this much wider than the density that it was fitted to, to bound the weights.
_WIDENING = 1.2
# beta grows by a factor of 1 + this / sqrt(d), since beta g has a spread of sqrt(d / 2) in a peak.
_COOLING = 6
_PILOT_POINTS = 256
_PILOT_POINTS_PER_DIMENSION = 96
# A stage needs this many valid and effective pilot points for each dimension.
_VALID_PER_DIMENSION = 4
_EFFECTIVE_PER_DIMENSION = 3
# Weights that rest on too few points are replaced by their square roots, fewer times than this.
_MOST_SOFTENINGS = 20

# Numerical: this share of the largest variance keeps a covariance positive definite.
_VARIANCE_FLOOR = 1e-12
# Numerical: each dimension takes one of these 46 primes.
_PRIMES = [n for n in range(2, 200) if all(n % factor for factor in range(2, n))]


class Sample(NamedTuple):
    """The sum of weight * h(value) over any one replicate estimates the integral of h(g).

    Arrays are (point). `value` is g, and `uncertainty` is as in `Surface.evaluate`.
    """

    value: Array
    uncertainty: Array
    weight: Array
    replicate: Array
    position: Array


def sample(
    surface: Surface,
    allowed: Callable[[Array], Array],
    coldest_beta: float,
    size: int,
    rng: np.random.Generator,
) -> Sample:
    """Deterministic-mixture importance sampling (Owen and Zhou 2000, JASA 95, 135) of each basin:

        weight(x) = 1 / (n * sum over stages k of Normal(x; mean[k], covariance[k]))

    Each stage gives n points to each replicate, where n is `size` shared among the basins. The
    stages narrow as beta rises to `coldest_beta`, so one sample serves every beta; their schedule
    is mevid's own. The points are randomised quasi-Monte Carlo, so the scatter of the replicates
    gives the error. `allowed` maps (point, parameter) to whether each lies in the region.
    """
    parts = []
    for index, basin in enumerate(surface.basins):

        def evaluate(points: Array, index: int = index) -> Array:
            return np.where(allowed(points), surface.evaluate(points, only=index), np.inf)

        stages = _stages(basin.frame, evaluate, surface.ceiling, coldest_beta, rng)
        count = max(_FEWEST_POINTS, size // len(surface.basins))
        dimension = len(basin.frame.mean)
        points = np.concatenate(
            [s.coloured(_normals(REPLICATES, count, dimension, rng)) for s in stages]
        )
        value, uncertainty = evaluate(points)
        valid = np.flatnonzero(np.isfinite(value))
        inside = points[valid]
        log_density = logsumexp(np.array([stage.log_density(inside) for stage in stages]), axis=0)
        weight = np.exp(-log_density) / count
        replicate = valid // count % REPLICATES
        parts.append((value[valid], uncertainty[valid], weight, replicate, inside))
    return Sample(*map(np.concatenate, zip(*parts, strict=True)))


def _stages(
    frame: Gaussian,
    evaluate: Callable[[Array], Array],
    ceiling: float,
    coldest_beta: float,
    rng: np.random.Generator,
) -> list[Gaussian]:
    """Each Gaussian is the last one narrowed as a Gaussian peak would, then fitted to a pilot."""
    dimension = len(frame.mean)
    pilot = _normals(1, _PILOT_POINTS + _PILOT_POINTS_PER_DIMENSION * dimension, dimension, rng)
    # Up to a constant, this is the log density of the pilot's points under any of the Gaussians.
    log_density = -0.5 * np.square(pilot).sum(axis=1)
    cooling = 1 + _COOLING / np.sqrt(dimension)
    stages, guess, beta = [frame.scaled(_WIDENING)], frame.scaled(_WIDENING), 0.0
    while len(stages) < _MOST_STAGES and beta < coldest_beta:
        points = guess.coloured(pilot)
        value = evaluate(points)[0]
        if np.count_nonzero(np.isfinite(value)) < _VALID_PER_DIMENSION * dimension:
            break
        # The first beta puts the ceiling just above a Gaussian peak's mean excess, d / (2 beta).
        beta = beta * cooling if beta else (1 + dimension / 2) / (ceiling - value.min())
        log_weights = -beta * value - log_density
        # Weights that rest on a few points would give a flat Gaussian, so they are softened.
        fewest = _EFFECTIVE_PER_DIMENSION * dimension
        weights = softened(log_weights, fewest, _MOST_SOFTENINGS)
        if not kish_size(weights) >= fewest:
            break
        fitted = Gaussian.fit(
            points, weights, floor=_VARIANCE_FLOOR * np.square(guess.factor).max()
        )
        stages.append(fitted.scaled(_WIDENING))
        guess = stages[-1].scaled(_WIDENING / np.sqrt(cooling))
    return stages


def _normals(replicates: int, count: int, dimension: int, rng: np.random.Generator) -> Array:
    """(replicate * count, dimension) standard normal points, one replicate after another.

    They are the Box-Muller transform of the Kronecker sequence frac(i sqrt(prime) + shift), with a
    uniform shift for each replicate (Cranley and Patterson 1976, SIAM J. Numer. Anal. 13, 904).
    """
    pairs = (dimension + 1) // 2
    steps = np.sqrt(_PRIMES[: 2 * pairs])[:, None, None] * np.arange(count)
    uniform = steps + rng.random((2 * pairs, replicates, 1))
    uniform = (uniform - np.floor(uniform)).reshape(2, pairs, -1)
    radius, angle = np.sqrt(-2 * np.log1p(-uniform[0])), (2 * np.pi * uniform[1]).astype(np.float32)
    return np.concatenate([radius * np.cos(angle), radius * np.sin(angle)])[:dimension].T
