"""Summaries, comparisons, tables and plots."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mevid.evidence import comparison, summary
from mevid.evidence.options import Numbers, Options
from mevid.output import figures
from mevid.output.figures import PlotOptions, ranking
from mevid.output.text import report
from mevid.storage.datasets import (
    Dataset,
    to_runs,
    to_stored_runs,
)
from mevid.support.errors import MevidError, warn
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers
from mevid.workflows import export as exporting
from mevid.workflows import plot as plotting

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Summary(dict[str, Any]):
    """What `mevid show --json` gives. Printed, it is what `mevid show` says."""

    def __str__(self) -> str:
        return report.summary_report(self)


class Comparison(dict[str, Any]):
    """What `mevid compare --json` gives. Printed, it is what `mevid compare` says."""

    def __str__(self) -> str:
        return report.comparison_report(self)


def summarize(runs: Dataset) -> Summary:
    """Return the pooled result, its error, what to distrust, and where it came from.

    Args:
        runs: The Dataset.
    """
    return Summary(summary.summarize(to_runs(runs), Workers.up_to(None)))


def compare(
    *models: Dataset | Mapping[str, Dataset] | Sequence[Dataset],
    prior: Numbers | Mapping[str, float] | None = None,
    beta: float | None = None,
    burn_in: int | str | None = None,
    parameters: str | Iterable[str] | None = None,
    normalised: bool | None = None,
) -> Comparison:
    """Rank models by their Bayes factors and posterior probabilities.

    Args:
        models: A mapping from names to Datasets, a list of Datasets, or Datasets one after another.
        prior: The models' prior odds, in their order or by name. The default is equal odds.
        beta: Compare ODAT-SE models at this beta. The default is each at its own peak.
        burn_in: As for `compute`, for each model that is made of chains.
        parameters: Likewise. Each model takes those of the names that it has.
        normalised: Likewise.
    """
    given: Any = models[0] if len(models) == 1 and not isinstance(models[0], Dataset) else models
    named = (
        given if isinstance(given, Mapping) else {f"model {n}": m for n, m in enumerate(given, 1)}
    )
    if isinstance(prior, Mapping):
        if prior.keys() != named.keys():
            raise MevidError(f"prior must have the odds of just these models: {', '.join(named)}.")
        prior = [prior[name] for name in named]
    runs = {str(name): to_runs(model) for name, model in named.items()}
    options = Options(burn_in=burn_in, parameters=parameters, normalised=normalised)
    each = comparison.options_for_each(runs, options)
    return Comparison(comparison.compare(runs, prior, beta, each, Workers.up_to(None)))


def bayes_factor(a: Dataset, b: Dataset, log: bool = False, *, beta: float | None = None) -> float:
    """Return P(D|a) / P(D|b). Warns if either evidence is unreliable.

    Args:
        a: The model in the numerator.
        b: The model in the denominator.
        log: Whether to return the natural logarithm of the factor, which cannot overflow.
        beta: Compare ODAT-SE models at this beta. The default is each at its own peak.
    """
    rows = {row["name"]: row for row in compare({"a": a, "b": b}, beta=beta)["models"]}
    warn(
        f"The evidence of {name} is unreliable. {row['warnings'][0]}"
        for name, row in rows.items()
        if not row["reliable"]
    )
    difference = rows["a"]["log_evidence"] - rows["b"]["log_evidence"]
    with np.errstate(over="ignore"):
        return float(difference if log else np.exp(difference))


def export(runs: Dataset, path: AnyPath = "model_evidence.txt") -> None:
    """Write the text format of odatse_plt_model_evidence, or every variable as a CSV table.

    Args:
        runs: The Dataset.
        path: A name that ends in .csv gives the table, and any other the text. "-" stands for
            standard output.
    """
    exporting.export(to_stored_runs(runs), path, Workers.up_to(None))


def plot(
    runs: Dataset | Comparison,
    path: AnyPath | None = None,
    *,
    ax: "Axes | None" = None,
    kind: str = "evidence",
    auto_focus: bool = False,
    focus_factor: float = 0.5,
    refined: bool | None = None,
) -> "Axes":
    """Draw runs or a comparison, and return the axes; the first, if there are several panels.

    Args:
        runs: A Dataset, or what `compare` returned.
        path: A file to save the figure in. Its extension gives the format.
        ax: The axes to draw on. A plot of several panels divides their place. The default is a
            new figure.
        kind: "evidence" or "diagnostics" for runs with a ladder, and "trace" for chains.
        auto_focus: Whether to show only the region of the maximum.
        focus_factor: The width of that region, from 0 (tightest) to 1.
        refined: Whether to draw the refined curve too. The default is to do so where logs gave one.
    """
    if isinstance(runs, Comparison):
        draw, sources = ranking.drawing(runs), []
    else:
        given, options = to_runs(runs), PlotOptions(kind, auto_focus, focus_factor, refined)
        draw = plotting.prepare_drawing(given, options, Workers.up_to(None))
        sources = given.source_paths()
    ax = ax or (figures.pyplot_axes() if path is None else figures.new_axes())
    draw(ax)
    if path is not None:
        plotting.save_figure(path, partial(figures.encode_figure, ax), sources)
    return ax
