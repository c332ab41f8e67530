"""The Python functions. They take and return plain Datasets, and never change their arguments."""

import os
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from mevid import evidence
from mevid.evidence import comparison, summary, variances
from mevid.evidence.options import Numbers
from mevid.model.runs import Runs
from mevid.output import figures, text
from mevid.output.figures import ranking
from mevid.output.text import report
from mevid.readers import arrays, collection
from mevid.readers.options import ReadOptions
from mevid.storage import archive, datasets
from mevid.storage.datasets import DataArray, Dataset
from mevid.support.arrays import Array
from mevid.support.errors import MevidError, MevidWarning
from mevid.support.files import check_outputs, exclusively, write_all
from mevid.support.paths import AnyPath
from mevid.support.text import printable, storable
from mevid.support.threads import Workers, allowed_jobs
from mevid.workflows import verification

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Metadata = Mapping[str, object] | None


class Summary(dict[str, Any]):
    """What `mevid show --json` gives. Printed, it is what `mevid show` says."""

    def __str__(self) -> str:
        return report.summary_report(self)


class Comparison(dict[str, Any]):
    """What `mevid compare --json` gives. Printed, it is what `mevid compare` says."""

    def __str__(self) -> str:
        return report.comparison_report(self)


def ingest(
    paths: AnyPath | Iterable[AnyPath],
    attrs: Metadata = None,
    *,
    run_attrs: Metadata = None,
    append_to: Dataset | None = None,
    likelihood_column: str | None = None,
    prior_column: str | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Dataset:
    """Read the runs of one model: fx.txt files, ODAT-SE folders, sequince results or MCMC logs.

    `attrs` describe the dataset, and `run_attrs` just these runs. `executor` does the reading in
    place of `jobs` local threads.
    """
    names = [
        os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]
    parts = collection.gather(names, ReadOptions(likelihood_column, prior_column), jobs, executor)
    onto = None if append_to is None else datasets.to_stored_runs(append_to)
    runs, notes = collection.merge(parts, attrs, run_attrs, onto=onto)
    _warn(notes)
    return datasets.to_dataset(runs)


def from_smc(
    betas: ArrayLike,
    log_incremental_weights: Iterable[ArrayLike],
    ancestors: Iterable[ArrayLike | None] | None = None,
    *,
    resampling_scheme: str | None = None,
    label: str = "smc",
    attrs: Metadata = None,
) -> Dataset:
    """A tempered run from any SMC sampler, whose particles start with equal weights.

    Step t multiplies each weight by exp(log_incremental_weights[t]) to reach betas[t]; `betas`
    may also begin with the starting 0. ancestors[t] are the indices that resampling then drew, or
    None if it was skipped. With no `ancestors` at all, every step is taken to have resampled.
    """
    return _labelled(
        arrays.from_smc(betas, log_incremental_weights, ancestors, resampling_scheme), label, attrs
    )


def from_chain(
    log_likelihood: ArrayLike,
    log_prior: ArrayLike | None = None,
    samples: ArrayLike | Mapping[str, ArrayLike] | None = None,
    *,
    names: Sequence[str] | None = None,
    weights: ArrayLike | None = None,
    label: str = "chain",
    attrs: Metadata = None,
) -> Dataset:
    """One MCMC chain. `samples` is (draw, parameter), or maps names to columns."""
    return _labelled(
        arrays.from_chain(log_likelihood, log_prior, samples, names, weights), label, attrs
    )


def compute(
    runs: Dataset,
    ndata: Numbers | None = None,
    weight: Numbers | None = None,
    volume: float | None = None,
    *,
    burn_in: int | str | None = None,
    parameters: str | Iterable[str] | None = None,
    jobs: int | None = None,
) -> Dataset:
    """A new Dataset with the evidence, its errors and the pooled result.

    ODAT-SE runs need `ndata`, the number of data points in each dataset. For chains, `burn_in`
    is a number of rows or a text such as "10%", and `parameters` names such as ["a", "log:b"].
    """
    options = evidence.Options(ndata, weight, volume, burn_in, parameters)
    computed, _ = evidence.compute(datasets.to_runs(runs), options, Workers(allowed_jobs(jobs)))
    return datasets.with_user_part(computed, runs)


def save(runs: Dataset, path: AnyPath) -> None:
    """Write a netCDF-4 archive. The file is replaced in one step, or left as it was."""
    stored = evidence.refresh_results(datasets.to_stored_runs(runs))
    check_outputs([path], stored.source_paths())
    with exclusively(path):
        archive.write(stored, path)


def load(path: AnyPath) -> Dataset:
    """Read an archive into memory, leaving the file closed. Warns if it has been changed."""
    content = archive.read(path)
    _warn([] if content.is_intact else [f"{path}: {archive.CHANGED}."])
    return datasets.to_dataset(content.runs)


def verify(path: AnyPath, *, sources: bool = False) -> list[str]:
    """What is wrong with an archive, as `mevid verify` finds it; empty if nothing is."""
    return verification.verify(path, sources, Workers(allowed_jobs(None)))[1]


def export(runs: Dataset, path: AnyPath = "model_evidence.txt") -> None:
    """Write the documented text, "-" being standard output; or, for a .csv name, every variable."""
    if os.fspath(path) == "-":
        sys.stdout.write(text.as_text(datasets.to_runs(runs)))
    else:
        text.export(datasets.to_stored_runs(runs), path)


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
    """Draw runs or a comparison on `ax` or a new figure, and save it if given a `path`.

    A plot of several panels divides the place of `ax`, and returns the first.
    """
    if isinstance(runs, Comparison):
        draw, sources = ranking.drawing(runs), []
    else:
        given = datasets.to_runs(runs)
        draw, sources = (
            figures.drawing(given, kind, auto_focus, focus_factor, refined),
            given.source_paths(),
        )
    ax = ax or (figures.pyplot_axes() if path is None else figures.new_axes())
    draw(ax)
    if path is not None:
        name = figures.with_extension(path)
        check_outputs([name], sources)
        write_all({name: figures.encode_figure(ax, name)})
    return ax


def summarize(runs: Dataset) -> Summary:
    """The pooled result, its error, what to distrust, and where it came from."""
    return Summary(summary.summarize(datasets.to_runs(runs)))


def compare(
    *models: Dataset | Mapping[str, Dataset] | Sequence[Dataset],
    prior: Numbers | Mapping[str, float] | None = None,
    beta: float | None = None,
) -> Comparison:
    """Rank models, given as a mapping from their names, or one after another.

    `prior` holds their prior odds. ODAT-SE models are each taken at their peak, or at `beta`.
    """
    given: Any = models[0] if len(models) == 1 and not isinstance(models[0], Dataset) else models
    named = (
        given if isinstance(given, Mapping) else {f"model {n}": m for n, m in enumerate(given, 1)}
    )
    if isinstance(prior, Mapping):
        if prior.keys() != named.keys():
            raise MevidError(f"prior must have the odds of just these models: {', '.join(named)}.")
        prior = [prior[name] for name in named]
    runs = {str(name): datasets.to_runs(model) for name, model in named.items()}
    return Comparison(comparison.compare(runs, prior, beta))


def bayes_factor(a: Dataset, b: Dataset, log: bool = False, *, beta: float | None = None) -> float:
    """P(D|a) / P(D|b), or its logarithm. Warns if either estimate is unreliable."""
    rows = {row["name"]: row for row in compare({"a": a, "b": b}, beta=beta)["models"]}
    _warn(
        f"The evidence of {name} is unreliable. {row['warnings'][0]}"
        for name, row in rows.items()
        if not row["reliable"]
    )
    difference = rows["a"]["log_evidence"] - rows["b"]["log_evidence"]
    with np.errstate(over="ignore"):
        return float(difference if log else np.exp(difference))


def log_evidence_variance(
    runs: Dataset, method: str = "incremental", lag: int | None = None
) -> DataArray:
    """Each run's own estimate of Var(log Z) at its last step; a scalar for a single run.

    `method` is "incremental", "lee-whiteley" or, with a `lag`, "fixed-lag-lee-whiteley". The
    value can be negative. Raises ValueError if a run breaks the method's conditions.
    """
    given = datasets.to_runs(runs)
    return _by_run(given, variances.variance(given, method, lag), f"{method} variance of log Z")


def log_evidence_error(
    runs: Dataset, method: str = "incremental", lag: int | None = None
) -> DataArray:
    """The square root of `log_evidence_variance`. Raises ValueError where that is negative."""
    given = datasets.to_runs(runs)
    error = variances.standard_error(given, variances.variance(given, method, lag))
    return _by_run(given, error, f"{method} standard error of log Z")


def _by_run(runs: Runs, values: Array, long_name: str) -> DataArray:
    return DataArray(values, {"run": runs["run"]}, "run", attrs={"long_name": long_name}).squeeze()


def _labelled(run: Runs, label: str, attrs: Metadata) -> Dataset:
    return datasets.to_dataset(collection.merge([run], attrs).runs.updated(run=[storable(label)]))


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(printable(message), MevidWarning, stacklevel=3)
