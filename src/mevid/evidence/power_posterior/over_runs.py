"""The pooled result of power posteriors."""

import numpy as np

from mevid.estimators.common import pooling
from mevid.estimators.power.multistate import FEWEST_TIMES
from mevid.evidence.power_posterior import from_sums
from mevid.evidence.result import Result, details_in, flags, judge_pooled, noise_part
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.support.arrays import Array


def pool(runs: Runs, beta: float | None) -> Result:
    value, bias = runs["log_evidence_refined"], np.nan_to_num(runs["refined_bias"])
    noise = noise_part(runs["log_evidence_refined_error"], bias)
    has_sums, own = from_sums.have_sums(runs), runs["findings"]
    if has_sums.any():
        between = from_sums.compare_runs(runs, has_sums & np.isfinite(value))
        noise, bias = np.fmax(noise, between.noise), np.fmax(bias, between.bias)
        own = own | flags({Finding.FEW_DRAWS: between.effective_draws < FEWEST_TIMES})
    # Where its stones do not overlap, a run's value is a guess, which would only spoil the others.
    is_left_out = np.isnan(noise) & ~has_sums & np.isfinite(noise).any()
    pooled = pooling.mean_in_z(np.where(is_left_out, np.nan, value), noise, bias, _effort(runs))

    own = own | flags({Finding.LEFT_OUT: is_left_out & np.isfinite(value)})
    if np.isfinite(pooled.error):
        own = np.bitwise_and(own, ~int(Finding.ERROR_UNKNOWN))
    method, found = judge_pooled(pooled, runs["refined_method"], own)
    return Result(runs, pooled, method, found, own, details=_details(runs), advice=_advice(found))


def _effort(runs: Runs) -> Array:
    """Each run's number of draws, if all of them have draws."""
    if len(runs) == 1 or from_sums.have_sums(runs).any():
        return np.ones(len(runs))
    return np.asarray(np.count_nonzero(~np.isnan(runs["stone_log_likelihood"]), axis=(1, 2)))


def _details(runs: Runs) -> dict[Finding, str]:
    """Where several runs have a finding, the first speaks for them."""
    return {Finding.IMPRECISE: "With power posteriors, it can also be too high."} | {
        finding: text
        for stored in runs["power_details"][::-1]
        for finding, text in details_in(stored).items()
    }


def _advice(found: int) -> str:
    if found & Finding.ERROR_UNKNOWN:
        return "Make two or more runs, whose spread gives the error."
    is_short = found & (Finding.IMPRECISE | Finding.RUNS_DISAGREE)
    return "Run each step longer." if is_short and not found & Finding.POWERS_APART else ""
