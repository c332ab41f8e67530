"""The file of emcee's `HDFBackend`, read without emcee or h5py."""

from functools import partial
from typing import Any

import numpy as np

from mevid.model.runs import Runs
from mevid.model.stacking import stack
from mevid.readers.chains.chain import Chain, chain_run
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_HDF5, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.support.errors import MevidError
from mevid.support.text import listing
from mevid.support.threads import Workers

FORMAT = "emcee"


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
    return Claim(Likeness.CERTAIN, partial(_read, source.path, *groups.values()))


def _read(path: str, group: Any, workers: Workers) -> Runs:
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
    names = [f"x{index + 1}" for index in range(positions.shape[2])]
    walkers = [
        chain_run(
            Chain(positions[:, walker], log_posterior=log_posterior[:, walker]),
            names,
            source_format=FORMAT,
            sampled_parameters="\n".join(names),
        )
        for walker in range(positions.shape[1])
    ]
    return stack(walkers)
