"""The pooled result of chains, from what was stored of them as one sample."""

import numpy as np

from mevid.estimators.common.pooling import Pooled, tension
from mevid.evidence.posterior.advice import source_details
from mevid.evidence.result import (
    LARGEST_ERROR,
    LARGEST_TENSION,
    Result,
    details_in,
    flags,
    in_any_run,
    noise_part,
)
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method

# These are judged on the joined sample. A run can have one merely for being short.
_OF_THE_WHOLE = int(
    Finding.UNSETTLED
    | Finding.FEW_DRAWS
    | Finding.HEAVY_TAIL
    | Finding.CHAINS_DISAGREE
    | Finding.WRONG_SIGN
    | Finding.WRONG_SCALE
    | Finding.WRONG_SHAPE
)


def pool(runs: Runs, beta: float | None) -> Result:
    shares, values = runs["joint_share"], runs["log_evidence_refined"]
    used = (shares > 0) & np.isfinite(values)
    spread = values[used].std(ddof=1) if used.sum() > 1 else np.nan
    method, value, error, bias = _best_estimate(runs)
    if method == Method.HARMONIC_MEAN:
        error = spread / np.sqrt(used.sum())
    disagreement = tension(values[used], runs["log_evidence_refined_error"][used])
    noise = float(noise_part(np.array(error), np.array(bias)))
    pooled = Pooled(value, noise, bias, spread, disagreement, shares)

    overall = {
        Finding.HARMONIC_MEAN: method == Method.HARMONIC_MEAN,
        Finding.ERROR_UNKNOWN: method != Method.HARMONIC_MEAN and np.isnan(error),
        Finding.IMPRECISE: method != Method.HARMONIC_MEAN and error > LARGEST_ERROR,
        Finding.RUNS_DISAGREE: disagreement > LARGEST_TENSION,
    }
    found = int(runs["joint_findings"]) | int(flags(overall))
    found |= in_any_run(runs["findings"][shares > 0]) & Finding.NOT_NORMALISED
    own = np.where(shares > 0, runs["findings"] & (found | ~_OF_THE_WHOLE), runs["findings"])
    details = source_details(runs) | details_in(runs["joint_details"].item())
    harmonic = float(runs["joint_log_evidence_harmonic"])
    return Result(runs, pooled, method, found, own, harmonic_mean=harmonic, details=details)


def _best_estimate(runs: Runs) -> tuple[Method, float, float, float]:
    """The method, and its value, error and bias."""
    if "bridge_log_evidence" in runs:
        return Method.BRIDGE, float(runs["bridge_log_evidence"]), float(runs["bridge_error"]), 0.0
    if np.isfinite(value := float(runs["joint_log_evidence"])):
        return Method.GELFAND_DEY, value, float(runs["joint_error"]), float(runs["joint_bias"])
    if np.isfinite(value := float(runs["joint_log_evidence_harmonic"])):
        return Method.HARMONIC_MEAN, value, np.nan, 0.0
    return Method.NONE, np.nan, np.nan, np.nan
