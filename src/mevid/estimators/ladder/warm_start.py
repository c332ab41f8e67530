"""log(Z/V) at a ladder's first beta, which log(Z/Z0) leaves out. Arrays are (run, tstep)."""

from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

_LIKELY_BEND, _MOST_BEND = 0.6, 0.95


class Start(NamedTuple):
    log_z: Array
    noise: Array
    bias: Array


def extrapolated(beta: Array, log_z: Array, fx_mean: Array, fx_error: Array, size: Array) -> Start:
    """Minus the integral of <f> from 0 to the first beta.

    <f> is continued as floor + a / (beta + b), which is exact if f - floor is gamma-distributed under
    the prior. Its value and slope, -Var(f), fix a and b. The straight part, beta <f>, is certain;
    the bend beyond it is a guess, and counts as the bias. `size` is NaN where the errors do not
    give Var(f), as in exchange runs; <f> at a colder beta then stands in for the slope.
    """
    first, mean = beta[:, 0], fx_mean[:, 0]
    with np.errstate(all="ignore"):
        if beta.shape[1] > 1:
            mean = np.where(
                np.isnan(mean), (log_z[:, 0] - log_z[:, 1]) / (beta[:, 1] - first), mean
            )
        height = np.maximum(mean - np.fmin.reduce(fx_mean, axis=1), 1e-300)
        bend = first * size * fx_error[:, 0] ** 2 / height
        for run in np.flatnonzero(np.isnan(size)):
            colder = min(np.searchsorted(beta[run], 2 * first[run]), np.nanargmax(beta[run]))
            fall = (mean[run] - fx_mean[run, colder]) / height[run]
            bend[run] = fall / max(1 - fall, 1e-9) / (beta[run, colder] / first[run] - 1)
        bend = np.clip(bend, 1e-9, _MOST_BEND)
        # The boundary cuts off the gamma tail, so a sharp bend goes into the bias alone.
        likely, possible = (
            np.nan_to_num(first * height * (-np.log1p(-b) / b - 1))
            for b in (np.minimum(bend, _LIKELY_BEND), bend)
        )
        start = Start(-first * mean - likely, first * fx_error[:, 0], 0.6 * possible)
    return Start(*(np.where(first > 0, part, 0.0) for part in start))


def annealed_noise(beta: Array, log_z: Array, size: float) -> float:
    """For one run whose first step came from beta = 0: Var = (Z(2 beta) / Z(beta)^2 - 1) / N."""
    known = np.isfinite(log_z)
    if not known.any():
        return np.nan
    excess = np.interp(2 * beta[0], beta[known], log_z[known]) - 2 * log_z[0]
    return float(np.sqrt(np.expm1(np.clip(excess, 0, 50)) / size))
