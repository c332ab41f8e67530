"""What `mevid show` says, as plain data that JSON can hold."""

import math
from typing import Any

import numpy as np

from mevid.evidence.computing import current_evidence, missing_option_advice
from mevid.evidence.fit import describe_fit
from mevid.evidence.packages import package_of
from mevid.evidence.result import Result, warnings
from mevid.model.groups import parse_groups
from mevid.model.runs import Runs
from mevid.model.schema import RESERVED_ATTRS, Method
from mevid.support.threads import Workers


def plain(value: Any) -> Any:
    """The value in JSON's types, with None for what is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


@np.errstate(all="ignore")
def headline(runs: Runs, result: Result) -> dict[str, Any]:
    """The pooled result, without the details of each run."""
    summary = {
        "kind": runs.kind.name,
        "runs": len(runs),
        "log_evidence": result.pooled.value,
        "error": result.pooled.error,
        "lower_bound": result.best_lower_bound,
        "method": result.method.label,
        "beta": result.beta,
        "reliable": result.reliable,
        "warnings": warnings(result),
        "spread": result.pooled.spread,
    }
    return plain(summary | package_of(runs.kind).describe_result(runs, result))  # type: ignore[no-any-return]


@np.errstate(all="ignore")
def summarize(runs: Runs, workers: Workers) -> dict[str, Any]:
    if advice := missing_option_advice(runs):
        summary, columns = _without_evidence(runs, advice), {}
    else:
        runs, result = current_evidence(runs, workers)
        package = package_of(runs.kind)
        summary = headline(runs, result) | {"estimates": plain(package.compare_estimators(result))}
        summary |= plain(describe_fit(runs))
        columns = package.describe_runs(runs, result)
    columns = {"run": runs["run"], **columns, "source_format": runs["source_format"]}
    columns["source"] = np.array(runs.first_paths(), object)
    rows = zip(*map(plain, columns.values()), strict=True)
    return summary | {
        "per_run": [dict(zip(columns, row, strict=True)) for row in rows],
        "metadata": {name: str(v) for name, v in runs.attrs.items() if name not in RESERVED_ATTRS},
        "history": str(runs.attrs.get("history", "")).split("\n"),
    }


def describe_setting(runs: Runs) -> dict[str, Any]:
    """What a paragraph on the methods needs, beyond the summary."""
    declared = str(runs.arrays.get("exchangeable", ""))
    proved = max(runs.arrays.get("integration_groups", [""]), key=len)
    return {
        "algorithms": sorted(set(runs.optional("algorithm"))),
        "ndata": int(np.sum(runs.arrays.get("ndata", 0))),
        "groups": proved or (declared if parse_groups(declared) else ""),
        "normalised": bool(runs.arrays.get("normalised", False)),
    }


def _without_evidence(runs: Runs, advice: str) -> dict[str, Any]:
    return dict.fromkeys(("log_evidence", "error", "lower_bound", "beta", "spread")) | {
        "kind": runs.kind.name,
        "runs": len(runs),
        "method": Method.NONE.label,
        "reliable": False,
        "warnings": [f"The evidence has not been computed yet. {advice}."],
        "estimates": [],
        "parameters": [],
    }
