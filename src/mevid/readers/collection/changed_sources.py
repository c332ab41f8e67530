"""Refusing a source that no longer holds the run that an archive has from it."""

from collections import defaultdict

import numpy as np

from mevid.model.identity import fullness
from mevid.model.runs import Runs
from mevid.model.schema import PROVENANCE
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.files import is_stream
from mevid.support.paths import local_path

_NO_PART_IN_THE_EVIDENCE = {*PROVENANCE, "source_notes", "seed", "input_text"}


def refuse_changed_sources(runs: Runs, representative: Array, first_new: int) -> None:
    """The runs before `first_new` are an archive's, and the others have just been read.

    Keeping the old run would ignore a correction, and keeping both would pool two models.
    """
    paths, new_by_path = runs.first_paths(), defaultdict(list)
    for run in range(first_new, len(runs)):
        new_by_path[paths[run]].append(run)
    read_again = [run for run in range(first_new) if paths[run] and paths[run] in new_by_path]
    if not read_again:
        return
    how_full, seeds = fullness(runs), runs.optional("seed")
    compared = [
        values
        for name, values in runs.arrays.items()
        if name not in _NO_PART_IN_THE_EVIDENCE and "run" in runs.dims(name)
    ]

    def is_kept_in(new: int, old: int) -> bool:
        if representative[new] != representative[old]:
            return False
        return how_full[new] != how_full[old] or all(_agree(one, new, old) for one in compared)

    for old in read_again:
        candidates = new_by_path[paths[old]]
        if any(is_kept_in(new, old) for new in candidates):
            continue
        # A pipe, or a folder that was used again with another seed, plainly holds another run.
        if not (is_stream(local_path(paths[old])) or abs(seeds[candidates[0]] - seeds[old]) > 0):
            raise MevidError(
                f"{paths[old]}: conflicts with the run {runs['run'][old]}, which was read from it "
                "earlier: the file, or the choice of its columns, has changed. If it is a new run, "
                "copy it to a name of its own. If it is a correction, ingest all the runs afresh."
            )


def _agree(values: Array, one: int, other: int) -> bool:
    if values.dtype != float:
        return bool(np.all(values[one] == values[other]))
    # Saving a file again can cost digits. Most are unchanged, which is much quicker to see.
    is_same = values[one].tobytes() == values[other].tobytes()
    return is_same or np.allclose(values[one], values[other], rtol=1e-5, equal_nan=True)
