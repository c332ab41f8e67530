"""Each chain's log likelihood, or failing that its log posterior, with its burn-in."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from mevid.evidence.posterior.chains import chains_of
from mevid.model.runs import Runs
from mevid.output.figures import Drawing, PlotOptions
from mevid.output.figures.style import MOST_NAMED, legend_beside, literal, panels, say_if_more
from mevid.support.arrays import Array
from mevid.support.threads import Workers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS = 4000


def drawing(runs: Runs, options: PlotOptions) -> Drawing:
    # A run of several chains has a start-up in each, so `burn_in` cannot tell which rows stay.
    kept = [np.sort(one.rows) for one in chains_of(runs, Workers())[:MOST_NAMED]]
    return partial(_draw, runs.select("run", slice(MOST_NAMED)), kept, len(runs))


def _draw(runs: Runs, kept: list[Array], count: int, ax: "Axes") -> None:
    whole, settled = panels(ax, 2, 1)
    name = "log_likelihood" if "log_likelihood" in runs else "log_posterior"
    quantity = name.replace("_", " ")
    for run, length in enumerate(runs.lengths("draw")):
        first, colour = kept[run][0], f"C{run}"
        rows = np.arange(0, length, 1 + length // _MOST_POINTS)
        values = runs[name][run, rows]
        label = f"{literal(runs['run'][run])} (burn-in {runs['burn_in'][run]})"
        whole.plot(rows, values, color=colour, lw=0.7, label=label)
        whole.axvspan(0, first, color=colour, alpha=0.12, lw=0)
        whole.axvline(first, color=colour, ls="--", lw=1)
        rows = kept[run][:: 1 + length // _MOST_POINTS]
        settled.plot(rows, runs[name][run, rows], color=colour, lw=0.7, alpha=0.8)
    settled.sharex(whole)
    for panel, label in ((whole, quantity), (settled, f"{quantity} after burn-in")):
        panel.set(xlabel="draw", ylabel=label)
        panel.ticklabel_format(useOffset=False)
        panel.grid(visible=True, alpha=0.4)
    say_if_more(whole, len(runs), count, "chains")
    legend_beside(whole)
