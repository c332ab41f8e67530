"""Bringing what an earlier release wrote up to the current format."""

from collections.abc import Callable, Collection

import numpy as np

from mevid.model.fingerprint import with_digest
from mevid.model.runs import Runs
from mevid.model.schema import COUNTERS, VARIABLES

# What the readers of format 1 left for `compute` to tell from `source_format`.
_PROGRAMS_THAT_HIDE_THE_TREE = {"beast": "BEAST", "mrbayes": "MrBayes"}


def newer_names(names: Collection[str], version: int) -> dict[str, str]:
    """A free name for each variable of the user's whose name mevid took after format `version`."""
    renamed = {}
    since = {name: variable.since for name, variable in VARIABLES.items()}
    since |= dict.fromkeys(COUNTERS, 2)
    for name in since.keys() & names:
        if since[name] > version:
            renamed[name] = f"user_{name}"
            while renamed[name] in names:
                renamed[name] = f"user_{renamed[name]}"
    return renamed


def migrate(runs: Runs, version: int) -> Runs:
    for older, step in _STEPS.items():
        runs = step(runs) if version <= older else runs
    return runs


def _from_format_1(runs: Runs) -> Runs:
    """Its results stay as they are. Their `estimator_version` keeps them from being used."""
    # Importing the readers would slow every command that opens a current archive.
    from mevid.readers.odatse.solvers import objective_in

    formats = runs["source_format"].tolist()
    added: dict[str, object] = {"reduction_version": [1] * len(runs)}
    if "variance_fixed_lag" in runs:
        added["fixed_lag_beta"] = np.fmax.reduce(runs["beta"], axis=1)
    if any(forms := [objective_in(text) for text in runs.optional("input_text")]):
        added["solver_objective"] = forms
    if "cobaya" in formats:
        is_cobaya = [name == "cobaya" for name in formats]
        added |= {"sampled_come_first": is_cobaya, "known_normalised": is_cobaya}
    programs = [_PROGRAMS_THAT_HIDE_THE_TREE.get(name) for name in formats]
    if any(programs):
        added["gelfand_dey_reason"] = [
            f"{program} leaves the tree out of its columns" if program else ""
            for program in programs
        ]
    return runs.updated(**added)


def with_missing_digest(runs: Runs) -> Runs:
    """For the runs of an intact archive. Format 1 had no digest to tie its results to them."""
    is_missing = runs.has_results and "compute_digest" not in runs
    return with_digest(runs) if is_missing else runs


_STEPS: dict[int, Callable[[Runs], Runs]] = {1: _from_format_1}
"""For each released format but the current one, the step to the next."""
