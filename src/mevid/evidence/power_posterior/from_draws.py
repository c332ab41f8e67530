"""The evidence of one run from its draws."""

import numpy as np

from mevid.estimators.power import multistate, one_sided, schedule, start_up
from mevid.evidence.options import burn_in_rows
from mevid.evidence.power_posterior import checks
from mevid.evidence.power_posterior.outcome import Outcome
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.text import listing
from mevid.support.threads import Workers

# A convention: a power counts as 0 or as 1 if that changes no draw's weight by more than this.
# RevBayes ends at about 1e-302.
_NEGLIGIBLE = 1e-3
# Numerical: threads repay their cost only on stones of this many draws.
_DRAWS_WORTH_THREADS = 10_000


def estimate(runs: Runs, run: int, workers: Workers) -> Outcome:
    order, power, stones = _stones(runs, run)
    workers = workers if len(stones[0]) >= _DRAWS_WORTH_THREADS else workers.alone()
    walkers = int(np.fmax(runs.optional("walkers")[run], 1))
    own_cuts, programs_cuts = _burn_ins(runs, run, stones, walkers)
    kept = [stone[cut:] for stone, cut in zip(stones, own_cuts, strict=True)]
    mean = np.array([stone.mean() for stone in kept])
    found = multistate.estimate(power, kept, walkers, workers)
    variables: dict[str, Array | float] = {
        "stone_burn_in": np.array(own_cuts),
        "stone_effective_draws": found.effective_draws,
        "stone_mean": mean,
        "stone_log_z": found.log_z,
        "stone_error": np.sqrt(found.stone_variance),
        "stone_overlap": np.append(found.overlap, np.nan),
    }
    if not (_is_near(0, power[0], kept[0]) and _is_near(1, power[-1], kept[-1])):
        reach = f"Its powers reach only from {power[0]:.6g} to {power[-1]:.6g}."
        return Outcome(order, variables, {Finding.STOPPED_SHORT: reach})

    ends = (power[0] * mean[0] if power[0] else 0) + (1 - power[-1]) * mean[-1]
    as_program = [stone[cut:] for stone, cut in zip(stones, programs_cuts, strict=True)]
    variables |= {
        "log_evidence_refined": found.log_z[-1] + ends,
        "log_evidence_refined_error": found.error,
        "refined_bias": found.bias,
        "refined_method": Method.MBAR,
        "log_evidence_stepping_stones": one_sided.stepping_stones(power, as_program),
        "log_evidence_path_sampling": one_sided.path_sampling(power, as_program),
    }
    findings = checks.findings(power, found, kept[0])
    if len(missing := schedule.missing_powers(power)):
        findings[Finding.MISSING_STEP] = f"Missing: {listing(f'{one:.6g}' for one in missing)}."
    return Outcome(order, variables, findings)


def _stones(runs: Runs, run: int) -> tuple[Array, Array, list[Array]]:
    """By rising power: the places on the dimension `stone`, the powers, and their draws."""
    power, grid = runs["power"][run], runs["stone_log_likelihood"][run]
    draws = [row[~gaps] if (gaps := np.isnan(row)).any() else row for row in grid]
    present = np.flatnonzero(~np.isnan(power) & [len(stone) > 0 for stone in draws])
    order = present[np.argsort(power[present])]
    if len(order) < 2 or not np.diff(power[order]).all():
        raise MevidError(f"{runs['run'][run]}: needs draws at two or more powers, each given once.")
    return order, power[order], [draws[stone] for stone in order]


def _burn_ins(
    runs: Runs, run: int, stones: list[Array], walkers: int
) -> tuple[list[int], list[int]]:
    """The draws to discard from each stone: for mevid's estimate, and for the programs' two."""
    if option := runs["burn_in_option"].item():
        steps = [-(-len(stone) // walkers) for stone in stones]
        cuts = [walkers * burn_in_rows(option, count, runs["run"][run]) for count in steps]
        return cuts, cuts

    traces = [_mean_of_walkers(stone, walkers) for stone in stones] if walkers > 1 else stones
    share = np.nan_to_num(runs.optional("program_burn_in")[run])
    own = [walkers * steps for steps in start_up.burn_ins(traces)]
    return own, [int(share * len(stone)) for stone in stones]


def _mean_of_walkers(stone: Array, walkers: int) -> Array:
    """At each step. Draws that the data rule out would hide all the others."""
    starts, is_finite = np.arange(0, len(stone), walkers), np.isfinite(stone)
    sums = np.add.reduceat(np.where(is_finite, stone, 0), starts)
    return np.asarray(np.nan_to_num(sums / np.add.reduceat(is_finite, starts, dtype=int)))


def _is_near(end: int, power: float, stone: Array) -> bool:
    return bool(power == end or abs(power - end) * max(np.abs(stone).max(), 1) < _NEGLIGIBLE)
