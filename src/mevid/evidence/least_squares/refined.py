"""log(Z/V) of ODAT-SE runs, by the best estimator that each one's data allow."""

from typing import Any, NamedTuple

import numpy as np

from mevid.estimators.common.estimate import Estimate, best_of
from mevid.estimators.recycling import splice
from mevid.evidence.least_squares.ladder import LARGEST_START_ERROR, from_ladder
from mevid.model.groups import parse_groups
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array

# A convention, which decides only the method's name: with fewer effective proposals than this, the
# value is mostly the fitted surface's own integral.
_FEWEST_CORRECTING_POINTS = 25
# A convention: a given volume is believed unless the ladder puts it this many errors away.
_ERRORS_THAT_CONTRADICT = 5
# Derived: the ladder's volume lacks any part of the prior where f is infinite and no walker began.
# All n starts miss a part worth x in log V with the chance exp(-n x), so x is about this over n.
_UNSEEN_VOLUME = 2**0.5

BY_PROPOSALS = (Method.RECYCLED, Method.RECYCLED_WITH_SURFACE, Method.GAUSSIAN_PEAK_SURFACE)


class Refined(NamedTuple):
    estimate: Estimate
    method: Array
    volume: Array
    """What the recycled estimates were divided by."""


def refine(runs: Runs) -> Refined:
    from_prior, variance = from_ladder(runs)
    method = np.where(np.isnan(runs["beta"]), np.int8(Method.NONE), np.int8(Method.LADDER))
    volumes = np.array(runs.optional("prior_volume"))
    if "recycled_log_z" not in runs:
        return Refined(from_prior, method, volumes)
    best = Estimate(*np.array(from_prior))
    for run in np.flatnonzero(np.isfinite(runs["recycled_log_z"]).any(axis=1)).tolist():
        ladder = Estimate(*(field[run] for field in from_prior))
        plain, surface = (
            one._replace(log_z=one.log_z + runs["mirror_gain"][run])
            for one in (stored_estimate(runs, prefix, run) for prefix in ("recycled", "surface"))
        )
        volume = _volume(runs, run, ladder, best_of([splice.where_explored(plain), surface])[0])
        volumes[run] = np.exp(volume.log)
        # With an exact volume, recycling does not depend on how the ladder started. A ladder that
        # started badly is then set aside, so that it cannot raise recycling's error.
        started_badly = runs.optional("chosen_start")[run] or ladder.bias[0] > LARGEST_START_ERROR
        if started_badly and not volume.noise:
            ladder = ladder.where(np.array(False))
        estimate, choice = splice.splice(ladder, variance[run], plain, surface, volume)
        if volume.noise:
            unseen = _UNSEEN_VOLUME / runs["nreplica"][run, 0]
            estimate = estimate._replace(bias=np.hypot(estimate.bias, unseen))
        for field, values in zip(best, estimate, strict=True):
            field[run] = values
        corrected = runs.optional("effective_points")[run] >= _FEWEST_CORRECTING_POINTS
        candidates: list[Any] = [
            method[run],
            Method.MESH_SUM if runs.optional("mesh_nodes")[run] > 0 else Method.RECYCLED,
            np.where(corrected, Method.RECYCLED_WITH_SURFACE, Method.GAUSSIAN_PEAK_SURFACE),
            Method.ANCHORED_LADDER,
        ]
        method[run] = np.choose(choice, candidates)
    bias = np.hypot(best.bias, hidden_bias(runs, method))
    return Refined(best._replace(bias=bias), method, volumes)


def hidden_bias(runs: Runs, method: Array) -> Array:
    """(run, tstep): what the basins that a run left may add to a sum over its proposals.

    With exchangeable groups such basins are most likely mirror images, which are counted already.
    """
    if "hidden_share" not in runs or parse_groups(runs["exchangeable"].item()):
        return np.zeros(method.shape)
    return np.where(np.isin(method, BY_PROPOSALS), np.nan_to_num(runs["hidden_share"]), 0)


def stored_estimate(runs: Runs, prefix: str, run: int | slice = slice(None)) -> Estimate:
    """The estimate that `ingest` stored under this prefix; NaN where the logs gave none."""
    if f"{prefix}_log_z" not in runs:
        return Estimate.unknown(runs["beta"][run].shape)
    return Estimate(*(runs[f"{prefix}_{field}"][run] for field in Estimate._fields))


def _volume(runs: Runs, run: int, ladder: Estimate, integral: Estimate) -> splice.Volume:
    """From the ranges; or from the mesh or -V, unless the ladder contradicts it; or the ladder."""
    if (from_ranges := runs.optional("prior_volume")[run]) > 0:
        return splice.Volume(np.log(from_ranges))
    inferred = splice.volume_from_ladder(ladder, integral)
    nodes = runs.optional("mesh_nodes")[run]
    given = nodes if nodes > 0 else runs["volume"] if runs["volume_given"] else np.nan
    margin = _ERRORS_THAT_CONTRADICT * np.hypot(inferred.noise, inferred.bias)
    contradicted = abs(inferred.log - np.log(given)) > margin
    if given > 0 and (runs.optional("chosen_start")[run] or not contradicted):
        return splice.Volume(float(np.log(given)))
    return inferred
