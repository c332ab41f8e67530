"""What there is to say of each ODAT-SE run at one beta."""

import numpy as np

from mevid.estimators.ladder.peak import Point
from mevid.evidence.least_squares import ladder
from mevid.evidence.result import FEWEST_FAMILIES, LARGEST_ERROR, LOWEST_ACCEPTANCE, flags
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array

# Tuned on the `ladder` table of benchmarks/accuracy.py. The walkers count as frozen if fewer than
# this many of them move at a step,
_FEWEST_MOVING_WALKERS = 0.25
# or if autocorrelation multiplies the variance by more than this, and the noise is not small.
_MOST_VARIANCE_INFLATION, _SMALL_NOISE = 12, 0.3

# Conventions, which decide only whether advice is given.
_ERROR_WORTH_ADVICE = 0.05
_HIGHEST_ACCEPTANCE = 0.85
_ACCEPTANCE_OF_A_WIDE_STEP = 0.3
_FEWEST_EFFECTIVE_POINTS = 100
_LARGEST_LOG_WEIGHT_VARIANCE = 2
_LARGEST_UNSEEN_SHARE = 0.1
_VOLUME_TOLERANCE = 1e-3


def at_point(runs: Runs, point: Point, error: Array) -> Array:
    reached, underflowed = np.isfinite(point.value), np.isinf(runs["log_z"])
    has_margin = reached & (underflowed.argmax(axis=1) > point.tstep + 1)
    by_ladder = point.at_tstep(runs["refined_method"]) == Method.LADDER
    volume_gap = np.abs(np.log(runs["refined_volume"] / runs["volume"]))
    # An exchange run forgets its start, so only its ladder's first value needs the prior's draws.
    needs_start = by_ladder | (runs.optional("algorithm") != "exchange")
    is_warm = runs["refined_bias"][:, 0] > ladder.LARGEST_START_ERROR
    of_sources = {
        Finding.UNDERFLOW: underflowed.any(axis=1) & ~has_margin,
        Finding.UNDERFLOW_PAST_PEAK: has_margin,
        Finding.STALE_FX: runs.optional("logs_are_newer"),
        Finding.UNFINISHED: runs.optional("unfinished"),
        Finding.CHOSEN_START: runs.optional("chosen_start") & needs_start,
        Finding.WARM_START: by_ladder & is_warm,
        Finding.ABSOLUTE_LOG_Z: ladder.is_absolute(runs),
        Finding.VOLUME_DIFFERS: runs["volume_given"] & (volume_gap > _VOLUME_TOLERANCE),
        Finding.ERROR_UNKNOWN: reached & np.isnan(error),
        Finding.IMPRECISE: reached & (error > LARGEST_ERROR),
    }
    return flags(of_sources | _of_sampling(runs, point, error))


def _of_sampling(runs: Runs, point: Point, error: Array) -> dict[Finding, Array]:
    here, before = point.at_tstep, point._replace(position=np.maximum(point.tstep - 1, 0)).at_tstep
    method, walkers = here(runs["refined_method"]), here(runs["nreplica"])
    by_ladder = method == Method.LADDER
    by_steps = by_ladder | (method == Method.ANCHORED_LADDER)
    is_rough = by_steps | (error > _ERROR_WORTH_ADVICE)
    acceptance = (before(runs["acceptance"]) + here(runs["acceptance"])) / 2
    step_error = (here(runs["beta"]) - before(runs["beta"])) * before(runs["fx_error"])
    few_families = here(runs.optional("initial_family_ess")) < FEWEST_FAMILIES
    few_points = here(runs.optional("effective_points")) < _FEWEST_EFFECTIVE_POINTS
    step_is_wide = few_points & (acceptance < _ACCEPTANCE_OF_A_WIDE_STEP)
    unseen_share = here(runs.optional("recycled_bias"))
    return {
        Finding.FAMILIES_COLLAPSED: few_families & by_ladder,
        Finding.FEW_FAMILIES: few_families & ~by_ladder,
        Finding.FROZEN: by_steps & (acceptance * walkers < _FEWEST_MOVING_WALKERS),
        Finding.LOW_ACCEPTANCE: by_steps & (acceptance < LOWEST_ACCEPTANCE),
        Finding.HIGH_ACCEPTANCE: is_rough & (acceptance > _HIGHEST_ACCEPTANCE) & (walkers > 1),
        Finding.COARSE_LADDER: by_steps & (step_error**2 * walkers > _LARGEST_LOG_WEIGHT_VARIANCE),
        Finding.FEW_EFFECTIVE_POINTS: step_is_wide
        & (is_rough | (method == Method.GAUSSIAN_PEAK_SURFACE)),
        Finding.THIN_COVERAGE: by_steps & (unseen_share > _LARGEST_UNSEEN_SHARE),
    }


def is_dominated_by_autocorrelation(runs: Runs, point: Point, noise: Array) -> Array:
    """Whether a ladder's error comes mainly from walkers that failed to move at some stage."""
    by_ladder = point.at_tstep(runs["refined_method"]) == Method.LADDER
    found = np.asarray(by_ladder & (noise > _SMALL_NOISE))
    if not found.any():
        return found
    steps = ladder.step_variance(runs.select("run", found))
    if_mixed = steps.sum(axis=1, where=np.arange(steps.shape[1]) <= point.tstep[found, None])
    found[found] = noise[found] ** 2 > _MOST_VARIANCE_INFLATION * if_mixed
    return found
