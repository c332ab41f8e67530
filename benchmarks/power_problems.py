"""Problems with an exact evidence, and Metropolis samplers of their power posteriors."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special


class Problem(NamedTuple):
    """The prior is a standard Gaussian in each coordinate, which the likelihood may transform."""

    log_likelihood: Callable
    """Of (..., coordinate)."""
    start: np.ndarray
    """A point in the bulk of the posterior."""
    log_z: float


def separable(term, start):
    """The likelihood is a product over the coordinates, so a sum on a grid gives the evidence."""
    x = np.linspace(-9, 9, 360_001)[:, None] + np.zeros(len(start))
    log_z = special.logsumexp(term(x) - x**2 / 2, axis=0) + np.log(5e-5 / np.sqrt(2 * np.pi))
    return Problem(lambda x: term(x).sum(axis=-1), np.array(start, float), log_z.sum())


def log_normal(x, mean, width):
    return -(((x - mean) / width) ** 2) / 2 - np.log(width * np.sqrt(2 * np.pi))


def gaussian(widths):
    widths = np.array(widths)
    log_z = log_normal(0.5, 0, np.hypot(1, widths)).sum()
    return Problem(lambda x: log_normal(x, 0.5, widths).sum(axis=-1), 0 * widths + 0.5, log_z)


def poisson():
    """Rates with log-normal priors. Under the prior the log likelihood has a very long tail."""
    counts = np.array([20, 40, 60])
    return separable(lambda x: counts * 2 * x - 10 * np.exp(2 * x), np.log(counts / 10) / 2)


def cauchy_prior():
    """Under the prior the log likelihood has no mean."""
    return separable(
        lambda x: log_normal(np.tan(np.pi * (special.ndtr(x) - 0.5)), 1, 0.1), [0.67] * 2
    )


def uniform_data():
    """Twenty points below an unknown bound. The likelihood is 0 in much of the prior."""
    return separable(lambda x: np.where(x > 0.2, -20 * x, -np.inf), [0.25] * 2)


def mean_and_variance(count=40, mean=1.0, variance=0.5):
    """Gaussian data. The mean is integrated exactly, and the log of the variance on a grid."""

    def log_likelihood(x):
        squares = count * (variance + (3 * x[..., 0] - mean) ** 2)
        return -squares * np.exp(-x[..., 1]) / 2 - count * (x[..., 1] + np.log(2 * np.pi)) / 2

    def without_mean(y):
        width = np.sqrt(np.exp(y) / count)
        at_best = log_likelihood(np.stack([0 * y + mean / 3, y], axis=-1))
        return at_best + log_normal(mean, 0, np.hypot(3, width)) - log_normal(0, 0, width)

    log_z = separable(without_mean, [0]).log_z
    return Problem(log_likelihood, np.array([mean / 3, np.log(variance)]), log_z)


def spike_and_slab(size=6):
    """A narrow peak takes over from a broad one at some power: a phase transition."""
    spike, slab = gaussian([0.08] * size), gaussian([0.4] * size)
    return Problem(
        lambda x: np.logaddexp(spike.log_likelihood(x), slab.log_likelihood(x)),
        spike.start,
        np.logaddexp(spike.log_z, slab.log_z),
    )


PROBLEMS = {
    "gauss1": lambda: gaussian([0.02]),
    "gauss10": lambda: gaussian([0.1] * 10),
    "stiff": lambda: gaussian([0.01, 0.1, 0.1, 0.2]),
    "poisson": poisson,
}
HELD_OUT_PROBLEMS = {
    "mean_and_variance": mean_and_variance,
    "cauchy_prior": cauchy_prior,
    "uniform_data": uniform_data,
    "spike_and_slab": spike_and_slab,
}


def schedule(steps, alpha=0.3):
    """From 1 down to 0."""
    return np.linspace(1, 0, steps + 1) ** (1 / alpha)


class Walkers:
    """Random-walk Metropolis on (..., seed, coordinate). The seeds share only their step size."""

    def __init__(self, problem, shape, rng):
        self.problem, self.rng, self.step = problem, rng, np.full((*shape[:-1], 1, 1), 0.05)
        self.place(np.broadcast_to(problem.start, (*shape, len(problem.start))))

    def place(self, x):
        self.x, self.log_likelihood = x, self.problem.log_likelihood(x)

    def move(self, power, moves):
        for _ in range(moves):
            new = self.x + self.step * self.rng.standard_normal(self.x.shape)
            trial = self.problem.log_likelihood(new)
            gain = np.where(power > 0, power * (trial - self.log_likelihood), 0)
            gain += (self.x**2 - new**2).sum(axis=-1) / 2
            accepted = gain > -self.rng.standard_exponential(gain.shape)
            self.x = np.where(accepted[..., None], new, self.x)
            self.log_likelihood = np.where(accepted, trial, self.log_likelihood)
            self.step *= np.exp(0.05 * (accepted.mean(axis=-1) - 0.3))[..., None, None]
        return self.log_likelihood

    def swap(self, power, first):
        """Between every other pair of neighbouring powers."""
        one = np.arange(first, len(power) - 1, 2)
        gain = (power[one] - power[one + 1]) * np.diff(self.log_likelihood, axis=0)[one]
        accepted = gain > -self.rng.standard_exponential(gain.shape)
        source = np.arange(len(power))[:, None] + np.zeros(gain.shape[1], int)
        source[one] += accepted
        source[one + 1] -= accepted
        self.place(np.take_along_axis(self.x, source[..., None], axis=0))


@np.errstate(all="ignore")
def one_after_another(problem, powers, seeds, draws, thin, rng):
    """(seed, power, draw). As in the programs, each power starts where the last one ended."""
    walkers = Walkers(problem, (seeds,), rng)
    walkers.move(powers[0], 1000)
    stones = [[walkers.move(power, thin) for _ in range(draws)] for power in powers]
    return np.transpose(stones, (2, 0, 1))


@np.errstate(all="ignore")
def side_by_side(problem, powers, seeds, draws, thin, rng, swaps=False):
    """(seed, power, draw). All the powers start from one point, far from the posterior."""
    walkers, column = Walkers(problem, (len(powers), seeds), rng), powers[:, None]
    walkers.place(walkers.x + 1.5)
    rows = []
    for draw in range(draws):
        rows.append(walkers.move(column, thin))
        if swaps:
            walkers.swap(column, draw % 2)
    return np.transpose(rows, (2, 1, 0))
