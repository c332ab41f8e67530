"""The file of emcee's `HDFBackend`, read without emcee or h5py."""

from functools import partial
from typing import Any

import numpy as np

from mevid.model.runs import Runs
from mevid.readers.chains import column_roles
from mevid.readers.chains.chain import Chain, chain_runs
from mevid.readers.chains.column_roles import LIKELIHOOD, PRIOR
from mevid.readers.chains.variables import summed_terms
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_HDF5, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.text import listing, numbered_names
from mevid.support.threads import Workers

FORMAT = "emcee"
ADVICE = (
    "emcee logs what your function returns. A Gaussian term needs its -log(2 pi sigma^2) / 2, in "
    "the likelihood and in the prior."
)


def examine(source: Source, options: ReadOptions) -> Answer:
    if not source.is_hdf5:
        return NOT_HDF5
    groups = {
        name: group
        for name, group in source.hdf5.groups.items()
        if {"chain", "log_prob"} <= group.variables.keys() and "iteration" in group.ncattrs()
    }
    if not groups:
        return Objection(Likeness.CONTAINER, "it has no group with emcee's chain and log_prob")
    if len(groups) > 1:
        return Objection(
            Likeness.CERTAIN,
            f"holds several of emcee's backends ({listing(groups)}), which may be different "
            "models. Give each its own file",
        )
    (group,) = groups.values()
    return Claim(Likeness.CERTAIN, partial(_read, source.path, group, options))


def _read(path: str, group: Any, given: ReadOptions, workers: Workers) -> Runs:
    """A run for each walker. The file holds every sampled parameter, but has no names for them."""
    # emcee makes room for all the steps that it plans, and counts those that it has taken.
    steps = int(group.getncattr("iteration"))
    if steps < 1:
        raise MevidError(f"{path}: emcee has not stored a step in it yet.")
    positions = np.asarray(group.variables["chain"][:steps], float)
    log_posterior = np.asarray(group.variables["log_prob"][:steps], float)
    if positions.ndim != 3 or positions.shape[:2] != log_posterior.shape or not positions.size:
        raise MevidError(f"{path}: its chain and log_prob do not fit each other. Restore a copy.")
    if not (log_posterior < np.inf).all():
        raise MevidError(f"{path}: its log_prob holds NaN or +inf.")
    names = numbered_names(positions.shape[2])
    walkers = Chain(
        positions.swapaxes(0, 1),
        *_parts_in_blobs(path, group, log_posterior, given),
        log_posterior=log_posterior.T,
    )
    return chain_runs(
        walkers.with_parts_of_posterior(),
        names,
        source_format=FORMAT,
        sampled_parameters="\n".join(names),
        normalisation_advice=ADVICE,
    )


def _parts_in_blobs(
    path: str, group: Any, log_posterior: Array, given: ReadOptions
) -> tuple[Array | None, Array | None]:
    """The log likelihood or else the log prior, as (walker, step), if a blob's name shows either.

    The fields of `blobs_dtype` have names. A single blob without one is called `blob`.
    """
    blobs = group.variables.get("blobs")
    names = [] if blobs is None else list(blobs.dtype.names or ["blob"])
    likelihood, prior = (
        column_roles.find_named(path, [*names, "log_prob"], name)
        for name in (given.likelihood_column, given.prior_column)
    )
    if len(names) in (*likelihood, *prior):
        raise MevidError(f"{path}: log_prob is the posterior, and needs no option. Leave it out.")
    if not (likelihood or prior):
        likelihood = column_roles.find_density(path, names, LIKELIHOOD, "likelihood_column")
        prior = [] if likelihood else column_roles.find_density(path, names, PRIOR, "prior_column")
    if not (likelihood or prior):
        return None, None
    name, values = names[(likelihood or prior)[0]], blobs[: len(log_posterior)]
    values = values[name] if values.dtype.names else values
    if values.dtype.kind in "fiu" and values.shape[:2] == log_posterior.shape:
        part = column_roles.scale_of(name) * summed_terms(values)
        if np.isfinite(part[log_posterior > -np.inf]).all():
            return (part.T, None) if likelihood else (None, part.T)
    raise MevidError(f"{path}: its blob {name} is not a finite number wherever log_prob is one.")
