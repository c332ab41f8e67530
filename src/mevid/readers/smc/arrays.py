"""A tempered SMC run from arrays in memory."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from mevid.estimators.common.logspace import normalised
from mevid.estimators.ladder import smc_variance
from mevid.model.runs import Runs
from mevid.readers.arrays import flat_floats, provenance_of
from mevid.readers.chains.arrays import named_columns
from mevid.readers.smc.particles import (
    Resampling,
    State,
    are_indices,
    particle_variables,
    tempered_run,
)
from mevid.support.errors import MevidError


def read(
    betas: ArrayLike,
    log_increments: Iterable[ArrayLike],
    ancestors: Iterable[ArrayLike | None] | None,
    scheme: str | None,
    samples: ArrayLike | Mapping[str, ArrayLike] | None,
) -> Runs:
    increments = [flat_floats(step, "log_incremental_weights") for step in log_increments]
    parents = [None] * len(increments) if ancestors is None else list(ancestors)
    beta = flat_floats(betas, "betas")
    beta = np.append(0, beta) if len(beta) == len(increments) else beta
    if not increments or not len(beta) - 1 == len(increments) == len(parents):
        raise MevidError(
            f"there are {len(increments)} steps of log incremental weights, so there must be as "
            "many betas (or one more, for the start) and as many entries of ancestors."
        )
    if not (np.isfinite(beta).all() and beta[0] >= 0 and (np.diff(beta) >= 0).all()):
        raise MevidError("betas must be finite, and rise from 0.")

    if not all((step < np.inf).all() and np.isfinite(step).any() for step in increments):
        raise MevidError("log_incremental_weights holds NaN or +inf, or a step of -inf only.")

    count = len(increments[0])
    states = [State(beta[0], 0.0, 0.0, np.zeros(count), np.arange(count))]
    for index, (increment, chosen) in enumerate(zip(increments, parents, strict=True)):
        last = states[-1]
        if ancestors is None:
            last = last._replace(log_weights=np.zeros(len(increment)), families=None)
        if increment.shape != last.log_weights.shape:
            raise MevidError(
                f"step {index} has {len(increment)} log incremental weights for "
                f"{len(last.log_weights)} particles."
            )
        step = smc_variance.reweight(last.log_weights, increment)
        log_weights, families = step.log_weights, last.families
        if chosen is not None:
            chosen = np.asarray(chosen)
            if not are_indices(chosen, len(increment)):
                raise MevidError(
                    f"the ancestors of step {index} must be indices below {len(increment)}."
                )
            log_weights, families = np.zeros(len(chosen)), families[chosen]  # type: ignore[index]
        resampling = Resampling(chosen is not None or ancestors is None, chosen, scheme or "")
        log_z, variance = last.log_z + float(step.log_z_increment), float(step.variance)
        states.append(State(beta[index + 1], log_z, variance, log_weights, families, [resampling]))
    weights = normalised(states[-1].log_weights)
    names, positions = named_columns(samples, None, weights.shape)
    if positions.shape != (len(weights), len(names)):
        raise MevidError(
            f"samples must be the {len(weights)} last particles, not {positions.shape}."
        )
    last_particles = particle_variables(names, positions, weights)
    return tempered_run(states, **last_particles, **provenance_of("smc-arrays", beta, *increments))
