"""A path that the user gave, opened once for all the readers that look at it."""

import os
import re
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from mevid.readers.table import Table, TextFile
from mevid.support import netcdf
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

_TOP_BYTES = 1000


class Source:
    """A folder, an HDF5 file or a text file. Use it in a `with` block, which closes it."""

    def __init__(self, path: str, workers: Workers) -> None:
        self.path, self._workers = path, workers
        self._stack: ExitStack | None = None
        self.file: TextFile | None = None
        try:
            self.file = TextFile(path)
        except MevidError:
            if not os.path.isdir(path):
                raise

    def __enter__(self) -> "Source":
        self._stack = ExitStack()
        return self

    def __exit__(self, *error: Any) -> None:
        assert self._stack
        self._stack.__exit__(*error)

    @property
    def is_folder(self) -> bool:
        return self.file is None

    @property
    def is_hdf5(self) -> bool:
        return bool(self.file and self.file.head.startswith(netcdf.HDF5_SIGNATURE))

    @property
    def is_text(self) -> bool:
        return not (self.is_folder or self.is_hdf5)

    @cached_property
    def hdf5(self) -> Any:
        """The root group."""
        assert self._stack
        self._workers.advance(1)
        return self._stack.enter_context(netcdf.open_to_read(self.path))

    @cached_property
    def table(self) -> Table:
        """Raises, with the cause, if the text holds no table."""
        assert self.file
        size = max(os.path.getsize(self.path), len(self.file.head), 1)
        self._workers.advance(len(self.file.head) / size)
        return Table(self.path, self.file.blocks(self._workers.part(1, size)))

    def look_up_top(self, descriptions: Mapping[str, str]) -> str:
        """The description whose pattern is found at the top of the text, or ''."""
        assert self.file
        top = self.file.opening()[:_TOP_BYTES].decode(errors="replace")
        found = (words for key, words in descriptions.items() if re.search(key, top, re.MULTILINE))
        return next(found, "")
