"""Errors, families and acceptance along the ladder, and the fixed-lag error against its lag."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from mevid.model.runs import Runs
from mevid.output.figures import Drawing, PlotOptions
from mevid.output.figures.style import MOST_RUNS, beta_axis, log_ticks, panels
from mevid.support.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def drawing(runs: Runs, options: PlotOptions) -> Drawing:
    return partial(_draw, runs.select("run", slice(MOST_RUNS)), len(runs))


@np.errstate(invalid="ignore")
def _draw(runs: Runs, count: int, ax: "Axes") -> None:
    errors, families, acceptance, last = panels(ax, 2, 2)
    beta = np.where(runs["beta"] > 0, runs["beta"], np.nan)
    by_method = {
        "refined": runs["log_evidence_refined_error"],
        "incremental": np.sqrt(runs.optional("variance_incremental")),
        "Lee-Whiteley": np.sqrt(runs.optional("variance_lee_whiteley")),
    }
    _panel(errors, beta, by_method, "standard error of log evidence", is_log=True)
    _panel(families, beta, {"": runs.optional("initial_family_ess")}, "family ESS", is_log=True)
    _panel(acceptance, beta, {"": runs.optional("acceptance")}, "acceptance ratio", is_log=False)
    acceptance.set_ylim(0, 1.02)
    if "effective_points" in runs:
        _panel(
            last, beta, {"": runs["effective_points"]}, "effective number of proposals", is_log=True
        )
    else:
        _lag_panel(last, runs)
    if count > len(runs):
        errors.set_title(f"the first {len(runs)} of {count} runs", loc="left", fontsize="medium")


def _panel(ax: "Axes", beta: Array, series: dict[str, Array], label: str, is_log: bool) -> None:
    ax.set_ylabel(label)
    series = {name: np.where(v > 1e-7, v, np.nan) if is_log else v for name, v in series.items()}
    shown = {name: values for name, values in series.items() if np.isfinite(values + beta).any()}
    if not shown:
        _say_missing(ax, "not in these runs' files")
        return
    beta_axis(ax)
    if is_log:
        ax.set_yscale("log")
        log_ticks(ax.yaxis)
    for index, (name, values) in enumerate(shown.items()):
        lines = ax.plot(beta.T, values.T, ".-", color=f"C{index}", lw=1, ms=3)
        lines[0].set_label(name)
    if any(shown):
        ax.legend()


def _lag_panel(ax: "Axes", runs: Runs) -> None:
    ax.set_ylabel("fixed-lag standard error")
    variance = runs.optional("variance_fixed_lag")
    if not np.isfinite(variance).any():
        _say_missing(ax, "the parents of each resampling\nare not in these runs' files")
        return
    # A negative variance is drawn as a negative error, so that it is seen.
    ax.plot((np.sign(variance) * np.sqrt(np.abs(variance))).T, ".-", color="C0", lw=1, ms=3)
    ax.set_xlabel("lag (resampling events)")
    ax.locator_params(axis="x", integer=True)
    ax.grid(visible=True, alpha=0.4)


def _say_missing(ax: "Axes", words: str) -> None:
    ax.text(0.5, 0.5, words, ha="center", va="center", color="0.4", transform=ax.transAxes)
    ax.set(xticks=[], yticks=[])
