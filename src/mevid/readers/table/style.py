"""Which of a text's first lines are its rows, and how they are written. Outlines tell both."""

from collections import Counter
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from mevid.readers.table.lines import BLANKS, NUMBER, Line, best_split, split
from mevid.support import limits

SAMPLE_ROWS = 12


class Style(NamedTuple):
    """All that the parser must know. Rows of one style can be parsed in one call."""

    separator: str
    width: int
    trailing: int
    """Empty cells at the end of each row."""
    numeric: tuple[bool, ...]
    """Which columns begin with numbers."""
    decimal_point: str
    fortran: bool

    def widened(self, width: int) -> Style:
        """With some of the empty cells at the end taken for columns."""
        more = width - self.width
        if not more:
            return self
        numeric = self.numeric + (False,) * more
        return self._replace(width=width, trailing=self.trailing - more, numeric=numeric)


class Sample(NamedTuple):
    rows: tuple[str, ...]
    """The outlines of the first whole rows."""
    separator: str
    is_complete: bool
    """Whether further lines would change nothing."""


class UnfitLineError(Exception):
    """Its arguments are the outline of a line that no table can have, and what is wrong with it."""


@lru_cache(1024)
def find_sample(outlines: tuple[str, ...]) -> Sample:
    """The rows among lines that are neither blank nor comments."""
    lines, is_complete = _first_lines(outlines)
    # The table's shape is the one that holds the most numbers.
    shapes: Counter[tuple[str, int]] = Counter()
    for line in lines:
        shapes[line.separator, len(line.cells)] += line.numbers
    if not shapes.total():
        return Sample((), BLANKS, is_complete)
    (separator, width), _ = shapes.most_common(1)[0]
    rows = [line for line in lines if line.numbers and len(split(line.text, separator)) == width]
    most = max(row.numbers for row in rows)
    return Sample(tuple(row.text for row in rows if 2 * row.numbers > most), separator, is_complete)


def _first_lines(outlines: tuple[str, ...]) -> tuple[list[Line], bool]:
    """The lines until enough of them hold numbers, and whether that point was reached."""
    lines: list[Line] = []
    rows = cells = 0
    for outline in outlines:
        if "\0" in outline:
            raise UnfitLineError(
                outline,
                "is binary data, or text in the UTF-16 encoding. "
                "Give a sampler's output as UTF-8 text",
            )
        lines.append(line := best_split(outline))
        if len(line.cells) > limits.COLUMNS:
            raise UnfitLineError(outline, f"has more columns than the limit of {limits.COLUMNS:,}")
        rows += 2 * line.numbers >= len(line.cells) or line.numbers > 1
        cells += len(line.cells)
        is_wide = rows > 1 and cells > limits.COLUMNS // 5
        if rows >= SAMPLE_ROWS or is_wide or len(lines) > limits.TITLE_LINES:
            return lines, True
    return lines, False


@lru_cache(1024)
def find_style(rows: tuple[str, ...], separator: str) -> Style:
    table = [split(row, separator) for row in rows]
    width = len(table[0])
    columns = [list(filter(NUMBER.fullmatch, cells)) for cells in zip_longest(*table, fillvalue="")]
    numbers = "".join(number for column in columns[:width] for number in column).lower()
    padding = rows[0][len(rows[0].rstrip(" " + separator)) :]
    return Style(
        separator=separator,
        width=width,
        trailing=0 if separator == BLANKS else padding.count(separator),
        numeric=tuple(map(bool, columns[:width])),
        decimal_point="," if numbers.count(",") > numbers.count(".") else ".",
        fortran=2 * numbers.count("d") > len(rows),
    )
