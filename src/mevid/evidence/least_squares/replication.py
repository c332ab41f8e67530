"""What several runs show together that none can show alone."""

import numpy as np

from mevid.estimators.common import pooling
from mevid.evidence.least_squares import ladder, modes
from mevid.evidence.least_squares.combining import Combination
from mevid.evidence.result import LARGEST_ERROR, LARGEST_LADDER_TENSION, LARGEST_TENSION
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.text import listing

# Derived: a mode that one run in four finds is missed by this many runs with a chance of 3%.
FEWEST_RUNS = 12
# A convention: a mode is confirmed if this many runs saw at least half of it. Modes that are not
# may hold this share of Z.
_CONFIRMING_RUNS, _MOST_UNCONFIRMED = 3, 0.05
_HALF = 0.5
# A convention: the error of 100 effective points. Runs with fewer all miss the same tails, which no
# agreement between them reveals, so more precise runs must carry half of the pooled value.
_PRECISE_BELOW = 0.1

# Tuned on the fits of benchmarks/fit_problems.py: a few ladders can agree by chance on a value that
# is far too low, unless their mean heat capacity shows few parameters and a single minimum.
_LARGEST_HEAT_CAPACITY = 3

# A convention: a run is trapped if its best point is less likely than the best of all by this many
# nats, besides the half for each parameter that any point of the posterior loses.
_TRAPPED_NATS = 3


def is_replicated(runs: Runs, chosen: Combination) -> bool:
    """Whether independent runs found the same posterior so often that no more of it is likely."""
    pooled, is_used = chosen.pooled, chosen.pooled.shares > 0
    if chosen.sightings is None:
        return _ladders_agree(runs, chosen)
    if np.count_nonzero(is_used & modes.has_sample(runs)) < FEWEST_RUNS:
        return False
    of_modes = np.exp(chosen.point.value[is_used] - pooled.value) @ chosen.sightings.coefficients
    is_confirmed = np.count_nonzero(chosen.sightings.sight >= _HALF, axis=0) >= _CONFIRMING_RUNS
    is_precise = chosen.point.sampled(chosen.curves.error) < _PRECISE_BELOW
    return bool(of_modes @ ~is_confirmed < _MOST_UNCONFIRMED and pooled.shares @ is_precise > _HALF)


def _ladders_agree(runs: Runs, chosen: Combination) -> bool:
    is_used = chosen.pooled.shares > 0
    if is_used.sum() < _CONFIRMING_RUNS or not chosen.pooled.spread < LARGEST_ERROR:
        return False
    if is_used.sum() >= FEWEST_RUNS:
        return True
    capacity = ladder.greatest_heat_capacity(runs, chosen.point.tstep)[is_used]
    return bool(capacity.mean() < _LARGEST_HEAT_CAPACITY)


def disagree(chosen: Combination) -> bool:
    """Whether runs that saw the same modes give values that their errors cannot explain."""
    if chosen.sightings is None:
        return bool(chosen.pooled.tension > LARGEST_LADDER_TENSION)
    is_used = chosen.pooled.shares > 0
    value, error = chosen.point.value[is_used], chosen.point.sampled(chosen.curves.error)[is_used]
    seen = np.round(chosen.sightings.sight) * (chosen.sightings.mass > _MOST_UNCONFIRMED)
    pattern = np.unique(seen, axis=0, return_inverse=True)[1]
    groups = (pattern == number for number in range(pattern.max() + 1))
    return any(pooling.tension(value[some], error[some]) > LARGEST_TENSION for some in groups)


def trapped_runs(runs: Runs, beta: float) -> tuple[Array, str]:
    """Which runs ended in a clearly worse minimum than another, and their least f in words.

    Without logs, the least mean of f along the ladder stands in for the least f.
    """
    has_sample = modes.has_sample(runs)
    least = np.fmin.reduce(runs["fx_mean"], axis=1)
    if has_sample.any():
        least = np.where(has_sample, runs["point_f"][:, 0], least)
    margin = _TRAPPED_NATS + runs.sizes.get("parameter", 0) / 2
    has_arrived = np.fmax.reduce(runs["beta"], axis=1) >= beta
    is_trapped = has_arrived & (beta * (least - np.fmin.reduce(least)) > margin)
    theirs = listing(f"{f:.4g}" for f in least[is_trapped])
    return is_trapped, f"Least f: {theirs}, against {np.fmin.reduce(least):.4g}."
