"""Scratch space for logs that are too large to hold in memory."""

import errno
import os
import tempfile
import threading
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple, Self

import numpy as np

from mevid.support.arrays import Array
from mevid.support.errors import os_errors

_IN_MEMORY_BYTES = 64 << 20


class Piece(NamedTuple):
    """Where a table of floats lies in a Spool."""

    offset: int
    rows: int
    columns: int

    def share(self, index: int, count: int) -> Piece:
        """One of `count` nearly equal stretches of rows."""
        return self.between(self.rows * index // count, self.rows * (index + 1) // count)

    def between(self, start: int, stop: int) -> Piece:
        return Piece(self.offset + 8 * start * self.columns, stop - start, self.columns)


class Spool:
    """Holds tables in memory at first, and then in a temporary file that has no name."""

    def __init__(self) -> None:
        # Left to itself, tempfile passes over a TMPDIR that is full, and fills some other folder.
        self._folder = os.environ.get("TMPDIR") or None
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=self._folder)  # noqa: SIM115
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        # A write that failed fails again on closing, which must not hide the first error.
        with self._lock, suppress(OSError) if error else self._os_errors("close its file"):
            self._file.close()

    def put(self, table: Array) -> Piece:
        table = np.ascontiguousarray(table, np.float64)
        with self._lock, self._os_errors("hold the logs' points"):
            offset = self._file.seek(0, os.SEEK_END)
            self._file.write(table.ravel().data)
            self._file.flush()
        return Piece(offset, *table.shape)

    def get(self, pieces: list[Piece]) -> Array:
        """The pieces' rows, one after another."""
        table = np.empty((sum(piece.rows for piece in pieces), pieces[0].columns))
        row = 0
        with self._lock, self._os_errors("give back the logs' points"):
            for piece in pieces:
                rows = table[row : row + piece.rows]
                self._file.seek(piece.offset)
                if self._file.readinto(rows.ravel().data) != rows.nbytes:
                    raise OSError(errno.EIO, "its file was cut short")
                row += piece.rows
        return table

    def _os_errors(self, action: str) -> AbstractContextManager[None]:
        folder = self._folder or tempfile.tempdir or "for temporary files"
        return os_errors(f"the scratch folder {folder} (set by TMPDIR)", action)
