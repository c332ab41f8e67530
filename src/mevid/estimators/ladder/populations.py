"""The ladder of population annealing, rebuilt in logs from the population at each temperature.

Hukushima and Iba (2003), AIP Conference Proceedings 690, 200.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import normalised
from mevid.estimators.ladder import smc_variance
from mevid.support.arrays import Array

# Numerical: two logged values of f that agree to these tolerances are the same value.
_SAME_F_RELATIVE = 1e-9
_SAME_F_ABSOLUTE = 1e-8
# Numerical: a place and the index of its temperature in a block must fit in one 64-bit integer.
_PLACE_BITS, MOST_IN_A_BLOCK = 53, 1000


class Populations(NamedTuple):
    """The walkers at the end of some consecutive temperatures. Arrays are (tstep, walker)."""

    f: Array
    first_f: Array
    """f after the first move at the temperature."""
    place: Array
    """Equal for walkers at the same point: a whole number below 2^53."""
    family: Array
    """The index of the ancestor at the first temperature, or NaN if it is unknown."""


class Annealed(NamedTuple):
    """Arrays are (tstep)."""

    log_z: Array
    fx_mean: Array
    fx_error: Array
    nreplica: Array
    variance_incremental: Array
    """The sum so far of the steps' variances, from `smc_variance.reweight`."""
    initial_family_ess: Array
    resampling_events: Array
    """The count so far."""
    fx_autocorrelation: Array
    """The correlation over walkers between f after the first move and f after the last."""
    stale_share: Array


@np.errstate(divide="ignore", invalid="ignore")
def anneal(beta: Array, resampled: Array, blocks: Iterable[Populations]) -> Annealed:
    """log Z relative to the first temperature, from populations in order of rising `beta`.

        r[k, i] = exp(-(beta[k+1] - beta[k]) * f[k, i])
        log Z[k+1] = log Z[k] + log sum_i W[k, i] r[k, i]

    The normalised weights W are equal at first, and at each temperature that was `resampled` on
    the way to it. Otherwise W[k+1] is proportional to W[k] r[k]. A block has at most
    MOST_IN_A_BLOCK temperatures, and only two blocks are held at a time. The autocorrelation and
    the stale share are mevid's own diagnostics.
    """
    rise, inherits = np.diff(beta, append=beta[-1]), np.append(False, ~resampled[1:])
    parts, start, carried = [], 0, np.empty(0)
    last = Populations(*np.empty((4, 1, 0)))
    for block in blocks:
        tsteps = slice(start, start + len(block.f))
        log_factors, log_weights = -rise[tsteps, None] * block.f, np.zeros(block.f.shape)
        for row in np.flatnonzero(inherits[tsteps]):
            log_weights[row] = log_weights[row - 1] + log_factors[row - 1] if row else carried
        step, weights = smc_variance.reweight(log_weights, log_factors), normalised(log_weights)
        parts.append(
            [
                step.log_z_increment,
                step.variance,
                *_jackknife_mean(block.f, weights),
                np.full(len(weights), weights.shape[1]),
                _family_ess(block.family, weights),
                _correlation(block.first_f, block.f),
                _stale_share(block, last),
            ]
        )
        start, carried, last = tsteps.stop, step.log_weights[-1], block
    increment, variance, mean, error, size, ess, autocorrelation, stale = np.hstack(parts)
    log_z, variance = (np.append(0, steps[:-1].cumsum()) for steps in (increment, variance))
    events = resampled.cumsum(dtype=float)
    return Annealed(log_z, mean, error, size, variance, ess, events, autocorrelation, stale)


def _family_ess(family: Array, weights: Array) -> Array:
    is_known = np.asarray(np.isfinite(family).all(axis=1))
    ess = smc_variance.family_ess(np.where(is_known[:, None], family, 0).astype(int), weights)
    return np.where(is_known, ess, np.nan)


def _jackknife_mean(f: Array, weights: Array) -> tuple[Array, Array]:
    """The weighted mean m, corrected for bias, and its standard error, as fx.txt defines them.

        mean = N m - (N - 1) mean_i m[-i]
        error^2 = (N - 1) mean_i (m[-i] - mean_j m[-j])^2

    m[-i] is the weighted mean without walker i. The jackknife takes the walkers as independent.
    """
    count, mean = f.shape[1], np.vecdot(weights, f)
    change = weights * (mean[:, None] - f) / (1 - weights)
    bias = change.mean(axis=1)
    change -= bias[:, None]
    return mean - (count - 1) * bias, np.sqrt((count - 1) / count * np.vecdot(change, change))


def _correlation(before: Array, after: Array) -> Array:
    """Pearson's correlation, without weights."""
    before, after = (f - f.mean(axis=1, keepdims=True) for f in (before, after))
    scale = np.sqrt(np.vecdot(before, before) * np.vecdot(after, after))
    # Walkers that all sit at one point have not moved at all.
    return np.asarray(np.where(scale == 0, 1.0, np.vecdot(before, after) / scale))


def _stale_share(block: Populations, last: Populations) -> Array:
    """The share of walkers that stand where one stood a temperature before, with another f.

    ODAT-SE up to 2.2.0, and 3.0.0, kept a walker's old f when it resampled the positions.
    """
    # One key holds the place and the temperature, so that one search serves the whole block.
    levels = np.arange(len(block.f) + 1)[:, None] << _PLACE_BITS
    keys = block.place.astype(np.int64) + levels[1:]
    earlier_keys = np.append(last.place[-1].astype(np.int64), keys)
    earlier_f, order = np.append(last.f[-1], block.f), earlier_keys.argsort()
    wanted = keys - levels[1]
    match = order[earlier_keys[order].searchsorted(wanted)]
    # Most walkers have moved or kept their f exactly, which leaves few to compare.
    changed = (earlier_keys[match] == wanted) & (earlier_f[match] != block.f)
    if changed.any():
        changed &= ~np.isclose(earlier_f[match], block.f, _SAME_F_RELATIVE, _SAME_F_ABSOLUTE)
    return np.asarray(changed.mean(axis=1))
