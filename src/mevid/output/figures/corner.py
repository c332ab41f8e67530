"""The posterior of each parameter and of each pair, from the fit's weighted sample."""

import math
from functools import partial
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mevid.estimators.fit import summaries
from mevid.model.runs import Runs
from mevid.output.figures import Drawing, PlotOptions
from mevid.output.figures.style import wrapped_label
from mevid.output.text.formatting import quantity
from mevid.support.arrays import Array
from mevid.support.errors import MevidError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# More panels than these give would be too small to read.
_MOST_PARAMETERS = 12
_SHOWN = np.array([0.001, 0.999])
_CONTOURS = np.array([0.95, 0.68])
_BINS, _GRID, _LEAST_KERNEL_CELLS = 30, 48, 0.5
_PANEL_INCHES, _MARGIN_INCHES = 1.7, 1.5
# So many characters fit along a panel, and so many lines into the margin.
_LABEL_WIDTH, _LABEL_LINES = 20, 3


class _Fit(NamedTuple):
    names: list[str]
    sample: Array
    offsets: Array
    """Each draw less the mean of its mode."""
    weights: Array
    mean: Array
    sd: Array
    best: Array
    remark: str


def drawing(runs: Runs, options: PlotOptions) -> Drawing:
    if "fit_sample" not in runs or not (runs["fit_sd"] > 0).any():
        raise MevidError(
            "these runs hold no positions that vary, so they have no corner plot. For ODAT-SE, "
            "ingest the run folders in place of fx.txt."
        )
    varying = np.flatnonzero(runs["fit_sd"] > 0)
    shown = varying[:_MOST_PARAMETERS]
    remarks = ["contours: 68% and 95%"]
    if len(varying) > len(shown):
        remarks.append(f"the first {len(shown)} of {len(varying)} parameters")
    fit = _Fit(
        [wrapped_label(name, _LABEL_WIDTH, _LABEL_LINES) for name in runs["fit_parameter"][shown]],
        runs["fit_sample"][:, shown],
        (runs["fit_sample"] - runs["fit_mode_mean"][runs["fit_draw_mode"]])[:, shown],
        runs["fit_draw_weight"],
        runs["fit_mean"][shown],
        runs["fit_sd"][shown],
        runs["fit_best"][shown],
        "\n".join(remarks),
    )
    return partial(_draw, fit)


def _draw(fit: _Fit, ax: Axes) -> None:
    count, figure = len(fit.names), ax.figure
    if len(figure.axes) == 1:
        side = max(_MARGIN_INCHES + 0.3 + _PANEL_INCHES * count, 4.5)
        figure.figure.set_size_inches(side, side)
        edge = _MARGIN_INCHES / side
        figure.figure.subplots_adjust(edge, edge, 1 - 0.3 / side, 1 - 0.6 / side)
    place = ax.get_subplotspec() or figure.add_gridspec()[0]
    grid = place.subgridspec(count, count, wspace=0.08, hspace=0.08)
    ax.set_subplotspec(grid[0, 0])
    lower, upper = summaries.quantiles(fit.sample, fit.weights, _SHOWN)
    margin = np.maximum(0.1 * np.maximum(upper - lower, fit.sd), _BINS * np.spacing(abs(upper)))
    ranges = np.column_stack([lower - margin, upper + margin])
    for column, row in combinations_with_replacement(range(count), 2):
        panel = figure.add_subplot(grid[row, column]) if row else ax
        if row == column:
            _draw_one(panel, fit, row, ranges[row])
        else:
            _draw_pair(panel, fit, [column, row], ranges[[column, row]])
        _label(panel, fit.names, row, column)
    figure.align_labels()
    if count > 1:
        corner = figure.add_subplot(grid[0, -1])
        corner.plot([], [], "+", color="C3", label="best point")
        corner.legend(title=fit.remark, loc="upper right", fontsize="small", title_fontsize="small")
        corner.set_axis_off()
    else:
        ax.set_xlabel(f"{fit.names[0]}\n(red line: best point)")


def _draw_one(panel: Axes, fit: _Fit, index: int, ends: Array) -> None:
    heights, edges = np.histogram(fit.sample[:, index], _BINS, tuple(ends), weights=fit.weights)
    panel.stairs(heights, edges, fill=True, color="C0", alpha=0.6)
    panel.axvline(fit.best[index], color="C3", lw=1)
    value = quantity(fit.mean[index], fit.sd[index]).replace("+/-", "±")
    panel.set_title(value, fontsize="small")
    panel.set(xlim=tuple(ends), yticks=[])


def _draw_pair(panel: Axes, fit: _Fit, pair: list[int], ends: Array) -> None:
    centres = np.linspace(ends[:, 0], ends[:, 1], _GRID)
    # The kernel has the shape of the modes, and the points are drawn in by as much as it spreads
    # them, so that the contours keep their size. Its width is by Scott's rule.
    # Lengths are in cells, whatever the size of the parameters.
    cell, width = np.diff(ends).ravel() / (_GRID - 1), float(fit.weights @ fit.weights) ** (1 / 6)
    offsets, mean = fit.offsets[:, pair] / cell, fit.mean[pair]
    points = (fit.sample[:, pair] - mean) / cell - (1 - math.sqrt(1 - width**2)) * offsets
    covariance = summaries.covariance(offsets, fit.weights) * width**2
    kernel = np.linalg.inv(np.linalg.cholesky(covariance + _LEAST_KERNEL_CELLS**2 * np.eye(2)))
    grid = np.stack(np.meshgrid(*((centres - mean) / cell).T), axis=-1).reshape(-1, 2)
    at, of = ((one @ kernel.T).astype(np.float32) for one in (grid, points))
    exponent = at @ of.T - np.square(at).sum(axis=1)[:, None] / 2 - np.square(of).sum(axis=1) / 2
    density = np.exp(exponent.clip(-60)) @ fit.weights.astype(np.float32)
    ordered = np.sort(density)[::-1].astype(float)
    levels = ordered[ordered.cumsum().searchsorted(_CONTOURS * ordered.sum())]
    levels = np.unique(np.append(levels, 2 * ordered[0]))
    shades = ["#a9cce8", "#3f8cc4"][-len(levels) + 1 :]
    panel.contourf(*centres.T, density.reshape(_GRID, _GRID), levels, colors=shades)
    panel.plot(*fit.best[pair], "+", color="C3")
    panel.set(xlim=tuple(ends[0]), ylim=tuple(ends[1]))


def _label(panel: Axes, names: list[str], row: int, column: int) -> None:
    is_bottom, is_left = row == len(names) - 1, column == 0 and row > 0
    panel.locator_params(nbins=3)
    for axis in (panel.xaxis, panel.yaxis):
        # An offset or a factor would be printed where the next panel is.
        low, high = axis.get_view_interval()
        digits = max(6, 3 + math.ceil(math.log10(max(-low, high) / (high - low))))
        axis.set_major_formatter(f"{{x:.{digits}g}}")
    panel.tick_params(labelbottom=is_bottom, labelleft=is_left, labelsize="small")
    panel.tick_params(axis="x", labelrotation=45)
    panel.set(xlabel=names[column] * is_bottom, ylabel=names[row] * is_left)
