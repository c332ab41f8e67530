"""The history of any SMC sampler's particles, reduced to a run."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import normalised
from mevid.estimators.fit.summaries import thinned
from mevid.estimators.ladder import smc_variance
from mevid.model.kinds import TEMPERED
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.text import storable

# A convention: the archive keeps this many of the last particles of a run.
_MOST_PARTICLES = 4000


class Resampling(NamedTuple):
    """One resampling step, which may have been skipped."""

    happened: bool
    parents: Array | None
    scheme: str


class State(NamedTuple):
    """The particles at the start, or at the end of an iteration."""

    beta: float
    log_z: float
    increment_variance: float
    log_weights: Array
    families: Array | None
    resamplings: Sequence[Resampling] = ()
    acceptance: float = np.nan
    fitted_parameters: float = 0
    """How many parameters the iteration's moves fitted to the very particles that they moved."""


def tempered_run(states: Sequence[State], **more: object) -> Runs:
    sizes = np.array([len(state.log_weights) for state in states])
    events = [step for state in states for step in state.resamplings if step.happened]
    counts = np.cumsum([sum(step.happened for step in state.resamplings) for state in states])
    ess = np.array([_family_ess(state.families, normalised(state.log_weights)) for state in states])

    no_fixed_lag = smc_variance.population_obstacle(sizes)
    if not no_fixed_lag and any(len(state.resamplings) != 1 for state in states[1:]):
        no_fixed_lag = "it needs exactly one resampling step in each iteration"
    if not no_fixed_lag and any(step.parents is None for step in events):
        no_fixed_lag = "it needs the ancestors of each resampling, and they were not recorded"
    no_lee_whiteley = no_fixed_lag or smc_variance.skipping_obstacle(counts)

    variance = np.full(len(states), np.nan)
    if not no_lee_whiteley:
        # Lee and Whiteley count the members of each family, and ignore weights.
        equal = np.full(sizes[0], 1 / sizes[0])
        counted = np.array([_family_ess(state.families, equal) for state in states])
        variance = smc_variance.lee_whiteley(counted, sizes, counts)
    by_lag = smc_variance.FixedLag(*np.full((4, 1), np.nan))
    if not no_fixed_lag:
        parents = [step.parents for step in events if step.parents is not None]
        by_lag = smc_variance.fixed_lag(parents, normalised(states[-1].log_weights))
    return Runs.one(
        TEMPERED,
        by_lag,
        beta=[state.beta for state in states],
        log_z=[state.log_z for state in states],
        acceptance=[state.acceptance for state in states],
        fitted_parameters=[state.fitted_parameters for state in states],
        nreplica=sizes,
        fixed_lag_beta=states[-1].beta,
        variance_incremental=np.cumsum([state.increment_variance for state in states]),
        variance_lee_whiteley=variance,
        initial_family_ess=ess,
        resampling_events=counts,
        total_resampling_events=len(events),
        resampling_scheme=", ".join(sorted({step.scheme or "unknown" for step in events})),
        lee_whiteley_reason=no_lee_whiteley,
        fixed_lag_reason=no_fixed_lag,
        **more,
    )


def particle_variables(
    names: Sequence[str], positions: Array, weights: Array, log_density: Array | None = None
) -> dict[str, object]:
    """The last particles, or a sample of them. `positions` is (particle, parameter)."""
    if not (names and np.isfinite(weights).all()):
        return {}
    density = np.full(len(weights), np.nan) if log_density is None else log_density
    rows, weights = thinned(np.column_stack([positions, density]), weights, _MOST_PARTICLES)
    return {
        "parameter": list(map(storable, names)),
        "particle_position": rows[:, :-1],
        "particle_log_density": rows[:, -1],
        "particle_weight": weights,
    }


def are_indices(values: Array, count: int) -> bool:
    """Whether these are whole numbers that pick from `count` particles."""
    is_whole = values.ndim == 1 and values.size > 0 and values.dtype.kind in "iu"
    return bool(is_whole and values.min() >= 0 and values.max() < count)


def _family_ess(families: Array | None, weights: Array) -> float:
    return np.nan if families is None else float(smc_variance.family_ess(families, weights))
