"""The pooled result of power posteriors."""

import json

import numpy as np

from mevid.estimators.common import pooling
from mevid.evidence.power_posterior import from_sums
from mevid.evidence.result import Result, flags, judge_pooled, noise_part
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.support.arrays import Array

_LONGER = "Run each step longer, or use more steps."


def pool(runs: Runs, beta: float | None) -> Result:
    value, bias = runs["log_evidence_refined"], np.nan_to_num(runs["refined_bias"])
    noise = noise_part(runs["log_evidence_refined_error"], bias)
    has_sums = from_sums.have_sums(runs)
    if has_sums.any():
        between = from_sums.noise_between_runs(runs, has_sums & np.isfinite(value))
        noise = np.where(has_sums, between, noise)
    pooled = pooling.mean_in_z(value, noise, bias, effort(runs))
    method, found = judge_pooled(pooled, runs["refined_method"], runs["findings"])
    found |= int(flags({Finding.ERROR_UNKNOWN: pooled.shares.any() and not pooled.error >= 0}))
    # Where several runs have a finding, the first speaks for them.
    details = {
        Finding[name]: text
        for stored in runs["power_details"][::-1]
        for name, text in json.loads(stored).items()
    }
    advice = _LONGER if found & (Finding.IMPRECISE | Finding.RUNS_DISAGREE) else ""
    if found & Finding.ERROR_UNKNOWN:
        advice = "Make two or more runs, whose spread gives the error."
    return Result(runs, pooled, method, found, runs["findings"], details=details, advice=advice)


def effort(runs: Runs) -> Array:
    """Each run's number of draws, if all of them have draws."""
    if len(runs) == 1 or from_sums.have_sums(runs).any():
        return np.ones(len(runs))
    return np.asarray(np.count_nonzero(~np.isnan(runs["stone_log_likelihood"]), axis=(1, 2)))
