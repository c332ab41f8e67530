"""Keeping finished batches on disk, so that a job that dies need not pay for them again.

With the same runs and seed, an integration asks for the same points in the same order. A second
attempt therefore just starts again, and is answered from the journal for as long as that lasts.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from mevid.evidence.least_squares.integration import checks
from mevid.model.runs import Runs
from mevid.storage import archive
from mevid.support.arrays import Array
from mevid.support.errors import MevidError, os_errors
from mevid.support.files import replacing

# Numerical: another processor may round the points differently, by this share of their spread.
_SAME_POINT = 1e-7
_START = "start.nc"


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make the folder this job's own. It is removed, unless a failure leaves something in it."""
    from filelock import FileLock, Timeout

    # Unlike an archive's lock, this ends with its process, so a job can resume on another host.
    lock = FileLock(folder / "lock", timeout=0)
    is_done = False
    try:
        with os_errors(folder, "write there"):
            folder.mkdir(exist_ok=True)
            with suppress(Timeout):
                lock.acquire()
        if not lock.is_locked:
            raise MevidError(
                f"{folder}: another job is integrating with this seed. Give this one another "
                f"--seed. If no such job is running, delete {lock.lock_file}."
            )
        yield
        is_done = True
    finally:
        is_ours = lock.is_locked
        lock.release()
        if is_done or (is_ours and {path.name for path in folder.iterdir()} <= {"lock", _START}):
            shutil.rmtree(folder, ignore_errors=True)


def starting_point(folder: Path, runs: Runs) -> Runs:
    """The runs as the first attempt had them, since other jobs may have added to them since."""
    path = folder / _START
    if path.exists():
        first = archive.read(path).runs
        is_same_model = set(first["source_sha256"]) <= set(runs["source_sha256"])
        if is_same_model and all(np.array_equal(first[n], runs[n]) for n in ("ndata", "objective")):
            return first
    archive.write(runs, path)
    return runs


class Journal:
    """Each batch is a file with a row for each point: its position, and then f."""

    def __init__(
        self, folder: Path, evaluate: Callable[[Array], Array], report: Callable[[str], None]
    ) -> None:
        self._folder, self._evaluate, self._report = folder, evaluate, report
        paths = sorted(folder.glob("batch-*.npy"))
        with os_errors(folder, "read it"):
            self._unused: list[Array] = [np.load(path, allow_pickle=False) for path in paths]
        self._count = len(paths)
        self._unchecked: Array | None = None
        if self._unused:
            self._check_solver(self._unused[0])

    def _check_solver(self, rows: Array) -> None:
        """The solver or its data may have been changed since the batches were evaluated."""
        if not len(chosen := checks.points_to_check(rows[:, -1])):
            return
        self._report(f"checking the batches in {self._folder}, to resume after them")
        if not checks.are_same_values(self._evaluate(rows[chosen, :-1]), rows[chosen, -1]).all():
            raise MevidError(
                f"{self._folder}: holds the batches of another solver, or other data. Restore "
                "those to resume, or delete that folder to start again."
            )

    def __call__(self, positions: Array) -> Array:
        tolerance = _SAME_POINT * np.ptp(positions, axis=0)
        for index, rows in enumerate(self._unused):
            is_alike = rows[:, :-1].shape == positions.shape
            if is_alike and (np.abs(rows[:, :-1] - positions) <= tolerance).all():
                self._report("  taken from the last attempt")
                return self._unused.pop(index)[:, -1]
        if self._unused:
            self._report(f"  the {len(self._unused)} batches left there were for other options")
            self._unused = []
        if self._unchecked is not None:
            self._keep(self._unchecked)
            self._unchecked = None
        f = self._evaluate(positions)
        # The first batch shows whether the solver is the right one, and is kept only if it was.
        if self._count:
            self._keep(np.column_stack([positions, f]))
        else:
            self._unchecked = np.column_stack([positions, f])
        return f

    def _keep(self, rows: Array) -> None:
        self._count += 1
        path = self._folder / f"batch-{self._count:05}.npy"
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.save(file, rows)
