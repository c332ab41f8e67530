"""The sum of the bridges from the lowest power to the highest, with its error and its checks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains.autocorrelation import variance_of_mean
from mevid.estimators.power.gap import Gap, Side, cross
from mevid.support.arrays import Array
from mevid.support.threads import Workers

# A convention: a stone is summed in about this many batches. They are enough to find a variance
# to about a quarter of itself, and long enough to span the walkers of an ensemble.
_BATCHES = 128
# Derived: a stone's own mean takes away about this many of its autocorrelation times from the sum
# of its autocovariances.
_LOST_TIMES = 2
# A convention: with fewer autocorrelation times than this, a stone cannot show its own variance.
FEWEST_TIMES = 10
# A convention: what lies within this many standard errors is put down to chance.
_CHANCE = 2
# Numerical: a standard error below this is rounding.
_ROUNDING = 1e-10


class Bridged(NamedTuple):
    log_z: Array
    """(stone), relative to the lowest power."""
    noise: float
    drift: float
    """How far the estimate lies above that from the second half of each stone."""
    stone_variance: Array
    """(stone): each one's part of the variance, if the stones are independent."""
    effective_draws: Array
    """(stone)"""
    times: Array
    """(stone): how many autocorrelation times each one lasts, or else its number of batches."""
    overlap: Array
    """(gap)"""
    mismatch_scores: Array
    """(gap): each one's mismatch, in standard errors."""
    mismatch_score: float
    """The same for their sum."""
    steepness: float
    """The mean log likelihood rises this many times as fast as its variance says that it must."""

    @property
    def bias(self) -> float:
        """The part of the drift that chance does not explain. Its standard error is `noise`."""
        return float(np.sqrt(max(self.drift**2 - (_CHANCE * self.noise) ** 2, 0)))


def estimate(power: Array, stones: Sequence[Array], walkers: int, workers: Workers) -> Bridged:
    """log Z as the sum over the gaps between neighbouring powers of `gap.cross`.

    A stone takes part in two gaps, so its two series of errors are added before their variance is
    found, by Geyer's method. Parallel tempering correlates the stones too, so the variance is the
    larger of the sum over stones, and that of the series summed over stones. It is then raised if
    the gaps' mismatches scatter more than their errors allow, which shows slow changes that no
    single stone does. These rules are mevid's own.
    """
    lengths = np.array([len(stone) for stone in stones])
    batch = walkers * int(np.ceil(np.sort(lengths)[len(lengths) // 2] / walkers / _BATCHES))

    def cross_above(k: int) -> Gap:
        return cross(power[k + 1] - power[k], stones[k], stones[k + 1], batch)

    gaps = list(workers.map(cross_above, range(len(stones) - 1)))
    sides = _sides_of_each_stone(gaps)
    errors = [sum(side.log_ratio for side in pair) for pair in sides]
    spread = np.array([sum(side.spread for side in pair) for pair in sides])
    variance, times = np.transpose(list(map(_variance_and_times, errors)))
    effective = np.where(variance > _ROUNDING**2, spread**2 / variance, 1).clip(1, lengths)
    # A stone that hardly moves shows too little spread, and its neighbours are a better guide.
    padded = np.pad(spread, 1, mode="reflect")
    spread = np.where(
        times < FEWEST_TIMES, np.maximum(spread, np.minimum(padded[:-2], padded[2:])), spread
    )
    variance = spread**2 / effective

    scores = np.array(
        [_score(gap.mismatch, [gap.lower.mismatch, gap.higher.mismatch]) for gap in gaps]
    )
    mismatch = sum(gap.mismatch for gap in gaps)
    total = max(variance.sum(), _variance_and_times(_added(errors))[0])
    return Bridged(
        log_z=np.cumsum([0, *(gap.log_ratio for gap in gaps)]),
        noise=float(np.sqrt(total * _excess_scatter(scores, variance[1:] + variance[:-1]))),
        drift=float(sum(_drift(series) for series in errors)),
        stone_variance=variance,
        effective_draws=effective,
        times=times,
        overlap=np.array([gap.overlap for gap in gaps]),
        mismatch_scores=scores,
        mismatch_score=_score(mismatch, [sum(side.mismatch for side in pair) for pair in sides]),
        steepness=1 + mismatch / max(sum(gap.sensitivity for gap in gaps), _ROUNDING),
    )


def _sides_of_each_stone(gaps: list[Gap]) -> list[list[Side]]:
    sides: list[list[Side]] = [[] for _ in range(len(gaps) + 1)]
    for index, gap in enumerate(gaps):
        sides[index].append(gap.lower)
        sides[index + 1].append(gap.higher)
    return sides


def _variance_and_times(errors: Array) -> tuple[float, float]:
    """The variance of the sum of a series, and the number of its autocorrelation times."""
    of_mean = variance_of_mean(errors)
    if not of_mean * len(errors) ** 2 > _ROUNDING**2:
        return 0.0, 1.0
    times = errors.var() / of_mean
    return of_mean * len(errors) ** 2 * (1 + _LOST_TIMES / times), times


def _added(series: Sequence[Array]) -> Array:
    """Step by step, counted from their ends, since each has lost its own burn-in."""
    total = np.zeros(max(map(len, series)))
    for one in series:
        total[-len(one) :] += one
    return total


def _score(value: float, errors: Sequence[Array]) -> float:
    """The value in standard errors, given the series of its errors from each stone."""
    variance = sum(_variance_and_times(series)[0] for series in errors)
    return float(value / max(np.sqrt(variance), _ROUNDING))


def _excess_scatter(scores: Array, weight: Array) -> float:
    """The weighted mean square of standard scores, less what chance could add to its mean of 1."""
    share = weight / max(weight.sum(), _ROUNDING**2)
    return float(max(share @ scores**2 - _CHANCE * np.sqrt(2 * share @ share), 1))


def _drift(errors: Array) -> float:
    half = len(errors) // 2
    return float(errors[:half].sum() * len(errors) / (len(errors) - half))
