"""Summaries, comparisons, tables and plots."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mevid.evidence import comparison, summary
from mevid.evidence.computing import current_runs
from mevid.evidence.options import Numbers, Options
from mevid.evidence.result import Result
from mevid.model.runs import Runs
from mevid.output import figures
from mevid.output.figures import PlotOptions
from mevid.output.text import paper_table, report
from mevid.output.text.comparison_report import comparison_report
from mevid.readers.options import ReadOptions
from mevid.storage.arviz_tree import DataTree, to_tree
from mevid.storage.datasets import (
    Dataset,
    to_runs,
    to_stored_runs,
)
from mevid.support.errors import MevidError, warn
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers
from mevid.workflows import compare as comparing
from mevid.workflows import export as exporting
from mevid.workflows import plot as plotting
from mevid.workflows.methods import describe_methods

if TYPE_CHECKING:
    # It is quoted where it is used, or else `inspect.signature` would look for it and fail.
    from matplotlib.axes import Axes


Model = Dataset | AnyPath
_ONE_MODEL = (Dataset, str, os.PathLike)


class Summary(dict[str, Any]):
    """What `mevid show --json` gives. Printed, it is what `mevid show` says."""

    def __str__(self) -> str:
        return report.summary_report(self)


class Comparison(dict[str, Any]):
    """What `mevid compare --json` gives. Printed, it is what `mevid compare` says."""

    _results: Mapping[str, Result]

    def __str__(self) -> str:
        return comparison_report(self)


def summarize(runs: Dataset) -> Summary:
    """Return the pooled result, its error, what to distrust, and where it came from.

    Args:
        runs: The Dataset.
    """
    return Summary(summary.summarize(to_runs(runs), Workers.up_to(None)))


def methods(runs: Dataset) -> str:
    """Return a paragraph that says how the evidence was found, with its references.

    Args:
        runs: The Dataset.
    """
    return describe_methods(to_runs(runs), Workers.up_to(None))


def to_arviz(runs: Dataset) -> DataTree:
    """Return the posterior as the `xarray.DataTree` that ArviZ takes. Warns if it is unreliable.

    The group `posterior` has one chain of equally weighted draws. They are resampled, so their
    effective number is that in the group's attributes, and not what ArviZ would estimate.

    Args:
        runs: The Dataset.
    """
    current = current_runs(to_runs(runs), Workers.up_to(None))
    tree = to_tree(current)
    if not current["fit_reliable"]:
        warn(["The fitted parameters are unreliable. `mevid.summarize` says why."])
    return tree


def compare(
    *models: Model | Mapping[str, Model] | Sequence[Model],
    ndata: Numbers | None = None,
    weight: Numbers | None = None,
    prior: Numbers | Mapping[str, float] | None = None,
    beta: float | None = None,
    burn_in: int | str | None = None,
    parameters: str | Iterable[str] | None = None,
    normalised: bool | None = None,
    volume: float | None = None,
    objective: str | None = None,
) -> Comparison:
    """Rank models by their Bayes factors and posterior probabilities.

    Args:
        models: A mapping from names to Datasets, a list of Datasets, or Datasets one after another.
            A path can stand for a Dataset: an archive, a source, or a folder of runs.
        ndata: As for `compute`, for each ODAT-SE model.
        weight: Likewise.
        prior: The models' prior odds, in their order or by name. The default is equal odds.
        beta: Compare ODAT-SE models at this beta. The default is each at its own peak.
        burn_in: As for `compute`, for each model that is made of chains.
        parameters: Likewise. Each model takes those of the names that it has.
        normalised: Likewise.
        volume: As for `compute`, for every model that takes one.
        objective: As for `compute`, for each ODAT-SE model.
    """
    given: Any = models[0] if len(models) == 1 and not isinstance(models[0], _ONE_MODEL) else models
    named = (
        given if isinstance(given, Mapping) else {f"model {n}": m for n, m in enumerate(given, 1)}
    )
    if isinstance(prior, Mapping):
        if prior.keys() != named.keys():
            raise MevidError(f"prior must have the odds of just these models: {', '.join(named)}.")
        prior = [prior[name] for name in named]
    workers = Workers.up_to(None)
    runs = {str(name): _runs_of(model, workers) for name, model in named.items()}
    options = Options(ndata, weight, volume, burn_in, parameters, normalised, objective)
    each = comparison.options_for_each(runs, options)
    results = comparison.results_of(runs, beta, each, workers)
    compared = Comparison(comparison.compare(results, prior))
    compared._results = results
    return compared


def _runs_of(model: Model, workers: Workers) -> Runs:
    if isinstance(model, str | os.PathLike):
        return comparing.load_model([os.fspath(model)], ReadOptions(), workers)
    return to_runs(model)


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


def export(runs: Dataset | Comparison, path: AnyPath = "model_evidence.txt") -> None:
    """Write the text format of odatse_plt_model_evidence, or a table.

    Args:
        runs: A Dataset, or what `compare` returned.
        path: For a Dataset, .txt gives the text, .csv every variable, and .md or .tex tables of
            the results. "-" stands for standard output. A comparison takes .csv, .md or .tex.
    """
    if isinstance(runs, Comparison):
        exporting.save_tables([paper_table.of_comparison(runs)], path, _sources_of(runs))
    else:
        exporting.export(to_stored_runs(runs), path, Workers.up_to(None))


def _sources_of(compared: Comparison) -> list[str]:
    return [path for result in compared._results.values() for path in result.runs.source_paths()]


def plot(
    runs: Dataset | Comparison,
    path: AnyPath | None = None,
    *,
    ax: "Axes | None" = None,  # noqa: UP037
    kind: str = "evidence",
    auto_focus: bool = False,
    focus_factor: float = 0.5,
    refined: bool | None = None,
) -> "Axes":  # noqa: UP037
    """Draw runs or a comparison, and return the axes; the first, if there are several panels.

    Args:
        runs: A Dataset, or what `compare` returned.
        path: A file to save the figure in. Its extension gives the format.
        ax: The axes to draw on. A plot of several panels divides their place. The default is a
            new figure.
        kind: "evidence" or "diagnostics" for runs with a ladder, "trace" for chains, and
            "corner" for the fitted parameters. For a comparison, "ranking" or "curves".
        auto_focus: Whether to show only the region of the maximum.
        focus_factor: The width of that region, from 0 (tightest) to 1.
        refined: Whether to draw the refined curve too. The default is to do so where logs gave one.
    """
    if isinstance(runs, Comparison):
        draw, sources = comparing.drawing_of(runs, runs._results, kind), _sources_of(runs)
    else:
        given, options = to_runs(runs), PlotOptions(kind, auto_focus, focus_factor, refined)
        draw = plotting.prepare_drawing(given, options, Workers.up_to(None))
        sources = given.source_paths()
    ax = ax or (figures.pyplot_axes() if path is None else figures.new_axes())
    draw(ax)
    if path is not None:
        plotting.save_figure(path, partial(figures.encode_figure, ax), sources)
    return ax
