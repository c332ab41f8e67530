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


class Population(NamedTuple):
    """The walkers at the end of a temperature. Arrays are (walker)."""

    beta: float
    resampled: bool
    """Whether they were resampled on the way to it."""
    f: Array
    first_f: Array
    """f after the first move at this temperature."""
    place: Array
    """Equal for walkers at the same point."""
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


def anneal(populations: Iterable[Population]) -> Annealed:
    """log Z relative to the first temperature, from populations in order of rising beta.

        r[k, i] = exp(-(beta[k+1] - beta[k]) * f[k, i])
        log Z[k+1] = log Z[k] + log sum_i W[k, i] r[k, i]

    The normalised weights W are equal at first and after each resampling. Otherwise W[k+1] is
    proportional to W[k] r[k]. Only two populations are held at a time. The autocorrelation and the
    stale share are mevid's own diagnostics.
    """
    rows = []
    log_z = variance = 0.0
    events = 0
    last: Population | None = None
    log_weights = np.empty(0)
    for population in populations:
        if last is not None:
            step = smc_variance.reweight(log_weights, -(population.beta - last.beta) * last.f)
            log_weights = step.log_weights
            log_z, variance = log_z + step.log_z_increment, variance + step.variance
        if last is None or population.resampled:
            log_weights = np.zeros(len(population.f))
        events += population.resampled
        weights = normalised(log_weights)
        known = np.isfinite(population.family).all()
        ess = smc_variance.family_ess(population.family.astype(int), weights) if known else np.nan
        mean, error = _jackknife_mean(population.f, weights)
        autocorrelation = _correlation(population.first_f, population.f)
        stale = _stale_share(population, last) if last else 0.0
        rows.append(
            (log_z, mean, error, len(weights), variance, ess, events, autocorrelation, stale)
        )
        last = population
    return Annealed(*np.array(rows).T)


def _jackknife_mean(f: Array, weights: Array) -> tuple[float, float]:
    """The weighted mean m, corrected for bias, and its standard error, as fx.txt defines them.

        mean = N m - (N - 1) mean_i m[-i]
        error^2 = (N - 1) mean_i (m[-i] - mean_j m[-j])^2

    m[-i] is the weighted mean without walker i. The jackknife takes the walkers as independent.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = weights @ f
        change = weights * (mean - f) / (1 - weights)
        bias = change.sum() / len(f)
        change -= bias
        return mean - (len(f) - 1) * bias, np.sqrt((len(f) - 1) / len(f) * (change @ change))


def _correlation(before: Array, after: Array) -> float:
    """Pearson's correlation, without weights."""
    before, after = before - before.mean(), after - after.mean()
    scale = np.sqrt((before @ before) * (after @ after))
    # Walkers that all sit at one point have not moved at all.
    return 1.0 if scale == 0 else float(before @ after / scale)


def _stale_share(population: Population, last: Population) -> float:
    """The share of walkers that stand where one stood before, and yet have another f.

    ODAT-SE up to 2.2.0, and 3.0.0, kept a walker's old f when it resampled the positions.
    """
    order = np.argsort(last.place)
    match = order[np.searchsorted(last.place[order], population.place).clip(max=len(order) - 1)]
    same_place = last.place[match] == population.place
    # Most walkers have moved or kept their f exactly, which leaves few to compare.
    changed = same_place & (last.f[match] != population.f)
    if not changed.any():
        return 0.0
    same_f = np.isclose(last.f[match], population.f, rtol=_SAME_F_RELATIVE, atol=_SAME_F_ABSOLUTE)
    return float(np.mean(changed & ~same_f))
