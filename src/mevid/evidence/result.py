"""The pooled result of a model's runs, whatever their kind."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.pooling import Pooled
from mevid.model.findings import ADVICE, CURED_BY_POOLING, GRAVE, GRAVE_BITS, Finding
from mevid.model.identity import find_representatives
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array
from mevid.support.text import listing

LARGEST_ERROR = 1.0
"""Past this, the distribution of an estimate is too skewed for its error to describe it."""

FEWEST_FAMILIES = 3
_RUNS_FOR_A_SPREAD = 3
_LARGEST_SPREAD = 2.0
_TENSION = 2.5
# A ladder's own error is rough, and for such runs the spread has the last word.
_LADDER_TENSION = 5.0


class Result(NamedTuple):
    pooled: Pooled
    beta: float
    method: Method
    findings: int
    run_findings: Array
    run_values: Array
    run_errors: Array
    """Those of each run at `beta`."""
    tstep: Array | None = None
    """Where each run's ladder reaches `beta`."""

    @property
    def reliable(self) -> bool:
        return not self.findings & GRAVE_BITS

    @property
    def supports_verdict(self) -> bool:
        """Underflow past the peak spoils the curve, but not the value that is compared."""
        return not self.findings & GRAVE_BITS & ~int(Finding.UNDERFLOW_PAST_PEAK)


def flags(conditions: Mapping[Finding, Array | np.bool_ | bool]) -> Array:
    """The bits of the findings whose condition holds, for each run."""
    return np.asarray(
        sum(np.where(holds, int(finding), 0) for finding, holds in conditions.items())
    )


def is_repeat(runs: Runs) -> Array:
    return np.asarray(find_representatives(runs) != np.arange(len(runs)))


def _has_spread(pooled: Pooled) -> bool:
    """Whether the spread between runs can stand in for their own errors."""
    return bool(
        np.count_nonzero(pooled.shares) >= _RUNS_FOR_A_SPREAD and pooled.spread < LARGEST_ERROR
    )


def judge_pooled(pooled: Pooled, methods: Array, run_findings: Array) -> tuple[Method, int]:
    """The method and the findings of most of the pooled result, and those about the whole."""
    used = pooled.shares > 0
    if not used.any():
        found = int(np.bitwise_or.reduce(run_findings))
        return Method.NONE, found if found & GRAVE_BITS else found | Finding.ERROR_UNKNOWN
    method = Method(int(np.bincount(methods, pooled.shares).argmax()))
    # Counted by run as well, since one run that came out high can hold most of the weight.
    say = (pooled.shares + used / used.sum()) / 2 if len(set(methods[used])) == 1 else pooled.shares
    found = sum(
        int(finding) for finding in Finding if say @ (run_findings & int(finding) > 0) >= 0.5
    )
    if _has_spread(pooled):
        found &= ~CURED_BY_POOLING
    is_rough = np.isin(methods[used], (Method.LADDER, Method.ANCHORED_LADDER, Method.SMC)).any()
    is_scattered = (
        pooled.spread > _LARGEST_SPREAD
        and len(set(methods[used])) == 1
        and (pooled.noise > pooled.spread / np.sqrt(used.sum()) / 2)
    )
    overall = {
        Finding.IMPRECISE: method != Method.HARMONIC_MEAN
        and (pooled.error > LARGEST_ERROR or is_scattered),
        Finding.RUNS_DISAGREE: pooled.tension > (_LADDER_TENSION if is_rough else _TENSION),
    }
    return method, found | int(flags(overall))


def warnings(runs: Runs, result: Result) -> list[str]:
    """The findings in words, the grave ones first. Those of only some runs name them."""
    lines, labels = [], runs["run"]
    is_cured = _has_spread(result.pooled)
    for finding, words in (GRAVE | ADVICE).items():
        affected = labels[result.run_findings & int(finding) > 0]
        if not result.findings & finding and (
            not len(affected) or (is_cured and finding & CURED_BY_POOLING)
        ):
            continue
        lines.append(f"{listing(affected)}: {words}" if 0 < len(affected) < len(runs) else words)
    noted: dict[str, list[str]] = {}
    for run in np.flatnonzero(runs["source_notes"]):
        for note in runs["source_notes"][run].split("\n"):
            noted.setdefault(note, []).append(labels[run])
    return lines + [
        f"{listing(names)}: {note}" if len(runs) > 1 else note for note, names in noted.items()
    ]
