"""log Z from the draws at all the powers together, with its error and its checks."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains.autocorrelation import detrended, variance_of_mean
from mevid.estimators.power import gap, histogram, mbar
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
# A convention: if the stones together have this many times the variance that they have apart, they
# are one chain, whose autocorrelation time is the one that counts.
_COUPLED = 2
# A convention: for Gaussian log likelihoods this is a gap of about 2.4 standard deviations. Beyond
# it, the variance that a gap adds grows much faster than its width.
LOW_OVERLAP = 0.3
# A convention: what lies within this many standard errors is put down to chance.
_CHANCE = 2
# Derived: under a steady drift, the mean lies twice as far from the end as from the second half's.
_BIAS_PER_DRIFT = 2
# Numerical: a standard error below this is rounding.
_ROUNDING = 1e-10


class Estimate(NamedTuple):
    log_z: Array
    """(stone), relative to the lowest power."""
    noise: float
    drift: float
    """How far the estimate lies above that from the second half of each stone."""
    drift_error: float
    """Its standard error. The drift itself inflates `noise`, but not this."""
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
    def shared_draws(self) -> Array:
        """(gap): about how many effective draws each gap's two stones have in common."""
        fewer = np.minimum(self.effective_draws[1:], self.effective_draws[:-1])
        return np.asarray(self.overlap * fewer)

    @property
    def error(self) -> float:
        """NaN if the draws at some power have nothing in common with those at the next."""
        is_parted = (self.shared_draws < 1) & (self.overlap < LOW_OVERLAP)
        return np.nan if is_parted.any() else float(np.hypot(self.noise, self.bias))

    @property
    def bias(self) -> float:
        """The part of the drift that chance does not explain, carried on to the stones' ends."""
        unexplained = np.sqrt(max(self.drift**2 - (_CHANCE * self.drift_error) ** 2, 0))
        return float(_BIAS_PER_DRIFT * unexplained)


def estimate(power: Array, stones: Sequence[Array], walkers: int, workers: Workers) -> Estimate:
    """log Z by `mbar.solve`, with an error that allows for autocorrelation.

    The variance of each stone's summed influence is found by Geyer's method, or from the spread
    between its walkers if that gives more. Parallel tempering correlates the stones too, so the
    whole variance is the larger of the sum over stones, and that of the series summed over stones.
    It is then raised if the gaps' mismatches scatter more than their errors allow, which shows slow
    changes that no single stone does. These rules are mevid's own.
    """
    lengths = np.array([len(stone) for stone in stones])
    batch = walkers * int(np.ceil(np.sort(lengths)[len(lengths) // 2] / walkers / _BATCHES))
    binned = histogram.make(power, stones, workers)
    log_z, influence = mbar.solve(power, binned)

    errors = [binned.errors(stone, influence, batch) for stone in range(len(stones))]
    offsets = influence - (binned.counts @ influence / lengths)[:, None]
    # The error that each stone would bring about if it had one effective draw.
    spread = np.sqrt(lengths * (binned.counts * offsets**2).sum(axis=1))
    variance, times = np.transpose(list(map(_variance_and_times, errors)))
    if walkers > 1:
        between = [_between_walkers(influence.take(bins), walkers) for bins in binned.bins]
        variance = np.maximum(variance, between)
    effective = np.where(variance > 0, spread**2 / variance.clip(_ROUNDING**2), 1).clip(1, lengths)
    times = np.minimum(times, effective / walkers)
    variance = _guided_by_neighbours(spread, times) ** 2 / effective
    joint = _added(errors)
    total, joint_times = _variance_and_times(joint)
    if total > _COUPLED * variance.sum():
        times = np.minimum(times, joint_times)
    total = max(total, variance.sum())

    steps = enumerate(zip(np.diff(power), np.diff(log_z), strict=True))
    gaps = [gap.compare(binned, lower, *step, batch) for lower, step in steps]
    scores = np.array([_score([one]) for one in gaps])
    mismatch, sensitivity = np.sum([(one.mismatch, one.sensitivity) for one in gaps], axis=0)
    return Estimate(
        log_z=log_z + binned.top * (power - power[0]),
        noise=float(np.sqrt(total * _excess_scatter(scores, variance[1:] + variance[:-1]))),
        drift=float(sum(_drift(series) for series in errors)),
        drift_error=np.sqrt(max(variance.sum(), _variance_and_times(detrended(joint))[0])),
        stone_variance=variance,
        effective_draws=effective,
        times=times,
        overlap=np.array([one.overlap for one in gaps]),
        mismatch_scores=scores,
        mismatch_score=_score(gaps),
        steepness=1 + mismatch / max(sensitivity, _ROUNDING),
    )


def _between_walkers(terms: Array, walkers: int) -> float:
    """The variance of the terms' sum. Walkers that are stuck apart show in no series over time."""
    sums = terms[: len(terms) // walkers * walkers].reshape(-1, walkers).sum(axis=0)
    return float(walkers * sums.var(ddof=1))


def _guided_by_neighbours(spread: Array, times: Array) -> Array:
    """A stone that hardly moves shows too little spread, and its neighbours are a better guide."""
    padded = np.pad(spread, 1, mode="reflect")
    guide = np.where(times < FEWEST_TIMES, np.minimum(padded[:-2], padded[2:]), 0)
    return np.asarray(np.maximum(spread, guide))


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


def _score(gaps: Sequence[gap.Gap]) -> float:
    """The summed mismatch of adjacent gaps, in standard errors. An inner stone is in two."""
    inner = [below.higher_errors + above.lower_errors for below, above in pairwise(gaps)]
    errors = [gaps[0].lower_errors, *inner, gaps[-1].higher_errors]
    variance = sum(_variance_and_times(series)[0] for series in errors)
    return float(sum(one.mismatch for one in gaps) / max(np.sqrt(variance), _ROUNDING))


def _excess_scatter(scores: Array, weight: Array) -> float:
    """The weighted mean square of standard scores, less what chance could add to its mean of 1."""
    share = weight / max(weight.sum(), _ROUNDING**2)
    return float(max(share @ scores**2 - _CHANCE * np.sqrt(2 * share @ share), 1))


def _drift(errors: Array) -> float:
    half = len(errors) // 2
    return float(errors[:half].sum() * len(errors) / (len(errors) - half))
