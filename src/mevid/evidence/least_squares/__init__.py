"""The evidence of ODAT-SE runs: a curve over the noise precision beta, reported at its peak."""

import numpy as np

from mevid.estimators.common import pooling
from mevid.estimators.ladder import peak, upstream_formula
from mevid.estimators.ladder.peak import Curve, Point
from mevid.evidence.least_squares import ladder, ladder_findings
from mevid.evidence.result import Result, flags, is_repeat, judge_pooled
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array
from mevid.support.threads import Workers

_CELLS_AT_ONCE = 200_000
_AT_END = int(Finding.PEAK_AT_HOT_END | Finding.PEAK_AT_COLD_END)
_BAD_START = int(Finding.CHOSEN_START | Finding.WARM_START)


def evidence_from(runs: Runs, log_z: Array, volume: float = 1) -> Array:
    return upstream_formula.log_evidence(runs["beta"], log_z, volume, runs["ndata"], runs["weight"])


def estimate_each_run(runs: Runs, workers: Workers) -> Runs:
    """In blocks of runs, whose arrays stay in the processor's cache."""
    size = 1 + _CELLS_AT_ONCE // runs.sizes["tstep"]
    derived: dict[str, Array] = {}
    blocks = [slice(start, start + size) for start in range(0, len(runs), size)]
    results = workers.map(_estimate_block, (runs.select("run", block) for block in blocks))
    for block, some in zip(blocks, results, strict=True):
        for name in some.arrays.keys() - runs.arrays.keys():
            if name not in derived:
                derived[name] = np.empty((len(runs), *some[name].shape[1:]), some[name].dtype)
            derived[name][block] = some[name]
    return runs.updated(**derived)


def _estimate_block(runs: Runs) -> Runs:
    estimate, method, volume = ladder.refined(runs)
    runs = runs.updated(
        log_evidence=evidence_from(runs, runs["log_z"], float(runs["volume"])),
        log_evidence_refined=evidence_from(runs, estimate.log_z),
        log_evidence_refined_error=estimate.error,
        refined_bias=estimate.bias,
        refined_method=method,
        refined_volume=volume,
    )
    # Errors differ widely along a spliced curve, and where it is flat a noisy point would win.
    is_spliced = (method > Method.LADDER).any(axis=1, keepdims=True)
    handicap = np.nan_to_num(2 * estimate.error, nan=1) * is_spliced if is_spliced.any() else 0
    point, end = peak.maximum(_curve(runs), handicap)
    noise, bias = _errors(runs, point)
    findings = ladder_findings.at_point(runs, point, np.hypot(noise, bias))
    underflow = findings & Finding.UNDERFLOW > 0
    of_peak = {
        Finding.PEAK_AT_HOT_END: (end < 0) & ~underflow,
        Finding.PEAK_AT_COLD_END: (end > 0) & ~underflow,
        Finding.FROZEN: ladder_findings.is_dominated_by_autocorrelation(runs, point, noise),
    }
    return runs.updated(
        peak_beta=point.beta,
        peak_log_evidence=point.value,
        peak_error=np.hypot(noise, bias),
        noise_sigma=1 / np.sqrt(2 * point.beta[:, None] * runs["weight"]),
        findings=findings | flags(of_peak),
    )


def pool(runs: Runs, beta: float | None = None) -> Result:
    """At `beta`, or at the peak of the pooled curve."""
    curve, repeated = _curve(runs), is_repeat(runs)
    if beta is not None:
        return _pool_at(runs, curve, beta, repeated, at_end=0)
    at_end, peaks = runs["findings"] & _AT_END, runs["peak_beta"]
    has_peak = runs["findings"] & (_AT_END | Finding.UNDERFLOW) == 0
    preferences = (
        has_peak & np.isfinite(runs["peak_error"]),
        has_peak,
        peaks == np.fmax.reduce(peaks),
    )
    guides = next((some for some in preferences if some.any()), np.ones(len(runs), bool))
    result = _pool_at(runs, curve, np.sort(peaks[guides])[guides.sum() // 2], repeated, at_end)
    # Near their peaks the curves are parabolas of one curvature, so theirs is the weighted mean.
    shares = np.where(guides, result.pooled.shares, 0)
    if np.count_nonzero(shares) < 2 or at_end[guides].any():
        return result
    beta = np.exp(np.average(np.log(peaks[guides]), weights=shares[guides]))
    return _pool_at(runs, curve, float(beta), repeated, at_end)


def pooled_curve(runs: Runs, betas: Array) -> tuple[Array, Array]:
    """The pooled refined evidence and its error."""
    curve, repeated = _curve(runs), is_repeat(runs)
    pooled = [_pool_at(runs, curve, beta, repeated, at_end=0).pooled for beta in betas]
    return np.array([one.value for one in pooled]), np.array([one.error for one in pooled])


def _pool_at(runs: Runs, curve: Curve, beta: float, repeated: Array, at_end: Array | int) -> Result:
    point = peak.at(curve, beta)
    noise, bias = _errors(runs, point)
    findings = ladder_findings.at_point(runs, point, np.hypot(noise, bias)) | at_end
    findings |= runs["findings"] & Finding.FROZEN | flags({Finding.REPEATED_RUN: repeated})
    value = np.where(repeated, np.nan, point.value)
    well_started = np.isfinite(value + noise) & (findings & _BAD_START == 0)
    value = np.where(well_started | ~well_started.any(), value, np.nan)
    methods = point.at_tstep(runs["refined_method"])
    is_ladder = np.isin(methods, (Method.LADDER, Method.ANCHORED_LADDER))
    size_class = np.where(is_ladder, np.rint(np.log2(np.fmax(runs["nreplica"][:, 0], 1))), -1)
    pooled = pooling.pool(value, noise, bias, size_class)
    method, found = judge_pooled(pooled, methods, findings)
    found |= int(np.bitwise_or.reduce(findings)) & (Finding.UNDERFLOW | Finding.UNDERFLOW_PAST_PEAK)
    return Result(
        pooled, beta, method, found, findings, point.value, np.hypot(noise, bias), point.tstep
    )


def _curve(runs: Runs) -> Curve:
    mean, method = runs["fx_mean"], runs["refined_method"]
    if "recycled_fx_mean" in runs:
        mean = np.where(
            np.isin(method, (Method.RECYCLED, Method.MESH_SUM)), runs["recycled_fx_mean"], mean
        )
        with_surface = np.isin(method, (Method.RECYCLED_WITH_SURFACE, Method.GAUSSIAN_PEAK_SURFACE))
        mean = np.where(with_surface, runs["surface_fx_mean"], mean)
    return curve_of(runs, runs["log_evidence_refined"], mean)


def curve_of(runs: Runs, log_evidence: Array, fx_mean: Array) -> Curve:
    return Curve(runs["beta"], log_evidence, fx_mean, runs["ndata"].sum() / 2)


def _errors(runs: Runs, point: Point) -> tuple[Array, Array]:
    """The noise and the bias."""
    error, bias = (
        point.sampled(runs[name]) for name in ("log_evidence_refined_error", "refined_bias")
    )
    return np.sqrt(np.maximum(error**2 - bias**2, 0)), np.hypot(bias, point.interpolation_error)
