"""Splitting single lines into cells, to see what they are."""

import csv
import re
from functools import lru_cache
from typing import NamedTuple

BLANKS = " "
"""The separator that stands for any run of spaces and tabs."""

# Not every # begins a comment. These are damaged cells: 1.#INF, a spreadsheet's #REF!, and the
# ##### that it shows for a number too wide for its column.
COMMENT = re.compile(
    r"#(?<!##)(?<![\d.]#(?=\w))"
    r"(?!N/A|(?:REF|VALUE|DIV/0|NUM|NULL)!|NAME\?|#{3,}(?:[ \t,;|]+-?\d[-+\d.eE]*){2})[^\n]*"
)
NUMBER = re.compile(
    r"[-+−]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eEdD][-+−]?\d+)?|nan|inf(?:inity)?)",
    re.ASCII | re.IGNORECASE,
)

_SEPARATORS = ("\t", ";", "|", ",", BLANKS)
_CONTENT = re.compile(r'[^\s,;|"]')


class Line(NamedTuple):
    text: str
    separator: str
    """The one that makes the most numbers of the text."""
    cells: list[str]
    numbers: int
    """How many of the cells are numbers."""


def split(text: str, separator: str) -> list[str]:
    """A line's cells, without padding, quotes or empty cells at the end."""
    if separator == BLANKS:
        if '"' not in text:
            return text.split()
        text = " ".join(text.split())
    cells = text.split(separator)
    if '"' in text and len(text) < csv.field_size_limit():
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    cells = [cell.strip().strip('"') for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


@lru_cache(1024)
def content(text: str) -> str:
    """A line without its comment, or '' if only blanks and empty cells are left."""
    text = COMMENT.sub("", text) if "#" in text else text
    return text if _CONTENT.search(text) else ""


@lru_cache(1024)
def best_split(text: str) -> Line:
    options = []
    for separator in [separator for separator in _SEPARATORS if separator in text] or [BLANKS]:
        cells = split(text, separator)
        options.append(Line(text, separator, cells, len(list(filter(NUMBER.fullmatch, cells)))))
    return max(options, key=lambda line: (line.numbers > 0, 2 * line.numbers - len(line.cells) / 2))
