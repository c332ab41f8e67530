"""Telling from the top of a text where its table begins and how it is written."""

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

from mevid import limits
from mevid.errors import MevidError

BLANKS = " "
"""The separator that stands for any run of spaces and tabs."""

# A spreadsheet's error values begin with # too, but they are damaged cells, not comments.
COMMENT = r"#(?!N/A|(?:REF|VALUE|DIV/0|NUM|NULL)!|NAME\?)[^\n]*"

_SEPARATORS = ("\t", ";", "|", ",", BLANKS)
_NUMBER = re.compile(
    r"[-+−]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eEdD][-+−]?\d+)?|nan|inf(?:inity)?)",
    re.ASCII | re.IGNORECASE,
)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_SAMPLE_ROWS = 12
_SAMPLE_BYTES = 1 << 18
_FX_WIDTH = 6


class Layout(NamedTuple):
    preamble: str
    """All that stands above the first row: titles, comments and column names."""
    headings: list[list[str]]
    """The lines of the preamble that could name the columns, nearest first."""
    offset: int
    first_line: int
    separator: str
    width: int
    trailing: int
    """Empty cells at the end of each row."""
    numeric: list[bool]
    decimal_point: str
    fortran: bool


class _Line(NamedTuple):
    number: int
    offset: int
    text: str
    separator: str
    cells: list[str]
    numbers: int


def plain_name(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def split(text: str, separator: str) -> list[str]:
    """A line's cells, without padding, quotes or empty cells at the end."""
    if separator == BLANKS:
        text = " ".join(text.split())
    cells = text.split(separator)
    if '"' in text and len(text) < csv.field_size_limit():
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    cells = [cell.strip().strip('"') for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def find_layout(path: str, head: bytes) -> Layout:
    """Find the table in the first lines of a file, or say why there is none."""
    lines = _first_lines(path, head)
    # The table's shape is the one that holds the most numbers.
    shapes: Counter[tuple[str, int]] = Counter()
    for line in lines:
        shapes[line.separator, len(line.cells)] += line.numbers
    if not shapes.total():
        raise MevidError(f"{path}: {_why_no_rows(head)}.")
    (separator, width), _ = shapes.most_common(1)[0]
    rows = [line for line in lines if line.numbers and len(split(line.text, separator)) == width]
    rows = [row for row in rows if 2 * row.numbers > max(other.numbers for other in rows)]
    first = _first_row(head, lines, rows[0], separator, width)

    preamble = head[: first.offset].decode(errors="replace")
    headings = _headings(preamble, separator, width)
    # Tabs may be mere padding. They are separators where names, or a gap in fx.txt, say so.
    if separator == "\t" and not headings and (all(rows[0].cells) or width > _FX_WIDTH):
        separator, width = BLANKS, len(split(rows[0].text, BLANKS))
        headings = _headings(preamble, separator, width)
    table = [cells for row in rows if len(cells := split(row.text, separator)) == width]
    columns = [list(filter(_NUMBER.fullmatch, column)) for column in zip(*table, strict=True)]
    numbers = [number for column in columns for number in column]
    trailing = len(rows[0].text) - len(rows[0].text.rstrip(separator))
    return Layout(
        preamble=preamble,
        headings=headings,
        offset=first.offset,
        first_line=first.number,
        separator=separator,
        width=width,
        trailing=0 if separator == BLANKS else trailing,
        numeric=[2 * len(column) >= len(table) for column in columns],
        decimal_point=_decimal_point(path, first.number, numbers),
        fortran=2 * sum("d" in number.lower() for number in numbers) > len(table),
    )


def _first_lines(path: str, head: bytes) -> list[_Line]:
    """The lines that are not comments, until enough of them hold numbers."""
    lines: list[_Line] = []
    offset = rows = sampled = 0
    separator = BLANKS
    for number, raw in enumerate(io.BytesIO(head), 1):
        text = re.sub(COMMENT, "", raw.decode(errors="replace")).rstrip("\n")
        if "\0" in text:
            raise MevidError(
                f"{path}: line {number} is binary data, or text in the UTF-16 encoding. "
                "Give a sampler's output as UTF-8 text."
            )
        if text.strip(' \t,;|"'):
            separator, cells, numbers = _best_split(path, number, text, separator)
            lines.append(_Line(number, offset, text, separator, cells, numbers))
            rows += 2 * numbers >= len(cells)
            sampled += len(text)
            if rows >= _SAMPLE_ROWS or (rows > 1 and sampled > _SAMPLE_BYTES):
                break
            if len(lines) > limits.TITLE_LINES:
                break
        offset += len(raw)
    return lines


def _best_split(path: str, number: int, text: str, previous: str) -> tuple[str, list[str], int]:
    """The separator that makes the most numbers of a line, its cells, and how many are numbers."""
    present = [separator for separator in _SEPARATORS if separator in text] or [previous]
    options = []
    for separator in present:
        cells = split(text, separator)
        if len(cells) > limits.COLUMNS:
            raise MevidError(
                f"{path}: line {number} has more columns than the limit of {limits.COLUMNS:,}."
            )
        options.append((separator, cells, len(list(filter(_NUMBER.fullmatch, cells)))))
    return max(options, key=lambda option: (option[2] > 0, 2 * option[2] - len(option[1]) / 2))


def _why_no_rows(head: bytes) -> str:
    if not head.strip():
        return "the file is empty. Check that the run finished"
    return "has no rows of numbers. Check that it is a sampler's output, and that the run finished"


def _first_row(head: bytes, lines: list[_Line], whole: _Line, separator: str, width: int) -> _Line:
    """The first whole row, unless a line above it is a damaged row rather than a title."""
    above = [line for line in lines if line.number < whole.number]
    names = [line for line in above if not line.numbers and _names(line.text, separator, width)]
    header = max(head.rfind(b"# $1", 0, whole.offset), names[-1].offset if names else -1)
    for line in above:
        if line.offset < header:
            damaged = line.numbers >= max(width - 1, 3)
        else:
            damaged = line.offset > header and _resembles_row(line, width)
        if damaged:
            return line
    return whole


def _resembles_row(line: _Line, width: int) -> bool:
    figures = len(re.findall(r"[-+\d.,;\seE]", line.text)) / len(line.text)
    decimals = len(re.findall(r"\d[.,]\d", line.text))
    is_date = re.fullmatch(r"\s*\d+([-./])\d+\1\d+[\s\d:,;]*", line.text)
    begins_as_row = len(line.cells) == width and _NUMBER.fullmatch(line.cells[0])
    return (
        line.numbers == len(line.cells)
        or (2 * line.numbers >= width > 2 and line.numbers > 2)
        or bool(begins_as_row and line.numbers > 1)
        or (figures > 0.7 and decimals > 0 and not is_date)
    )


def _names(text: str, separator: str, width: int) -> list[str]:
    """The line as column names, if it has the right number of them."""
    for candidate in (separator, BLANKS):
        cells = split(text, candidate)
        # R leaves the column of row names without a name.
        if len(cells) in (width, width - 1) and cells and not any(map(_NUMBER.fullmatch, cells)):
            return [""] * (width - len(cells)) + cells
    return []


def _headings(preamble: str, separator: str, width: int) -> list[list[str]]:
    lines = (line.lstrip('# "') if "#" in line[:3] else line for line in preamble.split("\n"))
    nearest = [line for line in lines if line.strip() and not line.startswith("$")][:-20:-1]
    return [names for line in nearest if (names := _names(line, separator, width))]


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
