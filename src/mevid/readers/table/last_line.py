"""Whether a last line that lacks its line end was cut, or is whole."""

from collections.abc import Iterator
from itertools import islice

from mevid.readers.table.cells import count_cells
from mevid.readers.table.lines import split
from mevid.readers.table.regular import plain
from mevid.readers.table.style import Style

_ROWS_TO_COMPARE = 50


def is_cut(text: bytes, style: Style, last_cell_matters: bool) -> bool:
    """Whether the last line lacks cells, or ends in one much shorter than those above it."""
    lines = islice(_lines_upwards(text), _ROWS_TO_COMPARE)
    last = next(lines)
    row = split(last, style.separator)
    if len(row) != style.width:
        return 0 < len(row) < style.width and (
            style.numeric[-1] or count_cells(last, style) < style.width
        )
    if row[-1][-1] in "-+eEdD" and style.numeric[-1]:
        return True
    if not last_cell_matters:
        return False
    # One short cell above is not enough, since ladders begin with a plain 0.0.
    rows = as_short = 0
    for above in filter(None, (split(line, style.separator) for line in lines)):
        length = len(above[-1])
        rows += 1
        as_short += len(row[-1]) >= length - (2 if length > 9 else 0 if length > 5 else 1)
        if as_short == 2:
            return False
    return as_short < min(2, rows)


def _lines_upwards(text: bytes) -> Iterator[str]:
    stop = len(text)
    while stop >= 0:
        start = text.rfind(b"\n", 0, stop) + 1
        yield plain(text[start:stop]).decode(errors="replace")
        stop = start - 1
