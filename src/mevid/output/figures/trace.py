"""Each chain's log likelihood, or failing that its log posterior, with its burn-in."""

from functools import partial
from typing import TYPE_CHECKING, Any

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
# The chains that have no colour of their own are drawn in grey, since the stuck one may be any.
_MOST_CHAINS = 100
_OF_THE_OTHERS: dict[str, Any] = {"color": "0.5", "lw": 0.6, "zorder": 1}


def drawing(runs: Runs, options: PlotOptions) -> Drawing:
    # A run of several chains has a start-up in each, so `burn_in` cannot tell which rows stay.
    kept = [np.sort(one.rows) for one in chains_of(runs, Workers())[:_MOST_CHAINS]]
    return partial(_draw, runs.select("run", slice(_MOST_CHAINS)), kept, len(runs))


def _draw(runs: Runs, kept: list[Array], count: int, ax: Axes) -> None:
    whole, settled = panels(ax, 2, 1)
    name = "log_likelihood" if "log_likelihood" in runs else "log_posterior"
    quantity = name.replace("_", " ")
    for run, length in enumerate(runs.lengths("draw")):
        step, style = 1 + length // _MOST_POINTS, dict(_OF_THE_OTHERS)
        label = "the other chains" if run == MOST_NAMED else None
        if run < MOST_NAMED:
            style = {"color": f"C{run}", "lw": 0.7, "alpha": 0.8}
            label = f"{literal(runs['run'][run])} (burn-in {runs['burn_in'][run]})"
            whole.axvline(kept[run][0], color=style["color"], ls="--", lw=1)
        rows = np.arange(0, length, step)
        whole.plot(rows, runs[name][run, rows], label=label, **style)
        rows = kept[run][::step]
        settled.plot(rows, runs[name][run, rows], **style)
    if latest := max(rows[0] for rows in kept):
        whole.axvspan(0, latest, color="0.5", alpha=0.12, lw=0, label="longest burn-in")
    settled.sharex(whole)
    for panel, label in ((whole, quantity), (settled, f"{quantity} after burn-in")):
        panel.set(xlabel="draw", ylabel=label)
        panel.ticklabel_format(useOffset=False)
        panel.grid(visible=True, alpha=0.4)
    say_if_more(whole, len(runs), count, "chains")
    legend_beside(whole)
