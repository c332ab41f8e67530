"""Each ODAT-SE run's own evidence, its peak and its findings."""

import numpy as np

from mevid.estimators.ladder import peak
from mevid.evidence.least_squares import curve, ladder_findings
from mevid.evidence.least_squares.refined import refine
from mevid.evidence.result import LARGEST_ERROR, flags
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array
from mevid.support.threads import Workers

_CELLS_AT_ONCE = 200_000
# A convention: the search for the peak starts where the value less this many errors is highest.
_ERRORS_OF_HANDICAP = 2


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
    estimate, method, volume = refine(runs)
    runs = runs.updated(
        log_evidence=curve.log_evidence(runs, runs["log_z"], float(runs["volume"])),
        log_evidence_refined=curve.log_evidence(runs, estimate.log_z),
        log_evidence_refined_error=estimate.error,
        refined_bias=estimate.bias,
        refined_method=method,
        refined_volume=volume,
    )
    point, end = peak.maximum(curve.refined_curve(runs), _handicap(runs))
    noise, bias = curve.noise_and_bias(runs, point)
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
        noise_sigma=curve.noise_sigma(runs, point.beta),
        findings=findings | flags(of_peak),
    )


def _handicap(runs: Runs) -> Array | float:
    """Errors differ widely along a spliced curve, and where it is flat a noisy point would win."""
    is_spliced = (runs["refined_method"] > Method.LADDER).any(axis=1, keepdims=True)
    if not is_spliced.any():
        return 0
    margin = _ERRORS_OF_HANDICAP * runs["log_evidence_refined_error"]
    return np.asarray(np.nan_to_num(margin, nan=LARGEST_ERROR) * is_spliced)
