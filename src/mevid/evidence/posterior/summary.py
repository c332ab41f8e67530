"""What the summary says of chains."""

from typing import Any

from mevid.evidence.result import Result
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array

_COLUMNS = ("reliable", "log_evidence_harmonic", "burn_in", "effective_draws", "refined_parameters")


def describe_result(runs: Runs, result: Result) -> dict[str, Any]:
    described = {name: runs[name] for name in ("r_hat", "ess_bulk", "ess_folded")}
    if runs.arrays.get("bridge_offset"):
        described["bridge_offset"] = runs["bridge_offset"]
    harmonic = {"log_evidence_harmonic": result.harmonic_mean} if "log_likelihood" in runs else {}
    return described | harmonic


def describe_runs(runs: Runs, result: Result) -> dict[str, Array]:
    return {
        "log_evidence": runs["log_evidence_refined"],
        "error": runs["log_evidence_refined_error"],
        **{name: runs[name] for name in _COLUMNS},
    }


def compare_estimators(result: Result) -> list[dict[str, Any]]:
    if result.method != Method.BRIDGE:
        return []
    return [
        {
            "method": method.label,
            "log_evidence": result.runs[f"{prefix}_log_evidence"],
            "error": result.runs[f"{prefix}_error"],
            "spread": spread,
        }
        for method, prefix, spread in (
            (Method.BRIDGE, "bridge", None),
            (Method.GELFAND_DEY, "joint", result.pooled.spread),
        )
    ]
