"""What the plots share. Labels are plain Unicode, since mathtext takes longer than the plot."""

import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mevid.output.text.formatting import with_error
from mevid.support.text import one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

    from mevid.model.runs import Runs

BETA_LABEL = "inverse temperature β"
MOST_RUNS = 20
"""More lines than this could not be told apart."""
MOST_NAMED = 10
"""As many as have a colour of their own."""

_LONGEST_LABEL = 60
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def literal(text: str) -> str:
    """A user's text, such that matplotlib shows it and neither typesets nor hides it."""
    shown = one_line(text).replace("$", r"\$")
    return " " * shown.startswith("_") + shown


def wrapped_label(text: str, width: int, most_lines: int) -> str:
    """Like `literal`, on several lines. Names often differ only in their ends, which are kept."""
    lines = textwrap.wrap(text, width)
    if len(lines) > most_lines:
        lines = [*lines[: most_lines - 1], "…" + text[1 - width :]]
    return "\n".join(map(literal, lines))


def log_ticks(axis: Axis) -> None:
    """Powers of ten; over a narrow range, plain numbers between them too."""
    from matplotlib.ticker import LogLocator

    def decades() -> float:
        low, high = sorted(axis.get_view_interval())
        return math.log10(high / low)

    def major(value: float, _: float) -> str:
        power = round(math.log10(value))
        return f"{value:g}" if decades() < 2 else "10" + str(power).translate(_SUPERSCRIPTS)

    def minor(value: float, _: float) -> str:
        is_shown = decades() < 0.8 or (decades() < 2 and f"{value:e}"[0] in "25")
        return f"{value:g}" if is_shown else ""

    class Subdivisions(LogLocator):
        def __call__(self) -> Sequence[float]:
            return super().__call__() if decades() < 5 else []

    axis.set_minor_locator(Subdivisions(subs="auto"))
    axis.set_major_formatter(major)
    axis.set_minor_formatter(minor)


def say_if_more(ax: Axes, shown: int, count: int, noun: str) -> None:
    if count > shown:
        ax.set_title(f"the first {shown} of {count:,} {noun}", loc="left", fontsize="medium")


def run_labels(runs: Runs) -> list[str]:
    pairs = zip(runs["run"], runs["reliable"], strict=True)
    mark = " (unreliable alone)" if runs["pooled_reliable"] else " (unreliable)"
    return [literal(label) + mark * (not is_reliable) for label, is_reliable in pairs]


def beta_axis(ax: Axes) -> None:
    ax.set_xscale("log")
    log_ticks(ax.xaxis)
    ax.set_xlabel(BETA_LABEL)
    ax.grid(visible=True, alpha=0.4)


def panels(ax: Axes, rows: int, columns: int) -> list[Axes]:
    """Divide the place of `ax` into a grid, of which `ax` itself becomes the first."""
    figure, place = ax.figure, ax.get_subplotspec()
    if place is None:
        place = figure.add_gridspec()[0]
    if len(figure.axes) == 1:
        figure.figure.set_size_inches(max(4.8 * columns, 7.5), 3.2 * rows)
        figure.figure.set_layout_engine("constrained")
    grid = place.subgridspec(rows, columns)
    ax.set_subplotspec(grid[0])
    return [ax, *(figure.add_subplot(grid[index]) for index in range(1, rows * columns))]


def legend_beside(ax: Axes, entries_of: Axes | None = None) -> None:
    """To the right of the axes, where it covers no data. A figure of mevid's own grows to fit."""
    handles, labels = (entries_of or ax).get_legend_handles_labels()
    shown = [label if len(label) < _LONGEST_LABEL else _shortened(label) for label in labels]
    ax.legend(handles, shown, loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
    figure, inches = ax.figure.figure, 0.7 + 0.068 * max(map(len, shown), default=0)
    if figure.get_layout_engine() is not None:
        figure.set_figwidth(figure.get_figwidth() + inches * _is_own(ax))
    elif _is_own(ax):
        # A layout engine would double the time of the plot.
        width, margins = figure.get_figwidth(), figure.subplotpars
        share = width / (width + inches)
        figure.set_figwidth(width + inches)
        figure.subplots_adjust(left=margins.left * share, right=margins.right * share)


def _is_own(ax: Axes) -> bool:
    """Whether the figure holds nothing but this plot."""
    place = ax.get_subplotspec()
    return place is not None and place.get_topmost_subplotspec().get_geometry()[:2] == (1, 1)


def _shortened(label: str) -> str:
    half = _LONGEST_LABEL // 2
    return f"{label[:half]}…{label[-half:]}"


def evidence_label(value: float, error: float) -> str:
    return with_error(value, error if math.isfinite(error) else None).replace("+/-", "±")
