"""The pooled result of a model's runs, whatever their kind, and the verdict on it."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mevid.estimators.common.pooling import Pooled
from mevid.model.findings import ADVICE, CURED_BY_POOLING, GRAVE, GRAVE_BITS, Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array
from mevid.support.text import listing

# A convention: past an error of 1 in log Z, the distribution of an estimate is too skewed for its
# error to describe it.
LARGEST_ERROR = 1.0
# A convention: a spread, between families or between runs, means little with fewer than three.
FEWEST_FAMILIES = _FEWEST_RUNS_FOR_A_SPREAD = 3
# A convention: a finding belongs to the pooled result if runs with half the say have it.
_MAJORITY = 0.5
# A convention: a reliable result is taken to lie within this many errors of the truth.
_ERRORS_OF_MARGIN = 3
# Tuned on benchmarks/odatse_problems.py: the tension (see `pooling`) at which runs disagree. A
# ladder's own error is rough, so runs that rest on one are allowed twice as much.
LARGEST_TENSION, LARGEST_LADDER_TENSION = 2.5, 5.0


class Result(NamedTuple):
    runs: Runs
    """The runs that were pooled. `pooled.shares` and `run_findings` have an entry for each."""
    pooled: Pooled
    method: Method
    findings: int
    run_findings: Array
    beta: float = np.nan
    harmonic_mean: float = np.nan
    """The harmonic-mean estimate of the log evidence, where the runs are chains."""
    lower_bound: float = np.nan
    """A bound on the log evidence that holds even if the result is unreliable, where one exists."""
    details: Mapping[Finding, str] = {}
    """What to add to the words of a finding."""
    advice: str = ""
    """The one thing to do next, where the findings have no remedy of their own."""
    repeats: tuple[str, ...] = ()
    """The labels of the runs that were left out because they repeat others."""
    of_runs: Result | None = None
    """What the runs alone give, where new evaluations have taken the lead."""
    variables: Mapping[str, Any] = {}
    """Further variables to store, of the stage "pool"."""

    @property
    def reliable(self) -> bool:
        return not self.findings & GRAVE_BITS

    @property
    def best_lower_bound(self) -> float:
        by_error = self.pooled.value - _ERRORS_OF_MARGIN * self.pooled.error
        return by_error if self.reliable else self.lower_bound


def flags(conditions: Mapping[Finding, Array | np.bool_ | bool]) -> Array:
    """The bits of the findings whose condition holds, for each run."""
    return np.asarray(
        sum(np.where(holds, int(finding), 0) for finding, holds in conditions.items())
    )


def in_any_run(run_findings: Array) -> int:
    return int(np.bitwise_or.reduce(run_findings))


def in_most_runs(pooled: Pooled, run_findings: Array) -> int:
    """Counted by run as well as by share, since one run that came out high can hold most of Z."""
    used = pooled.shares > 0
    say = (pooled.shares + used / used.sum()) / 2
    present = Finding(in_any_run(run_findings))
    return sum(int(one) for one in present if say @ (run_findings & int(one) > 0) >= _MAJORITY)


def noise_part(error: Array | float, bias: Array | float) -> Array:
    """The noise, given that error^2 = noise^2 + bias^2."""
    return np.asarray(np.sqrt(np.maximum(error**2 - bias**2, 0)))


def judge_pooled(pooled: Pooled, methods: Array, run_findings: Array) -> tuple[Method, int]:
    """The method and the findings of most of the pooled result, and those about the whole."""
    used = pooled.shares > 0
    if not used.any():
        found = in_any_run(run_findings)
        return Method.NONE, found if found & GRAVE_BITS else found | Finding.ERROR_UNKNOWN
    method = Method(int(np.bincount(methods, pooled.shares).argmax()))
    found = in_most_runs(pooled, run_findings)
    if _has_spread(pooled):
        found &= ~CURED_BY_POOLING
    largest_tension = LARGEST_LADDER_TENSION if method == Method.SMC else LARGEST_TENSION
    overall = {
        Finding.IMPRECISE: pooled.error > LARGEST_ERROR,
        Finding.RUNS_DISAGREE: pooled.tension > largest_tension,
    }
    return method, found | int(flags(overall))


def _has_spread(pooled: Pooled) -> bool:
    """Whether the spread between runs can stand in for their own errors."""
    are_enough = np.count_nonzero(pooled.shares) >= _FEWEST_RUNS_FOR_A_SPREAD
    return bool(are_enough and pooled.spread < LARGEST_ERROR)


def warnings(result: Result) -> list[str]:
    """The findings in words, the grave ones first. Those of only some runs name them."""
    lines, labels = [], result.runs["run"]
    cured = CURED_BY_POOLING if _has_spread(result.pooled) else 0
    for finding, words in (GRAVE | ADVICE).items():
        words = f"{words} {result.details.get(finding, '')}".rstrip()
        affected = labels[result.run_findings & int(finding) > 0]
        if finding == Finding.REPEATED_RUN and result.repeats:
            lines.append(f"{listing(result.repeats)}: {words}")
        elif result.findings & finding or (len(affected) and not finding & cured):
            is_of_some = 0 < len(affected) < len(labels)
            lines.append(f"{listing(affected)}: {words}" if is_of_some else words)
    lines += [
        f"{listing(names)}: {note}" if len(labels) > 1 else note
        for note, names in result.runs.notes().items()
    ]
    return [*lines, f"What to do: {result.advice}"] if result.advice else lines


def details_as_text(details: Mapping[Finding, str]) -> str:
    """What is added to the words of findings, as an archive stores it."""
    return json.dumps({finding.name: text for finding, text in details.items() if text})


def details_in(text: str) -> dict[Finding, str]:
    return {Finding[name]: words for name, words in json.loads(text).items()}
