"""What the summary says of chains."""

from typing import Any

from mevid.evidence.result import Result
from mevid.model.runs import Runs
from mevid.support.arrays import Array

_COLUMNS = ("reliable", "log_evidence_harmonic", "burn_in", "effective_draws", "refined_parameters")


def describe_result(runs: Runs, result: Result) -> dict[str, Any]:
    return {"log_evidence_harmonic": result.harmonic_mean} if "log_likelihood" in runs else {}


def describe_runs(runs: Runs, result: Result) -> dict[str, Array]:
    return {
        "log_evidence": runs["log_evidence_refined"],
        "error": runs["log_evidence_refined_error"],
        **{name: runs[name] for name in _COLUMNS},
    }


def compare_estimators(result: Result) -> list[dict[str, Any]]:
    return []
