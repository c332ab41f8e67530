"""The files of one run, which are found from any one of them and recorded together."""

import os
import re
from collections.abc import Callable
from functools import partial

import numpy as np

from mevid.model.runs import Runs
from mevid.readers.table import Table, TextFile
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.paths import COMPRESSED, recorded_paths
from mevid.support.threads import Workers

# Fortran drops the E from an exponent of three digits, as in MultiNest's 0.1-100.
_EXPONENT_WITHOUT_LETTER = re.compile(rb"(?<=\d)(?=[-+]\d{3}\s)")


def existing(path: str) -> str:
    """The path, or that of its compressed form, or '' if there is neither."""
    return next(filter(os.path.isfile, (path + ending for ending in ("", *COMPRESSED))), "")


def whole_table(table: Table, columns: list[int], workers: Workers) -> Array:
    """(row, column). Every point matters, so a file that is cut short is refused."""
    values = np.concatenate([chunk.values for chunk in table.read(columns, workers)])
    if table.unfinished:
        remedy = "Read the file again when the sampler has written it"
        raise table.error(table.unfinished, " is cut short", remedy)
    return values


class RunFiles:
    """Reads tables, and keeps the digest of each. The first stands for the run."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._digests: dict[str, str] = {}

    def read(self, path: str) -> tuple[Array, list[str]]:
        """The (row, column) values, and the columns' names if the file has a header."""
        try:
            return self._read(path, lambda block: block)
        except MevidError:
            # Searching for these would double the time of the files that have none.
            return self._read(path, partial(_EXPONENT_WITHOUT_LETTER.sub, b"E"))

    def _read(self, path: str, mend: Callable[[bytes], bytes]) -> tuple[Array, list[str]]:
        file = TextFile(path)
        share = self._workers.part(not self._digests, os.path.getsize(path))
        table = Table(path, map(mend, file.blocks(share)))
        values = whole_table(table, list(range(table.layout.width)), self._workers)
        self._digests[path] = file.sha256()
        return values, next(iter(table.layout.headings), [])

    def recorded_in(self, run: Runs, source_format: str) -> Runs:
        return run.updated(
            source_format=[source_format],
            source_path=["\n".join(recorded_paths(self._digests))],
            source_sha256=["\n".join(self._digests.values())],
        )
