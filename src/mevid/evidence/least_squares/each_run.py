"""Each ODAT-SE run's own evidence, its peak and its findings."""

import numpy as np

from mevid.estimators.ladder import peak, upstream_formula
from mevid.evidence.least_squares import modes, objective, run_findings
from mevid.evidence.least_squares.curve import Curves, refined_curves
from mevid.evidence.least_squares.refined import refine
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array
from mevid.support.threads import Workers

_CELLS_AT_ONCE = 200_000
# A convention: the search for the peak starts where the value less this many errors is highest,
_ERRORS_OF_HANDICAP = 2
# but no point is held back by more than this.
_LARGEST_HANDICAP = 1.0


def estimate_each_run(runs: Runs, workers: Workers) -> Runs:
    """In blocks of runs, whose arrays stay in the processor's cache."""
    runs = runs.updated(objective=objective.resolve(runs, runs["objective_option"].item()))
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
    runs = _with_curves(runs)
    curves = refined_curves(runs)
    if runs["objective"] == objective.NLL:
        point, end = peak.at(curves.curve, 1.0), np.zeros(len(runs), int)
    else:
        point, end = peak.maximum(curves.curve, _handicap(curves))
    error = np.hypot(*curves.noise_and_bias(point))
    parameters = runs.arrays.get("effective_parameters", 0)
    return runs.updated(
        peak_beta=point.beta,
        peak_log_evidence=point.value,
        peak_error=error,
        noise_sigma=objective.noise_sigma(runs, point.beta, parameters),
        findings=run_findings.at_point(runs, curves, point)
        | run_findings.of_ends(runs, point, end)
        | run_findings.of_mirror_images(runs, point),
    )


def _with_curves(runs: Runs) -> Runs:
    if "recycled_log_z" in runs:
        runs = runs.updated(mirror_gain=modes.mirror_gains(runs))
    estimate, method, volume = refine(runs)
    if runs["objective"] == objective.ROOT:
        parameters = objective.effective_parameters(runs, estimate.fx_mean)
        runs = runs.updated(effective_parameters=parameters)
        bias = np.hypot(estimate.bias, objective.conversion_error(runs)[:, None])
        estimate = estimate._replace(bias=bias)
    given = float(runs["volume"]), runs["ndata"], runs["weight"]
    return runs.updated(
        log_evidence=upstream_formula.log_evidence(runs["beta"], runs["log_z"], *given),
        log_evidence_refined=objective.log_evidence(runs, estimate.log_z),
        log_evidence_refined_error=estimate.error,
        refined_bias=estimate.bias,
        refined_method=method,
        refined_volume=volume,
    )


def _handicap(curves: Curves) -> Array | float:
    """Errors differ widely along a spliced curve, and where it is flat a noisy point would win."""
    is_spliced = (curves.method > Method.LADDER).any(axis=1, keepdims=True)
    if not is_spliced.any():
        return 0
    return np.asarray(np.fmin(_ERRORS_OF_HANDICAP * curves.error, _LARGEST_HANDICAP) * is_spliced)
