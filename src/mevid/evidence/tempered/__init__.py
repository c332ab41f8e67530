"""The evidence of tempered SMC runs: their normalising constant at beta = 1."""

from typing import Any

import numpy as np

from mevid.estimators.common import pooling
from mevid.estimators.fit.summaries import distinct_size
from mevid.evidence.fit import Posterior, fit_variables
from mevid.evidence.options import Options
from mevid.evidence.particles import diagnostics_at, genealogy_variance, is_not_multinomial
from mevid.evidence.request import Request
from mevid.evidence.result import (
    FEWEST_FAMILIES,
    LARGEST_ERROR,
    Result,
    flags,
    judge_pooled,
    noise_part,
)
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

# Tuned on benchmarks/smc_problem.py with 8 parameters: a move that is fitted to the particles that
# it moves raises log Z by this much for each fitted parameter, divided by the number of particles.
_BIAS_PER_FITTED_PARAMETER = 0.3
# A convention: at this relative variance of a step's weights, a fifth of the particles are left.
_LARGEST_WEIGHT_VARIANCE = 4
# A convention: a fifth of what a well-tuned Metropolis move accepts.
_LOWEST_ACCEPTANCE = 0.05
# Derived: this many times the particles halve the noise.
_MORE_PARTICLES = 4
# Numerical: how far from 1 a sum of the steps in beta may end.
_BETA_TOLERANCE = 1e-9
_OF_PARTICLES = ("particle_position", "particle_log_density")


def option_variables(runs: Runs, options: Options) -> dict[str, Any]:
    return {}


def estimate_each_run(runs: Runs, workers: Workers) -> Runs:
    """The sampler's own log Z, with an error of mevid's own making:

        error^2 = max(incremental variance, variance from the families) + bias^2

    The incremental variance ignores what carries over between steps, and that from the families is
    noisy, so the larger is taken. The bias is that of moves fitted to the particles.
    """
    from_families = genealogy_variance(runs)
    variance = np.fmax(
        runs["variance_incremental"], np.where(from_families > 0, from_families, np.nan)
    )
    variance[runs["nreplica"] < 2] = np.nan
    # A move affects log Z from the next step on.
    fitted = np.nan_to_num(runs.optional("fitted_parameters")) / runs["nreplica"]
    bias = _BIAS_PER_FITTED_PARAMETER * (np.cumsum(fitted, axis=1) - fitted)
    runs = runs.updated(
        log_evidence=runs["log_z"],
        log_evidence_refined=runs["log_z"],
        log_evidence_refined_error=np.sqrt(variance + bias**2),
        refined_bias=bias,
        refined_method=np.where(np.isnan(runs["beta"]), Method.NONE, Method.SMC),
    )
    return runs.updated(findings=_findings(runs))


def pool(runs: Runs, beta: float | None) -> Result:
    tstep, arrived = _posterior_step(runs)
    index = np.arange(len(runs)), tstep
    value = np.where(arrived, runs["log_evidence_refined"][index], np.nan)
    bias = np.nan_to_num(runs["refined_bias"][index])
    noise = noise_part(runs["log_evidence_refined_error"][index], bias)
    pooled = pooling.mean_in_z(value, noise, bias, runs["nreplica"][:, 0])
    method, found = judge_pooled(pooled, runs["refined_method"][index], runs["findings"])
    is_undersampled = found & (Finding.ERROR_UNKNOWN | Finding.IMPRECISE | Finding.RUNS_DISAGREE)
    particles = _MORE_PARTICLES * int(runs["nreplica"][:, 0].max())
    return Result(
        runs,
        pooled,
        method,
        found,
        runs["findings"],
        1.0 if arrived.any() else np.nan,
        lower_bound=pooled.value - pooling.MARKOV_MARGIN - pooled.bias,
        advice=f"Run again with {particles} particles." if is_undersampled else "",
    )


def fit(result: Result) -> dict[str, object]:
    """From the runs that ended at beta = 1, each by its share of the evidence."""
    runs = result.runs
    if "particle_weight" not in runs:
        return {}
    is_last = _posterior_step(runs)[0] == runs.row_counts() - 1
    weights = np.nan_to_num(runs["particle_weight"]) * (result.pooled.shares * is_last)[:, None]
    if not weights.any():
        return {}
    points, density = (runs[name][weights > 0] for name in _OF_PARTICLES)
    best = points[np.nanargmax(density)] if np.isfinite(density).any() else points[0] * np.nan
    weights = weights[weights > 0]
    # Resampling makes copies, which stay alike where the moves after it were rejected.
    effective = distinct_size(points, weights)
    posterior = Posterior(list(runs["parameter"]), points, weights, best, effective)
    return fit_variables(posterior, result.reliable)


def integrate(runs: Runs, request: Request, workers: Workers) -> Runs:
    raise MevidError(
        "SMC runs keep no prior density, so they cannot be integrated. For a smaller error, run "
        "the sampler again with more particles."
    )


def describe_result(runs: Runs, result: Result) -> dict[str, Any]:
    return {}


def describe_runs(runs: Runs, result: Result) -> dict[str, Array]:
    tstep, arrived = _posterior_step(runs)
    index = np.arange(len(runs)), tstep
    return {
        "log_evidence": np.where(arrived, runs["log_evidence_refined"][index], np.nan),
        "error": runs["log_evidence_refined_error"][index],
        "reliable": runs["reliable"],
        **diagnostics_at(runs, tstep),
    }


def compare_estimators(result: Result) -> list[dict[str, Any]]:
    return []


def _posterior_step(runs: Runs) -> tuple[Array, Array]:
    """Each run's last step at beta = 1, or else its last of all; and whether it has the former."""
    is_at_one = np.abs(runs["beta"] - 1) < _BETA_TOLERANCE
    reached_one = is_at_one.any(axis=1)
    last_at_one = is_at_one.shape[1] - 1 - is_at_one[:, ::-1].argmax(axis=1)
    from_prior = (runs["beta"][:, 0] == 0) | (runs["log_z"][:, 0] != 0)
    return np.where(reached_one, last_at_one, runs.row_counts() - 1), reached_one & from_prior


def _findings(runs: Runs) -> Array:
    tstep, arrived = _posterior_step(runs)
    index = np.arange(len(runs)), tstep
    error = runs["log_evidence_refined_error"][index]
    weight_variance = np.diff(runs["variance_incremental"], axis=1, prepend=0) * runs["nreplica"]
    # A source may give several stages, each with its own resampling, as one step.
    weight_variance /= np.fmax(np.diff(runs.optional("resampling_events"), axis=1, prepend=0), 1)
    least_acceptance = np.fmin.reduce(runs.optional("acceptance"), axis=1)
    return flags(
        {
            Finding.STOPPED_SHORT: ~arrived,
            Finding.ERROR_UNKNOWN: ~np.isfinite(error + runs["log_z"][index]),
            Finding.IMPRECISE: error > LARGEST_ERROR,
            Finding.FAMILIES_COLLAPSED: runs.optional("initial_family_ess")[index]
            < FEWEST_FAMILIES,
            Finding.COARSE_LADDER: np.fmax.reduce(weight_variance, axis=1)
            > _LARGEST_WEIGHT_VARIANCE,
            Finding.LOW_ACCEPTANCE: least_acceptance < _LOWEST_ACCEPTANCE,
            Finding.NOT_MULTINOMIAL: is_not_multinomial(runs),
        }
    )
