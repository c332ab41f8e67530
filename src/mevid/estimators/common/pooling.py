"""One estimate of log Z from several runs, at one beta. Arrays are (run)."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array

# Derived: by Markov's inequality, an unbiased estimate of Z is exp(3) times too high with
# probability at most 5%, however poor the sampler is.
MARKOV_MARGIN = 3.0
# A convention: a run this far below the best holds no part of Z, however much further it lies.
_NEGLIGIBLE_GAP = 6
# Numerical: a share of 0 means that a run was left out, so a used run's must not underflow.
SMALLEST_SHARE = 1e-300
# Numerical: this floor keeps the inverse of an error of 0 finite.
SMALLEST_ERROR = 1e-12
# Numerical: if one run has nearly all the precision, subtraction can round the others' to 0.
_SMALLEST_RELATIVE_PRECISION = 1e-9
# A convention: the largest of n squared normal scores grows as 2 log n; this is its mean at n = 1.
_MEAN_SQUARED_SCORE = 1


class Pooled(NamedTuple):
    value: float
    noise: float
    """The standard error, which more runs would reduce."""
    bias: float
    """The likely size of the systematic error, which they would not."""
    spread: float
    """The standard deviation between runs."""
    tension: float
    """How far the runs disagree, in errors; about 1 if they agree."""
    shares: Array
    """Each run's part in the result. They sum to 1, and are 0 for runs that were left out."""

    @property
    def error(self) -> float:
        return float(np.hypot(self.noise, self.bias))


def weighted_sum(value: Array, noise: Array, bias: Array, coefficient: Array) -> Pooled:
    """log of sum_r coefficient[r] exp(value[r]), with its errors by the delta method.

        share[r] = coefficient[r] exp(value[r]) / sum,    noise^2 = sum_r (share[r] noise[r])^2

    and bias = sum_r share[r] bias[r]. Runs with no value or a coefficient of 0 are left out. The
    noise is NaN only if no run has one; the spread between runs must then stand in for it.
    """
    used = np.isfinite(value) & (coefficient > 0)
    shares = np.zeros(len(value))
    if not used.any():
        return Pooled(np.nan, np.nan, np.nan, np.nan, np.nan, shares)
    value, noise, bias = value[used], noise[used], bias[used]
    terms = value + np.log(coefficient[used])
    total = float(logsumexp(terms))
    shares[used] = share = np.maximum(np.exp(terms - total), SMALLEST_SHARE)
    if len(value) == 1:
        return Pooled(total, noise[0], bias[0], np.nan, np.nan, shares)
    propagated = (
        np.sqrt(np.nansum(np.square(share * noise))) if np.isfinite(noise).any() else np.nan
    )
    spread, disagreement = value.std(ddof=1), tension(value, np.hypot(noise, bias))
    return Pooled(total, propagated, float(np.nansum(share * bias)), spread, disagreement, shares)


def mean_in_z(value: Array, noise: Array, bias: Array, effort: Array) -> Pooled:
    """log of the mean of Z over runs, weighted by an `effort` such as their numbers of particles.

    Annealing and SMC are unbiased in Z, and stay so under weights that were fixed before the runs.
    Weights from the runs' own errors would favour just those that missed something. With w the
    normalised weights, and r[i] = Z[i] / mean, the noise is the largest of the propagated one and

        sqrt(sum_i w[i]^2 (r[i] - 1)^2 n / (n - 1))

    and the same with log Z in place of r. The first saturates when one run dominates, and the
    second does not. Taking the largest is mevid's own rule.
    """
    weight = np.where(np.isfinite(value), effort, 0.0)
    weight /= max(weight.sum(), SMALLEST_SHARE)
    pooled = weighted_sum(value, noise, bias, weight)
    weight, value = weight[weight > 0], value[weight > 0]
    if len(value) < 2:
        return pooled
    floored = np.maximum(value, value.max() - _NEGLIGIBLE_GAP)
    deviations = np.array([np.expm1(value - pooled.value), floored - weight @ floored])
    between = np.square(weight * deviations).sum(axis=1).max() * len(value) / (len(value) - 1)
    return pooled._replace(noise=np.fmax(pooled.noise, np.sqrt(between)))


def tension(value: Array, error: Array) -> float:
    """The largest distance of a run from the others, over what chance gives among n runs.

        z[i] = (value[i] - m) / sqrt(1 / p[i] - 1 / sum(p))
        tension = max_i |z[i]| / sqrt(2 log n + 1)

    Here p = error^-2, and m is the mean weighted by p. Each z is standard normal if the errors are
    right and Gaussian. Runs with no error take no part. The divisor is mevid's own.
    """
    value, error = (x[np.isfinite(error)] for x in (value, error))
    if len(value) < 2:
        return np.nan
    precision = np.maximum(error, SMALLEST_ERROR) ** -2
    others = np.maximum(precision.sum() - precision, _SMALLEST_RELATIVE_PRECISION * precision)
    distance = (value - value[0]) - precision @ (value - value[0]) / precision.sum()
    scores = np.abs(distance) * np.sqrt(precision * precision.sum() / others)
    return float(scores.max() / np.sqrt(2 * np.log(len(value)) + _MEAN_SQUARED_SCORE))
