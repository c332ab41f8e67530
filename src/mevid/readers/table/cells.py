"""Turning lines into numbers. One parser decides what is valid, and also finds what is not."""

import re
from collections.abc import Sequence

import numpy as np

from mevid.readers.table.layout import Layout
from mevid.readers.table.lines import BLANKS, COMMENT, split
from mevid.support.arrays import Array

_COMMENT = re.compile(COMMENT.encode())
_FORTRAN_EXPONENT = re.compile(rb"(?<=[\d.])[dD](?=[-+]?\d)")
_TYPOGRAPHY = {"\N{MINUS SIGN}".encode(): b"-"} | {
    blank.encode(): b" " for blank in "\xa0\u3000\f\x1a"
}
_MISSING = ["NA", "N/A", "#N/A", "null", "None"]
_NEWLINE, _SPACE = b"\n "


def parse(text: bytes, layout: Layout, columns: Sequence[int]) -> Array | None:
    """The chosen columns of regular lines, as (row, column), or None if any line is irregular."""
    # Imported here, since a command that only looks at the top of a file can do without it.
    import pyarrow as pa
    import pyarrow.csv

    names = [str(index) for index in range(layout.width + layout.trailing)]
    wanted, trailing = [names[index] for index in columns], names[layout.width :]
    longest_line = 1 << 18 if layout.width < 1000 else len(text) + 1
    try:
        table = pa.csv.read_csv(
            pa.py_buffer(text),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=longest_line),
            pa.csv.ParseOptions(delimiter=layout.separator, quote_char=b'"' in text and '"'),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pa.float64())
                | dict.fromkeys(trailing, pa.null()),
                include_columns=wanted + trailing,
                null_values=_MISSING if layout.separator == BLANKS else ["", *_MISSING],
                decimal_point=layout.decimal_point,
            ),
        )
    except pa.ArrowInvalid:
        return None
    # Through a tensor, since the other ways to numpy import pandas.
    batches = table.select(wanted).to_batches()
    tensors = [batch.to_tensor(null_to_nan=True, row_major=False).to_numpy() for batch in batches]
    values = np.empty((table.num_rows, len(wanted)), order="F")
    return np.concatenate(tensors, out=values) if table.num_rows else values


def regular(text: bytes, layout: Layout) -> bytes:
    """The same lines without comments, padding or odd spellings. Blank rows become empty lines."""
    if b"#" in text:
        text = _COMMENT.sub(b"", text)
    for odd, plain in _TYPOGRAPHY.items():
        if odd[:1] in text:
            text = text.replace(odd, plain)
    if layout.fortran:
        text = _FORTRAN_EXPONENT.sub(b"e", text)
    if layout.separator == BLANKS:
        return _single_spaced(text)
    return b"\n".join(_regular_row(line, layout) for line in text.split(b"\n"))


def _single_spaced(text: bytes) -> bytes:
    codes = np.frombuffer(text.replace(b"\t", b" "), np.uint8)
    keep = codes != _SPACE
    # Of each run of spaces keep the first, unless it starts a line; then drop those that end one.
    keep[1:] |= keep[:-1] & (codes[:-1] != _NEWLINE)
    return bytes(codes[keep].data).replace(b" \n", b"\n")


def _regular_row(line: bytes, layout: Layout) -> bytes:
    separator = layout.separator.encode()
    if not line.strip(b' \t"' + separator):
        return b""
    filled = line.rstrip(b" \t" + separator)
    if b'"' in line:
        cells = split(line.decode(errors="replace"), layout.separator)
        unquotable = f'["{layout.separator}]'
        filled = separator.join(re.sub(unquotable, "?", cell).encode() for cell in cells)
    if line.count(separator) < layout.width - 1:
        return filled
    return filled + separator * (layout.width + layout.trailing - 1 - filled.count(separator))


def first_fault(lines: list[bytes], layout: Layout, columns: Sequence[int]) -> tuple[int, str]:
    """The index of the first line that `parse` refuses, and what is wrong with it."""
    start, stop = 0, len(lines)
    while stop - start > 1:
        middle = (start + stop) // 2
        is_fine = parse(b"\n".join([*lines[start:middle], b""]), layout, columns) is not None
        start, stop = (middle, stop) if is_fine else (start, middle)
    cells = lines[start].split(layout.separator.encode())
    filled = len(split(lines[start].decode(errors="replace"), layout.separator))
    if len(cells) < layout.width:
        return start, f" is cut short: it has {len(cells)} of {layout.width} columns"
    if filled > layout.width:
        return start, f" has {filled} columns, where the other rows have {layout.width}"
    one_cell = layout._replace(width=1, trailing=0)
    for column in columns:
        if parse(cells[column] + b"\n", one_cell, [0]) is None:
            cell = cells[column][:40].decode(errors="replace")
            hint = " (a decimal comma?)" if "," in cell else ""
            return start, f", column {column + 1}: {cell!r} is not a number{hint}"
    return start, " cannot be read as a row of numbers"
