"""Posteriors whose evidence is known, with independent draws or a real Metropolis chain.

The likelihood is a normalised density times exp(OFFSET), and the prior is flat over a volume that
holds all of it, so the log evidence is OFFSET - LOG_VOLUME. The estimators were tuned on
POSTERIORS and HARD_POSTERIORS, and never on HELD_OUT_POSTERIORS.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import integrate, special, stats

import mevid
from mevid.model.kinds import POSTERIOR
from mevid.model.runs import Runs
from mevid.model.stacking import stack

OFFSET, LOG_VOLUME = -37000.0, 12.0
EXACT = OFFSET - LOG_VOLUME


@dataclass(frozen=True)
class Posterior:
    draw: Callable
    log_density: Callable


def independent(*marginals):
    return Posterior(
        lambda rng, count: np.column_stack([m.rvs(count, random_state=rng) for m in marginals]),
        lambda x: sum(m.logpdf(column) for m, column in zip(marginals, x.T, strict=True)),
    )


def _two_modes(x):
    left, right = (stats.norm(centre, 0.5).logpdf(x).sum(axis=1) for centre in (-3, 3))
    return np.logaddexp(np.log(0.3) + left, np.log(0.7) + right)


def _bent(z):
    return np.column_stack([z[:, 0], z[:, 0] ** 2 + 0.3 * z[:, 1]])


def _ordered(x):
    density = np.log(6) + stats.norm.logpdf(x).sum(axis=1)
    return np.where((np.diff(x, axis=1) > 0).all(axis=1), density, -np.inf)


_STUDENT = stats.multivariate_t(np.zeros(4), df=3)

POSTERIORS = {
    "gauss3": independent(*[stats.norm()] * 3),
    "gauss20": independent(*[stats.norm()] * 20),
    "boundary": independent(*[stats.halfnorm()] * 2),
    "two_modes": Posterior(
        lambda rng, n: rng.normal(np.where(rng.random((n, 1)) < 0.3, -3, 3), 0.5, (n, 4)),
        _two_modes,
    ),
    "banana": Posterior(
        lambda rng, n: _bent(rng.standard_normal((n, 2))),
        lambda x: stats.norm.logpdf(x[:, 0]) + stats.norm.logpdf(x[:, 1], x[:, 0] ** 2, 0.3),
    ),
    "skewed": independent(stats.gamma(2), stats.lognorm(0.8), stats.expon(), stats.beta(2, 5)),
    "heavy_tails": Posterior(lambda rng, n: _STUDENT.rvs(n, random_state=rng), _STUDENT.logpdf),
    "scales": independent(stats.norm(1e-9, 1e-11), stats.norm(5e7, 1e5), stats.gamma(5, scale=1e3)),
    "ordered": Posterior(lambda rng, n: np.sort(rng.standard_normal((n, 3)), axis=1), _ordered),
}


def log_normal(x, mean=0.0, sd=1.0):
    """A tenth of the time that scipy's takes for a few points."""
    return -0.5 * np.square((x - mean) / sd) - np.log(sd) - 0.5 * np.log(2 * np.pi)


def gaussian(covariance):
    frozen = stats.multivariate_normal(cov=covariance)
    return Posterior(lambda rng, n: frozen.rvs(n, random_state=rng), frozen.logpdf)


def _by_rejection(propose, log_chance):
    def draw(rng, count):
        kept = []
        while sum(map(len, kept)) < count:
            x = propose(rng, 100_000)
            kept.append(x[np.log(rng.random(len(x))) < log_chance(x)])
        return np.concatenate(kept)[:count]

    return draw


def funnel(dimension):
    """Neal's: the first parameter is the log variance of the others."""

    def draw(rng, n):
        v = rng.normal(0, 3, (n, 1))
        return np.hstack([v, np.exp(v / 2) * rng.standard_normal((n, dimension - 1))])

    return Posterior(
        draw,
        lambda x: log_normal(x[:, 0], 0, 3) + log_normal(x[:, 1:], 0, np.exp(x[:, :1] / 2)).sum(1),
    )


def shells(dimension, radius=2.0, width=0.1):
    """Two Gaussian shells, centred at -3.5 and 3.5 on the first axis."""
    centres = np.outer([-3.5, 3.5], np.eye(dimension)[0])
    radii = np.linspace(radius - 8 * width, radius + 8 * width, 100_001)
    profile = radii ** (dimension - 1) * np.exp(log_normal(radii, radius, width))
    cumulative = integrate.cumulative_trapezoid(profile, radii, initial=0)
    sphere = 2 * np.pi ** (dimension / 2) / special.gamma(dimension / 2)

    def draw(rng, n):
        direction = stats.uniform_direction(dimension).rvs(n, random_state=rng)
        distance = np.interp(rng.random((n, 1)), cumulative / cumulative[-1], radii)
        return centres[rng.integers(2, size=n)] + distance * direction

    def log_density(x):
        each = [log_normal(np.linalg.norm(x - c, axis=1), radius, width) for c in centres]
        return np.logaddexp(*each) - np.log(2 * sphere * cumulative[-1])

    return Posterior(draw, log_density)


def eggbox():
    """Eighteen peaks on [0, 10 pi]^2, ten of them cut by its edges."""
    side, top = 10 * np.pi, 3**5

    def log_height(x):
        height = (2 + np.cos(x[..., 0] / 2) * np.cos(x[..., 1] / 2)) ** 5 - top
        return np.where(((x >= 0) & (x <= side)).all(axis=-1), height, -np.inf)

    # The box holds 25 mirror images of this cell, on which the midpoint rule converges quickly.
    nodes = (np.arange(400) + 0.5) * 2 * np.pi / 400
    cell = np.exp(log_height(np.stack(np.meshgrid(nodes, nodes), axis=-1)))
    log_mass = np.log(cell.mean() * side**2)
    draw = _by_rejection(lambda rng, n: rng.uniform(0, side, (n, 2)), log_height)
    return Posterior(draw, lambda x: log_height(x) - log_mass)


def eight_schools(centred=False, log_scale=False):
    """Rubin's data, with mu ~ Normal(0, 5) and tau ~ HalfCauchy(5). The columns are mu, tau or its
    logarithm, and the schools' effects, which are standardised unless `centred`."""
    y = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])
    sigma = np.array([15.0, 10, 16, 11, 9, 11, 10, 18])

    def log_half_cauchy(tau):
        return np.where(tau > 0, np.log(2 / (5 * np.pi)) - np.log1p(np.square(tau / 5)), -np.inf)

    def mu_given(tau):
        variance = 1 / (1 / 25 + (1 / (sigma**2 + tau**2)).sum(1, keepdims=True))
        return variance * (y / (sigma**2 + tau**2)).sum(1, keepdims=True), np.sqrt(variance)

    grid = np.linspace(-20, 8, 100_001)[:, None]
    mean, sd = mu_given(np.exp(grid))
    data = log_normal(y, mean, np.hypot(sigma, np.exp(grid))).sum(1, keepdims=True)
    marginal = data + log_normal(mean, 0, 5) - log_normal(0, 0, sd) + log_half_cauchy(np.exp(grid))
    cumulative = integrate.cumulative_trapezoid(
        np.exp(marginal + grid)[:, 0], grid[:, 0], initial=0
    )

    def draw(rng, n):
        tau = np.exp(np.interp(rng.random((n, 1)), cumulative / cumulative[-1], grid[:, 0]))
        mu, variance = rng.normal(*mu_given(tau)), 1 / (1 + tau**2 / sigma**2)
        eta = rng.normal(variance * tau * (y - mu) / sigma**2, np.sqrt(variance))
        return np.hstack(
            [mu, np.log(tau) if log_scale else tau, mu + tau * eta if centred else eta]
        )

    def log_density(x):
        mu, tau, rest = x[:, :1], np.exp(x[:, 1:2]) if log_scale else x[:, 1:2], x[:, 2:]
        effects = log_normal(rest, mu, np.abs(tau)) if centred else log_normal(rest)
        effects += log_normal(y, rest if centred else mu + tau * rest, sigma)
        shared = log_normal(mu, 0, 5) + log_half_cauchy(tau) + log_scale * x[:, 1:2]
        return effects.sum(1) + shared[:, 0] - np.log(cumulative[-1])

    return Posterior(draw, log_density)


def truncated(dimension, is_allowed, mass):
    """A standard Gaussian, cut to a region that holds `mass` of it."""

    def log_chance(x):
        return np.where(is_allowed(x), 0, -np.inf)

    return Posterior(
        _by_rejection(lambda rng, n: rng.standard_normal((n, dimension)), log_chance),
        lambda x: log_normal(x).sum(1) + log_chance(x) - np.log(mass),
    )


def _ball(dimension, mass):
    limit = stats.chi2(dimension).ppf(mass)
    return truncated(dimension, lambda x: np.square(x).sum(1) < limit, mass)


def _scattered_peaks(count, dimension):
    rng = np.random.default_rng(count)
    centres, shares = rng.uniform(-10, 10, (count, dimension)), rng.dirichlet(np.full(count, 2))
    widths = rng.uniform(0.1, 0.6, centres.shape)

    def draw(rng, n):
        peak = rng.choice(count, n, p=shares)
        return rng.normal(centres[peak], widths[peak])

    return Posterior(
        draw, lambda x: special.logsumexp(log_normal(x[:, None], centres, widths).sum(2), 1, shares)
    )


def _scale_last():
    def draw(rng, n):
        scale = rng.gamma(1.5, 1, (n, 1))
        return np.hstack([rng.normal(3, scale, (n, 5)), scale])

    return Posterior(
        draw,
        lambda x: (
            log_normal(x[:, :5], 3, np.abs(x[:, 5:])).sum(1) + stats.gamma(1.5).logpdf(x[:, 5])
        ),
    )


def _waves(dimension):
    def draw(rng, n):
        x = rng.standard_normal((n, dimension))
        for axis in range(1, dimension):
            x[:, axis] = 2 * np.sin(x[:, axis - 1]) + 0.4 * x[:, axis]
        return x

    return Posterior(
        draw,
        lambda x: log_normal(x[:, 0]) + log_normal(x[:, 1:], 2 * np.sin(x[:, :-1]), 0.4).sum(1),
    )


def _shares(*counts):
    def log_density(x):
        whole = np.column_stack([x, 1 - x.sum(1)])
        log_beta = special.gammaln(counts).sum() - special.gammaln(sum(counts))
        density = np.log(np.abs(whole)) @ np.subtract(counts, 1) - log_beta
        return np.where((whole > 0).all(1), density, -np.inf)

    return Posterior(lambda rng, n: rng.dirichlet(counts, n)[:, :-1], log_density)


def _exponential_of(posterior):
    def log_density(x):
        logs = np.log(np.abs(x))
        return np.where((x > 0).all(1), posterior.log_density(logs) - logs.sum(1), -np.inf)

    return Posterior(lambda rng, n: np.exp(posterior.draw(rng, n)), log_density)


def banded(dimension, correlation):
    return correlation ** np.abs(np.subtract.outer(*[np.arange(dimension)] * 2))


HARD_POSTERIORS = {
    "funnel10": funnel(10),
    "shells5": shells(5),
    "eggbox": eggbox(),
    "schools": eight_schools(),
    "disc": _ball(2, 0.5),
}

HELD_OUT_POSTERIORS = {
    "funnel20": funnel(20),
    "scale_last": _scale_last(),
    "centred_schools": eight_schools(centred=True),
    "shells2": shells(2),
    "shells10": shells(10),
    "peaks12": _scattered_peaks(12, 3),
    "peaks30": _scattered_peaks(30, 2),
    "waves": _waves(4),
    "shares": _shares(1, 2, 5, 1, 8),
    "ball5": _ball(5, 0.3),
    "oblique_cut": truncated(4, lambda x: x @ [1, 2, -3, 0.5] > 0, 0.5),
    "cauchy": independent(*[stats.cauchy()] * 3),
    "laplace": independent(*[stats.laplace()] * 8),
    "lognormal": _exponential_of(gaussian(0.5 * banded(8, 0.8))),
    "banded100": gaussian(banded(100, 0.9)),
}


def metropolis(posterior, rng, count, chains):
    """(chain, draw, parameter), by random-walk Metropolis from starts far out in the tail."""
    pilot = posterior.draw(rng, 1000)
    low, middle, high = np.percentile(pilot, [16, 50, 84], axis=0)
    step = (high - low) / np.sqrt(pilot.shape[1])
    state = np.tile(pilot[posterior.log_density(pilot[:30]).argmin()], (chains, 1))
    farther = middle + 2 * (state - middle)
    state = farther if np.isfinite(posterior.log_density(farther)).all() else state
    density, states = posterior.log_density(state), []
    for _ in range(count):
        proposal = state + step * rng.standard_normal(state.shape)
        proposed = posterior.log_density(proposal)
        accepted = np.log(rng.random(chains)) < proposed - density
        state, density = (
            np.where(accepted[:, None], proposal, state),
            np.where(accepted, proposed, density),
        )
        states.append(state)
    return np.stack(states, axis=1)


def as_runs(log_density, tables):
    """A run for each table of draws. Unlike a Dataset, these may differ in length."""
    return stack(
        [
            Runs.one(
                POSTERIOR,
                run=f"chain{index}",
                sample=draws,
                parameter=[f"x{axis + 1}" for axis in range(draws.shape[1])],
                log_likelihood=log_density(draws) + OFFSET,
                log_prior=np.full(len(draws), -LOG_VOLUME),
                source_format="chain-arrays",
                source_path="",
                source_sha256="",
            )
            for index, draws in enumerate(tables)
        ]
    )


def computed(posterior, draws, **options):
    """The Dataset that mevid makes of the draws."""
    chain = mevid.from_chain(posterior.log_density(draws) + OFFSET, -LOG_VOLUME, draws)
    return mevid.compute(chain, parameters=chain.parameter.values, **options)
