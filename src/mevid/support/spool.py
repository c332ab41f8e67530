"""Scratch space for logs that are too large to hold in memory."""

import tempfile
import threading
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

    def share(self, index: int, count: int) -> "Piece":
        """One of `count` nearly equal stretches of rows."""
        start, stop = self.rows * index // count, self.rows * (index + 1) // count
        return Piece(self.offset + 8 * start * self.columns, stop - start, self.columns)


class Spool:
    """Holds tables in memory at first, and then in a temporary file that has no name."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def put(self, table: Array) -> Piece:
        table = np.ascontiguousarray(table, np.float64)
        with self._lock, os_errors("the scratch folder (TMPDIR)", "hold the logs' points"):
            offset = self._file.seek(0, 2)
            self._file.write(table.ravel().data)
        return Piece(offset, *table.shape)

    def get(self, pieces: list[Piece]) -> Array:
        """The pieces' rows, one after another."""
        table = np.empty((sum(piece.rows for piece in pieces), pieces[0].columns))
        row = 0
        with self._lock:
            for piece in pieces:
                self._file.seek(piece.offset)
                self._file.readinto(table[row : row + piece.rows].ravel().data)
                row += piece.rows
        return table
