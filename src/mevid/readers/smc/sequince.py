"""The HDF5 files of sequince's `SMCResult.save_to_file`, read through netCDF4."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from mevid.estimators.common.logspace import normalised
from mevid.model.runs import Runs
from mevid.model.stacking import stack
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_HDF5, Answer, Claim, Likeness, Objection
from mevid.readers.smc.particles import (
    Resampling,
    State,
    are_indices,
    particle_variables,
    tempered_run,
)
from mevid.readers.source import Source
from mevid.support.errors import MevidError
from mevid.support.text import numbered_names, storable
from mevid.support.threads import Workers

FORMAT = "sequince"
_SCHEMA_VERSION = 1
# Numerical: normalising weights that already sum to 1 adds less than this, in single precision too.
_UNCHANGED = 1e-5


def examine(source: Source, options: ReadOptions) -> Answer:
    if not source.is_hdf5:
        return NOT_HDF5
    if results := _results(source.hdf5):
        return Claim(Likeness.CERTAIN, partial(_read, source.path, results))
    return Objection(
        Likeness.CONTAINER, "this is a netCDF or HDF5 file that holds no sequince result"
    )


def _read(path: str, results: list[Any], workers: Workers) -> Runs:
    """A run for each result in the file."""
    try:
        return stack(
            [
                tempered_run(_states(path, one), source_format=FORMAT, **_last_particles(one))
                for one in results
            ]
        )
    except MevidError:
        raise
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise MevidError(
            f"{path}: is a damaged or incomplete sequince result ({error})."
        ) from error


def _scalar(group: Any, name: str, default: Any = math.nan) -> Any:
    return np.asarray(group.variables[name][...]).item() if name in group.variables else default


def _children(group: Any) -> list[Any]:
    return [child for _, child in sorted(group.groups.items())]


def _descendants(group: Any) -> Iterator[Any]:
    """The group and all within it, but for whole results that a step has nested there."""
    if _scalar(group, "_sequince_kind") != "smc_result":
        yield group
        for child in _children(group):
            yield from _descendants(child)


def _results(file: Any) -> list[Any]:
    inner = (child for group in _descendants(file) for child in _children(group))
    return [group for group in inner if _scalar(group, "_sequince_kind") == "smc_result"]


def _states(path: str, result: Any) -> list[State]:
    if (version := _scalar(result, "_sequince_schema_version")) != _SCHEMA_VERSION:
        raise MevidError(f"{path}: has sequince's schema version {version}, and mevid reads 1.")
    groups, outputs = _children(result.groups["states"]), _children(result.groups["outputs"])
    metadata = groups[-1].groups["metadata"]
    if "nested_sampling" in metadata.groups or "nested_sampling" in metadata.variables:
        raise MevidError(
            f"{path}: is a nested-sampling result, whose normalising constant is a prior mass and "
            "not the evidence. Use sequince's as_nested_sampling_result().log_evidence."
        )
    if len(outputs) != len(groups):
        outputs = [None] * len(groups)
    states = [_state(group, output) for group, output in zip(groups, outputs, strict=True)]
    if any(math.isnan(state.beta) for state in states):
        raise MevidError(f"{path}: its states record no beta, so it is not a tempered SMC run.")
    # The file has no checksums, so this is the only trace of a block of numbers that was zeroed.
    if any(before.beta > 0 and after.beta == 0 for before, after in pairwise(states)):
        raise MevidError(f"{path}: is damaged: its beta falls back to 0. Restore a copy.")

    initial = result.groups["initial_state"]
    start = (
        _state(initial, None) if initial.variables else states[0]._replace(log_z=0, families=None)
    )
    beta = 0.0 if math.isnan(start.beta) or not initial.variables else start.beta
    # A run that was resumed does not hold the variance of its earlier steps.
    variance = np.nan if beta else 0.0
    states.insert(0, start._replace(beta=beta, increment_variance=variance, resamplings=()))
    return _with_dropped_increments(path, states, groups)


def _last_particles(result: Any) -> dict[str, object]:
    """sequince has no names for its parameters. Particles that are no plain array are left out."""
    state = _children(result.groups["states"])[-1]
    if "particles" not in state.variables:
        return {}
    weights = normalised(np.asarray(state.variables["log_weights"][...], float))
    positions = np.asarray(state.variables["particles"][...], float).reshape(len(weights), -1)
    parts = [
        np.asarray(group.variables[name][...], float)
        for group in _descendants(state)
        for name in ("log_likelihood", "log_prior")
        if name in group.variables
    ]
    is_whole = [part.shape for part in parts] == [weights.shape] * 2
    names = numbered_names(positions.shape[1])
    return particle_variables(names, positions, weights, parts[0] + parts[1] if is_whole else None)


def _with_dropped_increments(path: str, states: list[State], groups: list[Any]) -> list[State]:
    """With `normalize_after=False`, beta rises and the normalising constant stays as it was.

    The increment is left in the weights, and resampling drops it. The metadata still have it.
    """
    mended, dropped = states[:1], 0.0
    for (before, after), group in zip(pairwise(states), groups, strict=True):
        if after.beta > before.beta and abs(after.log_z - before.log_z) < _UNCHANGED:
            increment = _scalar(group.groups["metadata"], "log_normalizing_constant_increment")
            if not math.isnan(increment):
                dropped += increment - (after.log_z - before.log_z)
            elif abs(states[-1].log_z - states[0].log_z) < _UNCHANGED * len(groups):
                raise MevidError(
                    f"{path}: its normalising constant does not change as beta rises, as with "
                    "normalize_after=False, and the increments are not recorded. Run again with "
                    "normalize_after=True."
                )
        mended.append(after._replace(log_z=after.log_z + dropped))
    return mended


def _state(group: Any, output: Any) -> State:
    metadata = group.groups["metadata"]
    log_weights = np.asarray(group.variables["log_weights"][...], float)
    families = np.asarray(group.variables["initial_ancestor_indices"][...])
    steps = list(_descendants(output)) if output is not None else []
    accepted, attempted = (
        sum(np.sum(step.variables[name][...]) for step in steps if name in step.variables)
        for name in ("n_accepted", "n_attempted")
    )
    dimension = (
        math.prod(group.variables["particles"].shape[1:]) if "particles" in group.variables else 0
    )
    return State(
        float(_scalar(metadata, "beta")),
        float(_scalar(group, "log_normalizing_constant")),
        float(_scalar(metadata, "log_normalizing_constant_increment_variance")),
        log_weights,
        np.unique(families, return_inverse=True)[1]
        if families.shape == log_weights.shape
        else None,
        [
            _resampling(s, len(log_weights))
            for s in steps
            if {"resampled", "ess"} <= s.variables.keys()
        ],
        accepted / attempted if attempted else np.nan,
        # minipcn, whose output names its step_fn, fits a mean and a covariance.
        dimension * (dimension + 3) / 2 * any("step_fn" in step.variables for step in steps),
    )


def _resampling(step: Any, count: int) -> Resampling:
    parents = np.asarray(step.variables["ancestors"][...] if "ancestors" in step.variables else [])
    return Resampling(
        bool(_scalar(step, "resampled")),
        parents if len(parents) == count and are_indices(parents, count) else None,
        storable(str(_scalar(step, "resampling_scheme", ""))),
    )
