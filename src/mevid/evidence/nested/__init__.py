"""The evidence of nested sampling."""

from typing import Any

from mevid.evidence.nested.each_run import estimate_each_run
from mevid.evidence.nested.over_runs import fit, pool
from mevid.evidence.options import Options
from mevid.evidence.request import Request
from mevid.evidence.result import Result
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

__all__ = ["estimate_each_run", "fit", "pool"]

_COLUMNS = ("point_count", "information", "live_share", "insertion_score", "kinship_score")


def option_variables(runs: Runs, options: Options) -> dict[str, Any]:
    return {}


def integrate(runs: Runs, request: Request, workers: Workers) -> Runs:
    raise MevidError(
        "nested sampling keeps no prior density, so its runs cannot be integrated. For a smaller "
        "error, add another run."
    )


def describe_result(runs: Runs, result: Result) -> dict[str, Any]:
    return {}


def describe_runs(runs: Runs, result: Result) -> dict[str, Array]:
    return {
        "log_evidence": runs["log_evidence_refined"],
        "error": runs["log_evidence_refined_error"],
        "reliable": runs["reliable"],
        "live_points": runs["live_points"][:, 0],
        **{name: runs[name] for name in _COLUMNS},
    }


def compare_estimators(result: Result) -> list[dict[str, Any]]:
    return []
