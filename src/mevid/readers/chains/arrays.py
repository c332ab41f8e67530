"""An MCMC chain from arrays in memory."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mevid.model.runs import Runs
from mevid.readers.arrays import flat_floats, provenance_of
from mevid.readers.chains.chain import Chain, chain_run
from mevid.support.arrays import Array
from mevid.support.errors import MevidError


def read(
    log_likelihood: ArrayLike,
    log_prior: ArrayLike | None,
    samples: ArrayLike | Mapping[str, ArrayLike] | None,
    names: Sequence[str] | None,
    weights: ArrayLike | None,
) -> Runs:
    likelihood = flat_floats(log_likelihood, "log_likelihood")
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
    given = [array for array in (likelihood, sample, prior, weight) if array is not None]
    provenance = provenance_of("chain-arrays", *given)
    return chain_run(Chain(sample, likelihood, prior, weight), names, **provenance)


def _named_columns(samples: Any, names: Sequence[str] | None) -> tuple[list[str], Array]:
    """From nothing, one column, a (draw, parameter) array, or a mapping or DataFrame."""
    if hasattr(samples, "items"):
        names, columns = zip(*samples.items(), strict=True)
        samples = np.transpose(columns)
    sample = np.empty((0, 0)) if samples is None else np.array(samples, float)
    sample = sample.reshape(-1, 1) if sample.ndim < 2 else sample
    numbered = [f"x{axis + 1}" for axis in range(sample.shape[1])]
    return numbered if names is None else list(map(str, names)), sample
