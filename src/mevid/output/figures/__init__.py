"""Plots. matplotlib is imported only when one is drawn.

A `Drawing` is a small picklable function of an Axes, so another process can do the drawing.
"""

import io
import os
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from mevid.model.kinds import PLOTS
from mevid.support.errors import MevidError
from mevid.support.paths import AnyPath
from mevid.support.spelling import argument
from mevid.support.text import listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mevid.model.runs import Runs

Drawing = Callable[["Axes"], None]


class PlotOptions(NamedTuple):
    kind: str = "evidence"
    auto_focus: bool = False
    focus_factor: float = 0.5
    refined: bool | None = None

    def check(self) -> None:
        if self.kind not in PLOTS:
            raise MevidError(
                f"there is no plot of the kind {self.kind}. Choose one of {listing(PLOTS)}."
            )
        if not 0 <= self.focus_factor <= 1:
            raise MevidError(
                f"{argument('focus_factor')} must be between 0 and 1, not {self.focus_factor}."
            )


class Painter:
    """Draws a plot when its bytes are asked for. A subclass can work ahead."""

    def prepare(self) -> None:
        """Say that a core is free for importing matplotlib."""

    def __call__(self, draw: Drawing, path: str) -> Callable[[], bytes]:
        """Begins to draw for a file name, and returns a function that waits for its bytes."""
        return partial(render, draw, path)


def drawing_of(runs: Runs, options: PlotOptions) -> Drawing:
    """For computed runs. The table of kinds names the module whose `drawing` makes the figure."""
    if options.kind not in runs.kind.plots:
        # Where two names give one figure, the later is its own.
        suitable = {module: name for name, module in runs.kind.plots.items()}.values()
        raise MevidError(
            f"{argument('kind')} {options.kind} does not suit runs of the kind {runs.kind.name}. "
            f"Use {' or '.join(suitable)}."
        )
    module = import_module(f"{__name__}.{runs.kind.plots[options.kind]}")
    draw = cast(Drawing, module.drawing(runs, options))
    # A fit can have too few draws where the evidence is sound.
    is_reliable = runs["fit_reliable" if options.kind == "corner" else "pooled_reliable"]
    return draw if is_reliable else partial(_marked_as_unreliable, draw)


def _marked_as_unreliable(draw: Drawing, ax: Axes) -> None:
    """In the top line of the figure, or above the first panel if the figure holds more."""
    is_alone = len(ax.figure.axes) == 1
    draw(ax)
    words: dict[str, Any] = {"color": "C3", "fontsize": "medium", "fontweight": "bold"}
    if is_alone:
        ax.figure.suptitle("UNRELIABLE result", **words)
    else:
        ax.set_title("UNRELIABLE result", loc="right", **words)


def with_extension(path: AnyPath) -> str:
    """The name that matplotlib would write to."""
    name = os.fspath(path)
    has_none = (
        not os.path.splitext(name)[1][1:]
        and not name.startswith("/dev/")
        and name != "-"
        and not os.path.isdir(name)
    )
    return name.rstrip(".") + ".png" if has_none else name


def begin_import() -> None:
    """Import the top of matplotlib, which is about a third of what `new_axes` imports."""
    import matplotlib  # noqa: F401


def new_axes() -> Axes:
    """On a figure that needs no display and that pyplot does not know of."""
    from matplotlib.figure import Figure

    figure = Figure()
    figure.subplots_adjust(left=0.15, right=0.96, bottom=0.12, top=0.92)
    return figure.add_subplot()


def pyplot_axes() -> Axes:
    """On a figure that a notebook or `pyplot.show` will display."""
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").add_subplot()


def encode_figure(ax: Axes, path: str) -> bytes:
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
