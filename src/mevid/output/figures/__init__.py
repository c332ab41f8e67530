"""Plots. matplotlib is imported only when one is drawn.

A `Drawing` is a small picklable function of an Axes, so another process can do the drawing.
"""

import io
import os
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

from mevid.support.errors import MevidError
from mevid.support.paths import AnyPath
from mevid.support.text import listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mevid.model.runs import Runs

Drawing = Callable[["Axes"], None]
KINDS = ("evidence", "diagnostics", "trace")


def check_focus_factor(focus_factor: float) -> None:
    if not 0 <= focus_factor <= 1:
        raise MevidError(f"--focus-factor must be between 0 and 1, not {focus_factor}.")


def drawing(
    runs: "Runs", kind: str, auto_focus: bool, focus_factor: float, refined: bool | None
) -> Drawing:
    from mevid import evidence
    from mevid.output.figures import curve, diagnostics, trace

    check_focus_factor(focus_factor)
    if kind not in KINDS:
        raise MevidError(f"there is no plot of the kind {kind}. Choose one of {listing(KINDS)}.")
    runs = evidence.ensure_estimates(runs)
    if runs.kind == "posterior" and kind != "diagnostics":
        return trace.drawing(runs)
    if runs.kind == "posterior" or kind == "trace":
        suitable = "trace" if runs.kind == "posterior" else "evidence or diagnostics"
        raise MevidError(
            f"--kind {kind} does not suit runs of the kind {runs.kind}. Use {suitable}."
        )
    if kind == "diagnostics":
        return diagnostics.drawing(runs)
    return curve.drawing(runs, focus_factor if auto_focus else None, refined)


def with_extension(path: AnyPath) -> str:
    """The name that matplotlib would write to."""
    name = os.fspath(path)
    has_none = (
        not os.path.splitext(name)[1][1:]
        and not name.startswith("/dev/")
        and not os.path.isdir(name)
    )
    return name.rstrip(".") + ".png" if has_none else name


def new_axes() -> "Axes":
    """On a figure that needs no display and that pyplot does not know of."""
    from matplotlib.figure import Figure

    figure = Figure()
    figure.subplots_adjust(left=0.15, right=0.96, bottom=0.12, top=0.92)
    return figure.add_subplot()


def pyplot_axes() -> "Axes":
    """On a figure that a notebook or `pyplot.show` will display."""
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").add_subplot()


def encode_figure(ax: "Axes", path: str) -> bytes:
    """The whole figure, in the format of the path's extension."""
    figure, content = ax.figure.figure, io.BytesIO()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            figure.savefig(content, format=os.path.splitext(path)[1][1:].lower() or "png", dpi=150)
    except (ValueError, RuntimeError) as error:
        raise MevidError(f"{path}: cannot draw the plot: {error}") from error
    return content.getvalue()


def render(draw: Drawing, path: str) -> bytes:
    ax = new_axes()
    draw(ax)
    return encode_figure(ax, path)
