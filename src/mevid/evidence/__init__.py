"""Choosing and pooling estimators over Runs: a module for each kind, with `derive` and `pool`."""

from dataclasses import replace

import numpy as np

from mevid.estimators.ladder import upstream_formula
from mevid.evidence import least_squares, options, posterior, tempered
from mevid.evidence.options import Options
from mevid.evidence.result import Result, warnings
from mevid.model.findings import GRAVE_BITS
from mevid.model.provenance import with_history
from mevid.model.runs import Runs
from mevid.model.version import ESTIMATOR_VERSION
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

__all__ = [
    "Options",
    "Result",
    "can_compute",
    "compute",
    "ensure_estimates",
    "estimate_each_run",
    "pool",
    "refresh_results",
]


def compute(runs: Runs, given: Options, workers: Workers) -> tuple[Runs, Result]:
    """Derive every variable afresh."""
    runs = estimate_each_run(runs, given, workers)
    result = pool(runs)
    attrs = with_history(runs.attrs, f"compute {options.describe_options(runs)}".strip())
    return replace(_with_pooled(runs, result), attrs=attrs), result


def can_compute(runs: Runs) -> bool:
    """Whether the runs need no option that has not been given."""
    return runs.kind != "least_squares" or "ndata" in runs


def _is_whole(runs: Runs) -> bool:
    """Whether the runs were computed, and have lost no rows since."""
    return "findings" in runs and bool((runs["computed_rows"] == runs.row_counts()).all())


def ensure_estimates(runs: Runs) -> Runs:
    """The runs with current per-run results: the stored ones, or else derived here and now."""
    if runs["estimator_version"] == ESTIMATOR_VERSION and _is_whole(runs):
        return runs
    if not can_compute(runs):
        raise MevidError(
            "the evidence has not been computed yet. Run `mevid compute` with -n first."
        )
    return estimate_each_run(runs, Options(), Workers())


@np.errstate(all="ignore")
def estimate_each_run(runs: Runs, given: Options, workers: Workers) -> Runs:
    """With each run's own results, but nothing pooled."""
    runs = options.with_options(runs.without("compute", "pool"), given)
    if runs.kind == "posterior":
        runs = posterior.estimate_each_run(runs, workers)
    elif runs.kind == "tempered":
        runs = tempered.estimate_each_run(runs)
    else:
        runs = least_squares.estimate_each_run(runs, workers)
    return runs.updated(
        reliable=runs["findings"] & GRAVE_BITS == 0,
        computed_rows=runs.row_counts(),
        estimator_version=ESTIMATOR_VERSION,
    )


@np.errstate(all="ignore")
def pool(runs: Runs, beta: float | None = None) -> Result:
    """Pool computed runs. `beta` replaces the peak of ODAT-SE runs."""
    if runs.kind == "least_squares":
        return least_squares.pool(runs, beta)
    return tempered.pool(runs) if runs.kind == "tempered" else posterior.pool(runs)


def refresh_results(runs: Runs) -> Runs:
    """The runs, derived and pooled again as far as a selection has made that stale."""
    if "pooled_runs" not in runs or (runs.are_as_pooled() and _is_whole(runs)):
        return runs
    runs = ensure_estimates(runs)
    return _with_pooled(runs, pool(runs))


def _with_pooled(runs: Runs, result: Result) -> Runs:
    runs = runs.without("pool")
    if runs.kind != "posterior" and runs.shared_ladder() is not None:
        mean, std, count = upstream_formula.over_runs(runs["log_evidence"], ~np.isnan(runs["beta"]))
        runs = runs.updated(log_evidence_mean=mean, log_evidence_std=std, run_count=count)
    return runs.updated(
        pooled_log_evidence=result.pooled.value,
        pooled_error=result.pooled.error,
        pooled_beta=result.beta,
        pooled_method=result.method.label,
        pooled_reliable=result.reliable,
        pooled_warnings="\n".join(warnings(runs, result)),
        pooled_runs=len(runs),
    )
