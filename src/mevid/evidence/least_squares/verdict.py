"""Whether the pooled evidence of ODAT-SE runs can be trusted, and what holds if it cannot."""

import shlex

import numpy as np

from mevid.estimators.common import pooling
from mevid.evidence.least_squares import modes, objective, run_findings
from mevid.evidence.least_squares.advice import advise
from mevid.evidence.least_squares.combining import Combination, Combiner, choose
from mevid.evidence.least_squares.replication import disagree, is_replicated, trapped_runs
from mevid.evidence.result import LARGEST_ERROR, Result, in_any_run, in_most_runs, noise_part
from mevid.model.findings import GRAVE_BITS, Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method

AT_END = int(Finding.PEAK_AT_HOT_END | Finding.PEAK_AT_COLD_END | Finding.STOPPED_SHORT)
# What one run cannot show of itself, and enough runs that agree can.
_CURED_BY_REPLICATION = int(Finding.NOT_COVERED | Finding.ERROR_UNKNOWN | Finding.IMPRECISE)
_OF_OBJECTIVE = int(Finding.NO_LIKELIHOOD | Finding.OTHER_OBJECTIVE | Finding.OBJECTIVE_UNCHECKED)
# With any of these, the value may be too high by any amount.
_MAY_ERR_HIGH = _OF_OBJECTIVE | Finding.CHOSEN_START | Finding.STALE_FX | Finding.NOT_EXCHANGEABLE
# A convention: a systematic error is taken to stay within this many times its likely size.
_BIASES_OF_MARGIN = 3


def judge(combiner: Combiner, beta: float, at_end: int) -> Result:
    runs, candidates = combiner.runs, combiner.candidates(beta)
    chosen = choose(candidates)
    pooled, is_used = chosen.pooled, chosen.pooled.shares > 0
    findings = run_findings.at_point(runs, chosen.curves, chosen.point)
    methods = chosen.point.at_tstep(chosen.curves.method)
    method = (
        Method(int(np.bincount(methods, pooled.shares).argmax())) if is_used.any() else Method.NONE
    )

    found = in_most_runs(pooled, findings) if is_used.any() else in_any_run(findings)
    # Leaving out a run that underflowed would bias the others' mean, so one such run is enough.
    found |= in_any_run(findings) & (Finding.UNDERFLOW | _OF_OBJECTIVE)
    found |= in_any_run(runs["findings"]) & Finding.NOT_EXCHANGEABLE
    found |= 0 if found & Finding.UNDERFLOW else at_end
    if is_replicated(runs, chosen):
        found &= ~_CURED_BY_REPLICATION
    elif disagree(chosen):
        found |= Finding.RUNS_DISAGREE
    if pooled.error > LARGEST_ERROR:
        found |= Finding.IMPRECISE
    if not (is_used.any() or found & GRAVE_BITS):
        found |= Finding.ERROR_UNKNOWN

    details = {Finding.NO_LIKELIHOOD: f"{max(objective.why_no_likelihood(runs))}."}
    if groups := _undeclared_groups(combiner, candidates[-1], beta):
        found |= Finding.MIRROR_MODES
        details[Finding.MIRROR_MODES] = f"--exchangeable {shlex.quote(groups)}"
    if _counts_modes_twice(combiner, candidates[-1], beta):
        found |= Finding.NOT_EXCHANGEABLE
    is_trapped, details[Finding.TRAPPED] = trapped_runs(runs, beta)
    # The spread between runs has the last word on their errors and their coverage.
    findings &= ~(_CURED_BY_REPLICATION & ~found)
    findings |= is_trapped * int(Finding.TRAPPED)
    findings |= (~is_used & is_used.any()) * int(Finding.LEFT_OUT)
    return Result(
        runs,
        pooled,
        method,
        found,
        findings,
        beta,
        lower_bound=np.nan if found & _MAY_ERR_HIGH else _lower_bound(runs, candidates),
        details=details,
        advice=advise(runs, found),
    )


def _undeclared_groups(combiner: Combiner, union: Combination, beta: float) -> str:
    """The groups whose mirror images would add to the evidence, unless a run rules them out."""
    runs, possible = combiner.runs, _possible_groups(combiner)
    if runs["exchangeable"].item() or not possible or "" in possible or not np.isfinite(beta):
        return ""
    groups = max(possible, key=possible.count)
    with_images = combiner.union(beta, groups)
    if with_images is None:
        return groups if modes.mirror_gain(runs, beta, groups) > modes.NOTABLE_GAIN else ""
    gain = with_images.pooled.value - union.pooled.value
    return groups if gain > max(modes.NOTABLE_GAIN, union.pooled.error) else ""


def _counts_modes_twice(combiner: Combiner, union: Combination, beta: float) -> bool:
    """Whether modes that the declared groups keep apart are images under fuller groups."""
    runs = combiner.runs
    for fuller in set(_possible_groups(combiner)) if np.isfinite(beta) else ():
        if modes.are_part_of(runs, runs["exchangeable"].item(), fuller):
            merged = combiner.union(beta, fuller)
            if merged and union.pooled.value - merged.pooled.value > modes.COUNTED_TWICE:
                return True
    return False


def _possible_groups(combiner: Combiner) -> list[str]:
    """For each run with a weighted sample, the grouping that its logs leave open, or ''."""
    return list(combiner.runs.optional("possibly_exchangeable")[modes.has_sample(combiner.runs)])


def _lower_bound(runs: Runs, candidates: list[Combination]) -> float:
    """By Markov's inequality, on the plain mean in Z, which needs no modes to be told apart."""
    bounds = []
    for one in candidates:
        is_used = one.pooled.shares > 0
        unknown = np.full(len(is_used), np.nan)
        mean = pooling.mean_in_z(one.point.value, unknown, unknown, is_used.astype(float)).value
        # Mass that is hidden can only raise the evidence.
        two_sided = noise_part(np.nan_to_num(one.pooled.bias), one.hidden_bias(runs))
        bias = _BIASES_OF_MARGIN * two_sided
        bounds.append(np.minimum(mean, one.pooled.value) - pooling.MARKOV_MARGIN - bias)
    return float(np.fmax.reduce(bounds))
