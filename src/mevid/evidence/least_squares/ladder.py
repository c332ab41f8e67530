"""log(Z/V) of ODAT-SE runs, by the best estimator that each one's data allow."""

from typing import Any, NamedTuple

import numpy as np

from mevid.estimators.common.estimate import Estimate, best_of
from mevid.estimators.ladder import ladder_error, smc_variance, warm_start
from mevid.estimators.recycling import splice
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array

LARGEST_START_BIAS = 0.3
_FROZEN_ACCEPTANCE = 1e-3
_STALE_BIAS = 1.0
_FEWEST_DRAWS = 20
# The errors in an exchange run's fx.txt ignore autocorrelation, typically of this many steps.
_EXCHANGE_AUTOCORRELATION_TIME = 16
_FEWEST_CORRECTING_POINTS = 25


class Refined(NamedTuple):
    estimate: Estimate
    method: Array
    volume: Array
    """What the recycled estimates were divided by."""


def is_absolute(runs: Runs) -> Array:
    """Whether column 5 must be taken as log Z itself, for want of a header and of a first 0."""
    return np.asarray(
        (runs["log_z"][:, 0] != 0) & ~runs["relative_log_z"] & (runs["beta"][:, 0] > 0)
    )


def refined(runs: Runs) -> Refined:
    from_prior, variance = from_ladder(runs)
    method = np.where(np.isnan(runs["beta"]), np.int8(Method.NONE), np.int8(Method.LADDER))
    volumes = np.array(runs["prior_volume"])
    if "recycled_log_z" not in runs:
        return Refined(from_prior, method, volumes)
    best = Estimate(*np.array(from_prior))
    for run in np.flatnonzero(np.isfinite(runs["recycled_log_z"]).any(axis=1)).tolist():
        ladder = Estimate(*(field[run] for field in from_prior))
        plain, surface = (stored_estimate(runs, prefix, run) for prefix in ("recycled", "surface"))
        volume = _volume(runs, run, ladder, best_of([splice.if_covered(plain), surface])[0])
        volumes[run] = np.exp(volume.log)
        # A ladder with a doubtful start is no witness against an estimate that needs no start.
        if (runs["chosen_start"][run] or ladder.bias[0] > LARGEST_START_BIAS) and not volume.noise:
            ladder = ladder.where(np.array(False))
        estimate, choice = splice.splice(ladder, variance[run], plain, surface, volume)
        for field, values in zip(best, estimate, strict=True):
            field[run] = values
        corrected = runs["effective_points"][run] >= _FEWEST_CORRECTING_POINTS
        options: list[Any] = [
            method[run],
            Method.MESH_SUM if runs["mesh_nodes"][run] > 0 else Method.RECYCLED,
            np.where(corrected, Method.RECYCLED_WITH_SURFACE, Method.GAUSSIAN_PEAK_SURFACE),
            Method.ANCHORED_LADDER,
        ]
        method[run] = np.choose(choice, options)
    return Refined(best, method, volumes)


def stored_estimate(runs: Runs, prefix: str, run: int | slice = slice(None)) -> Estimate:
    return Estimate(*(runs[f"{prefix}_{field}"][run] for field in Estimate._fields))


def from_ladder(runs: Runs) -> tuple[Estimate, Array]:
    """The estimate from column 5, and the part of its variance that the ladder's steps give."""
    first, variance = start(runs), ladder_variance(runs)
    bias = np.broadcast_to(first.bias[:, None], variance.shape)
    if "stale_share" in runs:
        spread = np.sqrt(
            ladder_error.step_variance(runs["beta"], runs["fx_error"]) * runs["nreplica"]
        )
        stale = np.nan_to_num(np.roll(runs["stale_share"], 1, axis=1) * spread)
        bias = bias + _STALE_BIAS * np.cumsum(stale, axis=1)
    log_z = runs["log_z"] + first.log_z[:, None]
    noise = np.sqrt(variance + first.noise[:, None] ** 2)
    noise[~np.isfinite(log_z)] = np.nan
    return Estimate(log_z, noise, bias, runs["fx_mean"]), variance


def step_variance(runs: Runs) -> Array:
    """The variance that each step adds if the walkers mix well."""
    steps = ladder_error.step_variance(runs["beta"], runs["fx_error"])
    steps[_is_exchange(runs)] *= _EXCHANGE_AUTOCORRELATION_TIME
    return steps


def ladder_variance(runs: Runs) -> Array:
    """The variance of log(Z/Z0), which rises along the ladder and is NaN once walkers freeze."""
    steps = step_variance(runs)
    autocorrelation = ladder_error.autocorrelation_from_acceptance(runs["acceptance"])
    if "fx_autocorrelation" in runs:
        logged = np.diff(runs["variance_incremental"], axis=1, prepend=0)
        steps = np.where(np.isnan(logged) | (runs["nreplica"] < 2), steps, np.abs(logged))
        measured = runs["fx_autocorrelation"]
        autocorrelation = np.where(np.isnan(measured), autocorrelation, measured.clip(0, 1))
    variance = ladder_error.variance_with_autocorrelation(steps, autocorrelation)
    if "initial_family_ess" in runs or "variance_batches" in runs:
        # The families' estimate is noisy, so it can at most double the error.
        measured = np.minimum(np.nan_to_num(genealogy_variance(runs)), 4 * variance)
        measured = np.fmax(measured, runs["variance_batches"])
        variance += np.fmax.accumulate(np.fmax(measured - variance, 0), axis=1)
    # Errors of exactly 0 come from walkers that all sit on one point, or from filler.
    frozen = (runs["acceptance"][:, :-1] < _FROZEN_ACCEPTANCE) | (variance[:, 1:] == 0)
    variance[:, 1:][np.logical_or.accumulate(frozen, axis=1)] = np.nan
    return variance


def genealogy_variance(runs: Runs) -> Array:
    """Var(log Z) from the time-zero families and their weights, whenever resampling came."""
    relative = smc_variance.lee_whiteley(
        runs["initial_family_ess"], runs["nreplica"], runs["resampling_events"]
    )
    return ladder_error.log_variance(relative)


def start(runs: Runs) -> warm_start.Start:
    """What to add to column 5 to make it log(Z/V)."""
    beta, log_z, first = runs["beta"], runs["log_z"], runs["log_z"][:, 0]
    columns = (
        runs["fx_mean"],
        runs["fx_error"],
        np.where(_is_exchange(runs), np.nan, runs["nreplica"][:, 0]),
    )
    offset, noise, bias = warm_start.extrapolated(beta, log_z, *columns)

    noise *= np.where(_is_exchange(runs), np.sqrt(_EXCHANGE_AUTOCORRELATION_TIME), 1)

    drawn, error = runs["start_log_z"], runs["start_error"]
    # The walkers start from the prior, and keep some of it unless they mix at the first beta.
    unmixed = np.nan_to_num(runs["fx_autocorrelation"][:, 0]).clip(0, 1)
    lag = unmixed * np.abs(drawn + beta[:, 0] * runs["fx_mean"][:, 0])
    are_enough = runs["nreplica"][:, 0] >= _FEWEST_DRAWS
    use_draws = are_enough & (error < np.minimum(0.3, np.hypot(noise, bias) + 0.1))
    offset, noise = np.where(use_draws, drawn, offset), np.where(use_draws, error, noise)
    bias = np.where(use_draws, np.nan_to_num(lag), bias)

    given = first != 0
    offset[given] = noise[given] = bias[given] = 0
    offset = np.where(beta[:, 0] == 0, -first, offset)
    offset[is_absolute(runs)] = -np.log(runs["volume"])
    for run in np.flatnonzero(given & (beta[:, 0] > 0) & runs["relative_log_z"]):
        noise[run] = warm_start.annealed_noise(beta[run], log_z[run], runs["nreplica"][run, 0])
    return warm_start.Start(offset, noise, bias)


def _is_exchange(runs: Runs) -> Array:
    """Without a header, an exchange run shows by having as many replicas as temperatures."""
    has_one_each = ~runs["relative_log_z"] & (runs["nreplica"][:, 0] == runs.lengths("tstep"))
    return np.asarray((runs["algorithm"] == "exchange") | has_one_each)


def _volume(runs: Runs, run: int, ladder: Estimate, integral: Estimate) -> splice.Volume:
    """From the ranges; or from the mesh or -V, unless the ladder contradicts it; or the ladder."""
    if runs["prior_volume"][run] > 0:
        return splice.Volume(np.log(runs["prior_volume"][run]))
    inferred = splice.volume_from_ladder(ladder, integral)
    given = np.fmax(runs["mesh_nodes"][run], 0) or (
        runs["volume"] if runs["volume_given"] else np.nan
    )
    contradicted = abs(inferred.log - np.log(given)) > 5 * np.hypot(inferred.noise, inferred.bias)
    if given > 0 and (runs["chosen_start"][run] or not contradicted):
        return splice.Volume(float(np.log(given)))
    return inferred
