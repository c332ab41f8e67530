"""Keeping finished batches on disk, so that a job that dies need not pay for them again.

With the same runs and seed, an integration asks for the same points in the same order. A second
attempt therefore just starts again, and is answered from the journal for as long as that lasts.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np

from mevid.evidence.least_squares.integration import checks
from mevid.support.arrays import Array
from mevid.support.files import replacing

# Numerical: another processor may round the points differently, by this share of their spread.
_SAME_POINT = 1e-7


class Journal:
    def __init__(
        self, folder: Path, evaluate: Callable[[Array], Array], report: Callable[[str], None]
    ) -> None:
        self._folder, self._evaluate, self._report = folder, evaluate, report
        self._numbers = count(1)
        self._is_usable = self._is_of_this_solver()

    def _path(self, number: int) -> Path:
        return self._folder / f"batch-{number}.npy"

    def _load(self, number: int) -> Array | None:
        """A row for each point: its position, and then f."""
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(self._path(number), allow_pickle=False))
        return None

    def _is_of_this_solver(self) -> bool:
        """The solver or its data may have been changed since the batches were evaluated."""
        rows = self._load(1)
        if rows is None or not len(chosen := checks.points_to_check(rows[:, -1])):
            return False
        self._report(f"checking the batches in {self._folder}, to resume after them")
        found = self._evaluate(rows[chosen, :-1])
        return bool(checks.are_same_values(found, rows[chosen, -1]).all())

    def __call__(self, positions: Array) -> Array:
        number = next(self._numbers)
        rows = self._load(number) if self._is_usable else None
        if rows is not None and rows[:, :-1].shape == positions.shape:
            tolerance = _SAME_POINT * np.ptp(positions, axis=0)
            if (np.abs(rows[:, :-1] - positions) <= tolerance).all():
                self._report("  taken from the last attempt")
                return rows[:, -1]
        # What follows in the journal belongs to another course of events, or to another solver.
        if self._is_usable or number == 1:
            self._is_usable = False
            for later in self._folder.glob("batch-*.npy"):
                if int(later.stem.removeprefix("batch-")) >= number:
                    later.unlink()
        f = self._evaluate(positions)
        with replacing(self._path(number)) as temporary, temporary.open("wb") as file:
            np.save(file, np.column_stack([positions, f]))
        return f
