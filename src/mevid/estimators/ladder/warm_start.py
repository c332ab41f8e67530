"""log(Z/V) at a ladder's first beta, which log(Z/Z0) leaves out. Arrays are (run, tstep)."""

from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

# Tuned on benchmarks/odatse_problems.py: the caps on the bend u in the estimate and in its bias,
# and the share of the curved part of the integral that counts as the bias.
_LIKELY_BEND = 0.6
_MOST_BEND = 0.95
_BIAS_PER_CURVED_PART = 0.6
# Numerical: these floors keep three divisors above 0.
_LEAST_BEND = 1e-9
_LEAST_HEIGHT = 1e-300
_LEAST_REMAINING_SHARE = 1e-9
# A convention: the second point lies at this multiple of the first beta, or the next beyond it.
_COLDER_BETA_RATIO = 2
# Numerical: this keeps exp() finite, and an error of that size is far past any use.
_LARGEST_LOG_MOMENT_RATIO = 50


class Start(NamedTuple):
    """Arrays are (run)."""

    log_z: Array
    noise: Array
    bias: Array


def extrapolated(beta: Array, log_z: Array, fx_mean: Array, fx_error: Array, size: Array) -> Start:
    """Thermodynamic integration from 0 to the first beta, over an extrapolated mean of f.

    <f> is continued as floor + a / (beta + b), which is exact if f - floor is gamma-distributed
    under the prior. The least <f> on the ladder stands in for the floor. The value and the slope,
    -Var(f), at the first beta fix a and b. With every quantity taken at that beta:

        height = <f> - floor
        u = beta / (beta + b) = beta Var(f) / height,    Var(f) = size * fx_error^2
        curved(u) = beta * height * (-log(1 - u) / u - 1)
        log_z = -beta <f> - curved(min(u, _LIKELY_BEND))
        noise = beta * fx_error
        bias = _BIAS_PER_CURVED_PART * curved(min(u, _MOST_BEND))

    `size` is (run), and counts the walkers. It is NaN where the errors do not give Var(f), as in
    exchange runs; the bend u then makes the curve pass through <f> at a colder beta. If the first
    <f> is NaN, the first slope of `log_z` stands in. All three results are 0 for a ladder that
    starts at beta = 0. The extrapolation and its bias are mevid's own.
    """
    first, mean = beta[:, 0], fx_mean[:, 0]
    with np.errstate(all="ignore"):
        if beta.shape[1] > 1:
            mean = np.where(
                np.isnan(mean), (log_z[:, 0] - log_z[:, 1]) / (beta[:, 1] - first), mean
            )
        height = np.maximum(mean - np.fmin.reduce(fx_mean, axis=1), _LEAST_HEIGHT)
        bend = first * size * fx_error[:, 0] ** 2 / height
        for run in np.flatnonzero(np.isnan(size)):
            wanted = np.searchsorted(beta[run], _COLDER_BETA_RATIO * first[run])
            colder = min(wanted, np.nanargmax(beta[run]))
            fall = (mean[run] - fx_mean[run, colder]) / height[run]
            remaining = max(1 - fall, _LEAST_REMAINING_SHARE)
            bend[run] = fall / remaining / (beta[run, colder] / first[run] - 1)
        bend = np.clip(bend, _LEAST_BEND, _MOST_BEND)
        # The boundary cuts off the gamma tail, so a sharp bend goes into the bias alone.
        likely, possible = (
            np.nan_to_num(first * height * (-np.log1p(-b) / b - 1))
            for b in (np.minimum(bend, _LIKELY_BEND), bend)
        )
        start = Start(
            -first * mean - likely, first * fx_error[:, 0], _BIAS_PER_CURVED_PART * possible
        )
    return Start(*(np.where(first > 0, part, 0.0) for part in start))


def annealed_noise(beta: Array, log_z: Array, size: float) -> float:
    """The standard error of log Z at the first beta, where N = `size` draws of the prior gave it.

        error^2 = (Z(2 beta) / Z(beta)^2 - 1) / N

    This is the delta method for the log of a mean of exp(-beta f). The arrays are (tstep), for one
    run, and Z(0) = 1. log Z(2 beta) is interpolated linearly in beta, or is the last value if the
    ladder ends sooner. Either way it is too high rather than too low, for f >= 0.
    """
    known = np.isfinite(log_z)
    if not known.any():
        return np.nan
    excess = np.interp(2 * beta[0], beta[known], log_z[known]) - 2 * log_z[0]
    return float(np.sqrt(np.expm1(np.clip(excess, 0, _LARGEST_LOG_MOMENT_RATIO)) / size))
