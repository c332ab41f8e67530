"""Rewriting rows into the one form that the parser takes.

Each step works on a whole block at once, and what it makes of a line depends on that line alone.
Bytes are overwritten rather than removed where that will do, since the parser passes over empty
lines and over the padding around a number.
"""

import re

import numpy as np

from mevid.readers.table.lines import BLANKS, COMMENT
from mevid.readers.table.style import Style
from mevid.support.arrays import Array, spans

MISSING = [b"NA", b"N/A", b"#N/A", b"null", b"None"]

_COMMENT = re.compile(COMMENT.pattern.encode())
_TYPOGRAPHY = {"\N{MINUS SIGN}".encode(): b"-"} | {
    blank.encode(): b" " for blank in "\xa0\u3000\f\x1a"
}
_NEWLINE, _SPACE, _TAB, _QUOTE, _UNIT_SEPARATOR = b'\n \t"\x1f'
_INITIALS = {_QUOTE, *(word[0] for word in MISSING)}


def delimiter(style: Style) -> int:
    """The byte that stands between the cells of regular rows."""
    return _UNIT_SEPARATOR if style.separator == BLANKS else ord(style.separator)


def plain(text: bytes) -> bytes:
    """The same lines without comments or typographic signs."""
    if b"#" in text:
        text = _COMMENT.sub(b"", text)
    for odd, sign in _TYPOGRAPHY.items():
        if odd[:1] in text:
            text = text.replace(odd, sign)
    return text


def regular(text: bytes, style: Style) -> tuple[Array, Array]:
    """The bytes of whole lines, ready for the parser, and which of the lines are rows."""
    text = plain(text)
    codes = np.frombuffer(text, np.uint8)
    for old, new in (b"DE", b"de") if style.fortran else ():
        codes = _replaced(codes, old, new) if old in text else codes
    if style.separator == BLANKS:
        codes = _delimited(_replaced(codes, _TAB, _SPACE) if b"\t" in text else codes)
    if _has_padded_word(text, codes):
        codes = _unpadded(codes, delimiter(style))
    return _without_empty_ends(codes, style, _fillers_in(text, style))


def _replaced(codes: Array, old: int, new: int) -> Array:
    return np.asarray(codes ^ (codes == old).view(np.uint8) * np.uint8(old ^ new))


def _delimited(codes: Array) -> Array:
    """With a unit separator, which is one less than a space, for the first space after a cell."""
    is_first = codes == _SPACE
    is_first[0] = False
    is_first[1:] &= codes[:-1] > _SPACE
    delimited: Array = is_first.view(np.uint8)
    np.subtract(codes, delimited, out=delimited)
    return delimited


def _has_padded_word(text: bytes, codes: Array) -> bool:
    """The parser knows neither a missing value nor an opening quote behind padding."""
    initials = [code for code in _INITIALS if code in text]
    if not initials or b" " not in text:
        return False
    return bool(((codes[:-1] == _SPACE) & _is_any(codes[1:], initials)).any())


def _unpadded(codes: Array, delimiter: int) -> Array:
    """Without the spaces at the start of each cell."""
    starts, stops = spans(codes == _SPACE).T
    leads = _is_any(codes[starts - 1], [delimiter, _NEWLINE])
    return np.delete(codes, _ranges(starts[leads], stops[leads]))


def _fillers_in(text: bytes, style: Style) -> list[int]:
    """The bytes that an empty cell is made of. Each costs a pass, so absent ones are left out."""
    if style.separator == BLANKS:
        return [_UNIT_SEPARATOR, _SPACE]
    return [delimiter(style), *(code for code in (_SPACE, _TAB, _QUOTE) if code in text)]


def _without_empty_ends(codes: Array, style: Style, fillers: list[int]) -> tuple[Array, Array]:
    """Blank rows, and empty cells past the last column, become line ends."""
    ends = np.flatnonzero(codes == _NEWLINE)
    starts = np.append(0, ends[:-1] + 1)
    last = ends - 1
    if _QUOTE in fillers:
        # An empty cell may be quoted, so what counts is the byte before a closing quote.
        last -= codes[last] == _QUOTE
    is_filled = ends > starts
    loose = np.flatnonzero(is_filled & (_is_any(codes[last], fillers) | (last < starts)))
    if not len(loose):
        return codes, is_filled
    starts, ends = starts[loose], ends[loose]
    cuts = _content_ends(codes, starts, ends, fillers)
    is_filled[loose] = has_content = cuts > starts
    if style.separator != BLANKS and has_content.any():
        # Empty cells within the table's width are missing values, and stay.
        width_ends = _cell_ends(codes, starts, ends, style, _QUOTE in fillers)
        cuts = np.where(has_content, np.where(width_ends >= cuts, width_ends, ends), starts)
    codes = codes if codes.flags.writeable else codes.copy()
    codes[_ranges(cuts, ends)] = _NEWLINE
    return codes, is_filled


def _content_ends(codes: Array, starts: Array, ends: Array, fillers: list[int]) -> Array:
    """Where the fillers at the end of each of these lines begin."""
    is_content = ~_is_any(codes, [*fillers, _NEWLINE])
    # A filler and the line end follow at least, which spares looking at the end of every cell.
    is_last = is_content[:-2] > (is_content[1:-1] | is_content[2:])
    content_ends = np.append(0, np.flatnonzero(is_last) + 1)
    return np.asarray(
        np.maximum(starts, content_ends[content_ends.searchsorted(ends, "right") - 1])
    )


def _cell_ends(codes: Array, starts: Array, ends: Array, style: Style, has_quotes: bool) -> Array:
    """Where the last column's cell ends in each of these lines."""
    marks = np.flatnonzero(codes == delimiter(style))
    if has_quotes:
        quotes = np.flatnonzero(codes == _QUOTE)
        line_starts = starts[np.maximum(starts.searchsorted(marks, "right") - 1, 0)]
        marks = marks[(quotes.searchsorted(marks) - quotes.searchsorted(line_starts)) % 2 == 0]
    wanted = np.minimum(marks.searchsorted(starts) + style.width - 1, len(marks))
    return np.asarray(np.minimum(np.append(marks, len(codes))[wanted], ends))


def _is_any(codes: Array, wanted: list[int]) -> Array:
    """As `numpy.isin`, which is many times slower."""
    found: Array = codes == wanted[0]
    for code in wanted[1:]:
        found |= codes == code
    return found


def _ranges(starts: Array, stops: Array) -> Array:
    """All the indices from each start to its stop."""
    lengths = stops - starts
    return np.asarray(np.repeat(stops - lengths.cumsum(), lengths) + np.arange(lengths.sum()))
