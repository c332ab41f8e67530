"""The evidence of nested sampling against prior mass: where it lies, and how it adds up."""

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mevid.evidence.nested.points import Points, points_of
from mevid.model.runs import Runs
from mevid.output.figures import Drawing, PlotOptions
from mevid.output.figures.style import (
    MOST_NAMED,
    evidence_label,
    legend_beside,
    panels,
    run_labels,
    say_if_more,
)
from mevid.support.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BINS = 60
# The lower panel shows this much of the climb in log Z, which begins far below.
_CLIMB = 8


class _Curve(NamedTuple):
    label: str
    edges: Array
    """log X, falling"""
    shares: Array
    """The share of Z between the edges."""
    log_z: float
    stop: float
    """log X where the sampler stopped."""


def drawing(runs: Runs, options: PlotOptions) -> Drawing:
    shown = runs.select("run", slice(MOST_NAMED))
    curves = list(map(_curve, run_labels(shown), points_of(shown), strict=True))
    result = (runs[f"pooled_{name}"].item() for name in ("log_evidence", "error"))
    return partial(_draw, curves, len(runs), *result)


def _curve(label: str, points: Points) -> _Curve:
    integral = points.integral()
    # The mass above a point is that of all later ones, whatever way the sampler shared it out.
    log_mass = np.logaddexp.accumulate(integral.log_masses[::-1])[::-1]
    shares, edges = np.histogram(log_mass, _BINS, weights=integral.shares)
    stop = log_mass[-len(points.last_live())]
    return _Curve(label, edges[::-1], shares[::-1], integral.log_z, stop)


def _draw(curves: list[_Curve], count: int, value: float, error: float, ax: Axes) -> None:
    density, total = panels(ax, 2, 1)
    total.sharex(density)
    for number, (label, edges, shares, log_z, stop) in enumerate(curves):
        colour = f"C{number}"
        density.stairs(shares / -np.diff(edges), edges, color=colour, label=label)
        with np.errstate(divide="ignore"):
            total.plot(edges[1:], np.maximum(np.log(shares.cumsum()), -2 * _CLIMB) + log_z, colour)
        for panel in (density, total):
            panel.axvline(stop, color=colour, ls=":", lw=1)
    density.plot([], [], "k:", lw=1, label="where the run stopped")
    shade: dict[str, Any] = {"color": "0.5", "alpha": 0.25, "lw": 0}
    total.axhspan(value - error, value + error, **shade)
    density.fill([], [], label=f"log evidence {evidence_label(value, error)}", **shade)
    say_if_more(density, len(curves), count, "runs")
    density.set(ylabel="evidence share per unit of log X")
    density.set_xlim(0, min(curve.edges[-1] for curve in curves))
    highest = max(value + error, *(curve.log_z for curve in curves))
    total.set(ylabel="log evidence so far", ylim=(value - _CLIMB, highest + 1))
    for panel in (density, total):
        panel.set(xlabel="log of the prior mass X inside the likelihood contour")
        panel.ticklabel_format(useOffset=False)
        panel.grid(visible=True, alpha=0.4)
    legend_beside(density)
