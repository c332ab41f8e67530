"""Pooling ODAT-SE runs, at one beta or at the peak of their pooled curve."""

import numpy as np

from mevid.estimators.common import pooling
from mevid.estimators.ladder import peak
from mevid.estimators.ladder.peak import Curve
from mevid.evidence.least_squares import ladder_findings
from mevid.evidence.least_squares.curve import noise_and_bias, refined_curve
from mevid.evidence.result import Result, in_any_run, judge_pooled
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array

_AT_END = int(Finding.PEAK_AT_HOT_END | Finding.PEAK_AT_COLD_END)
_BAD_START = int(Finding.CHOSEN_START | Finding.WARM_START)


def pool(runs: Runs, beta: float | None) -> Result:
    curve = refined_curve(runs)
    if beta is not None:
        return _pool_at(runs, curve, beta, at_end=0)
    at_end, peaks = runs["findings"] & _AT_END, runs["peak_beta"]
    has_peak = runs["findings"] & (_AT_END | Finding.UNDERFLOW) == 0
    preferences = (
        has_peak & np.isfinite(runs["peak_error"]),
        has_peak,
        peaks == np.fmax.reduce(peaks),
    )
    guides = next((some for some in preferences if some.any()), np.ones(len(runs), bool))
    result = _pool_at(runs, curve, np.sort(peaks[guides])[guides.sum() // 2], at_end)
    # Near their peaks the curves are parabolas of one curvature, so theirs is the weighted mean.
    shares = np.where(guides, result.pooled.shares, 0)
    if np.count_nonzero(shares) < 2 or at_end[guides].any():
        return result
    beta = np.exp(np.average(np.log(peaks[guides]), weights=shares[guides]))
    return _pool_at(runs, curve, float(beta), at_end)


def pooled_curve(result: Result, betas: Array) -> tuple[Array, Array]:
    """The pooled refined evidence and its error, from the runs that gave `result`."""
    curve = refined_curve(result.runs)
    pooled = [_pool_at(result.runs, curve, beta, at_end=0).pooled for beta in betas]
    return np.array([one.value for one in pooled]), np.array([one.error for one in pooled])


def _pool_at(runs: Runs, curve: Curve, beta: float, at_end: Array | int) -> Result:
    point = peak.at(curve, beta)
    noise, bias = noise_and_bias(runs, point)
    findings = ladder_findings.at_point(runs, point, np.hypot(noise, bias)) | at_end
    findings |= runs["findings"] & Finding.FROZEN
    well_started = np.isfinite(point.value + noise) & (findings & _BAD_START == 0)
    value = np.where(well_started | ~well_started.any(), point.value, np.nan)
    methods = point.at_tstep(runs["refined_method"])
    is_ladder = np.isin(methods, (Method.LADDER, Method.ANCHORED_LADDER))
    size_class = np.where(is_ladder, np.rint(np.log2(np.fmax(runs["nreplica"][:, 0], 1))), -1)
    pooled = pooling.pool(value, noise, bias, size_class)
    method, found = judge_pooled(pooled, methods, findings)
    found |= in_any_run(findings) & (Finding.UNDERFLOW | Finding.UNDERFLOW_PAST_PEAK)
    return Result(runs, pooled, method, found, findings, beta)
