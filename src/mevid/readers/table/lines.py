"""Splitting single lines into cells, to see what they are."""

import csv
import io
import re
from typing import NamedTuple

from mevid.support import limits
from mevid.support.errors import MevidError

BLANKS = " "
"""The separator that stands for any run of spaces and tabs."""

# Not every # begins a comment. These are damaged cells: 1.#INF, a spreadsheet's #REF!, and the
# ##### that it shows for a number too wide for its column.
COMMENT = (
    r"#(?<!##)(?<![\d.]#(?=\w))"
    r"(?!N/A|(?:REF|VALUE|DIV/0|NUM|NULL)!|NAME\?|#{3,}(?:[ \t,;|]+-?\d[-+\d.eE]*){2})[^\n]*"
)
NUMBER = re.compile(
    r"[-+−]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eEdD][-+−]?\d+)?|nan|inf(?:inity)?)",
    re.ASCII | re.IGNORECASE,
)

_SEPARATORS = ("\t", ";", "|", ",", BLANKS)
_SAMPLE_ROWS = 12
_SAMPLE_BYTES = 1 << 18


class Line(NamedTuple):
    number: int
    offset: int
    text: str
    separator: str
    cells: list[str]
    numbers: int
    """How many of the cells are numbers."""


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


def first_lines(path: str, head: bytes) -> list[Line]:
    """The lines that are not comments, until enough of them hold numbers."""
    lines: list[Line] = []
    offset = rows = sampled = 0
    separator = BLANKS
    for number, raw in enumerate(io.BytesIO(head), 1):
        text = re.sub(COMMENT, "", raw.decode(errors="replace")).rstrip("\n")
        if "\0" in text:
            raise MevidError(
                f"{path}: line {number} is binary data, or text in the UTF-16 encoding. "
                "Give a sampler's output as UTF-8 text."
            )
        if re.search(r'[^\s,;|"]', text):
            separator, cells, numbers = _best_split(path, number, text, separator)
            lines.append(Line(number, offset, text, separator, cells, numbers))
            rows += 2 * numbers >= len(cells) or numbers > 1
            sampled += len(text)
            if rows >= _SAMPLE_ROWS or (rows > 1 and sampled > _SAMPLE_BYTES):
                break
            if len(lines) > limits.TITLE_LINES:
                if any(line.numbers for line in lines):
                    break
                raise MevidError(
                    f"{path}: has no rows of numbers within the limit of {limits.TITLE_LINES:,} "
                    "lines of titles. Check that it is a sampler's output."
                )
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
        options.append((separator, cells, len(list(filter(NUMBER.fullmatch, cells)))))
    return max(options, key=lambda option: (option[2] > 0, 2 * option[2] - len(option[1]) / 2))
