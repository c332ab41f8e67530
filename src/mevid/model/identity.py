"""Telling when one run repeats another: as a copy, as its fx.txt, or as its own beginning."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mevid.model.runs import Runs
from mevid.support.arrays import Array, spans

# Relative differences: that of rounding, and that of a copy which kept only six digits.
_SAME, _AS_PRINTED = 1e-11, 1e-5
_ABSOLUTE_ROUNDING = 1e-13
_DIGEST_LENGTH = 64
# Where a row holds many values, these many tell runs apart, even if they start from one state.
_KEY_VALUES = 8


def is_repeat(runs: Runs) -> Array:
    """Whether each run is held, whole, by another that stands for it."""
    return np.asarray(find_representatives(runs) != np.arange(len(runs)))


def find_representatives(runs: Runs) -> Array:
    """For each run, the index of the fullest run that holds all of it; usually its own."""
    lengths = runs.row_counts()
    groups = [*_with_same_key(runs), *_with_same_values(runs, lengths)]
    if not groups:
        return np.arange(len(runs))
    how_full, chosen = fullness(runs), list(range(len(runs)))

    def rank(run: int) -> tuple[int, ...]:
        return *how_full[run], -run

    for group, length in groups:
        fullest = max(group, key=rank)
        for run in group:
            if length in (None, lengths[run]):
                chosen[run] = max(chosen[run], fullest, key=rank)
    representative = np.array(chosen)
    while (representative[representative] != representative).any():
        representative = representative[representative]
    return representative


def fullness(runs: Runs) -> list[tuple[int, ...]]:
    """For each run. Of two forms of one run, the one for which this is greater tells more."""
    has_first_row, known_values = np.zeros((2, len(runs)), int)
    for name in _identity(runs):
        is_known = np.atleast_3d(~np.isnan(runs[name]))
        has_first_row += is_known[:, 0].any(axis=1)
        known_values += np.count_nonzero(is_known, axis=(1, 2))
    effective_points = runs.arrays.get("effective_points", np.zeros((len(runs), 1)))
    criteria = [
        runs.row_counts(),
        ~runs.optional("unfinished"),
        has_first_row,
        list(map(len, runs["source_sha256"])),
        runs.optional("reduction_version"),
        np.nansum(effective_points, axis=1),
        known_values,
    ]
    return list(map(tuple, np.array(criteria).T.astype(int).tolist()))


def first_digests(runs: Runs) -> list[str]:
    """The digest of the file that stands for each run."""
    return [digests[:_DIGEST_LENGTH] for digests in runs["source_sha256"]]


def _identity(runs: Runs) -> list[str]:
    return [name for name in runs.kind.identity if name in runs]


def _with_same_key(runs: Runs) -> Iterator[tuple[list[int], None]]:
    """ODAT-SE runs with the same fx.txt, or runs of any kind that have the same opening."""
    files = first_digests(runs) if runs.kind.is_upstream else []
    for keys in (files, runs.optional("opening_sha256").tolist()):
        groups = defaultdict(list)
        for run, key in enumerate(keys if any(keys) and len(set(keys)) < len(keys) else ()):
            groups[key].append(run)
        yield from ((group, None) for key, group in groups.items() if key and len(group) > 1)


def _with_same_values(runs: Runs, lengths: Array) -> Iterator[tuple[list[int], int]]:
    """Runs that agree over their first `length` rows. Sorting by the last makes them neighbours."""
    # Two keys, since a run may lack either. Runs that are not the same often share their betas.
    keys = [name for name in _identity(runs) if name != "beta"][:2]
    for length in sorted(set(lengths.tolist())):
        members = np.flatnonzero(lengths >= length)
        whole = {name: runs[name][:, :length] for name in _identity(runs)}
        # Copied, since they are then quick to pick from.
        last = {name: values[:, -1:].copy() for name, values in whole.items()}
        for name in keys if len(members) > 1 else ():
            key = np.atleast_3d(last[name])[members, 0, :_KEY_VALUES].sum(axis=1)
            order = members[np.argsort(key, kind="stable")]
            agree = _agree(runs, last, order[:-1], order[1:])
            agree[agree] = _agree(runs, whole, order[:-1][agree], order[1:][agree])
            yield from ((order[start : stop + 1].tolist(), length) for start, stop in spans(agree))


def _agree(runs: Runs, rows: dict[str, Array], ones: Array, others: Array) -> Array:
    """For pairs of runs. A value that either of them lacks does not count against it."""
    pairs = {name: (values[ones], values[others]) for name, values in rows.items()}
    tolerance: Array | float = _SAME
    if "fx_error" in pairs:
        # Errors are so noisy that only a copy has them all equal, however few digits it kept.
        has_errors = (pairs["fx_error"][0] * pairs["fx_error"][1] > 0).all(axis=1, keepdims=True)
        tolerance = np.where(has_errors, _AS_PRINTED, _SAME)
        # An unfinished run lacks the first value of log Z that anneal_from_beta0 gives.
        unfinished = runs.optional("unfinished")
        is_spared = (unfinished[ones] | unfinished[others])[:, None] & has_errors
        pairs["log_z"] = np.where(is_spared, np.nan, pairs["log_z"][0]), pairs["log_z"][1]
    agree = np.ones(len(ones), bool)
    with np.errstate(invalid="ignore"):
        for one, other in pairs.values():
            differs = np.abs(one - other) > tolerance * np.abs(one) + _ABSOLUTE_ROUNDING
            agree &= ~differs.any(axis=tuple(range(1, differs.ndim)))
    return agree
