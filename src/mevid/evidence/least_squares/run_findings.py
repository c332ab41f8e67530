"""What there is to say of each ODAT-SE run on its own, at one point of its curve."""

import numpy as np

from mevid.estimators.ladder.peak import Point
from mevid.estimators.modes.resolution import RESOLVED_BELOW
from mevid.evidence.least_squares import few_walkers, ladder, modes, objective
from mevid.evidence.least_squares.curve import Curves
from mevid.evidence.least_squares.refined import BY_PROPOSALS
from mevid.evidence.result import LARGEST_ERROR, flags
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array

# A convention: volumes whose logarithms differ by less than this are the same.
_VOLUME_TOLERANCE = 1e-3
# Tuned on the fits of benchmarks/fit_problems.py: a ladder alone is believed only if it
# is this precise, and its heat capacity shows few parameters and no transition between minima.
_LARGEST_LADDER_ERROR, _LARGEST_HEAT_CAPACITY = 0.3, 2
_FIRST_REDUCTION_WITH_COVERAGE = _FIRST_REDUCTION_WITH_OBJECTIVE = 2


def at_point(runs: Runs, curves: Curves, point: Point) -> Array:
    error, method = np.hypot(*curves.noise_and_bias(point)), point.at_tstep(curves.method)
    reached, by_ladder = np.isfinite(point.value), method == Method.LADDER
    underflowed, may_hide_peak = np.isinf(runs["log_z"]).any(axis=1), _underflowed_by(runs, point)
    volume_gap = np.abs(np.log(runs["refined_volume"] / runs["volume"]))
    # An exchange run forgets its start, so only its ladder's first value needs the prior's draws.
    needs_start = by_ladder | (runs.optional("algorithm") != "exchange")
    return flags(
        {
            Finding.UNDERFLOW: may_hide_peak,
            Finding.UNDERFLOW_PAST_PEAK: underflowed & ~may_hide_peak,
            Finding.STALE_FX: runs.optional("logs_are_newer"),
            Finding.UNFINISHED: runs.optional("unfinished"),
            Finding.NO_LIKELIHOOD: objective.why_no_likelihood(runs) != "",
            Finding.OTHER_OBJECTIVE: objective.has_other_form(runs),
            Finding.CHOSEN_START: runs.optional("chosen_start") & needs_start,
            Finding.WARM_START: by_ladder & (curves.bias[:, 0] > ladder.LARGEST_START_ERROR),
            Finding.ABSOLUTE_LOG_Z: ladder.is_absolute(runs),
            Finding.VOLUME_DIFFERS: runs["volume_given"] & (volume_gap > _VOLUME_TOLERANCE),
            Finding.OLD_REDUCTION: _is_reduced_without_coverage(runs),
            Finding.OBJECTIVE_UNCHECKED: _were_settings_not_looked_for(runs),
            Finding.ERROR_UNKNOWN: reached & np.isnan(error),
            Finding.IMPRECISE: reached & (error > LARGEST_ERROR),
            Finding.NOT_COVERED: reached & ~_is_covered(runs, point, method, error),
        }
    )


def _underflowed_by(runs: Runs, point: Point) -> Array:
    """Whether column 5 is infinite at the point or next to it, so that it may hide the peak."""
    is_infinite = np.isinf(runs["log_z"])
    has_margin = np.isfinite(point.value) & (is_infinite.argmax(axis=1) > point.tstep + 1)
    return np.asarray(is_infinite.any(axis=1) & ~has_margin)


def _is_reduced_without_coverage(runs: Runs) -> Array:
    has_proposals = np.isfinite(runs.optional("effective_points")[:, 0])
    is_old = runs.optional("reduction_version") < _FIRST_REDUCTION_WITH_COVERAGE
    return np.asarray(has_proposals & is_old)


def _were_settings_not_looked_for(runs: Runs) -> Array:
    """Whether f may be a root that only settings beside an fx.txt would have revealed."""
    is_old = runs.optional("reduction_version") < _FIRST_REDUCTION_WITH_OBJECTIVE
    is_known = (runs.optional("input_text") != "") | (runs.optional("solver_objective") != "")
    return np.asarray(is_old & ~is_known & (runs["objective_option"] == ""))


def _is_covered(runs: Runs, point: Point, method: Array, error: Array) -> Array:
    """Whether one run alone gives positive evidence that it missed no part of the posterior."""
    prediction_error = runs.optional("prediction_error")
    by_proposals = np.isin(method, BY_PROPOSALS) & (prediction_error < RESOLVED_BELOW)
    by_proposals &= ~few_walkers.may_have_missed_mass(runs, point.beta, error)
    by_ladder = (method == Method.LADDER) & ~(prediction_error >= RESOLVED_BELOW)
    by_ladder &= error < _LARGEST_LADDER_ERROR
    if by_ladder.any():
        by_ladder &= ladder.greatest_heat_capacity(runs, point.tstep) < _LARGEST_HEAT_CAPACITY
    # A mesh's sum has an error only where the nodes that were never tried can carry little.
    return np.asarray(np.isfinite(error) & (by_proposals | by_ladder | (method == Method.MESH_SUM)))


def of_ends(runs: Runs, point: Point, end: Array) -> Array:
    """`end` is -1 where the maximum is at the hot end, and 1 where it is at the cold end."""
    if runs["objective"] == objective.NLL:
        return flags({Finding.STOPPED_SHORT: np.isnan(point.value)})
    is_end = ~_underflowed_by(runs, point)
    return flags(
        {Finding.PEAK_AT_HOT_END: (end < 0) & is_end, Finding.PEAK_AT_COLD_END: (end > 0) & is_end}
    )


def of_mirror_images(runs: Runs, point: Point) -> Array:
    """Whether mirror images may be missing, or were counted though the logs rule them out."""
    possible, declared = runs.optional("possibly_exchangeable"), runs["exchangeable"].item()

    def gain(run: int, groups: str) -> float:
        return modes.mirror_gain(runs.select("run", slice(run, run + 1)), point.beta[run], groups)

    if declared:
        is_counted = (
            "mirror_gain" in runs and point.sampled(runs["mirror_gain"]) > modes.NOTABLE_GAIN
        )
        is_ruled_out = modes.were_tested(runs, declared) & (possible == "")
        is_doubled = np.zeros(len(runs), bool)
        for run in np.flatnonzero(possible).tolist():
            if modes.are_part_of(runs, declared, possible[run]):
                excess = gain(run, declared) - gain(run, possible[run])
                is_doubled[run] = excess > modes.COUNTED_TWICE
        return flags({Finding.NOT_EXCHANGEABLE: (is_counted & is_ruled_out) | is_doubled})
    gains = np.zeros(len(runs))
    for run in np.flatnonzero(possible).tolist():
        gains[run] = gain(run, possible[run])
    return flags({Finding.MIRROR_MODES: gains > modes.NOTABLE_GAIN})
