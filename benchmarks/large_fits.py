"""Fits of 20 and 30 parameters, to show where `integrate` stops working."""

import math
from functools import cache

import numpy as np
from scipy.optimize import least_squares, minimize_scalar
from scipy.special import logsumexp
from scipy.stats import multivariate_t

from benchmarks.fit_problems import Fit, consecutive, gaussians, simulate

_DRAWS = 400_000


def overlapping_lines(x, *heights):
    """Lines of known place and width, so f is quadratic, and its neighbours are correlated."""
    centres = np.linspace(0, 1, len(heights))
    width = 0.7 / len(heights)
    return sum(gaussians(x, h, centre, width) for h, centre in zip(heights, centres, strict=True))


def _lines(count):
    truth = np.random.default_rng(count).uniform(1, 2, count)
    data = simulate(overlapping_lines, np.linspace(0, 1, 200), truth, 0.05, count)
    return Fit(*data, [0] * count, [3] * count, (1e-4, 600), 0.01, math.nan, math.nan), truth


def _peaks(count):
    rng = np.random.default_rng(count)
    centres = np.arange(count) + rng.uniform(0.4, 0.6, count)
    truth = np.transpose([rng.uniform(0.8, 1.6, count), centres, rng.uniform(0.1, 0.16, count)])
    data = simulate(gaussians, np.linspace(0, count, 40 * count), truth.ravel(), 0.05, count)
    lower, upper, groups = [0, 0, 0.03] * count, [2, count, 0.4] * count, consecutive(1, 3, count)
    return Fit(*data, lower, upper, (1e-4, 600), 0.01, math.nan, math.nan, groups), truth.ravel()


_WITH_TRUTH = {
    "lines20": _lines(20),
    "lines30": _lines(30),
    "peaks7": _peaks(7),
    "peaks10": _peaks(10),
}
LARGE_FITS = {name: fit for name, (fit, _) in _WITH_TRUTH.items()}


@cache
def reference(name):
    """Each has one mode and its mirror images, so one Student-t around the best fit will do."""
    fit, truth = _WITH_TRUTH[name]
    best = least_squares(lambda p: fit.model(fit.x, *p) - fit.y, truth)
    covariance = np.linalg.inv(best.jac.T @ best.jac) * 2 * best.cost / (fit.ndata - len(truth))
    proposal = multivariate_t(best.x, covariance, df=20, seed=0)
    points = proposal.rvs(_DRAWS)
    points = points[((points > fit.lower) & (points < fit.upper)).all(axis=1)]
    f = np.concatenate([fit.f_of_rows(some) for some in np.array_split(points, 100)])
    log_weight = -proposal.logpdf(points) - np.log(np.subtract(fit.upper, fit.lower)).sum()
    log_weight += math.lgamma(len(fit.exchangeable) + 1) - math.log(_DRAWS)

    def evidence(beta):
        return logsumexp(log_weight - beta * f) + fit.ndata / 2 * math.log(beta / math.pi)

    bounds = fit.ndata / 4 / f.min(), fit.ndata / 2 / f.min()
    return -minimize_scalar(lambda beta: -evidence(beta), bounds=bounds).fun
