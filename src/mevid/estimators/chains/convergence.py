"""Whether chains agree, and how many independent draws they are worth.

Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021), Bayesian Analysis 16, 667: each chain is
split in halves, and the draws are replaced by the normal scores of their ranks. That is done for
the draws themselves (bulk), and for their distances from the median (folded).

For chains of one length the results are theirs. Otherwise each half counts in proportion to its
length, which is mevid's own rule.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains.autocorrelation import lagged_products
from mevid.estimators.chains.sample import are_multiplicities, spans
from mevid.estimators.common.logspace import resampled_rows
from mevid.support.arrays import Array

# Numerical: this bounds the cost. More draws are thinned, which can only lower the effective size.
_MOST_DRAWS = 1 << 18
# A convention: each half of a chain needs two pairs of lags.
SHORTEST_CHAIN = 8
# From Vehtari et al. (2021): Blom's offset of the ranks.
_RANK_OFFSET = 3 / 8
# A convention: a chain stands apart if its mean score is off by this many standard errors, which
# is strict because there are many chains and parameters, and by this many standard deviations.
_SIGNIFICANT = 6
_LEAST_OFFSET = 0.5


class Halves(NamedTuple):
    """The two halves of each chain, as rows of equal weight."""

    rows: Array
    lengths: Array
    """(half)"""
    chains: Array
    """The indexes of the chains that are long enough to take part."""


class Diagnosis(NamedTuple):
    r_hat: float
    """The larger of the bulk and the folded one."""
    bulk_size: float
    folded_size: float
    apart: list[int]
    """The chains that lie far from the rest. Among many chains, R-hat can miss one."""


def split(weight: Array, lengths: Array) -> Halves:
    """For joined chains. Multiplicities become repeated rows, and other weights are resampled."""
    are_counts = are_multiplicities(weight)
    steps = np.array([weight[span].sum() for span in spans(lengths)]) if are_counts else lengths
    steps = (steps // np.ceil(steps.sum() / _MOST_DRAWS)).astype(int)
    chains, rows = np.flatnonzero(steps >= SHORTEST_CHAIN), [np.empty(0, int)]
    for span, count in zip(spans(lengths), steps, strict=True):
        if count >= SHORTEST_CHAIN:
            whole = span.start + resampled_rows(weight[span], count)
            rows += [whole[: count // 2], whole[-(count // 2) :]]
    return Halves(np.concatenate(rows), np.repeat(steps[chains] // 2, 2), chains)


def diagnose(series: Array, halves: Halves) -> Diagnosis:
    """For one quantity, (draw). The numbers are NaN if it is constant or the chains too short."""
    values = series[halves.rows]
    if not len(values) or not values.min() < values.max():
        return Diagnosis(np.nan, np.nan, np.nan, [])
    bulk, folded = (
        _compare(_normal_scores(one), halves.lengths)
        for one in (values, np.abs(values - np.median(values)))
    )
    apart = halves.chains[bulk.is_apart | folded.is_apart].tolist()
    return Diagnosis(np.fmax(bulk.r_hat, folded.r_hat), bulk.size, folded.size, apart)


def _normal_scores(values: Array) -> Array:
    """Tied values share their mean rank."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    twice_rank = 2 * np.cumsum(counts) - counts + 1
    return np.asarray(_score_of_twice_rank(len(values))[twice_rank][inverse])


@lru_cache(maxsize=1)
def _score_of_twice_rank(count: int) -> Array:
    from statistics import NormalDist

    shares = (np.arange(2, count + 2) / 2 - _RANK_OFFSET) / (count + 1 - 2 * _RANK_OFFSET)
    lower = np.array(list(map(NormalDist().inv_cdf, shares.tolist())))
    return np.concatenate([[np.nan, np.nan], lower, -lower[-2::-1]])


class _Comparison(NamedTuple):
    r_hat: float
    size: float
    is_apart: Array


def _compare(scores: Array, lengths: Array) -> _Comparison:
    """With c the mean autocovariance within the m halves, and B the variance of their means:

        W = c[0] n / (n - 1),    V = c[0] + B,    R-hat = sqrt(V / W)
        correlation[lag] = 1 - (W - c[lag]) / V

    n is their mean length, and B has the divisor m - 1.
    """
    total, starts = len(scores), np.cumsum(lengths) - lengths
    covariance = np.zeros(lengths.max())
    for length in np.unique(lengths):
        alike = scores[starts[lengths == length, None] + np.arange(length)]
        covariance[:length] += lagged_products(alike).sum(axis=0) / total
    offsets = np.add.reduceat(scores, starts) / lengths - scores.mean()
    between = lengths @ offsets**2 / total * len(lengths) / (len(lengths) - 1)
    within, whole = covariance[0] * total / (total - len(lengths)), covariance[0] + between
    time = max(_autocorrelation_time(1 - (within - covariance) / whole), 1 / np.log10(total))

    # A chain that is stuck lengthens `time` itself, so it is judged by the time within chains.
    own_time = max(_autocorrelation_time(covariance / covariance[0]), 1)
    errors = np.sqrt(np.minimum(own_time / (2 * lengths[::2]), 1))
    is_apart = np.abs(offsets[::2] + offsets[1::2]) / 2 > np.maximum(
        _SIGNIFICANT * errors, _LEAST_OFFSET
    )
    return _Comparison(float(np.sqrt(whole / within)), total / time, is_apart)


def _autocorrelation_time(correlation: Array) -> float:
    """By Geyer's initial monotone sequence, and the next even lag if that is positive."""
    correlation = np.append(1, correlation[1 : (len(correlation) - 1) // 2 * 2])
    pairs = correlation[::2] + correlation[1::2]
    count = np.count_nonzero(np.logical_and.accumulate(pairs[:-1] > 0))
    kept = np.minimum.accumulate(pairs[:count])
    return float(2 * kept.sum() - 1 + max(correlation[2 * count], 0))
