"""The mean log likelihood against the power, and how well neighbouring powers overlap."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mevid.estimators.power.multistate import LOW_OVERLAP
from mevid.model.runs import Runs
from mevid.output.figures import Drawing, PlotOptions
from mevid.output.figures.style import MOST_NAMED, legend_beside, panels, run_labels, say_if_more

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The axis is linear in power^0.3, on which the usual schedules are about evenly spaced.
_EXPONENT = 0.3
_TICKS = (0, 1e-3, 0.01, 0.03, 0.1, 0.3, 0.6, 1)


def drawing(runs: Runs, options: PlotOptions) -> Drawing:
    # The draws are not needed, and would have to be sent to the process that draws.
    shown = runs.select("run", slice(MOST_NAMED)).select("stone_draw", slice(0))
    return partial(_draw, shown, len(runs))


def _draw(runs: Runs, count: int, ax: Axes) -> None:
    means, overlaps = panels(ax, 2, 1)
    for run, (power, label) in enumerate(zip(runs["power"], run_labels(runs), strict=True)):
        style: dict[str, Any] = {"color": f"C{run}", "marker": "o", "ms": 3, "lw": 1}
        means.plot(power, runs["stone_mean"][run], label=label, **style)
        overlaps.plot(power, runs["stone_overlap"][run], **style)
    shade: dict[str, Any] = {"color": "C3", "alpha": 0.12, "lw": 0}
    overlaps.axhspan(0, LOW_OVERLAP, **shade)
    means.fill([], [], label="overlap too low: more powers are needed", **shade)
    means.set_ylabel("mean log likelihood")
    means.ticklabel_format(axis="y", useOffset=False)
    overlaps.set(ylabel="overlap with the next higher power", ylim=(0, 1.05))
    for panel in (means, overlaps):
        panel.set_xscale("function", functions=(_signed(_EXPONENT), _signed(1 / _EXPONENT)))
        panel.set_xticks(_TICKS, [f"{tick:g}" for tick in _TICKS])
        panel.set(xlabel="power of the likelihood", xlim=(-1e-6, 1.05))
        panel.grid(visible=True, alpha=0.4)
    say_if_more(means, len(runs), count, "runs")
    legend_beside(means)


def _signed(exponent: float) -> Callable[[Any], Any]:
    """A power function that also serves the margin to the left of 0."""
    return lambda values: np.sign(values) * np.abs(values) ** exponent
