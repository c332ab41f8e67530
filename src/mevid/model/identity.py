"""Recognising one run in two forms: a copy, its folder and its fx.txt, or its own beginning."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mevid.model.runs import Runs
from mevid.support.arrays import Array

_SAME, _AS_PRINTED = 1e-11, 1e-5


def find_representatives(runs: Runs) -> Array:
    """For each run, the index of the fullest run that holds all of it; usually its own."""
    lengths = runs.row_counts()
    fuller = np.arange(len(runs))
    unfinished, digests, points = (
        runs.optional("unfinished"),
        runs["source_sha256"],
        runs.optional("effective_points"),
    )

    def fullness(run: int) -> tuple[int, ...]:
        logged = int(np.nansum(points[run])) if "effective_points" in runs else 0
        return lengths[run], not unfinished[run], len(digests[run]), logged, -run

    for group, length in (*_with_same_key(runs), *_with_same_values(runs, lengths)):
        fullest = max(group, key=fullness)
        for run in group:
            if length in (None, lengths[run]):
                fuller[run] = max(fuller[run], fullest, key=fullness)
    while (fuller[fuller] != fuller).any():
        fuller = fuller[fuller]
    return fuller


def is_repeat(runs: Runs) -> Array:
    """Whether each run is held, whole, by another that stands for it."""
    return np.asarray(find_representatives(runs) != np.arange(len(runs)))


def _with_same_key(runs: Runs) -> Iterator[tuple[list[int], None]]:
    """ODAT-SE runs with the same fx.txt, or exchange runs that begin with the same steps."""
    if not runs.kind.is_upstream:
        return
    for keys in (
        [digests[:64] for digests in runs["source_sha256"]],
        runs.optional("opening_sha256").tolist(),
    ):
        groups = defaultdict(list)
        for run, key in enumerate(keys if any(keys) and len(set(keys)) < len(keys) else ()):
            groups[key].append(run)
        yield from ((group, None) for key, group in groups.items() if key and len(group) > 1)


def _with_same_values(runs: Runs, lengths: Array) -> Iterator[tuple[list[int], int]]:
    """Runs that agree over their first `length` rows. Sorting by the last makes them neighbours."""
    for length in sorted(set(lengths.tolist())):
        members = np.flatnonzero(lengths >= length)
        for name in {*runs.kind.identity[:2]} - {"beta"}:
            order = members[np.argsort(runs[name][members, length - 1], kind="stable")]
            agree = _agree(runs, order[:-1], order[1:], slice(length - 1, length))
            agree[agree] = _agree(runs, order[:-1][agree], order[1:][agree], slice(length))
            edges = np.flatnonzero(np.diff(agree, prepend=0, append=0)).reshape(-1, 2)
            yield from ((order[start : stop + 1].tolist(), length) for start, stop in edges)


def _agree(runs: Runs, ones: Array, others: Array, rows: slice) -> Array:
    """For pairs of runs. A value that either of them lacks does not count against it."""
    pairs = {
        name: (runs[name][ones, rows], runs[name][others, rows]) for name in runs.kind.identity
    }
    tolerance: Array | float = _SAME
    if "fx_error" in pairs:
        # Errors are so noisy that only a copy has them all equal, however few digits it kept.
        has_errors = (pairs["fx_error"][0] * pairs["fx_error"][1] > 0).all(axis=1, keepdims=True)
        tolerance = np.where(has_errors, _AS_PRINTED, _SAME)
        # An unfinished run lacks the first value of log Z that anneal_from_beta0 gives.
        unfinished = (runs.optional("unfinished")[ones] | runs.optional("unfinished")[others])[
            :, None
        ] & has_errors
        pairs["log_z"] = np.where(unfinished, np.nan, pairs["log_z"][0]), pairs["log_z"][1]
    with np.errstate(invalid="ignore"):
        differ = [
            (np.abs(a - b) > tolerance * np.abs(a) + 1e-13).any(axis=1) for a, b in pairs.values()
        ]
    return np.asarray(~np.any(differ, axis=0))
