"""Numbers, paragraphs and aligned columns, as all the reports print them."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mevid.support.text import one_line

Data = Mapping[str, Any]
"""A summary or a comparison, or a part of one."""

_WIDTH = 100
# Past this, the error beside it is written with an exponent.
_MOST_DECIMALS_OF_ZERO = 5


def with_error(value: float | None, error: float | None) -> str:
    """A logarithm, to the second digit of its error."""
    if value is None or not math.isfinite(value):
        return "none"
    if not error:
        return f"{value:.3f} +/- unknown" if error is None else f"{value:.3f}"
    digits = min(max(1 - math.floor(math.log10(error)), 2), 8)
    return f"{value:.{digits}f} +/- {error:.{digits}f}"


def quantity(value: float | None, error: float | None) -> str:
    """Like `with_error`, for a value that can be of any size."""
    return f"{to_error(value, error)} +/- {'unknown' if error is None else to_error(error, error)}"


def to_error(value: float | None, error: float | None) -> str:
    """The value alone, down to the second digit of the error."""
    if value is None or not error or not math.isfinite(value + error):
        return number(value, "{:.12g}" if error == 0 else "{:.6g}")
    # The error as it is printed, since 0.0999 becomes 0.10.
    decimals = 1 - int(f"{error:.1e}".partition("e")[2])
    if not (value := round(value, decimals)):
        return f"{0:.{decimals}f}" if 0 < decimals <= _MOST_DECIMALS_OF_ZERO else "0"
    digits = 1 + math.floor(math.log10(abs(value))) + decimals
    return f"{value:#.{min(max(digits, 1), 16)}g}".replace(".e", "e").removesuffix(".")


def method_in_words(method: str) -> str:
    names = {"gelfand_dey": "Gelfand-Dey", "smc": "SMC", "mbar": "MBAR"}
    return names.get(method, method.replace("_", " "))


def number(value: float | None, form: str, missing: str = "-") -> str:
    return missing if value is None else form.format(value)


def wrapped(text: str, lead: str = "") -> str:
    options: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.fill(
        text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), **options
    )


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, *([one_line(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        ("  " + "  ".join(map(str.ljust, line, widths, strict=True))).rstrip() for line in lines
    )


def first_lines(lines: Sequence[str], most: int, noun: str) -> list[str]:
    return [*lines[:most], *more_lines(len(lines) - most, noun)]


def more_lines(count: int, noun: str) -> list[str]:
    return [f"  ({count:,} more {noun}; --json lists all)"] if count > 0 else []


def noise_levels(summary: Data) -> str:
    """That of each dataset with its error, or '' if the runs have none."""
    if not any(summary.get("noise_sigma", ())):
        return ""
    return ", ".join(
        map(quantity, summary["noise_sigma"], summary["noise_sigma_error"], strict=True)
    )
