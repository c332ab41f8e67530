"""The evidence of a run that has only its program's sum for each step, as MrBayes's has."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.power import schedule
from mevid.evidence.power_posterior.checks import where_to_add
from mevid.evidence.power_posterior.outcome import Outcome
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array

# Numerical: MrBayes prints four decimals of each power, and its quantiles are good to about 1e-5.
_ROUNDING = 7e-5


class Replication(NamedTuple):
    """What runs of sums show of each other. Arrays are (run)."""

    noise: Array
    bias: Array
    effective_draws: Array
    """Of a typical step."""


def have_sums(runs: Runs) -> Array:
    return np.asarray(~np.isnan(runs.optional("stone_contribution")).all(axis=1))


def estimate(runs: Runs, run: int) -> Outcome:
    """The run alone has no error. Pooling finds one from the spread between runs."""
    order = np.flatnonzero(~np.isnan(runs["stone_contribution"][run]))[::-1]
    printed, sums = runs["power"][run, order], runs["stone_contribution"][run, order]
    # Printed powers can be 0.0000 before the last step, so only the schedule shows the end.
    if (power := schedule.whole_schedule(printed, _ROUNDING)) is None:
        reach = f"Its {len(sums)} steps are not a whole schedule of powers."
        return Outcome(order, {}, {Finding.STOPPED_SHORT: reach})
    mean = sums / np.diff(power)
    overlap = _overlap(power, mean)
    variables: dict[str, Array | float] = {
        "stone_mean": mean,
        "stone_log_z": np.cumsum(sums) - sums,
        "stone_overlap": overlap,
        "log_evidence_refined": sums.sum(),
        "log_evidence_stepping_stones": sums.sum(),
        "refined_method": Method.STEPPING_STONES,
    }
    findings = {Finding.ONLY_SUMS: "", Finding.ERROR_UNKNOWN: ""}
    # Across a wide gap about 1 draw in 100 counts, and the sums cannot show how many there were.
    if advice := where_to_add(power, overlap):
        findings[Finding.POWERS_APART] = advice
    return Outcome(order, variables, findings)


def _overlap(power: Array, mean: Array) -> Array:
    """Roughly, from each step's `mean` log likelihood, whose slope is the variance.

    With J = variance * rise^2, two Gaussian stones overlap by 1 / (1 + J / 4) for small J, and by
    about exp(-J / 8) for large.
    """
    middle = (power[1:] + power[:-1]) / 2
    divergence = np.gradient(mean, middle).clip(0) * np.diff(power) ** 2
    return np.asarray(np.exp(-divergence / 8) / np.sqrt(1 + divergence / 4))


def compare_runs(runs: Runs, used: Array) -> Replication:
    """For each run among `used` that shares its powers with another; NaN for the others.

    A run's variance is the sum over steps of the variance between runs. Two runs thus give about
    as many degrees of freedom as they have steps, where their totals give one. A step's variance is
    its divergence J over its effective draws, which gives those. A sampler that starts each step
    from the last is off by J over twice the effective draws, and so by half the variance.
    """
    variance, effective = np.full((2, len(runs)), np.nan)
    schedules = np.unique(np.nan_to_num(runs["power"], nan=-1), axis=0, return_inverse=True)[1]
    for one in set(schedules.ravel()[used].tolist()):
        members = used & (schedules.ravel() == one)
        if members.sum() > 1:
            variance[members] = np.nansum(runs["stone_contribution"][members].var(axis=0, ddof=1))
            rises = np.diff(runs["stone_mean"][members]) * np.diff(runs["power"][members])
            effective[members] = np.nansum(rises.mean(axis=0)) / variance[members]
    return Replication(np.sqrt(variance), variance / 2, effective)
