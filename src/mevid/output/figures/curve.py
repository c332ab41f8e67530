"""The curves that the plot of the evidence against beta shows."""

from functools import partial

import numpy as np

from mevid.evidence.computing import pool
from mevid.evidence.least_squares.over_runs import pooled_curve
from mevid.evidence.result import Result
from mevid.evidence.upstream_curve import UpstreamCurve, mean_curve
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.output.figures import Drawing, PlotOptions
from mevid.output.figures.curve_drawing import Refined, draw, plottable
from mevid.output.figures.style import MOST_RUNS
from mevid.support.errors import MevidError


def drawing(runs: Runs, options: PlotOptions) -> Drawing:
    """The refined curve is drawn by default where the logs gave one."""
    if runs.shared_ladder() is None:
        # Nothing is averaged across different betas, so each run has its own points.
        rows = zip(runs["beta"][:MOST_RUNS], runs["log_evidence"], strict=False)
        curves = [UpstreamCurve(beta, value, None) for beta, value in rows]
    else:
        curves = [mean_curve(runs)]
    curves = [shown for shown in map(plottable, curves) if len(shown.beta)]
    refined = options.refined
    if refined is None:
        refined = "integrated_beta" in runs or bool((runs["refined_method"] > Method.LADDER).any())
    bands = _refined_curves(pool(runs)) if refined and runs.kind.has_peak else []
    if not curves and not np.isinf(runs["log_z"]).any():
        raise MevidError("there is no finite evidence at any beta above 0, so nothing to plot.")
    focus = options.focus_factor if options.auto_focus else None
    return partial(draw, curves, bands, focus, not runs.kind.has_peak)


def _refined_curves(result: Result) -> list[Refined]:
    """The curve of the runs, and then that of the new evaluations if there are any."""
    if result.of_runs is None:
        return [curve_of(result)]
    alone = curve_of(result.of_runs)._replace(name="from the runs alone", colour="0.55")
    return [alone, curve_of(result)]


@np.errstate(all="ignore")
def curve_of(result: Result) -> Refined:
    """From the new evaluations if they gave the result, and otherwise from the runs."""
    if result.of_runs is not None:
        beta, value, error = (
            result.variables[f"integrated_{name}"] for name in ("beta", "log_evidence", "error")
        )
        return Refined(beta, value, error, _peak(result), result.reliable, "from new evaluations")
    runs = result.runs
    positive = runs["beta"][runs["beta"] > 0]
    beta = np.geomspace(positive.min(), positive.max(), 120 if len(runs) < 1000 else 40)
    beta = np.sort(np.append(beta, result.beta))
    return Refined(beta, *pooled_curve(result, beta), _peak(result), result.reliable)


def _peak(result: Result) -> tuple[float, float, float]:
    return result.beta, result.pooled.value, result.pooled.error
