"""Posteriors whose evidence is known, with independent draws or a real Metropolis chain.

The likelihood is a normalised density times exp(OFFSET), and the prior is flat over a volume that
holds all of it, so the log evidence is OFFSET - LOG_VOLUME.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats

import mevid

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


def computed(posterior, draws, **options):
    """The Dataset that mevid makes of the draws."""
    chain = mevid.from_chain(posterior.log_density(draws) + OFFSET, -LOG_VOLUME, draws)
    return mevid.compute(chain, parameters=chain.parameter.values, **options)
