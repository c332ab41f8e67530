"""The evidence of tempered SMC runs: their normalising constant at beta = 1."""

import numpy as np

from mevid.estimators.common import pooling
from mevid.evidence.least_squares.ladder import genealogy_variance
from mevid.evidence.result import (
    FEWEST_FAMILIES,
    LARGEST_ERROR,
    Result,
    flags,
    is_repeat,
    judge_pooled,
)
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array

# Moves fitted to the particles that they move raise log Z in every run. Measured on sequince.
_BIAS_PER_FITTED_PARAMETER = 0.3


def estimate_each_run(runs: Runs) -> Runs:
    # The incremental variance ignores what carries over between steps, and the families' is noisy.
    from_families = genealogy_variance(runs)
    variance = np.fmax(
        runs["variance_incremental"], np.where(from_families > 0, from_families, np.nan)
    )
    variance[runs["nreplica"] < 2] = np.nan
    # A move affects log Z from the next step on.
    fitted = np.nan_to_num(runs["fitted_parameters"]) / runs["nreplica"]
    bias = _BIAS_PER_FITTED_PARAMETER * (np.cumsum(fitted, axis=1) - fitted)
    runs = runs.updated(
        log_evidence=runs["log_z"],
        log_evidence_refined=runs["log_z"],
        log_evidence_refined_error=np.sqrt(variance + bias**2),
        refined_bias=bias,
        refined_method=np.where(np.isnan(runs["beta"]), Method.NONE, Method.SMC),
    )
    return runs.updated(findings=_findings(runs, *_posterior_step(runs)))


def pool(runs: Runs) -> Result:
    (tstep, arrived), repeated = _posterior_step(runs), is_repeat(runs)
    index = np.arange(len(runs)), tstep
    value = np.where(arrived, runs["log_evidence_refined"][index], np.nan)
    error = runs["log_evidence_refined_error"][index]
    size_class = np.rint(np.log2(runs["nreplica"][:, 0]))
    bias = np.nan_to_num(runs["refined_bias"][index])
    noise = np.sqrt(error**2 - bias**2)
    pooled = pooling.pool(np.where(repeated, np.nan, value), noise, bias, size_class)
    findings = runs["findings"] | flags({Finding.REPEATED_RUN: repeated})
    method, found = judge_pooled(pooled, runs["refined_method"][index], findings)
    return Result(
        pooled, 1.0 if arrived.any() else np.nan, method, found, findings, value, error, tstep
    )


def _posterior_step(runs: Runs) -> tuple[Array, Array]:
    """Each run's last step at beta = 1, or else its last of all; and whether it has the former."""
    at_one = np.abs(runs["beta"] - 1) < 1e-9
    last = at_one.shape[1] - 1 - at_one[:, ::-1].argmax(axis=1)
    from_prior = (runs["beta"][:, 0] == 0) | (runs["log_z"][:, 0] != 0)
    return np.where(at_one.any(axis=1), last, runs.lengths("tstep") - 1), at_one.any(
        axis=1
    ) & from_prior


def is_not_multinomial(runs: Runs) -> Array:
    """Whether a run has a Lee-Whiteley variance that its resampling does not justify."""
    return np.asarray(
        ~np.isin(runs["resampling_scheme"], ("", "multinomial")) & (runs["fixed_lag_reason"] == "")
    )


def _findings(runs: Runs, tstep: Array, arrived: Array) -> Array:
    index = np.arange(len(runs)), tstep
    error = runs["log_evidence_refined_error"][index]
    step_variance = np.diff(runs["variance_incremental"], axis=1, prepend=0) * runs["nreplica"]
    return flags(
        {
            Finding.STOPPED_SHORT: ~arrived,
            Finding.ERROR_UNKNOWN: ~np.isfinite(error + runs["log_z"][index]),
            Finding.IMPRECISE: error > LARGEST_ERROR,
            Finding.FAMILIES_COLLAPSED: runs["initial_family_ess"][index] < FEWEST_FAMILIES,
            Finding.COARSE_LADDER: np.fmax.reduce(step_variance, axis=1) > 4,
            Finding.LOW_ACCEPTANCE: np.fmin.reduce(runs["acceptance"], axis=1) < 0.05,
            Finding.NOT_MULTINOMIAL: is_not_multinomial(runs),
        }
    )
