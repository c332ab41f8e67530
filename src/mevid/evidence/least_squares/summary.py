"""What the summary says of ODAT-SE runs: the noise, the documented value, and each estimator."""

from typing import Any

import numpy as np

from mevid.estimators.common import pooling
from mevid.estimators.ladder import peak
from mevid.evidence.least_squares import curve, ladder
from mevid.evidence.least_squares.refined import stored_estimate
from mevid.evidence.particles import diagnostics_at
from mevid.evidence.result import Result
from mevid.evidence.upstream_curve import mean_curve
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array

_SMALLEST_DIFFERENCE_SHOWN = 0.005


def describe_result(runs: Runs, result: Result) -> dict[str, Any]:
    noise = {"noise_sigma": curve.noise_sigma(runs, result.beta)}
    if "log_evidence_mean" not in runs:
        return noise
    mean = mean_curve(runs)
    documented = {
        "log_evidence": mean.value[mean.best],
        "std": np.nan if mean.std is None else mean.std[mean.best],
        "tstep": mean.best,
        "beta": mean.beta[mean.best],
        "differences": _differences(result, mean.value[mean.best]),
    }
    return {**noise, "documented": documented}


def _differences(result: Result, documented: float) -> list[dict[str, Any]]:
    """The refined value less the documented maximum, split by cause."""
    runs, shares, total = result.runs, result.pooled.shares, result.pooled.value - documented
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
        {"cause": cause, "size": size}
        for cause, size in causes.items()
        if abs(size) > _SMALLEST_DIFFERENCE_SHOWN
    ]


def describe_runs(runs: Runs, result: Result) -> dict[str, Array]:
    """Each run at the pooled beta."""
    point = peak.at(curve.refined_curve(runs), result.beta)
    return {
        "log_evidence": point.value,
        "error": np.hypot(*curve.noise_and_bias(runs, point)),
        "reliable": runs["reliable"],
        **diagnostics_at(runs, point.tstep),
    }


def compare_estimators(result: Result) -> list[dict[str, Any]]:
    """At the pooled beta, for runs whose logs were read."""
    runs = result.runs
    if "recycled_log_z" not in runs or not np.isfinite(result.beta):
        return []
    log_volume = np.log(runs["refined_volume"])[:, None]
    plain_method = Method.MESH_SUM if "mesh_nodes" in runs else Method.RECYCLED
    candidates = {
        Method.LADDER: (ladder.from_ladder(runs)[0], 0.0),
        plain_method: (stored_estimate(runs, "recycled"), log_volume),
        Method.RECYCLED_WITH_SURFACE: (stored_estimate(runs, "surface"), log_volume),
    }
    estimates = []
    for method, (estimate, offset) in candidates.items():
        values = curve.log_evidence(runs, estimate.log_z - offset)
        point = peak.at(curve.curve_of(runs, values, estimate.fx_mean), result.beta)
        noise, bias = point.sampled(estimate.noise), point.sampled(estimate.bias)
        pooled = pooling.pool(point.value, noise, bias, np.zeros(len(runs)))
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
