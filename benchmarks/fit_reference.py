"""Recompute the reference evidences of fit_problems.py, without ODAT-SE or mevid.

    python -m benchmarks.fit_reference [NAME ...]

Least squares from many starts finds the minima. A mixture of Student-t kernels starts at them and
spreads over the posterior by repeated resampling. The evidence comes from a last importance
sample, which did not shape the mixture. All points are scaled to the unit cube.
"""

import math
import sys

import numpy as np
from scipy.optimize import least_squares, minimize_scalar
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_t

from benchmarks.fit_problems import FITS

STARTS = 200
KERNELS = 200
ROUNDS = 10
DRAWS = 200_000


def residuals(fit, points):
    parameters = fit.lower + points * np.subtract(fit.upper, fit.lower)
    return fit.model(fit.x, *parameters.T[..., None]) - fit.y


def jacobian(fit, point):
    shifted = residuals(fit, point + 1e-7 * np.eye(len(point)))
    return (shifted - residuals(fit, point)).T / 1e-7


def in_order(fit, points):
    """The mirror images whose groups are sorted by their second parameter, such as a centre."""
    points = points.copy()
    if fit.exchangeable:
        columns = np.array([[int(label[1:]) - 1 for label in group] for group in fit.exchangeable])
        order = points[:, columns[:, 1]].argsort(axis=1)
        points[:, columns] = np.take_along_axis(points[:, columns], order[..., None], axis=1)
    return points


def find_minima(fit, rng):
    """The minimum that each start leads to, and its f."""
    results = [
        least_squares(
            lambda point: residuals(fit, point),
            start,
            lambda point: jacobian(fit, point),
            bounds=(0, 1),
            max_nfev=60,
        )
        for start in rng.random((STARTS, len(fit.lower)))
    ]
    points = in_order(fit, np.array([result.x for result in results]))
    return points, np.array([2 * result.cost for result in results])


def kernel(fit, centre, beta, rng):
    """A Student-t distribution with the posterior's local shape."""
    slopes = jacobian(fit, centre)
    # Short kernels follow a curved valley, and long ones cover a flat direction.
    reach = 10 ** rng.uniform(-2, -0.5)
    precision = 2 * beta * slopes.T @ slopes + np.eye(len(centre)) / reach**2
    return multivariate_t(centre, 0.7 * np.linalg.inv(precision), df=5, seed=rng)


def importance_sample(fit, kernels, draws):
    """Points, their f, and log weights with which a sum over them is a mean over the cube."""
    each = draws // len(kernels)
    points = np.vstack([kernel.rvs(each) for kernel in kernels])
    # One ordering of the groups stands for all of them.
    points = points[((points > 0) & (points < 1) & (points == in_order(fit, points))).all(axis=1)]
    orderings = math.factorial(len(fit.exchangeable))
    density = sum(kernel.pdf(points) for kernel in kernels)
    f = [(residuals(fit, part) ** 2).sum(axis=1) for part in np.array_split(points, 100)]
    return points, np.concatenate(f), np.log(orderings / (each * density))


def long_run(fit, seed):
    """The last `importance_sample`, and a beta near the peak."""
    rng = np.random.default_rng(seed)
    points, f = find_minima(fit, rng)
    beta = (fit.ndata - len(fit.lower)) / (2 * f.min())
    # The start is hot, so that a shallow but broad minimum gets its chance.
    weights = softmax(-0.2 * beta * f)
    for draws in [DRAWS // 20] * ROUNDS + [DRAWS]:
        centres = rng.choice(points, KERNELS, p=weights)
        kernels = [kernel(fit, centre, beta, rng) for centre in centres]
        points, f, log_weights = importance_sample(fit, kernels, draws)
        weights = softmax(log_weights - 0.8 * beta * f)
    return points, f, log_weights, beta


def posterior(fit, seed=0):
    """Points in the unit cube, and their weights at the recorded peak."""
    points, f, log_weights, _ = long_run(fit, seed)
    return points, softmax(log_weights - fit.beta * f)


def reference(fit, seed=0):
    """The greatest log evidence, its standard error, and its beta."""
    _, f, log_weights, beta = long_run(fit, seed)

    def log_evidence(beta):
        return fit.ndata / 2 * np.log(beta / np.pi) + logsumexp(log_weights - beta * f)

    peak = minimize_scalar(lambda b: -log_evidence(b), bounds=(beta / 2, 2 * beta)).x
    return log_evidence(peak), np.linalg.norm(softmax(log_weights - peak * f)), peak


if __name__ == "__main__":
    for name in sys.argv[1:] or FITS:
        value, error, beta = reference(FITS[name])
        print(
            f"{name:16} {value:9.3f} +/- {error:.3f} at beta {beta:<10.4g}"
            f"(recorded: {FITS[name].log_evidence} at {FITS[name].beta})"
        )
