"""A table's rows as arrays, in chunks, each row with the number of its line."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, islice, pairwise

import numpy as np

from mevid.readers.table import cells
from mevid.readers.table.cells import Chunk
from mevid.readers.table.last_line import is_cut
from mevid.readers.table.layout import find_layout
from mevid.readers.table.style import Style
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

_FIRST_LINES = 24


class Table:
    """A delimited table of numbers, however it was saved. No damaged row is ever skipped.

    A last line that lacks its line end and seems cut is held back, and `unfinished` is then its
    number. Each reader decides what that means.
    """

    def __init__(self, path: str, blocks: Iterable[bytes]) -> None:
        self.path = path
        self._rest = iter(blocks)
        head = b"".join(islice(self._rest, 2))
        self.layout = find_layout(path, head)
        self._top = head[self.layout.offset :]
        self._parsed: tuple[list[int], Chunk] | None = None
        self._read: tuple[list[int], list[Chunk]] | None = None
        self.unfinished: int | None = None

    def first_rows(self, columns: Sequence[int]) -> Array:
        """The chosen columns of the first whole lines, which `chunks` will give again."""
        lines = self._top.split(b"\n", _FIRST_LINES)[:-1]
        if parsed := self._parsed_ahead(columns):
            return parsed.values[: parsed.lines.searchsorted(self.layout.first_line + len(lines))]
        if not lines:
            return np.empty((0, len(columns)))
        return self._parse(columns, (b"\n".join([*lines, b""]), self.layout.first_line)).values

    def chunks(
        self, columns: Sequence[int], workers: Workers, *, vital: int = -1, whole: bool = False
    ) -> Iterator[Chunk]:
        """Yield the chosen columns.

        A cut in the last cell matters only if that is the `vital` column. With `whole`, any
        line without its end counts as cut.
        """
        blocks = self._numbered_blocks(vital, whole)
        return workers.map(partial(self._parse, columns), blocks)

    def read(self, columns: Sequence[int], workers: Workers, *, vital: int = -1) -> list[Chunk]:
        """All the chunks. Raises if they hold no row. The same columns can be read again."""
        if self._read and self._read[0] == columns:
            return self._read[1]
        if (parsed := self._parsed_ahead(columns)) and not self._is_cut(self._top, vital):
            return [parsed]
        chunks = list(self.chunks(columns, workers, vital=vital))
        if not any(len(chunk.lines) for chunk in chunks):
            raise self.error(self.layout.first_line, " is cut short, and there are no other rows")
        self._read = list(columns), chunks
        return chunks

    @property
    def notes(self) -> list[str]:
        """What a reader that goes on without an unfinished last line must tell the user."""
        return [f"line {self.unfinished} is unfinished, and is left out."] * bool(self.unfinished)

    def error(self, line: int, fault: str, remedy: str = "Mend the line") -> MevidError:
        return MevidError(f"{self.path}: line {line}{fault}. {remedy}.")

    def _parsed_ahead(self, columns: Sequence[int]) -> Chunk | None:
        if not self._parsed:
            return None
        known, chunk = self._parsed
        if columns == known:
            return chunk
        if not set(columns).issubset(known):
            return None
        return Chunk(chunk.values.T.take(list(map(known.index, columns)), 0).T, chunk.lines)

    def _numbered_blocks(self, vital: int, whole: bool) -> Iterator[tuple[bytes, int]]:
        line, previous = self.layout.first_line, b""
        for block in chain([self._top], self._rest):
            count = _count_lines(block)
            if not block.endswith(b"\n"):
                if whole or self._is_cut(previous + block, vital):
                    self.unfinished = line + count
                    block = block[: block.rfind(b"\n") + 1]
                else:
                    block += b"\n"
            if block:
                yield block, line
            line, previous = line + count, block

    def _is_cut(self, text: bytes, vital: int) -> bool:
        style = self.layout.style
        return not text.endswith(b"\n") and is_cut(text, style, vital in (-1, style.width - 1))

    def _parse(self, columns: Sequence[int], numbered: tuple[bytes, int]) -> Chunk:
        text, line = numbered
        if chunk := cells.parse(text, self.layout.style, columns, line):
            return chunk
        index, fault = cells.first_fault(text, self.layout.style, columns)
        raise self.error(line + index, fault)


def _count_lines(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


def parse_ahead(tables: Iterable[Table]) -> None:
    """Parse small tables, each made from one block, in one call for each style among them.

    This only saves time. A line is parsed without regard to those around it, and a table with a
    damaged line is left as it was, to be parsed when it is read.
    """
    by_style = defaultdict(list)
    for table in tables:
        by_style[table.layout.style].append(table)
    for style, alike in by_style.items():
        _parse_joined(alike, style)


def _parse_joined(tables: list[Table], style: Style) -> None:
    columns = list(compress(range(style.width), style.numeric))
    texts = [table._top if table._top.endswith(b"\n") else table._top + b"\n" for table in tables]
    chunk = cells.parse(b"".join(texts), style, columns)
    if chunk is None:
        if half := len(tables) // 2:
            _parse_joined(tables[:half], style)
            _parse_joined(tables[half:], style)
        return
    line_edges = np.cumsum([0, *map(_count_lines, texts)])
    row_edges = chunk.lines.searchsorted(line_edges)
    shifts = [table.layout.first_line for table in tables] - line_edges[:-1]
    lines = chunk.lines + np.repeat(shifts, np.diff(row_edges))
    for table, (start, stop) in zip(tables, pairwise(row_edges.tolist()), strict=True):
        if start < stop:
            table._parsed = columns, Chunk(chunk.values[start:stop], lines[start:stop])
