"""Turning lines into numbers. One parser decides what is valid, and also finds what is not."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mevid.readers.table.lines import BLANKS, split
from mevid.readers.table.regular import MISSING, delimiter, plain, regular
from mevid.readers.table.style import Style
from mevid.support.arrays import Array

_BLOCK_BYTES = 1 << 18
_WIDE = 1000


class Chunk(NamedTuple):
    values: Array
    """(row, column)"""
    lines: Array
    """The number of each row's line."""


def parse(text: bytes, style: Style, columns: Sequence[int], first_line: int = 0) -> Chunk | None:
    """The chosen columns of whole lines, or None if any is neither a row nor blank."""
    # Imported here, since a command that only looks at the top of a file can do without it.
    import pyarrow as pa
    import pyarrow.csv

    codes, is_row = regular(text, style)
    lines = np.flatnonzero(is_row) + first_line
    values = np.empty((len(lines), len(columns)), order="F")
    if not len(lines):
        return Chunk(values, lines)
    block_size = _BLOCK_BYTES if style.width < _WIDE else len(codes) + 1
    options = _options(style, tuple(columns), b'"' in text, block_size)
    # A thread of Arrow's may be the last to hold the bytes, so they must not belong to Python.
    buffer = pa.allocate_buffer(len(codes))
    np.frombuffer(buffer, np.uint8)[:] = codes
    try:
        # Unlike read_csv, this starts no new thread, which would take longer than a small table.
        batches = list(pa.csv.open_csv(buffer, *options))
    except pa.ArrowInvalid:
        return None
    # A quote that is left open joins lines.
    if sum(batch.num_rows for batch in batches) != len(lines):
        return None
    # Through a tensor, since the other ways to numpy import pandas.
    tensors = [batch.to_tensor(null_to_nan=True, row_major=False).to_numpy() for batch in batches]
    return Chunk(np.concatenate(tensors, out=values), lines)


@lru_cache(64)
def _options(
    style: Style, columns: tuple[int, ...], has_quotes: bool, block_size: int
) -> tuple[Any, ...]:
    import pyarrow as pa

    names = [str(index) for index in range(style.width)]
    wanted = [names[index] for index in columns]
    return (
        pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
        pa.csv.ParseOptions(delimiter=chr(delimiter(style)), quote_char=has_quotes and '"'),
        pa.csv.ConvertOptions(
            column_types=dict.fromkeys(wanted, pa.float64()),
            include_columns=wanted,
            null_values=MISSING if style.separator == BLANKS else [b"", *MISSING],
            decimal_point=style.decimal_point,
        ),
    )


def first_fault(text: bytes, style: Style, columns: Sequence[int]) -> tuple[int, str]:
    """The index of the first line that `parse` refuses, and what is wrong with it."""
    lines = text.split(b"\n")[:-1]
    start, stop = 0, len(lines)
    while stop - start > 1:
        middle = (start + stop) // 2
        is_fine = parse(b"\n".join([*lines[start:middle], b""]), style, columns) is not None
        start, stop = (middle, stop) if is_fine else (start, middle)
    return start, _fault(lines[start], style, columns)


def _fault(line: bytes, style: Style, columns: Sequence[int]) -> str:
    text = plain(line).decode(errors="replace")
    cells = split(text, style.separator)
    if len(cells) > style.width:
        return f" has {len(cells)} columns, where the other rows have {style.width}"
    count = count_cells(text, style)
    if count < style.width:
        return f" is cut short: it has {count} of {style.width} columns"
    # As they were typed, since a stray quote may be the fault.
    typed = text.split(None if style.separator == BLANKS else style.separator)
    cells = typed if len(typed) == count else cells
    for column in columns:
        if parse(line + b"\n", style, [column]) is None:
            cell = cells[column].strip()[:40] if column < len(cells) else ""
            hint = " (a decimal comma?)" if "," in cell else ""
            return f", column {column + 1}: {cell!r} is not a number{hint}"
    return " cannot be read as a row of numbers"


def count_cells(text: str, style: Style) -> int:
    """With the empty cells at the line's end, which one more cell makes `split` keep."""
    if style.separator == BLANKS:
        return len(split(text, BLANKS))
    return len(split(f"{text}{style.separator}x", style.separator)) - 1
