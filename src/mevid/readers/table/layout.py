"""Telling from the top of a text where its table begins and how it is written."""

import re
from collections import Counter
from itertools import pairwise, zip_longest
from typing import NamedTuple

from mevid.readers.table.headings import Shape, headings, is_damaged_row, is_numbering, names_in
from mevid.readers.table.lines import BLANKS, NUMBER, Line, first_lines, split
from mevid.support.errors import MevidError

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_DATE = re.compile(r"\s*(\d{4}|\d+([-./])\d+\2\d+([ T]\d+:[\d:.]+)?)[\s,;]*")
_FX_WIDTH = 6


class Layout(NamedTuple):
    preamble: str
    """All that stands above the first row: titles, comments and column names."""
    headings: list[list[str]]
    """The lines of the preamble that could name the columns, the likeliest first."""
    offset: int
    first_line: int
    separator: str
    width: int
    trailing: int
    """Empty cells at the end of each row."""
    numeric: list[bool]
    whole: list[bool]
    """Which columns begin with numbers, and with whole numbers only."""
    decimal_point: str
    fortran: bool

    @property
    def line_above(self) -> str:
        """The last line of the preamble that is not blank."""
        return self.preamble.strip().rpartition("\n")[2]


def find_layout(path: str, head: bytes) -> Layout:
    """Find the table in the first lines of a file, or say why there is none."""
    lines = first_lines(path, head)
    lines = [
        line._replace(numbers=0) if is_numbering(line.cells) and line is lines[0] else line
        for line in lines
    ]
    # The table's shape is the one that holds the most numbers.
    shapes: Counter[tuple[str, int]] = Counter()
    for line in lines:
        shapes[line.separator, len(line.cells)] += line.numbers
    if not shapes.total():
        fault = "has no rows of numbers" if head.strip() else "the file is empty"
        raise MevidError(f"{path}: {fault}. Check that it is the output of a finished run.")
    (separator, width), _ = shapes.most_common(1)[0]
    rows = [line for line in lines if line.numbers and len(split(line.text, separator)) == width]
    rows = [row for row in rows if 2 * row.numbers > max(other.numbers for other in rows)]
    shape = _shape(rows, separator)
    first = _first_row(head, lines, rows[0], shape)

    preamble = head[: first.offset].decode(errors="replace")
    named = headings(preamble, shape)
    # Tabs may be mere padding. They are separators where names, or a gap in fx.txt, say so.
    has_gap = not all(rows[0].cells) and width <= _FX_WIDTH
    if separator == "\t" and not has_gap and (not named or "$1" in preamble):
        shape = _shape(rows, BLANKS)
        named = headings(preamble, shape)
    width = len(named[0]) if named else shape.width
    table = [split(row.text, shape.separator)[:width] for row in rows]
    columns = [
        list(filter(NUMBER.fullmatch, cells))
        for cells in zip_longest([""] * width, *table, fillvalue="")
    ]
    numbers = [number for column in columns for number in column]
    return Layout(
        preamble=preamble,
        headings=[names for names in named if len(names) == width],
        offset=first.offset,
        first_line=first.number,
        separator=shape.separator,
        width=width,
        trailing=shape.width + shape.trailing - width,
        numeric=list(map(bool, columns)),
        whole=[
            all(re.fullmatch(r"\d+(\.0*)?|\d\.\d*0{6}e\+\d+", n) for n in column)
            for column in columns
        ],
        decimal_point=_decimal_point(path, first.number, numbers),
        fortran=2 * sum("d" in number.lower() for number in numbers) > len(table),
    )


def _shape(rows: list[Line], separator: str) -> Shape:
    text = rows[0].text
    padding = text[len(text.rstrip(" " + separator)) :]
    trailing = 0 if separator == BLANKS else padding.count(separator)
    firsts = [row.cells[0] for row in rows]
    counts_rows = all(map(str.isdecimal, firsts)) and all(
        float(b) - float(a) == 1 for a, b in pairwise(firsts)
    )
    return Shape(
        separator,
        len(split(text, separator)),
        trailing,
        counts_rows or text.lstrip().startswith('"'),
    )


def _first_row(head: bytes, lines: list[Line], whole: Line, shape: Shape) -> Line:
    """The first whole row, unless a line above it is a damaged row rather than a title."""
    above = [line for line in lines if line.number < whole.number]
    names = [line for line in above if names_in(line.text, shape)]
    header = max(head.rfind(b"# $1", 0, whole.offset), names[-1].offset if names else -1)
    for line in above:
        if line.offset < header:
            damaged = line.numbers >= max(shape.width - 1, 3)
        else:
            damaged = line.offset > header and _resembles_row(line, shape)
        if damaged:
            return line
    return whole


def _resembles_row(line: Line, shape: Shape) -> bool:
    if _DATE.fullmatch(line.text):
        return False
    cells = split(line.text, shape.separator)
    figures = len(re.findall(r"[-+\d.,;\seE]", line.text)) / len(line.text)
    begins_as_row = NUMBER.fullmatch(line.cells[0]) and line.numbers > 1
    return (
        line.numbers == len(line.cells)
        or (2 * line.numbers >= shape.width and line.numbers > 2)
        or (len(cells) == shape.width and bool(begins_as_row or is_damaged_row(cells)))
        or (figures > 0.7 and bool(re.search(r"\d[.,]\d", line.text)))
    )


def _decimal_point(path: str, line: int, numbers: list[str]) -> str:
    with_comma = [number for number in numbers if "," in number]
    if len(with_comma) <= sum("." in number for number in numbers):
        return "."
    if all(map(_THOUSANDS.fullmatch, with_comma)):
        raise MevidError(
            f"{path}: from line {line}, numbers such as {with_comma[0]} could hold a decimal comma "
            "or a thousands separator. Save the file with decimal points."
        )
    return ","
