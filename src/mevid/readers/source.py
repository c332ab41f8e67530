"""A path that the user gave, opened once for all the readers that look at it."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import cache, cached_property, lru_cache
from typing import Any

from mevid.readers.table import Table, TextFile
from mevid.support import netcdf
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

_TOP_BYTES = 1000
# The top ends with the whole numbers that begin the first row, so most runs of a model share it.
_TOP = re.compile(rb'(?:(?![ \t"]*\d+[ \t.,;"]).*\n?)*[ \d]*')


class Source:
    """A folder, an HDF5 file or a text file. Use it in a `with` block, which closes it."""

    def __init__(self, path: str, workers: Workers) -> None:
        self.path, self._workers = path, workers
        self._stack: ExitStack | None = None
        self._top: bytes | None = None
        self.file: TextFile | None = None
        try:
            self.file = TextFile(path)
        except MevidError:
            if not os.path.isdir(path):
                raise
        self.is_folder = self.file is None
        self.is_hdf5 = bool(self.file and self.file.head.startswith(netcdf.HDF5_SIGNATURE))
        self.is_text = not (self.is_folder or self.is_hdf5)
        self.is_small_text = bool(self.is_text and self.file and self.file.is_small)

    def __enter__(self) -> Source:
        self._stack = ExitStack()
        return self

    def __exit__(self, *error: Any) -> None:
        assert self._stack
        if self.file:
            self.file.close()
        self._stack.__exit__(*error)

    def close_hdf5(self) -> None:
        """Let other threads have their turn with the netCDF library."""
        assert self._stack
        self._stack.close()

    @cached_property
    def hdf5(self) -> Any:
        """The root group."""
        assert self._stack
        self._workers.advance(1)
        return self._stack.enter_context(netcdf.open_to_read(self.path))

    @cached_property
    def table(self) -> Table:
        """Raises, with the cause, if the text holds no table."""
        return Table(self.path, self._blocks())

    def _blocks(self) -> Iterable[bytes]:
        """A large file reports its own progress. Small ones are counted by the caller."""
        assert self.file
        if self.file.is_small:
            return [self.file.opening()]
        size = max(os.path.getsize(self.path), len(self.file.head))
        self._workers.advance(len(self.file.head) / size)
        return self.file.blocks(self._workers.part(1, size))

    def look_up_top(self, descriptions: Mapping[str, str]) -> str:
        """The description whose pattern is found at the top of the text, or ''."""
        assert self.file
        if self._top is None:
            match = _TOP.match(self.file.opening(), endpos=_TOP_BYTES)
            assert match
            self._top = match[0]
        return descriptions.get(_first_found(self._top, *descriptions), "")


@lru_cache(64)
def _first_found(top: bytes, *patterns: str) -> str:
    text = top.decode(errors="replace")
    for pattern in patterns:
        if _compiled(pattern).search(text):
            return pattern
    return ""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)
