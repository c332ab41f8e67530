"""Lines reduced to how they are written: `-12.5e-3,  "seed",7` has the outline `0.0, "x",0`.

Files that differ in every number still share their outlines. So whatever is worked out from
outlines alone can be cached, and is then right for each file that has them.
"""

import re
from functools import lru_cache

import numpy as np

from mevid.readers.table.lines import NUMBER, content

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
_ZERO, _SPACE = b"0 "
_WORD = re.compile(r'[^\s,;|"\0]+')
# BEAST writes a vector as one cell, whose commas separate no columns.
_VECTOR = re.compile(r"\{[^{}\t]*\}")
_SIGN_OR_EXPONENT = re.compile(r"[eE][-+−]?0|[-+−]")


def outlines(lines: list[bytes]) -> tuple[str, ...]:
    """The outline of each line, which is '' for comments and blank rows."""
    codes = np.frombuffer(b"\n".join([b"", *lines]).translate(_DIGITS_TO_ZERO), np.uint8)
    before, codes = codes[:-1], codes[1:]
    # Of each run of digits or of spaces one is enough. What is left repeats from line to line.
    is_kept = (codes != before) | ((codes != _ZERO) & (codes != _SPACE))
    return _outlines(codes[is_kept].tobytes())


@lru_cache(256)
def _outlines(text: bytes) -> tuple[str, ...]:
    return tuple(map(_outline, text.split(b"\n")))


@lru_cache(4096)
def _outline(line: bytes) -> str:
    text = _VECTOR.sub("x", content(line.decode(errors="replace")))
    return _WORD.sub(lambda word: _word_outline(word[0]), text)


@lru_cache(256)
def _word_outline(word: str) -> str:
    return _SIGN_OR_EXPONENT.sub("", word) if NUMBER.fullmatch(word) else "x"
