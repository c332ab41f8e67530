"""What `mevid show` says, as plain data that JSON can hold."""

import math
from typing import Any

import numpy as np

from mevid import evidence
from mevid.estimators.common import pooling
from mevid.estimators.ladder import peak
from mevid.evidence import least_squares, posterior
from mevid.evidence.least_squares import ladder
from mevid.evidence.result import Result, warnings
from mevid.evidence.upstream_curve import mean_curve
from mevid.model.runs import Runs
from mevid.model.schema import RESERVED_ATTRS, Method
from mevid.support.arrays import Array

_NOTABLE = 0.005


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
    """The result of computed runs, and how it relates to the documented value."""
    summary: dict[str, Any] = {
        "kind": runs.kind,
        "runs": len(runs),
        "log_evidence": result.pooled.value,
        "error": result.pooled.error,
        "method": result.method.label,
        "beta": result.beta,
        "reliable": result.reliable,
        "warnings": warnings(runs, result),
        "spread": result.pooled.spread,
    }
    if runs.kind == "posterior":
        summary["log_evidence_harmonic"] = posterior.pooled_harmonic(runs)
    if runs.kind == "least_squares":
        summary["noise_sigma"] = 1 / np.sqrt(2 * result.beta * runs["weight"])
    if runs.kind == "least_squares" and runs.shared_ladder() is not None:
        curve = mean_curve(runs)
        summary["documented"] = {
            "log_evidence": curve.value[curve.best],
            "std": np.nan if curve.std is None else curve.std[curve.best],
            "tstep": curve.best,
            "beta": curve.beta[curve.best],
            "differences": _differences(runs, result, curve.value[curve.best]),
        }
    return plain(summary)  # type: ignore[no-any-return]


@np.errstate(all="ignore")
def summarize(runs: Runs) -> dict[str, Any]:
    if evidence.can_compute(runs):
        runs = evidence.ensure_estimates(runs)
        result = evidence.pool(runs)
        summary, columns = headline(runs, result), _run_columns(runs, result)
        summary["estimates"] = plain(_estimates(runs, result))
    else:
        summary = dict.fromkeys(("log_evidence", "error", "beta", "spread"))
        advice = "The evidence has not been computed yet. Run `mevid compute` with -n."
        summary |= {"kind": runs.kind, "runs": len(runs), "method": Method.NONE.label}
        summary |= {"reliable": False, "warnings": [advice], "estimates": []}
        columns = {}
    columns = {"run": runs["run"], **columns, "source_format": runs["source_format"]}
    columns["source"] = np.array(runs.first_paths(), object)
    rows = zip(*map(plain, columns.values()), strict=True)
    return summary | {
        "per_run": [dict(zip(columns, row, strict=True)) for row in rows],
        "metadata": {name: str(v) for name, v in runs.attrs.items() if name not in RESERVED_ATTRS},
        "history": str(runs.attrs.get("history", "")).split("\n"),
    }


def _differences(runs: Runs, result: Result, documented: float) -> list[dict[str, Any]]:
    """The refined value less the documented maximum, split by cause."""
    shares, total = result.pooled.shares, result.pooled.value - documented
    if not np.isfinite(total):
        return []
    is_absolute = ladder.is_absolute(runs)
    volume = np.log(runs["volume"]) * (shares @ ~is_absolute)
    start = shares @ np.nan_to_num(np.where(is_absolute, 0, ladder.start(runs).log_z))
    rest = "the peak lies between ladder points"
    if result.method != Method.LADDER:
        rest = "the logs give a better log Z than column 5, and " + rest
    elif len(runs) > 1:
        rest = "runs are averaged in Z rather than log Z, and " + rest
    causes = {
        "column 5 is already relative to the volume, which the formula subtracts again": volume,
        "the ladder starts warm, above beta = 0, which the formula ignores": start,
        rest: total - volume - start,
    }
    return [
        {"cause": cause, "size": size} for cause, size in causes.items() if abs(size) > _NOTABLE
    ]


def _run_columns(runs: Runs, result: Result) -> dict[str, Array]:
    """Each run's own result, and its errors by each method that applies."""
    columns = {
        "log_evidence": result.run_values,
        "error": result.run_errors,
        "reliable": runs["reliable"],
    }
    if result.tstep is None:
        extra = ("log_evidence_harmonic", "burn_in", "effective_draws", "refined_parameters")
        return columns | {name: runs[name] for name in extra}
    rows = np.arange(len(runs))
    for name in (
        "variance_incremental",
        "variance_lee_whiteley",
        "initial_family_ess",
        "acceptance",
        "effective_points",
    ):
        if name in runs:
            columns[name] = runs[name][rows, result.tstep]
    if np.isfinite(runs["variance_fixed_lag"]).any():
        # The longest lag that still has ten families.
        lag = np.maximum(np.count_nonzero(runs["family_ess"] >= 10, axis=1) - 1, 0)
        columns |= {"variance_fixed_lag": runs["variance_fixed_lag"][rows, lag], "lag": lag}
    return columns


def _estimates(runs: Runs, result: Result) -> list[dict[str, Any]]:
    """What each estimator gives on its own, at the same beta, for runs whose logs were read."""
    if "recycled_log_z" not in runs or not np.isfinite(result.beta):
        return []
    log_volume = np.log(runs["refined_volume"])[:, None]
    candidates = {
        Method.LADDER: (ladder.from_ladder(runs)[0], 0.0),
        Method.MESH_SUM if "mesh_nodes" in runs else Method.RECYCLED: (
            ladder.stored_estimate(runs, "recycled"),
            log_volume,
        ),
        Method.RECYCLED_WITH_SURFACE: (ladder.stored_estimate(runs, "surface"), log_volume),
    }
    estimates = []
    for method, (estimate, offset) in candidates.items():
        point = peak.at(
            least_squares.curve_of(
                runs, least_squares.evidence_from(runs, estimate.log_z - offset), estimate.fx_mean
            ),
            result.beta,
        )
        pooled = pooling.pool(
            point.value,
            point.sampled(estimate.noise),
            point.sampled(estimate.bias),
            np.zeros(len(runs)),
        )
        if np.isfinite(pooled.value):
            estimates.append(
                {
                    "method": method.label,
                    "log_evidence": pooled.value,
                    "error": pooled.error,
                    "spread": pooled.spread,
                }
            )
    return estimates
