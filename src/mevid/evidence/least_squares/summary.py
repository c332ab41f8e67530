"""What the summary says of ODAT-SE runs: the noise, the documented value, and each estimator."""

from typing import Any

import numpy as np

from mevid.estimators.common import pooling
from mevid.estimators.common.pooling import Pooled
from mevid.estimators.ladder import peak
from mevid.evidence.least_squares import curve, ladder, objective
from mevid.evidence.least_squares.combining import Combiner
from mevid.evidence.least_squares.fitted import noise_error, noise_sigma
from mevid.evidence.particles import diagnostics_at
from mevid.evidence.result import LARGEST_ERROR, Result
from mevid.evidence.upstream_curve import mean_curve
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array

_SMALLEST_DIFFERENCE_SHOWN = 0.005
# A convention: a gap of more errors than this is not chance.
_ERRORS_APART = 4
_SHOWN_OF_INTEGRATION = ("command", "seed", "evaluations", "batches", "groups")


def describe_result(runs: Runs, result: Result) -> dict[str, Any]:
    described: dict[str, Any] = {
        "noise_sigma": noise_sigma(result),
        "noise_sigma_error": noise_error(result),
        "objective": runs["objective"],
        "objective_from": _origin_of_objective(runs),
    }
    if result.of_runs:
        described |= _describe_runs_alone(result, result.of_runs)
    if "integration" in runs:
        described["integrations"] = [
            {name: runs[f"integration_{name}"][index] for name in _SHOWN_OF_INTEGRATION}
            for index in range(len(runs["integration"]))
        ]
    if "log_evidence_mean" not in runs or not runs["ndata"].any():
        return described
    mean = mean_curve(runs)
    documented = {
        "log_evidence": mean.value[mean.best],
        "std": np.nan if mean.std is None else mean.std[mean.best],
        "tstep": mean.best,
        "beta": mean.beta[mean.best],
        "differences": _differences(result, mean.value[mean.best]),
    }
    return {**described, "documented": documented}


def _describe_runs_alone(result: Result, of_runs: Result) -> dict[str, Any]:
    alone = {
        "log_evidence": of_runs.pooled.value,
        "error": of_runs.pooled.error,
        "method": of_runs.method.label,
        "reliable": of_runs.reliable,
        "off_by": of_runs.pooled.value - result.pooled.value,
    }
    return {"runs_alone": alone}


def _origin_of_objective(runs: Runs) -> str:
    if runs["objective_option"].item():
        return "option"
    return "settings" if runs["objective"] in runs.optional("solver_objective") else "assumed"


def _differences(result: Result, documented: float) -> list[dict[str, Any]]:
    """The refined value less the documented maximum, split by cause."""
    runs, shares, total = result.runs, result.pooled.shares, result.pooled.value - documented
    if not np.isfinite(total):
        return []
    is_absolute = ladder.is_absolute(runs)
    volume = np.log(runs["volume"]) * (shares @ ~is_absolute)
    start = shares @ np.nan_to_num(np.where(is_absolute, 0, ladder.start(runs).log_z))
    rest = "the peak lies between ladder points"
    if runs["objective"] != objective.SQUARES:
        rest = "f is not the sum of squares that the formula takes it for"
    elif result.method == Method.INTEGRATION:
        rest = "new evaluations give a better log Z than column 5, and " + rest
    elif result.method != Method.LADDER:
        rest = "the logs give a better log Z than column 5, and " + rest
    elif len(runs) > 1:
        rest = "runs are averaged in Z rather than log Z, and " + rest
    causes = {
        "column 5 is already relative to the volume, which the formula subtracts again": volume,
        "the ladder starts warm, above beta = 0, which the formula ignores": start,
        rest: total - volume - start,
    }
    return [
        {"cause": cause, "size": size}
        for cause, size in causes.items()
        if abs(size) > _SMALLEST_DIFFERENCE_SHOWN
    ]


def describe_runs(runs: Runs, result: Result) -> dict[str, Array]:
    """Each run at the pooled beta."""
    curves = curve.refined_curves(runs)
    point = peak.at(curves.curve, result.beta)
    return {
        "log_evidence": point.value,
        "error": np.hypot(*curves.noise_and_bias(point)),
        "reliable": runs["reliable"],
        **diagnostics_at(runs, point.tstep),
        **({"least_f": runs["point_f"][:, 0]} if "point_f" in runs else {}),
    }


def _is_rejected(estimate: Pooled, result: Result) -> bool:
    """One whose error means nothing, or which the result contradicts, would only mislead."""
    gap = abs(estimate.value - result.pooled.value)
    agrees = gap <= _ERRORS_APART * np.hypot(estimate.error, np.nan_to_num(result.pooled.error))
    return not (estimate.error < LARGEST_ERROR and agrees)


def compare_estimators(result: Result) -> list[dict[str, Any]]:
    """At the pooled beta, for runs whose logs were read. Recycled sums are added over modes."""
    runs = result.runs
    # Beside an integral they would mislead, since they hold only where the runs went.
    if "recycled_log_z" not in runs or not np.isfinite(result.beta) or result.of_runs:
        return []
    plain = Method.MESH_SUM if "mesh_nodes" in runs else Method.RECYCLED
    surface = Method.RECYCLED_WITH_SURFACE
    candidates = {
        Method.LADDER: curve.ladder_curves(runs),
        plain: curve.recycled_curves(runs, "recycled", plain),
        surface: curve.recycled_curves(runs, "surface", surface),
    }
    union = Combiner(runs).union(result.beta, runs["exchangeable"].item())
    estimates = []
    for method, curves in candidates.items():
        point = peak.at(curves.curve, result.beta)
        noise, bias = curves.noise_and_bias(point)
        # A surface that does not hold can give any value at all.
        is_shown = np.isfinite(noise) | (method != surface)
        pooled = pooling.mean_in_z(point.value, noise, bias, is_shown.astype(float))
        if union and method != Method.LADDER:
            coefficients = union.coefficients * is_shown
            coefficients *= union.coefficients.sum() / coefficients.sum()
            pooled = pooling.weighted_sum(point.value, noise, bias, coefficients)
        if not _is_rejected(pooled, result):
            estimates.append(
                {
                    "method": method.label,
                    "log_evidence": pooled.value,
                    "error": pooled.error,
                    "spread": pooled.spread,
                }
            )
    return estimates
