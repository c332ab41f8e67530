"""Runs from arrays in memory."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mevid.estimators.ladder import smc_variance
from mevid.model.runs import Chain, Runs, Source
from mevid.readers.chains.log_table import chain_run
from mevid.readers.smc.particles import Resampling, State, are_indices, tempered_run
from mevid.support.arrays import Array
from mevid.support.errors import MevidError


def from_smc(
    betas: ArrayLike,
    log_increments: Iterable[ArrayLike],
    ancestors: Iterable[ArrayLike | None] | None,
    scheme: str | None,
) -> Runs:
    increments = [_floats(step, "log_incremental_weights") for step in log_increments]
    parents = [None] * len(increments) if ancestors is None else list(ancestors)
    beta = _floats(betas, "betas")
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
        log_z = last.log_z + step.log_z_increment
        states.append(
            State(beta[index + 1], log_z, step.variance, log_weights, families, [resampling])
        )
    return tempered_run(states, _source("smc-arrays", beta, *increments))


def from_chain(
    log_likelihood: ArrayLike,
    log_prior: ArrayLike | None,
    samples: ArrayLike | Mapping[str, ArrayLike] | None,
    names: Sequence[str] | None,
    weights: ArrayLike | None,
) -> Runs:
    likelihood = _floats(log_likelihood, "log_likelihood")
    names, sample = _named_columns(samples, names)
    prior = None if log_prior is None else np.array(log_prior, float)
    prior = np.full(len(likelihood), prior) if prior is not None and not prior.ndim else prior
    weight = None if weights is None else np.array(weights, float)
    for what, array in {"log_prior": prior, "weights": weight}.items():
        if array is not None and array.shape != likelihood.shape:
            raise MevidError(f"{what} must have a value for each of the {len(likelihood)} draws.")
    if (names or sample.size) and sample.shape != (len(likelihood), len(names)):
        raise MevidError(
            f"samples must be {len(likelihood)} draws of {len(names)} names, not {sample.shape}."
        )
    for what, array in (("log_likelihood", likelihood), ("log_prior", prior)):
        if array is not None and not (array < np.inf).all():
            raise MevidError(f"{what} holds NaN or +inf.")
    if weight is not None and not (np.isfinite(weight).all() and weight.min() >= 0 < weight.max()):
        raise MevidError("weights must be finite, not negative, and not all 0.")
    source = _source("chain-arrays", likelihood, sample)
    return chain_run(Chain(likelihood, prior, weight, sample), names, **source._asdict())


def _named_columns(samples: Any, names: Sequence[str] | None) -> tuple[list[str], Array]:
    """From nothing, one column, a (draw, parameter) array, or a mapping or DataFrame."""
    if hasattr(samples, "items"):
        names, columns = zip(*samples.items(), strict=True)
        samples = np.transpose(columns)
    sample = np.empty((0, 0)) if samples is None else np.array(samples, float)
    sample = sample.reshape(-1, 1) if sample.ndim < 2 else sample
    numbered = [f"x{axis + 1}" for axis in range(sample.shape[1])]
    return numbered if names is None else list(map(str, names)), sample


def _floats(values: ArrayLike, what: str) -> Array:
    array = np.array(values, float)
    if array.ndim != 1 or not array.size:
        raise MevidError(f"{what} must be a flat sequence of numbers, not of shape {array.shape}.")
    return array


def _source(format_: str, *arrays: Array) -> Source:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).ravel().data)
    return Source("", digest.hexdigest(), format_)
