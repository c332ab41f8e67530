"""Nested sampling with known answers: exact runs, and dynesty's."""

import heapq
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special, stats


class Radial(NamedTuple):
    """A likelihood as a function of the log of the prior mass X inside its contour."""

    log_likelihood: Callable[[float], float]
    log_evidence: float


def gaussian(axes, width=0.05):
    """In the middle of a uniform prior on the unit ball."""
    inside = stats.chi2.logcdf(width**-2, axes)
    exact = axes / 2 * math.log(2 * width**2) + special.gammaln(axes / 2 + 1) + inside
    return Radial(lambda log_x: -math.exp(2 * log_x / axes) / (2 * width**2), exact)


def terraces(log_x):
    return -math.inf if log_x > math.log(0.3) else -4.0 if log_x > math.log(0.1) else -log_x / 2


RADIAL = {
    "gaussian2": gaussian(2),
    "gaussian10": gaussian(10),
    "gaussian40": gaussian(40),
    # The likelihood is 0 on 70% of the prior and level on the next 20%, and then has a pole.
    "terraces": Radial(terraces, math.log(0.2 * math.exp(-4) + 2 * math.sqrt(0.1))),
}


def exact_run(problem, seed, live=100, tolerance=0.01, deaths=math.inf, bias=1):
    """The log likelihoods and births of the dead points, and then of the last live ones.

    A `bias` above 1 draws new points too near the peak, as a bound that is too tight does.
    """
    rng, dead, log_z, edge = np.random.default_rng(seed), [], -math.inf, 0.0

    def draw(log_x, birth, bias):
        while True:
            inner = log_x - rng.gamma(bias)
            if (value := problem.log_likelihood(inner)) > birth or (bias == 1 and not log_x):
                return value, -inner, birth

    points = [draw(0, -math.inf, 1) for _ in range(live)]
    heapq.heapify(points)
    highest = max(points)[0]
    while len(dead) < deaths and highest + edge > log_z + math.log(tolerance):
        value, depth, birth = points[0]
        dead.append((value, birth))
        edge -= 1 / live
        log_z = np.logaddexp(log_z, value + edge - math.log(live))
        heapq.heapreplace(points, new := draw(-depth, value, bias))
        highest = max(highest, new[0])
    return np.transpose([*dead, *((value, birth) for value, _, birth in sorted(points))])


class Cube(NamedTuple):
    """A likelihood on the unit cube, whose integral is 1 unless it is given."""

    axes: int
    log_likelihood: Callable[[np.ndarray], float]
    log_evidence: float = 0.0


def _normal(x, centre, width):
    return -0.5 * np.square((x - centre) / width).sum() - len(x) * math.log(width * math.tau**0.5)


def _banana(x):
    return _normal(np.array([x[0], 0.5 + (x[1] - 0.2 - 8 * (x[0] - 0.5) ** 2) * 5]), 0.5, 0.05)


CUBES = {
    "gaussian5": Cube(5, lambda x: _normal(x, 0.5, 0.05)),
    "two_peaks": Cube(
        2, lambda x: np.logaddexp(_normal(x, 0.25, 0.04), _normal(x, 0.75, 0.02)), math.log(2)
    ),
    "banana": Cube(2, _banana, -math.log(5)),
    "gaussian20": Cube(20, lambda x: _normal(x, 0.5, 0.05)),
}


def dynesty_run(problem, seed, live=100, stop=None, **options):
    import dynesty

    rng = np.random.default_rng(seed)
    sampler = dynesty.NestedSampler(
        problem.log_likelihood, lambda cube: cube, problem.axes, live, rstate=rng, **options
    )
    sampler.run_nested(print_progress=False, **stop or {})
    return sampler.results


def births(results):
    """For a static run of dynesty."""
    return np.append(-np.inf, results.logl)[results.samples_it]
