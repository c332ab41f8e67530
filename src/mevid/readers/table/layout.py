"""Telling from the top of a text where its table begins and how it is written.

The layout depends on that text alone. It is quick to find for many files because each slow step
is a cached function of something that they share: the outlines of their rows, or lines above them.
"""

import re
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from mevid.readers.table.headings import Shape, first_damaged_row, headings
from mevid.readers.table.lines import BLANKS, NUMBER, content, split
from mevid.readers.table.outlines import outlines
from mevid.readers.table.style import (
    SAMPLE_ROWS,
    Sample,
    Style,
    UnfitLineError,
    find_sample,
    find_style,
)
from mevid.support import limits
from mevid.support.errors import MevidError

# Plain comments, and the names 0, 1, 2 and so on of pandas, whose outline is that of a row.
_NO_ROWS = re.compile(
    rb"(?:#[ $].*\n|\n)*"
    rb'(?:[\t ,;|"]*0(?P<gap>[\t ,;|"]+)1(?P=gap)2(?P=gap)3[\t ,;|"\d]*\n(?=.))?'
)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_WHOLE = re.compile(r"\d+(\.0*)?|\d\.\d*0{6}e\+\d+")
_INTEGER_FIRST = re.compile(rb'[ \t"]*(\d{1,18})(?![\d.])')
_FX_WIDTH = 6
_TITLE_BYTES = 500


class Layout(NamedTuple):
    preamble: str
    """All that stands above the first row: titles, comments and column names."""
    headings: list[list[str]]
    """The lines of the preamble that could name the columns, the likeliest first."""
    offset: int
    first_line: int
    style: Style
    sample: list[bytes]
    """The first whole rows."""

    @property
    def width(self) -> int:
        return self.style.width

    @property
    def numeric(self) -> tuple[bool, ...]:
        """Which columns begin with numbers."""
        return self.style.numeric

    @property
    def whole(self) -> list[bool]:
        """Which columns begin with whole numbers only."""
        rows = (self.cells(row)[: self.width] for row in self.sample)
        columns = zip_longest([""] * self.width, *rows, fillvalue="")
        return [all(map(_WHOLE.fullmatch, filter(NUMBER.fullmatch, cells))) for cells in columns]

    @property
    def line_above(self) -> str:
        """The last line of the preamble that is not blank."""
        return self.preamble.strip().rpartition("\n")[2]

    def cells(self, row: bytes) -> list[str]:
        return split(content(row.decode(errors="replace")), self.style.separator)


def find_layout(path: str, head: bytes) -> Layout:
    """Find the table in the first lines of a file, or say why there is none."""
    above, rows, sample = _find_rows(path, head)
    has_row_names = sample.rows[0].lstrip().startswith('"') or _are_numbered(rows)
    layout = Layout(*_read_preamble(above, sample, has_row_names), rows)
    if layout.style.decimal_point == ",":
        _refuse_thousands(path, layout)
    return layout


def _find_rows(path: str, head: bytes) -> tuple[bytes, list[bytes], Sample]:
    """The text above the first whole row, the first whole rows, and their outlines."""
    start = _NO_ROWS.match(head).end()  # type: ignore[union-attr]
    text = head[start:]
    # A guess at the lines that hold enough rows, where comments may follow a title.
    count = SAMPLE_ROWS + 3 + text.count(b"\n#", 0, _TITLE_BYTES)
    while True:
        lines = text.split(b"\n", count)
        is_all, lines = len(lines) <= count, lines[:count]
        outlined = outlines(lines)
        try:
            sample, places = _locate_sample(outlined)
        except UnfitLineError as error:
            outline, fault = error.args
            number = head.count(b"\n", 0, start) + outlined.index(outline) + 1
            raise MevidError(f"{path}: line {number} {fault}.") from None
        if sample.is_complete or is_all:
            break
        count *= 2
    if not sample.rows:
        raise MevidError(f"{path}: {_why_no_rows(head, sample)}.")
    offset = start + places[0] + sum(map(len, lines[: places[0]]))
    return head[:offset], [lines[place] for place in places], sample


@lru_cache(1024)
def _locate_sample(outlined: tuple[str, ...]) -> tuple[Sample, list[int]]:
    """The first whole rows, and the index of each among all the lines."""
    sample = find_sample(tuple(filter(None, outlined)))
    places = [place for place, outline in enumerate(outlined) if outline in sample.rows]
    return sample, places[: len(sample.rows)]


def _why_no_rows(head: bytes, sample: Sample) -> str:
    if sample.is_complete:
        return (
            f"has no rows of numbers within the limit of {limits.TITLE_LINES:,} "
            "lines of titles. Check that it is a sampler's output"
        )
    fault = "has no rows of numbers" if head.strip() else "the file is empty"
    return f"{fault}. Check that it is the output of a finished run"


def _are_numbered(rows: list[bytes]) -> bool:
    """Whether the first column counts the rows."""
    if not _INTEGER_FIRST.match(rows[0]):
        return False
    numbers = [int(match[1]) for match in map(_INTEGER_FIRST.match, rows) if match]
    return numbers == list(range(numbers[0], numbers[0] + len(rows)))


@lru_cache(256)
def _read_preamble(
    above: bytes, sample: Sample, has_row_names: bool
) -> tuple[str, list[list[str]], int, int, Style]:
    """The first fields of a `Layout`. The table begins earlier if a damaged row stands above."""
    style = find_style(sample.rows, sample.separator)
    shape = Shape(style.separator, style.width, style.trailing, has_row_names)
    preamble = above.decode(errors="replace")
    if (damaged := first_damaged_row(preamble, shape)) is not None:
        above = b"\n".join([*above.split(b"\n")[:damaged], b""])
        preamble = above.decode(errors="replace")
    named = headings(preamble, shape)
    # Tabs may be mere padding. They are separators where names, or a gap in fx.txt, say so.
    if style.separator == "\t" and (not named or "$1" in preamble) and not _has_gap(sample, style):
        style = find_style(sample.rows, BLANKS)
        named = headings(preamble, Shape(BLANKS, style.width, style.trailing, has_row_names))
    if named:
        style = style.widened(len(named[0]))
    named = [names for names in named if len(names) == style.width]
    return preamble, named, len(above), above.count(b"\n") + 1, style


def _has_gap(sample: Sample, style: Style) -> bool:
    return style.width <= _FX_WIDTH and not all(split(sample.rows[0], style.separator))


def _refuse_thousands(path: str, layout: Layout) -> None:
    numbers = (cell for row in layout.sample for cell in layout.cells(row))
    with_comma = (number for number in numbers if "," in number and NUMBER.fullmatch(number))
    first = next(with_comma, "")
    if _THOUSANDS.fullmatch(first) and all(map(_THOUSANDS.fullmatch, with_comma)):
        raise MevidError(
            f"{path}: from line {layout.first_line}, numbers such as {first} could hold a decimal "
            "comma or a thousands separator. Save the file with decimal points."
        )
