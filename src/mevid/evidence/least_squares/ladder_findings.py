"""What there is to say of each ODAT-SE run at one beta."""

import numpy as np

from mevid.estimators.ladder.peak import Point
from mevid.evidence.least_squares import ladder
from mevid.evidence.result import FEWEST_FAMILIES, LARGEST_ERROR, flags
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array

_FEWEST_MOVING_WALKERS = 0.25
_MOST_VARIANCE_INFLATION = 12


def at_point(runs: Runs, point: Point, error: Array) -> Array:
    reached, underflowed = np.isfinite(point.value), np.isinf(runs["log_z"])
    has_margin = reached & (underflowed.argmax(axis=1) > point.tstep + 1)
    by_ladder = point.at_tstep(runs["refined_method"]) == Method.LADDER
    volume_gap = np.abs(np.log(runs["refined_volume"] / runs["volume"]))
    # An exchange run forgets its start, so only its ladder's first value needs the prior's draws.
    needs_start = by_ladder | (runs["algorithm"] != "exchange")
    is_warm = runs["refined_bias"][:, 0] > ladder.LARGEST_START_BIAS
    of_sources = {
        Finding.UNDERFLOW: underflowed.any(axis=1) & ~has_margin,
        Finding.UNDERFLOW_PAST_PEAK: has_margin,
        Finding.STALE_FX: runs["logs_are_newer"],
        Finding.UNFINISHED: runs["unfinished"],
        Finding.CHOSEN_START: runs["chosen_start"] & needs_start,
        Finding.WARM_START: by_ladder & is_warm,
        Finding.ABSOLUTE_LOG_Z: ladder.is_absolute(runs),
        Finding.VOLUME_DIFFERS: runs["volume_given"] & (volume_gap > 1e-3),
        Finding.ERROR_UNKNOWN: reached & np.isnan(error),
        Finding.IMPRECISE: reached & (error > LARGEST_ERROR),
    }
    return flags(of_sources | _of_sampling(runs, point, error))


def _of_sampling(runs: Runs, point: Point, error: Array) -> dict[Finding, Array]:
    here, before = point.at_tstep, point._replace(position=np.maximum(point.tstep - 1, 0)).at_tstep
    method, walkers = here(runs["refined_method"]), here(runs["nreplica"])
    by_ladder = method == Method.LADDER
    by_steps = by_ladder | (method == Method.ANCHORED_LADDER)
    is_rough = by_steps | (error > 0.05)
    acceptance = (before(runs["acceptance"]) + here(runs["acceptance"])) / 2
    weight_spread = (here(runs["beta"]) - before(runs["beta"])) * before(runs["fx_error"])
    few_families = here(runs["initial_family_ess"]) < FEWEST_FAMILIES
    few_points = (here(runs["effective_points"]) < 100) & (acceptance < 0.3)
    return {
        Finding.FAMILIES_COLLAPSED: few_families & by_ladder,
        Finding.FEW_FAMILIES: few_families & ~by_ladder,
        Finding.FROZEN: by_steps & (acceptance * walkers < _FEWEST_MOVING_WALKERS),
        Finding.LOW_ACCEPTANCE: by_steps & (acceptance < 0.05),
        Finding.HIGH_ACCEPTANCE: is_rough & (acceptance > 0.85) & (walkers > 1),
        Finding.COARSE_LADDER: by_steps & (weight_spread**2 * walkers > 2),
        Finding.FEW_EFFECTIVE_POINTS: few_points
        & (is_rough | (method == Method.GAUSSIAN_PEAK_SURFACE)),
        Finding.THIN_COVERAGE: by_steps & (here(runs["recycled_bias"]) > 0.1),
    }


def is_dominated_by_autocorrelation(runs: Runs, point: Point, noise: Array) -> Array:
    """Whether a ladder's error comes mainly from walkers that failed to move at some stage."""
    found = np.asarray((point.at_tstep(runs["refined_method"]) == Method.LADDER) & (noise > 0.3))
    if not found.any():
        return found
    steps = ladder.step_variance(runs.select("run", found))
    if_mixed = steps.sum(axis=1, where=np.arange(steps.shape[1]) <= point.tstep[found, None])
    found[found] = noise[found] ** 2 > _MOST_VARIANCE_INFLATION * if_mixed
    return found
