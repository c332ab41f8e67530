"""The next proposal: a blend of fits of several sizes, weighed on points that they did not see."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import kish_size, logsumexp
from mevid.estimators.integration import fitting
from mevid.estimators.integration.curved_mixture import CurvedMixture, monomials
from mevid.support.arrays import Array

# Bounds on the time: about this many points are fitted, with at most this many components.
_POINTS_TO_FIT, _MOST_COMPONENTS = 4000, 12
# A convention: the largest weights are cut down to the one of this rank, lest a fit collapse.
_CLIPPED = 10
# Conventions: the effective points that a fit needs, for each parameter and for each component's
# monomial.
_POINTS_PER_PARAMETER, _POINTS_PER_MONOMIAL = 2, 4
# A convention: each fit is also offered this much wider, which guards its tails.
WIDER = 1.5
# A convention: every candidate keeps this share, and the scaffold's first shares this part.
_LEAST_SHARE, _KEPT_OF_FIRST_SHARES = 0.02, 0.1
# Numerical: no point counts for more than if its weight were the inverse of this.
_LEAST_COVER = 1e-3
_REWEIGHINGS, _STACKING_STEPS = 5, 30


class Training(NamedTuple):
    points: Array
    weights: Array
    log_target: Array
    """The log of the normalised density that the weighted points stand for."""

    @classmethod
    def of(
        cls, points: Array, log_volume: Array, log_density: Array, rng: np.random.Generator
    ) -> Training:
        """Each point stands for a volume. Light points are thinned out, without bias."""
        log_target = log_density - logsumexp(log_volume + log_density)
        weights = np.exp(log_volume + log_target)
        weights = np.minimum(weights, np.sort(weights[weights > 0])[-_CLIPPED:][0])
        chance = np.minimum(1, _POINTS_TO_FIT * weights / weights.sum())
        is_used = rng.random(len(chance)) < chance
        weights = weights[is_used] / chance[is_used]
        return cls(points[is_used], weights / weights.sum(), log_target[is_used])

    def component_counts(self, share: float) -> list[int]:
        """The sizes of mixture that this share of the points can support; perhaps none."""
        size, dimension = share * float(kish_size(self.weights)), self.points.shape[1]
        most = min(int(size / _POINTS_PER_MONOMIAL / len(monomials(dimension))), _MOST_COMPONENTS)
        is_enough = size > max(_POINTS_PER_PARAMETER * dimension, _CLIPPED)
        return sorted({1, most // 3, most} - {0}) if is_enough else []


class _Candidate(NamedTuple):
    mixture: CurvedMixture
    log_density: Array
    """At each training point, by a fit that did not see it."""


def improve(scaffold: CurvedMixture, data: Training, rng: np.random.Generator) -> CurvedMixture:
    candidates = [_reweighed(scaffold, data)]
    is_first = rng.permutation(len(data.weights)) % 2 == 0
    for count in data.component_counts(share=0.5):
        halves = is_first, ~is_first
        fits = [fitting.fit(data.points[half], data.weights[half], count, rng) for half in halves]
        for first, second in (fits, [fit.widened(WIDER) for fit in fits]):
            log_density = np.empty(len(is_first))
            log_density[~is_first] = first.log_density(data.points[~is_first])
            log_density[is_first] = second.log_density(data.points[is_first])
            both = CurvedMixture.blend([(1, first), (1, second)])
            candidates.append(_Candidate(both, log_density))
    cover = np.exp([one.log_density - data.log_target for one in candidates])
    shares = _stack(cover, data.weights) + _LEAST_SHARE
    return CurvedMixture.blend(zip(shares, [one.mixture for one in candidates], strict=True))


def _reweighed(scaffold: CurvedMixture, data: Training) -> _Candidate:
    """Only the shares are fitted, which even a few effective points can do."""
    log_terms = scaffold.log_terms(scaffold.features(data.points))
    log_parts, share = log_terms - np.log(scaffold.share)[:, None], scaffold.share
    for _ in range(_REWEIGHINGS):
        fitted = fitting.memberships(log_parts + np.log(share)[:, None]) @ data.weights
        share = (1 - _KEPT_OF_FIRST_SHARES) * fitted + _KEPT_OF_FIRST_SHARES * scaffold.share
    log_density = logsumexp(log_parts + np.log(share)[:, None], axis=0)
    return _Candidate(scaffold.with_shares(share), log_density)


def _stack(cover: Array, weights: Array) -> Array:
    """The shares a that minimise the importance weights' variance, sum(weights / (a @ cover)).

    `cover` is (candidate, point): each candidate's density over the target's. The problem is convex
    (He and Owen 2014, arXiv:1411.3954), and each step scales a share by the root of its slope.
    """
    shares = np.full(len(cover), 1 / len(cover))
    for _ in range(_STACKING_STEPS):
        slopes = cover @ (weights / (shares @ cover + _LEAST_COVER) ** 2)
        shares *= np.sqrt(slopes + np.finfo(float).tiny)
        shares /= shares.sum()
    return shares
