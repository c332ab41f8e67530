"""Errors, families and acceptance along the ladder, and the fixed-lag error against its lag."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from mevid.model.runs import Runs
from mevid.output.figures import Drawing, PlotOptions
from mevid.output.figures.style import (
    MOST_NAMED,
    beta_axis,
    legend_beside,
    literal,
    log_ticks,
    panels,
    say_if_more,
)
from mevid.support.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_LINE_STYLES = ("-", "--", ":")


def drawing(runs: Runs, options: PlotOptions) -> Drawing:
    return partial(_draw, runs.select("run", slice(MOST_NAMED)), len(runs))


@np.errstate(invalid="ignore")
def _draw(runs: Runs, count: int, ax: Axes) -> None:
    """A colour stands for a run, and the style of a line for a method."""
    errors, families, acceptance, last = panels(ax, 2, 2)
    by_method = {
        "error of the best estimate": runs["log_evidence_refined_error"],
        "error from the weights": np.sqrt(runs.optional("variance_incremental")),
        "error from the ancestors": np.sqrt(runs.optional("variance_lee_whiteley")),
    }
    _panel(errors, runs, list(by_method.values()), "standard error of log evidence")
    _panel(families, runs, [runs.optional("initial_family_ess")], "effective number of ancestors")
    _panel(acceptance, runs, [runs.optional("acceptance")], "acceptance ratio", is_log=False)
    acceptance.set_ylim(0, 1.02)
    if "effective_points" in runs:
        _panel(last, runs, [runs["effective_points"]], "effective number of proposals")
    else:
        _lag_panel(last, runs)
    say_if_more(errors, len(runs), count, "runs")
    for run, label in enumerate(runs["run"]):
        errors.plot([], [], color=f"C{run}", label=literal(label))
    for (label, values), style in zip(by_method.items(), _LINE_STYLES, strict=True):
        if np.isfinite(values).any():
            errors.plot([], [], style, color="0.3", label=label)
    if np.isfinite(beta := float(runs["pooled_beta"])):
        errors.plot([], [], color="0.6", lw=3, label=f"chosen β = {beta:.3g}")
    legend_beside(families, entries_of=errors)


def _panel(ax: Axes, runs: Runs, series: list[Array], label: str, is_log: bool = True) -> None:
    ax.set_ylabel(label)
    beta = np.where(runs["beta"] > 0, runs["beta"], np.nan)
    series = [np.where(values > 1e-7, values, np.nan) if is_log else values for values in series]
    if not np.isfinite(series + beta).any():
        _say_missing(ax, "not in these runs' files")
        return
    beta_axis(ax)
    if is_log:
        ax.set_yscale("log")
        log_ticks(ax.yaxis)
    ax.axvline(float(runs["pooled_beta"]), color="0.6", lw=3, alpha=0.6)
    for values, style in zip(series, _LINE_STYLES, strict=False):
        for run in range(len(runs)):
            ax.plot(beta[run], values[run], style, color=f"C{run}", lw=1, marker=".", ms=2)


def _lag_panel(ax: Axes, runs: Runs) -> None:
    ax.set_ylabel("fixed-lag standard error")
    variance = runs.optional("variance_fixed_lag")
    if not np.isfinite(variance).any():
        _say_missing(ax, "the parents of each resampling\nare not in these runs' files")
        return
    # A negative variance is drawn as a negative error, so that it is seen.
    ax.plot((np.sign(variance) * np.sqrt(np.abs(variance))).T, ".-", lw=1, ms=3)
    ax.set_xlabel("lag (resampling events)")
    ax.locator_params(axis="x", integer=True)
    ax.grid(visible=True, alpha=0.4)


def _say_missing(ax: Axes, words: str) -> None:
    ax.text(0.5, 0.5, words, ha="center", va="center", color="0.4", transform=ax.transAxes)
    ax.set(xticks=[], yticks=[])
