"""The steps from runs to their evidence, whatever their kind."""

from dataclasses import replace

import numpy as np

from mevid.estimators.ladder import upstream_formula
from mevid.evidence.options import Options, check_applicable, describe_options
from mevid.evidence.packages import package_of
from mevid.evidence.result import Result, warnings
from mevid.model.findings import GRAVE_BITS
from mevid.model.fingerprint import is_as_computed, with_digest
from mevid.model.identity import is_repeat
from mevid.model.provenance import with_history
from mevid.model.runs import Runs
from mevid.model.schema import DERIVED
from mevid.model.version import ESTIMATOR_VERSION
from mevid.support.errors import MevidError
from mevid.support.spelling import argument, step
from mevid.support.threads import Workers


def compute(runs: Runs, options: Options, workers: Workers) -> tuple[Runs, Result]:
    """Derive every variable afresh, and record that this was done."""
    runs, result = add_pooled(estimate_each_run(runs, options, workers))
    return record_computation(runs), result


def record_computation(runs: Runs) -> Runs:
    attrs = with_history(runs.attrs, f"compute {describe_options(runs)}".strip())
    return replace(with_digest(runs), attrs=attrs)


def current_runs(runs: Runs, workers: Workers) -> Runs:
    """The runs with the results that `compute` would give now: the stored ones if they hold."""
    return runs if _has_current_results(runs) else current_evidence(runs, workers)[0]


def current_evidence(
    runs: Runs, workers: Workers, beta: float | None = None
) -> tuple[Runs, Result]:
    """Like `current_runs`, together with the result that pooling gives at the peak or `beta`."""
    if _has_current_results(runs):
        return runs, pool(runs, beta)
    if advice := missing_option_advice(runs):
        raise MevidError(f"the evidence has not been computed yet. {advice} first.")
    return add_pooled(estimate_each_run(runs, Options(), workers), beta)


def missing_option_advice(runs: Runs) -> str:
    """What to do about an option without which the runs have no evidence, or ''."""
    missing = [argument(name) for name in runs.kind.needed_options if name not in runs]
    return f"Run {step('compute')} with {' and '.join(missing)}" if missing else ""


def _has_current_results(runs: Runs) -> bool:
    return is_as_computed(runs) and runs["estimator_version"].item() == ESTIMATOR_VERSION


def refresh_stale_results(runs: Runs, workers: Workers) -> Runs:
    """The runs as they are, unless they hold results that no longer describe them.

    The results of an earlier release stay, as a record, for as long as nothing has changed.
    """
    if not runs.has_results or is_as_computed(runs):
        return runs
    if missing_option_advice(runs):
        return runs.without(*DERIVED)
    return compute(runs, Options(), workers)[0]


@np.errstate(all="ignore")
def estimate_each_run(runs: Runs, options: Options, workers: Workers) -> Runs:
    """The runs with their options and their own results, but with nothing pooled."""
    check_applicable(options, runs.kind)
    package, runs = package_of(runs.kind), runs.without(*DERIVED)
    runs = runs.updated(**package.option_variables(runs, options))
    runs = package.estimate_each_run(runs, workers)
    return runs.updated(
        reliable=runs["findings"] & GRAVE_BITS == 0,
        computed_rows=runs.row_counts(),
        estimator_version=ESTIMATOR_VERSION,
    )


@np.errstate(all="ignore")
def pool(runs: Runs, beta: float | None = None) -> Result:
    """Pool estimated runs. This is the one place where repeated runs are left out."""
    repeated = is_repeat(runs)
    distinct = runs.select("run", ~repeated) if repeated.any() else runs
    result = package_of(runs.kind).pool(distinct, beta)
    return result._replace(repeats=tuple(runs["run"][repeated]))


def _with_upstream_mean(runs: Runs) -> Runs:
    """As upstream's does, the documented mean counts a run as often as it is given."""
    if not runs.kind.has_ladder or runs.shared_ladder() is None:
        return runs
    mean, std, count = upstream_formula.over_runs(runs["log_evidence"], ~np.isnan(runs["beta"]))
    return runs.updated(log_evidence_mean=mean, log_evidence_std=std, run_count=count)


def add_pooled(runs: Runs, beta: float | None = None) -> tuple[Runs, Result]:
    """Pool estimated runs, and store the evidence and the fit among their variables."""
    runs, result = add_pooled_evidence(runs, beta)
    return add_fit(runs, result), result


@np.errstate(all="ignore")
def add_fit(runs: Runs, result: Result) -> Runs:
    return runs.updated(**package_of(runs.kind).fit(result))


def add_pooled_evidence(runs: Runs, beta: float | None = None) -> tuple[Runs, Result]:
    runs = runs.without("pool")
    result = pool(runs, beta)
    runs = _with_upstream_mean(runs).updated(
        pooled_log_evidence=result.pooled.value,
        pooled_error=result.pooled.error,
        pooled_lower_bound=result.best_lower_bound,
        pooled_beta=result.beta,
        pooled_method=result.method.label,
        pooled_reliable=result.reliable,
        pooled_warnings="\n".join(warnings(result)),
        pooled_runs=len(runs),
        **result.variables,
    )
    return runs, result
