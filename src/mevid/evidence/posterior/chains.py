"""The chains that a run holds, each past its burn-in."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import arrangement, burn_in
from mevid.evidence.options import burn_in_rows
from mevid.evidence.posterior.draws import Draws
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

# A convention: this many chains are an ensemble of walkers. Their median shows a start-up that each
# one's own noise hides, and the slower of them get this many times as long to settle.
_FEWEST_WALKERS = 8
_MARGIN_FOR_LAGGARDS = 2


class Chains(NamedTuple):
    """One run. It is one chain, unless its rows prove to be those of several."""

    draws: Draws
    """All its rows, as the source has them."""
    kept: list[Array]
    """For each chain, the rows that count, in order."""
    burn_in: int
    """The number of rows that were discarded as the chains' start-ups."""
    is_ordered: bool
    """Whether the order of the rows is that of time."""
    impossible: Array
    """The rows past the burn-in that were left out because their density is 0."""

    @property
    def rows(self) -> Array:
        return np.concatenate(self.kept)


def chains_of(runs: Runs, workers: Workers) -> list[Chains]:
    """For each run."""
    tables = [Draws.of(runs, run, slice(length)) for run, length in enumerate(runs.row_counts())]
    found = list(workers.map(lambda one: arrangement.find(one.traces[-1], one.sample), tables))
    if option := runs["burn_in_option"].item():
        firsts = [
            [burn_in_rows(option, len(draws.weight), draws.label) * one.is_ordered]
            * len(one.chains)
            for draws, one in zip(tables, found, strict=True)
        ]
    else:
        firsts = _first_settled_rows(tables, found)
    return list(map(_without_burn_in, tables, found, firsts, strict=True))


def median_traces(chains: list[tuple[Draws, Array]], from_end: bool = False) -> list[Array]:
    """The median over the chains of each logged density, or nothing if they are few.

    The chains are given by their rows. Those shorter than most are left out, and the others cut.
    """
    if len(chains) < _FEWEST_WALKERS:
        return []
    length = int(np.median([len(rows) for _, rows in chains]))
    part = slice(-length, None) if from_end else slice(length)
    long = [(draws.traces, rows[part]) for draws, rows in chains if len(rows) >= length]
    return [np.median([traces[which][rows] for traces, rows in long], axis=0) for which in (0, -1)]


def _first_settled_rows(
    tables: list[Draws], found: list[arrangement.Arrangement]
) -> list[list[int]]:
    """For each chain of each run: by MSER on its own traces, or on those of its ensemble."""
    pairs = list(zip(tables, found, strict=True))
    ordered = [(draws, rows) for draws, one in pairs if one.is_ordered for rows in one.chains]
    medians = median_traces(ordered)
    shared = _MARGIN_FOR_LAGGARDS * _cut(medians) if medians else 0

    def first(draws: Draws, rows: Array) -> int:
        rows = rows[min(shared, len(rows) // 2) :]
        traces = [trace[rows] for trace in draws.traces]
        # MSER also cuts chance dips, and over many walkers that bias would outgrow the error.
        is_done = medians and not any(map(_lags_behind, traces))
        return int(rows[0 if is_done else _cut(traces)])

    return [
        [first(draws, rows) if one.is_ordered else 0 for rows in one.chains] for draws, one in pairs
    ]


def _lags_behind(trace: Array) -> bool:
    return bool(trace[0] == -np.inf or burn_in.is_start_up(trace[np.isfinite(trace)]).any())


def _cut(traces: list[Array]) -> int:
    """A start-up takes with it any rows of density 0 that come before its end."""
    possible = np.flatnonzero(np.isfinite(traces).all(axis=0))
    if not len(possible):
        return 0
    return int(possible[max(burn_in.mser(trace[possible]) for trace in traces)])


def _without_burn_in(draws: Draws, found: arrangement.Arrangement, firsts: list[int]) -> Chains:
    settled = [rows[rows >= first] for rows, first in zip(found.chains, firsts, strict=True)]
    discarded = len(draws.weight) - sum(map(len, settled))
    weighted = [rows[draws.weight[rows] > 0] for rows in settled]
    rows = np.concatenate(weighted)
    if not len(rows):
        raise MevidError(f"{draws.label}: every row after the burn-in has weight 0.")
    is_possible = np.asarray(np.isfinite(draws.traces).all(axis=0))
    # A run with no possible row keeps them all, and is reported as unsettled.
    is_possible |= not is_possible[rows].any()
    kept = [rows[is_possible[rows]] for rows in weighted if is_possible[rows].any()]
    impossible = rows[~is_possible[rows]]
    return Chains(draws, kept, discarded, found.is_ordered, np.sort(impossible))
