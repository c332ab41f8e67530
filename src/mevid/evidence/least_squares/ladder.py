"""log(Z/V) of ODAT-SE runs from column 5 of fx.txt, with its error. Arrays are (run, tstep)."""

import numpy as np

from mevid.estimators.common.estimate import Estimate
from mevid.estimators.ladder import ladder_error, warm_start
from mevid.evidence.least_squares import objective
from mevid.evidence.particles import genealogy_variance
from mevid.model.runs import Runs
from mevid.support.arrays import Array

# Tuned on the `ladder` table of benchmarks/accuracy.py:
# A start whose systematic error, or whose error from the walkers' draws, passes this is not used.
LARGEST_START_ERROR = 0.3
# The draws are preferred to an extrapolation even if their error is larger by this much.
_PREFERENCE_FOR_DRAWS = 0.1
# The families' variance is noisy, so it can raise the ladder's at most by this factor.
_MOST_FAMILY_INFLATION = 4

# A convention: fewer starts than this give no usable error of their mean.
_FEWEST_DRAWS = 20
# A convention: below this acceptance the walkers count as frozen, and the error is unknown.
_FROZEN_ACCEPTANCE = 1e-3
# A rough figure for the exchange runs of the tests, whose fx.txt has errors that ignore this.
_EXCHANGE_AUTOCORRELATION_TIME = 16
# A convention: an exchange run has more steps than this for each replica, to cross its ladder.
_FEWEST_STEPS_PER_REPLICA = 2.5


def is_absolute(runs: Runs) -> Array:
    """Whether column 5 must be taken as log Z itself, for want of a header and of a first 0."""
    is_relative = (runs["log_z"][:, 0] == 0) | runs.optional("relative_log_z")
    return np.asarray(~is_relative & (runs["beta"][:, 0] > 0))


def from_ladder(runs: Runs) -> tuple[Estimate, Array]:
    """log(Z/V) = column 5 + log(Z0/V), and the part of its variance that the steps give.

    Where an old ODAT-SE left f stale for a share s of the walkers, each step adds
    s * (rise in beta) * sd(f) to the bias. That rule is mevid's own.
    """
    first, variance = start(runs), ladder_variance(runs)
    bias = np.broadcast_to(first.bias[:, None], variance.shape)
    if "stale_share" in runs:
        spread = np.sqrt(
            ladder_error.step_variance(runs["beta"], runs["fx_error"]) * runs["nreplica"]
        )
        stale = np.nan_to_num(np.roll(runs["stale_share"], 1, axis=1) * spread)
        bias = bias + np.cumsum(stale, axis=1)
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
    """The variance of log(Z/Z0), which rises along the ladder and is NaN once walkers freeze.

    The steps' variances are summed with the autocorrelation of f, both from the logs where there
    are any. The sum is raised wherever the families, or an exchange run's batches, show more.
    """
    steps = step_variance(runs)
    autocorrelation = ladder_error.autocorrelation_from_acceptance(runs["acceptance"])
    if "fx_autocorrelation" in runs:
        logged = np.diff(runs["variance_incremental"], axis=1, prepend=0)
        steps = np.where(np.isnan(logged) | (runs["nreplica"] < 2), steps, np.abs(logged))
        measured = runs["fx_autocorrelation"]
        autocorrelation = np.where(np.isnan(measured), autocorrelation, measured.clip(0, 1))
    variance = ladder_error.variance_with_autocorrelation(steps, autocorrelation)
    if "initial_family_ess" in runs or "variance_batches" in runs:
        measured = np.nan_to_num(genealogy_variance(runs))
        measured = np.minimum(measured, _MOST_FAMILY_INFLATION * variance)
        measured = np.fmax(measured, runs.optional("variance_batches"))
        variance += np.fmax.accumulate(np.fmax(measured - variance, 0), axis=1)
    # Errors of exactly 0 come from walkers that all sit on one point, or from filler.
    frozen = (runs["acceptance"][:, :-1] < _FROZEN_ACCEPTANCE) | (variance[:, 1:] == 0)
    variance[:, 1:][np.logical_or.accumulate(frozen, axis=1)] = np.nan
    return variance


def start(runs: Runs) -> warm_start.Start:
    """log(Z0/V) for each run: what to add to column 5 to make it log(Z/V).

    It is extrapolated from the ladder, or taken from the walkers' starts, which are draws from
    the prior. It is 0 where column 5 holds it already.
    """
    beta, log_z, first = runs["beta"], runs["log_z"], runs["log_z"][:, 0]
    walkers, is_exchange = runs["nreplica"][:, 0], _is_exchange(runs)
    offset, noise, bias = warm_start.extrapolated(
        beta, log_z, runs["fx_mean"], runs["fx_error"], np.where(is_exchange, np.nan, walkers)
    )
    noise *= np.where(is_exchange, np.sqrt(_EXCHANGE_AUTOCORRELATION_TIME), 1)

    drawn, error = runs.optional("start_log_z"), runs.optional("start_error")
    # The walkers start from the prior, and keep some of it unless they mix at the first beta.
    unmixed = np.nan_to_num(runs.optional("fx_autocorrelation")[:, 0]).clip(0, 1)
    lag = unmixed * np.abs(drawn + beta[:, 0] * runs["fx_mean"][:, 0])
    largest_error = np.minimum(LARGEST_START_ERROR, np.hypot(noise, bias) + _PREFERENCE_FOR_DRAWS)
    use_draws = (walkers >= _FEWEST_DRAWS) & (error < largest_error)
    offset, noise = np.where(use_draws, drawn, offset), np.where(use_draws, error, noise)
    bias = np.where(use_draws, np.nan_to_num(lag), bias)

    is_included = first != 0
    offset[is_included] = noise[is_included] = bias[is_included] = 0
    offset = np.where(beta[:, 0] == 0, -first, offset)
    offset[is_absolute(runs)] = -np.log(runs["volume"])
    for run in np.flatnonzero(is_included & (beta[:, 0] > 0) & runs.optional("relative_log_z")):
        noise[run] = warm_start.annealed_noise(beta[run], log_z[run], walkers[run])
    return warm_start.Start(offset, noise, bias)


def _is_exchange(runs: Runs) -> Array:
    """Without a header, an exchange run shows by having as many replicas as temperatures.

    PAMC can have that too, but its errors are those of a mean over its replicas, not over steps.
    """
    replicas = runs["nreplica"][:, 0]
    has_one_each = ~runs.optional("relative_log_z")
    if has_one_each.any():
        has_one_each &= replicas == runs.row_counts()
    if has_one_each.any():
        has_one_each &= ~(_draws_behind_errors(runs) < _FEWEST_STEPS_PER_REPLICA * replicas)
    return np.asarray((runs.optional("algorithm") == "exchange") | has_one_each)


def _draws_behind_errors(runs: Runs) -> Array:
    """(run): the N for which fx_error^2 = Var(f) / N, given that Var(f) = -d<f> / d beta.

    Both sides are integrated with the weight beta, so that all scales of f count alike. It is NaN
    if <f> does not fall.
    """
    beta, error = runs["beta"], runs["fx_error"]
    middle = np.sqrt(beta[:, 1:] * beta[:, :-1])
    fall = -middle * np.diff(runs["fx_mean"], axis=1)
    fall_per_draw = middle * np.diff(beta, axis=1) * error[:, 1:] * error[:, :-1]
    is_known = np.isfinite(fall + fall_per_draw)
    with np.errstate(divide="ignore", invalid="ignore"):
        draws = fall.sum(axis=1, where=is_known) / fall_per_draw.sum(axis=1, where=is_known)
    return np.asarray(np.where(draws > 0, draws, np.nan))


def greatest_heat_capacity(runs: Runs, tstep: Array) -> Array:
    """(run): the largest beta^2 Var(f) up to each run's `tstep`; NaN for an exchange run.

    In one quadratic minimum it is half the number of parameters. It rises far above that where the
    walkers pass from one minimum to another, which is where annealing loses modes. If the evidence
    rises again past `tstep`, that stretch counts too, since the true peak may lie beyond it.
    """
    tsteps = np.arange(runs.sizes["tstep"])
    is_rising = runs["beta"] * runs["fx_mean"] < objective.exponent(runs)
    last_rise = tsteps[-1] - is_rising[:, ::-1].argmax(axis=1)
    counts = tsteps <= np.maximum(tstep, last_rise * is_rising.any(axis=1))[:, None]
    capacity = runs["beta"] * runs["fx_error"]
    capacity *= capacity
    capacity *= runs["nreplica"]
    greatest = np.fmax.reduce(capacity, axis=1, where=counts, initial=np.nan)
    return np.asarray(np.where(_is_exchange(runs), np.nan, greatest))
