"""Telling column names from the titles and comments that also stand above a table."""

import re
from typing import NamedTuple

from mevid.readers.table.lines import BLANKS, NUMBER, split

_PROSE = {"of", "the", "for", "with", "on", "vs", "vs.", "and", "in", "is", "from", "to", "by"}
_NO_NAME = re.compile(r"N/?A|#.*|[*?]+|[-+−]?[\d.,．]+")
_NEAREST_LINES = 20


class Shape(NamedTuple):
    """What the rows look like, which their names must fit."""

    separator: str
    width: int
    trailing: int
    has_row_names: bool


def plain_name(name: str) -> str:
    """A column's name without letter case, spaces or punctuation, but with its minus sign."""
    return re.sub(r"[\W_]", "", re.sub(r"^[\W_]*[-−–—]", "minus", name.lower()))


def is_numbering(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2 and so on, as pandas names columns that have no names."""
    numbers = cells[1:] if cells[:1] == [""] else cells
    return len(numbers) > 3 and numbers == [str(index) for index in range(len(numbers))]


def is_damaged_row(cells: list[str]) -> bool:
    return 2 * len(list(filter(_NO_NAME.fullmatch, cells))) > len(cells) and not is_numbering(cells)


def names_in(text: str, shape: Shape) -> list[str]:
    """The line as column names, if it could be."""
    for separator in (shape.separator, BLANKS):
        cells = split(text, separator)
        is_prose = separator == BLANKS and not _PROSE.isdisjoint(cells)
        if not is_numbering(cells) and (
            is_prose or is_damaged_row(cells) or any(map(NUMBER.fullmatch, cells))
        ):
            continue
        if shape.width <= len(cells) <= shape.width + shape.trailing:
            return cells
        # R leaves the column of row names without a name.
        if cells and len(cells) == shape.width - 1 and shape.has_row_names:
            return ["", *cells]
    return []


def headings(preamble: str, shape: Shape) -> list[list[str]]:
    """The lines that could name the columns, the likeliest first."""
    lines = [line for line in preamble.split("\n") if re.search(r'[^\s,;|"#]', line)]
    described = dict(re.findall(r'^"?# *\$(\d+): *(.*)', preamble, re.MULTILINE))
    if described:
        names = [described.get(str(column + 1), "") for column in range(shape.width)]
        return [names] if len(described) == shape.width and all(names) else []
    nearest = lines[: -_NEAREST_LINES - 1 : -1]
    # Of the comments only the last can hold names: any sentence may have the right word count.
    texts = [line for line in nearest if "#" not in line[:3]]
    texts += [line.lstrip('# "') for line in nearest[:1] if "#" in line[:3]]
    return [names for text in texts if (names := names_in(text, shape))]
