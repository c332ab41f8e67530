"""Making each run count once, in its fullest form."""

from dataclasses import replace

import numpy as np

from mevid.model.identity import first_digests
from mevid.model.runs import Labelled, Runs
from mevid.support.arrays import Array

_MOST_WARNINGS = 10


def drop_repeats(runs: Runs, representative: Array, first_new: int) -> tuple[Runs, list[str]]:
    """Put each run's fullest form in the place of its first, and drop the others.

    `representative` is from `find_representatives`. The runs before `first_new` are an archive's,
    and keep their places.
    """
    paths, lengths, digests = runs.first_paths(), runs.row_counts(), first_digests(runs)
    is_unfinished = runs.optional("unfinished")

    def is_replaced(run: int, full: int) -> bool:
        """Another file with the same numbers may be meant, so it stays, though it is not pooled."""
        is_beginning = not runs.kind.is_upstream and lengths[run] < lengths[full]
        return bool(
            is_beginning
            or is_unfinished[run]
            or paths[run] == paths[full]
            or digests[run] == digests[full]
            or runs["source_format"][run] != runs["source_format"][full]
        )

    chosen, warnings = np.arange(len(runs)), []
    places: dict[int, int] = {}
    for run in np.flatnonzero(representative != chosen).tolist():
        full = int(representative[run])
        place = places.get(full, full)
        first, second = min(run, place), max(run, place)
        if second >= first_new and is_replaced(run, full):
            chosen[first], chosen[second], places[full] = full, -1, first
            other = "an earlier one" if paths[run] == paths[full] else paths[full]
            warnings.append(f"{paths[run] or 'This'} is the same run as {other}, and counts once.")
    if not warnings:
        return runs, []
    warnings = list(dict.fromkeys(warnings))
    if (more := len(warnings) - _MOST_WARNINGS) > 0:
        warnings[_MOST_WARNINGS:] = [f"{more} more runs were given twice, and count once."]
    kept = np.flatnonzero(chosen >= 0)
    in_place, fullest = runs.select("run", kept), runs.select("run", chosen[kept])
    own = {
        name: _with_newer_text(old, fullest.user_variables[name])
        for name, old in in_place.user_variables.items()
    }
    return replace(fullest.updated(run=in_place.optional("run")), user_variables=own), warnings


def _with_newer_text(old: Labelled, new: Labelled) -> Labelled:
    """A replaced run keeps the user's values, unless its fuller form came with its own."""
    if old.values.dtype != object or "run" not in old.dims:
        return old
    return old._replace(values=np.where(new.values != "", new.values, old.values))
