"""A table's rows as arrays, in chunks, each row with the number of its line."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from mevid.readers.table import cells
from mevid.readers.table.layout import find_layout
from mevid.readers.table.lines import split
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

_ROWS_TO_COMPARE = 50
_FIRST_LINES = 24


class Chunk(NamedTuple):
    values: Array
    """(row, column)"""
    lines: Array


class Table:
    """A delimited table of numbers, however it was saved. No damaged row is ever skipped.

    A last line that lacks its line end and seems cut is held back, and `unfinished` is then its
    number. Each reader decides what that means.
    """

    def __init__(self, path: str, blocks: Iterable[bytes]) -> None:
        self.path = path
        blocks = iter(blocks)
        head = b"".join(islice(blocks, 2))
        self.layout = find_layout(path, head)
        self._top = head[self.layout.offset :]
        self._blocks = chain([self._top], blocks)
        self.unfinished: int | None = None

    def first_rows(self, columns: Sequence[int]) -> Array:
        """The chosen columns of the first whole lines, which `chunks` will give again."""
        lines = self._top.split(b"\n", _FIRST_LINES)[:-1]
        numbers = range(self.layout.first_line, self.layout.first_line + len(lines))
        if not lines:
            return np.empty((0, len(columns)))
        return self._parse(columns, (b"\n".join([*lines, b""]), numbers)).values

    def chunks(
        self, columns: Sequence[int], workers: Workers, *, vital: int = -1, whole: bool = False
    ) -> Iterator[Chunk]:
        """Yield the chosen columns.

        A cut in the last cell matters only if that is the `vital` column. With `whole`, any
        line without its end counts as cut.
        """
        blocks = self._numbered_blocks(vital in (-1, self.layout.width - 1), whole)
        return workers.map(partial(self._parse, columns), blocks)

    def read(self, columns: Sequence[int], workers: Workers, *, vital: int = -1) -> list[Chunk]:
        """All the chunks. Raises if they hold no row."""
        chunks = list(self.chunks(columns, workers, vital=vital))
        if not any(len(chunk.lines) for chunk in chunks):
            raise self.error(self.layout.first_line, " is cut short, and there are no other rows")
        return chunks

    def error(self, line: int, fault: str, remedy: str = "Mend the line") -> MevidError:
        return MevidError(f"{self.path}: line {line}{fault}. {remedy}.")

    def _numbered_blocks(
        self, last_cell_matters: bool, whole: bool
    ) -> Iterator[tuple[bytes, range]]:
        line, previous = self.layout.first_line, b""
        for block in self._blocks:
            count = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if not block.endswith(b"\n"):
                if whole or self._is_cut(previous + block, last_cell_matters):
                    self.unfinished = line + count
                    block = block[: block.rfind(b"\n") + 1]
                else:
                    block, count = block + b"\n", count + 1
            if block:
                yield block, range(line, line + count)
            line, previous = line + count, block

    def _is_cut(self, text: bytes, last_cell_matters: bool) -> bool:
        """Whether the last line lacks cells, or ends in one much shorter than those above it."""
        layout = self.layout
        recent = b"\n".join([*text.rsplit(b"\n", _ROWS_TO_COMPARE)[-_ROWS_TO_COMPARE:], b""])
        *above, last, _ = cells.regular(recent, layout).decode(errors="replace").split("\n")
        row = split(last, layout.separator)
        if len(row) != layout.width:
            return 0 < len(row) < layout.width and (
                layout.numeric[-1] or last.count(layout.separator) < layout.width - 1
            )
        if row[-1][-1] in "-+eE" and layout.numeric[-1]:
            return True
        lengths = sorted(len(split(line, layout.separator)[-1]) for line in above if line.strip())
        if not lengths or not last_cell_matters:
            return False
        # The shortest is passed over, since ladders begin with a plain 0.0.
        shortest = lengths[min(1, len(lengths) - 1)]
        return len(row[-1]) < shortest - (2 if shortest > 9 else 0 if shortest > 5 else 1)

    def _parse(self, columns: Sequence[int], numbered: tuple[bytes, range]) -> Chunk:
        text, numbers = numbered
        lines = np.arange(numbers.start, numbers.stop)
        values = None if b"#" in text else cells.parse(text, self.layout, columns)
        # A row of empty cells parses too, as missing values, but is no row.
        if values is not None and len(values) == len(lines) and not np.isnan(values[:, 0]).any():
            return Chunk(values, lines)
        text = cells.regular(text, self.layout)
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        filled = np.diff(ends, prepend=-1) > 1
        values = cells.parse(text, self.layout, columns)
        if values is None or len(values) != filled.sum():
            index, fault = cells.first_fault(text.split(b"\n")[:-1], self.layout, columns)
            raise self.error(lines[index], fault)
        return Chunk(values, lines[filled])
