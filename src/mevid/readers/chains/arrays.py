"""MCMC chains from arrays in memory."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mevid.model.runs import Runs
from mevid.readers.arrays import provenance_of
from mevid.readers.chains.chain import PART_OF_POSTERIOR, Chain, chain_runs
from mevid.readers.chains.variables import as_columns, summed_terms
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.text import numbered_names


def read(
    log_likelihood: ArrayLike | None,
    log_prior: ArrayLike | None,
    log_posterior: ArrayLike | None,
    samples: ArrayLike | Mapping[str, ArrayLike] | None,
    names: Sequence[str] | None,
    weights: ArrayLike | None,
) -> Runs:
    """A run for each chain."""
    likelihood, prior, posterior, weight = (
        None if values is None else np.array(values, float)
        for values in (log_likelihood, log_prior, log_posterior, weights)
    )
    if likelihood is not None and prior is not None and posterior is not None:
        raise MevidError("give at most two of log_likelihood, log_prior and log_posterior.")
    likelihood = (
        likelihood if likelihood is None or likelihood.ndim < 3 else summed_terms(likelihood)
    )
    shape = _shape_of_draws(likelihood, posterior)
    prior = np.full(shape, prior) if prior is not None and not prior.ndim else prior
    densities = {"log_likelihood": likelihood, "log_prior": prior, "log_posterior": posterior}
    draws = " x ".join(map(str, shape))
    for what, array in (densities | {"weights": weight}).items():
        if array is not None and array.shape != shape:
            raise MevidError(f"{what} must have a value for each of the {draws} draws.")
        if array is not None and what in densities and not (array < np.inf).all():
            raise MevidError(f"{what} holds NaN or +inf.")
    if weight is not None and not (np.isfinite(weight).all() and weight.min() >= 0 < weight.max()):
        raise MevidError("weights must be finite, not negative, and not all 0.")
    names, sample = named_columns(samples, names, shape)
    if sample.shape != (*shape, len(names)):
        raise MevidError(
            f"samples must be {draws} draws of {len(names)} names, not {sample.shape}."
        )

    given = (likelihood, sample, prior, weight, posterior)
    stated = provenance_of("chain-arrays", *(array for array in given if array is not None))
    chains = Chain(sample, likelihood, prior, weight, posterior).with_parts_of_posterior()
    if posterior is not None and chains.log_posterior is None:
        stated["normalisation_advice"] = PART_OF_POSTERIOR
    chains = chains if len(shape) == 2 else chains.rows(np.newaxis)
    return chain_runs(chains, names, **stated)


def _shape_of_draws(likelihood: Array | None, posterior: Array | None) -> tuple[int, ...]:
    density = likelihood if posterior is None else posterior
    what = "log_likelihood" if posterior is None else "log_posterior"
    if density is None:
        raise MevidError("give log_likelihood or log_posterior.")
    if density.ndim not in (1, 2) or not density.size:
        raise MevidError(
            f"{what} must be a flat sequence of numbers, or (chain, draw), not of shape "
            f"{density.shape}."
        )
    if density.ndim == 2 and len(density) > density.shape[1]:
        raise MevidError(
            f"{what} must be (chain, draw), and {density.shape} has more chains than draws. If it "
            "is emcee's (step, walker), swap the first two axes of each array. If it is one "
            "chain's (draw, observation), sum over the observations."
        )
    return density.shape


def named_columns(
    samples: Any, names: Sequence[str] | None, shape: tuple[int, ...]
) -> tuple[list[str], Array]:
    """From nothing, one column, an array whose last axis is parameters, or a mapping or table."""
    if hasattr(samples, "items"):
        variables = {str(name): np.asarray(values, float) for name, values in samples.items()}
        for name, values in variables.items():
            if values.shape[: len(shape)] != shape:
                raise MevidError(
                    f"samples must be {' x '.join(map(str, shape))} draws, but {name} is of shape "
                    f"{values.shape}."
                )
        return as_columns(variables, shape)
    sample = np.empty((*shape, 0)) if samples is None else np.array(samples, float)
    sample = sample[..., np.newaxis] if sample.ndim <= len(shape) else sample
    numbered = numbered_names(sample.shape[-1])
    return numbered if names is None else list(map(str, names)), sample
