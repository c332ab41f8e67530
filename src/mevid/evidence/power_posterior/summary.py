"""What the summary says of power posteriors."""

from typing import Any

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.evidence.result import Result
from mevid.model.runs import Runs
from mevid.support.arrays import Array

_OF_THE_PROGRAMS = ("log_evidence_stepping_stones", "log_evidence_path_sampling")


def describe_result(runs: Runs, result: Result) -> dict[str, Any]:
    """The programs' values. That of several runs is their mean in Z, as MrBayes takes it."""
    pooled = result.pooled.shares > 0
    values = {name: result.runs[name][pooled] for name in _OF_THE_PROGRAMS}
    return {name: logsumexp(one) - np.log(len(one)) for name, one in values.items()}


def describe_runs(runs: Runs, result: Result) -> dict[str, Array]:
    """Of the stones' numbers, each run shows its worst."""
    burn_in = np.fmax.reduce(runs["stone_burn_in"], axis=1)
    return {
        "log_evidence": runs["log_evidence_refined"],
        "error": runs["log_evidence_refined_error"],
        "reliable": runs["reliable"],
        "powers": runs.row_counts(),
        **{name: runs[name] for name in _OF_THE_PROGRAMS},
        "least_overlap": np.fmin.reduce(runs["stone_overlap"], axis=1),
        "burn_in": np.array([None if np.isnan(rows) else int(rows) for rows in burn_in], object),
        "effective_draws": np.fmin.reduce(runs["stone_effective_draws"], axis=1),
    }


def compare_estimators(result: Result) -> list[dict[str, Any]]:
    return []
