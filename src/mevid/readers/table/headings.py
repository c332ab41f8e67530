"""Telling apart what stands above a table: column names, titles, comments and damaged rows."""

import re
from functools import lru_cache
from typing import NamedTuple

from mevid.readers.table.lines import BLANKS, NUMBER, best_split, content, split

_PROSE = {"of", "the", "for", "with", "on", "vs", "vs.", "and", "in", "is", "from", "to", "by"}
_NO_NAME = re.compile(r"N/?A|#.*|[*?]+|[-+−]?[\d.,．]+")
_DESCRIPTION = re.compile(r'\n"?# *\$(\d+): *(.*)')
_FILLED = re.compile(r'[^\s,;|"#]')
_DATE = re.compile(r"\s*(\d{4}|\d+([-./])\d+\2\d+([ T]\d+:[\d:.]+)?)[\s,;]*")
_DECIMAL = re.compile(r"\d[.,]\d")
_FIGURE = re.compile(r"[-+\d.,;\seE]")
_NEAREST_LINES = 20


class Shape(NamedTuple):
    """What the rows look like, which their names must fit."""

    separator: str
    width: int
    trailing: int
    has_row_names: bool


@lru_cache(1024)
def plain_name(name: str) -> str:
    """A column's name without letter case, spaces or punctuation, but with its minus sign."""
    return re.sub(r"[\W_]", "", re.sub(r"^[\W_]*[-−–—]", "minus", name.lower()))


def is_numbering(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2 and so on, as pandas names columns that have no names."""
    numbers = cells[1:] if cells[:1] == [""] else cells
    return len(numbers) > 3 and numbers == [str(index) for index in range(len(numbers))]


def is_damaged_row(cells: list[str]) -> bool:
    return 2 * len(list(filter(_NO_NAME.fullmatch, cells))) > len(cells) and not is_numbering(cells)


@lru_cache(256)
def names_in(text: str, shape: Shape) -> list[str]:
    """The line as column names, if it could be."""
    for separator in dict.fromkeys([shape.separator, BLANKS]):
        cells = split(text, separator)
        # R leaves the column of row names without a name.
        lacks_first = bool(cells) and len(cells) == shape.width - 1 and shape.has_row_names
        fits = lacks_first or shape.width <= len(cells) <= shape.width + shape.trailing
        if fits and (is_numbering(cells) or _are_names(cells, separator)):
            return [""] * lacks_first + cells
    return []


def _are_names(cells: list[str], separator: str) -> bool:
    is_prose = separator == BLANKS and not _PROSE.isdisjoint(cells)
    return not (is_prose or any(map(NUMBER.fullmatch, cells)) or is_damaged_row(cells))


def headings(preamble: str, shape: Shape) -> list[list[str]]:
    """The lines that could name the columns, the likeliest first."""
    if described := dict(_DESCRIPTION.findall("\n" + preamble)):
        names = [described.get(str(column + 1), "") for column in range(shape.width)]
        return [names] if len(described) == shape.width and all(names) else []
    nearest = list(filter(_FILLED.search, preamble.split("\n")))[::-1]
    # Of the comments only the last can hold names: any sentence may have the right word count.
    texts = [line for line in nearest if "#" not in line[:3]][:_NEAREST_LINES]
    texts += [line.lstrip('# "') for line in nearest[:1] if "#" in line[:3]]
    return [names for text in texts if (names := names_in(text, shape))]


def first_damaged_row(above: str, shape: Shape) -> int | None:
    """Among the lines above the first whole row, the first that is a row rather than a title."""
    lines = above.split("\n")
    texts = {index: text for index, text in enumerate(map(content, lines)) if text}
    if not texts:
        return None
    headers = [index for index, text in texts.items() if names_in(text, shape)]
    headers += [index for index, line in enumerate(lines) if "# $1" in line]
    header = max(headers, default=-1)
    for index, text in texts.items():
        if index < header and _is_nearly_all_numbers(text, shape):
            return index
        if index > header and _resembles_row(text, shape):
            return index
    return None


def _is_nearly_all_numbers(text: str, shape: Shape) -> bool:
    return best_split(text).numbers >= max(shape.width - 1, 3)


def _resembles_row(text: str, shape: Shape) -> bool:
    if _DATE.fullmatch(text):
        return False
    line, cells = best_split(text), split(text, shape.separator)
    begins_as_row = line.numbers > 1 and NUMBER.fullmatch(line.cells[0])
    return (
        line.numbers == len(line.cells)
        or (2 * line.numbers >= shape.width and line.numbers > 2)
        or (len(cells) == shape.width and bool(begins_as_row or is_damaged_row(cells)))
        or (bool(_DECIMAL.search(text)) and len(_FIGURE.findall(text)) > 0.7 * len(text))
    )
