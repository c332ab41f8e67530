"""The ladder of population annealing, rebuilt in logs from the population at each temperature."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import normalised
from mevid.estimators.ladder import smc_variance
from mevid.support.arrays import Array


class Population(NamedTuple):
    """The walkers at the end of a temperature."""

    beta: float
    resampled: bool
    """Whether they were resampled on the way to it."""
    f: Array
    first_f: Array
    """f after the first move at this temperature."""
    place: Array
    """Equal for walkers at the same point."""
    family: Array


class Annealed(NamedTuple):
    log_z: Array
    fx_mean: Array
    fx_error: Array
    nreplica: Array
    variance_incremental: Array
    initial_family_ess: Array
    resampling_events: Array
    fx_autocorrelation: Array
    stale_share: Array


def anneal(populations: Iterable[Population]) -> Annealed:
    """Holds two populations at a time. log Z is relative to the first temperature."""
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
    """The weighted mean and its standard error, as fx.txt defines them."""
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = weights @ f
        change = weights * (mean - f) / (1 - weights)
        return mean - (len(f) - 1) * change.mean(), np.sqrt((len(f) - 1) * change.var())


def _correlation(before: Array, after: Array) -> float:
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
    return float(np.mean(same_place & ~np.isclose(last.f[match], population.f, rtol=1e-9)))
