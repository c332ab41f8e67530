"""Adaptive importance sampling in batches, each of which is an unbiased estimate by itself.

All points so far teach the next proposal, under the weights of adaptive multiple importance
sampling (Cornuet et al. 2012, Scand. J. Statist. 39, 798). Those weights would bias the sum low,
because the points shaped the proposals that weigh them. So in the sum each point is weighed by its
own batch's proposal alone, and the batches by the inverse of their variances.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.estimators.integration import proposal
from mevid.estimators.integration.curved_mixture import CurvedMixture
from mevid.estimators.integration.domain import Domain
from mevid.estimators.integration.likelihood import Likelihood
from mevid.estimators.integration.proposal import Training
from mevid.estimators.integration.weighted_sum import WeightedSum
from mevid.support.arrays import Array

# Tuned on benchmarks/fit_problems.py: the proposals aim at these shares of the peak's beta, round
# by round. They stay hotter than the posterior, so that they cover its tails.
_COOLING = (0.3, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
# Conventions: the most batches, and the fewest points in the average one.
_ROUNDS, _SMALLEST_BATCH = 12, 100
# A convention: no batch is credited with a relative variance below this.
_LEAST_VARIANCE = 0.05


def batch_sizes(budget: int, growth: float) -> list[int]:
    """Each is `growth` times the last, so that most points come from the better proposals."""
    rounds = int(np.clip(budget // _SMALLEST_BATCH, 1, _ROUNDS))
    ends = np.cumsum(growth ** np.arange(rounds))
    return [int(size) for size in np.diff(np.round(ends / ends[-1] * budget), prepend=0)]


class Sampler:
    def __init__(self, domain: Domain, likelihood: Likelihood, scaffold: CurvedMixture) -> None:
        self._domain, self._likelihood, self._scaffold = domain, likelihood, scaffold
        self._proposals: list[tuple[CurvedMixture, float]] = []
        """Each batch's mixture, and the log of the share of it that lies in the domain."""
        self._log_densities = np.empty((0, 0))
        """(batch, point): each batch's proposal at every point."""
        self._batch = np.empty(0, int)
        self.points, self.f = np.empty((0, domain.dimension)), np.empty(0)
        self.beta = 1.0

    @property
    def has_cooled(self) -> bool:
        return len(self._proposals) > len(_COOLING)

    def add_batch(
        self, size: int, f_at: Callable[[Array], Array], rng: np.random.Generator
    ) -> None:
        mixture = self._next_proposal(rng)
        points, log_share = self._domain.draw_inside(partial(mixture.draw, rng=rng), size)
        if not len(points):
            return
        self.f = np.append(self.f, f_at(points))
        self._batch = np.append(self._batch, np.full(len(points), len(self._proposals)))
        self._proposals.append((mixture, log_share))
        at_old = np.vstack([self._log_densities, mixture.log_density(self.points) - log_share])
        at_new = [one.log_density(points) - share for one, share in self._proposals]
        self._log_densities = np.hstack([at_old, at_new])
        self.points = np.vstack([self.points, points])
        self.beta = self._likelihood.peak_beta(self._misfit, self._log_volumes())

    @property
    def _misfit(self) -> Array:
        return self._likelihood.misfit(self.f)

    def _log_volumes(self) -> Array:
        """The volume that each point stands for, among the draws of all the proposals."""
        return -logsumexp(self._log_densities + np.log(np.bincount(self._batch))[:, None], axis=0)

    def _next_proposal(self, rng: np.random.Generator) -> CurvedMixture:
        if not np.isfinite(self._misfit).any():
            wider = self._scaffold.widened(proposal.WIDER)
            return CurvedMixture.blend([(2, self._scaffold), (1, wider)])
        beta = self.beta * _COOLING[min(len(self._proposals), len(_COOLING)) - 1]
        data = Training.of(self.points, self._log_volumes(), -beta * self._misfit, rng)
        return proposal.improve(self._scaffold, data, rng)

    def weighted_sum(self) -> WeightedSum:
        """Its weights are volumes of the unit cube, with those of the mirror images."""
        sizes = np.bincount(self._batch)
        precision = sizes / self._relative_variances(sizes)
        log_factor = np.log(precision / precision.sum() / sizes) + self._domain.log_copies
        own = self._log_densities[self._batch, np.arange(len(self._batch))]
        return WeightedSum(self._misfit, log_factor[self._batch] - own, self._batch)

    def _relative_variances(self, sizes: Array) -> Array:
        """Of one weight of each batch. All points judge, since a batch cannot see what it missed.

        The variance is the posterior mean of the ratio of the posterior to the proposal, less 1.
        Where that ratio exceeds the batch's size, no draw is expected: the mass there is a bias.
        """
        log_volumes, log_density = self._log_volumes(), -self.beta * self._misfit
        log_density -= logsumexp(log_volumes + log_density)
        posterior = np.exp(log_volumes + log_density)
        log_ratio = log_density - self._log_densities
        is_missed = log_ratio > np.log(sizes)[:, None]
        variance = np.exp(np.where(is_missed, -np.inf, log_ratio)) @ posterior - 1
        return np.asarray(variance.clip(_LEAST_VARIANCE) + sizes * (is_missed @ posterior) ** 2)
