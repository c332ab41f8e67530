"""The integral of exp(-beta g) for a fitted surface g, which costs nothing to evaluate.

Each basin is sampled from a sequence of Gaussians that narrow as beta rises. The points are
quasi-random, in replicates with independent shifts, whose scatter gives the error.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.gaussian import Gaussian
from mevid.estimators.common.logspace import logsumexp, normalised
from mevid.estimators.recycling.surface import Surface
from mevid.support.arrays import Array

REPLICATES = 12
_MOST_STAGES = 14
_WIDENING = 1.2


class Sample(NamedTuple):
    """The sum of weight * h(value) over any one replicate estimates the integral of h(g)."""

    value: Array
    uncertainty: Array
    weight: Array
    replicate: Array


def sample(
    surface: Surface,
    allowed: Callable[[Array], Array],
    coldest_beta: float,
    size: int,
    rng: "np.random.Generator",
) -> Sample:
    """`size` is the number of points for each stage and replicate, shared among the basins."""
    parts = []
    for index, basin in enumerate(surface.basins):

        def evaluate(points: Array, index: int = index) -> Array:
            return np.where(allowed(points), surface.evaluate(points, only=index), np.inf)

        stages = _stages(basin.frame, evaluate, surface.ceiling, coldest_beta, rng)
        count = max(32, size // len(surface.basins))
        dimension = len(basin.frame.mean)
        points = np.concatenate(
            [s.coloured(_normals(REPLICATES, count, dimension, rng)) for s in stages]
        )
        value, uncertainty = evaluate(points)
        valid = np.flatnonzero(np.isfinite(value))
        inside = points[valid]
        log_density = logsumexp(np.array([stage.log_density(inside) for stage in stages]), axis=0)
        weight = np.exp(-log_density) / count
        parts.append((value[valid], uncertainty[valid], weight, valid // count % REPLICATES))
    return Sample(*map(np.concatenate, zip(*parts, strict=True)))


def _stages(
    frame: Gaussian,
    evaluate: Callable[[Array], Array],
    ceiling: float,
    coldest_beta: float,
    rng: "np.random.Generator",
) -> list[Gaussian]:
    """Each Gaussian is the last one narrowed as a Gaussian peak would, then fitted to a pilot."""
    dimension = len(frame.mean)
    pilot = _normals(1, 256 + 96 * dimension, dimension, rng)
    cooling = 1 + 6 / np.sqrt(dimension)
    stages, guess, beta = [frame.scaled(_WIDENING)], frame.scaled(_WIDENING), 0.0
    while len(stages) < _MOST_STAGES and beta < coldest_beta:
        points = guess.coloured(pilot)
        value = evaluate(points)[0]
        if np.count_nonzero(np.isfinite(value)) < 4 * dimension:
            break
        beta = beta * cooling if beta else (1 + dimension / 2) / (ceiling - value.min())
        log_weights = -beta * value - guess.log_density(points)
        # Weights that rest on a few points would give a flat Gaussian, so they are softened.
        softened = (normalised(log_weights / 2**times) for times in range(20))
        weights = next((w for w in softened if 1 / (w @ w) >= 3 * dimension), None)
        if weights is None:
            break
        fitted = Gaussian.fit(points, weights, floor=1e-12 * np.square(guess.factor).max())
        stages.append(fitted.scaled(_WIDENING))
        guess = stages[-1].scaled(_WIDENING / np.sqrt(cooling))
    return stages


def _normals(replicates: int, count: int, dimension: int, rng: "np.random.Generator") -> Array:
    """Standard normal points: Kronecker's sequence, shifted at random, through Box and Muller."""
    pairs = (dimension + 1) // 2
    primes = [n for n in range(2, 200) if all(n % factor for factor in range(2, n))]
    steps = np.sqrt(primes[: 2 * pairs])[:, None, None] * np.arange(count)
    uniform = steps + rng.random((2 * pairs, replicates, 1))
    uniform = (uniform - np.floor(uniform)).reshape(2, pairs, -1)
    radius, angle = np.sqrt(-2 * np.log1p(-uniform[0])), (2 * np.pi * uniform[1]).astype(np.float32)
    return np.concatenate([radius * np.cos(angle), radius * np.sin(angle)])[:dimension].T
