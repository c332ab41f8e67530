"""The Python functions. They take and return plain Datasets, and never change their arguments."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from mevid.evidence import comparison, computing, summary, variances
from mevid.evidence.options import Numbers, Options
from mevid.evidence.request import Request, check_numbers
from mevid.model.runs import Runs
from mevid.model.schema import DIGEST_ATTR
from mevid.output import figures
from mevid.output.figures import PlotOptions, ranking
from mevid.output.text import report
from mevid.readers.chains import arrays as chain_arrays
from mevid.readers.chains import arviz
from mevid.readers.collection.metadata import Metadata
from mevid.readers.options import ReadOptions
from mevid.readers.smc import arrays as smc_arrays
from mevid.storage.datasets import (
    DataArray,
    Dataset,
    to_dataset,
    to_runs,
    to_stored_runs,
    with_user_part,
)
from mevid.support.arrays import Array
from mevid.support.errors import MevidError, warn
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers
from mevid.workflows import archives, evaluation
from mevid.workflows import export as exporting
from mevid.workflows import ingest as ingesting
from mevid.workflows import integrate as integrating
from mevid.workflows import plot as plotting
from mevid.workflows import verify as verifying
from mevid.workflows.protection import Origin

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


def ingest(
    paths: AnyPath | Iterable[AnyPath],
    attrs: Mapping[str, object] | None = None,
    *,
    run_attrs: Mapping[str, object] | None = None,
    append_to: Dataset | None = None,
    likelihood_column: str | None = None,
    prior_column: str | None = None,
    posterior_column: str | None = None,
    exchangeable: str | Iterable[Iterable[str]] | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Dataset:
    """Read the runs of one model into a Dataset. Warns of anything that was left out.

    Args:
        paths: One or more fx.txt files, ODAT-SE run folders, sequince results, MCMC logs, or
            files of emcee, ArviZ, CmdStan, Cobaya or GetDist.
        attrs: Metadata for the whole Dataset, which is stored as text.
        run_attrs: Metadata for just these runs. Each entry becomes a variable on `run`.
        append_to: A Dataset whose runs come first in the result, without their evidence.
        likelihood_column: The name of a chain's log likelihood, if mevid does not know it.
        prior_column: The name of a chain's log prior, if mevid does not know it.
        posterior_column: The name of a chain's log posterior, to use in place of either or both.
        exchangeable: Groups of an ODAT-SE run's parameters that can swap places without changing
            f, such as [["a1", "b1"], ["a2", "b2"]]; or "none" to say that there are none.
        jobs: The most cores to use. The default is all that this process may use.
        executor: Does the reading in place of local threads, for instance on a dask cluster.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    runs = ingesting.ingest(
        [os.fspath(path) for path in given],
        ReadOptions(likelihood_column, prior_column, posterior_column).check(),
        Metadata.check(attrs, run_attrs),
        Options(exchangeable=exchangeable),
        Workers.up_to(jobs),
        executor,
        None if append_to is None else to_stored_runs(append_to),
    )
    return _with_origin(to_dataset(runs), Origin() if append_to is None else _origin_of(append_to))


def from_smc(
    betas: ArrayLike,
    log_incremental_weights: Iterable[ArrayLike],
    ancestors: Iterable[ArrayLike | None] | None = None,
    *,
    resampling_scheme: str | None = None,
    label: str = "smc",
    attrs: Mapping[str, object] | None = None,
) -> Dataset:
    """Make a Dataset of one tempered run of any SMC sampler that starts with equal weights.

    Args:
        betas: The power of the likelihood after each step. It may also begin with the starting 0.
        log_incremental_weights: For each step, the log of the factor by which it multiplied each
            particle's weight.
        ancestors: For each step, the indices that resampling then drew, or None if it was
            skipped. If this is left out, every step is taken to have resampled.
        resampling_scheme: Its name. The Lee-Whiteley variances assume "multinomial".
        label: The run's label on the dimension `run`.
        attrs: Metadata for the Dataset, which is stored as text.
    """
    run = smc_arrays.read(betas, log_incremental_weights, ancestors, resampling_scheme)
    return to_dataset(ingesting.label_runs(run, label, Metadata.check(attrs)))


def from_chain(
    log_likelihood: ArrayLike | None = None,
    log_prior: ArrayLike | None = None,
    samples: ArrayLike | Mapping[str, ArrayLike] | None = None,
    *,
    log_posterior: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    weights: ArrayLike | None = None,
    label: str = "chain",
    attrs: Mapping[str, object] | None = None,
) -> Dataset:
    """Make a Dataset of MCMC chains. Arrays are on (draw) for one chain, or on (chain, draw).

    Args:
        log_likelihood: Its value at each draw, with all of its constants. Any axes after (chain,
            draw) hold its terms, which are summed.
        log_prior: The normalised log prior density at each draw, or one number if it is flat.
        samples: The draws, as an array with the parameters on a further axis, or as a mapping from
            names to their draws.
        log_posterior: The sum of the two, in place of either or both. The result is unreliable
            until `compute` is told that it is `normalised`.
        names: The names of an array's parameters. The default is x1, x2 and so on.
        weights: How much each draw counts. The default is once.
        label: The label on the dimension `run`. Several chains are numbered after it, from 0.
        attrs: Metadata for the Dataset, which is stored as text.
    """
    runs = chain_arrays.read(log_likelihood, log_prior, log_posterior, samples, names, weights)
    return to_dataset(ingesting.label_runs(runs, label, Metadata.check(attrs)))


def from_arviz(
    data: object,
    *,
    likelihood_column: str | None = None,
    prior_column: str | None = None,
    posterior_column: str | None = None,
    label: str = "chain",
    attrs: Mapping[str, object] | None = None,
) -> Dataset:
    """Make a Dataset of what PyMC, NumPyro, Stan or emcee gave, as `ingest` would of its file.

    Args:
        data: An `arviz.InferenceData`, or an `xarray.DataTree` with the same groups.
        likelihood_column: The variable that is the log likelihood. The default is the sum of the
            group log_likelihood.
        prior_column: The variable that is the log prior. The default is the sum of log_prior.
        posterior_column: The variable that is the log posterior. The default is sample_stats' lp.
        label: The label on the dimension `run`. Several chains are numbered after it, from 0.
        attrs: Metadata for the Dataset, which is stored as text.
    """
    given = ReadOptions(likelihood_column, prior_column, posterior_column).check()
    runs = arviz.read_object(data, given)
    return to_dataset(ingesting.label_runs(runs, label, Metadata.check(attrs)))


def compute(
    runs: Dataset,
    ndata: Numbers | None = None,
    weight: Numbers | None = None,
    volume: float | None = None,
    *,
    burn_in: int | str | None = None,
    parameters: str | Iterable[str] | None = None,
    normalised: bool | None = None,
    objective: str | None = None,
    exchangeable: str | Iterable[Iterable[str]] | None = None,
    jobs: int | None = None,
) -> Dataset:
    """Return a new Dataset with the evidence, its errors and the pooled result.

    An option that is left out stays as the last `compute` had it, except that a different `ndata`
    resets `weight` and `volume`.

    Args:
        runs: A Dataset from `ingest`, `load`, `from_smc`, `from_chain` or `from_arviz`.
        ndata: The number of data points in each dataset. ODAT-SE runs need it.
        weight: The relative weight of each dataset in f. The default is equal weights.
        volume: The volume of the prior's domain, V in the documented formula. The default is 1.
        burn_in: The rows to discard from each chain: a number, a text such as "10%", or "auto".
        parameters: Every sampled column of a chain, such as ["a", "log:b", "c*"]; or "all", or
            "auto". "log:b" says that the logged prior is a density over the logarithm of b.
        normalised: True vouches that a chain's log posterior keeps all of its constants. With
            `volume`, it may lack just that of a flat prior that was logged as 0.
        objective: What ODAT-SE's f is: "squares" for the weighted sum of squares, "root" for its
            square root, or "nll" for minus a normalised log likelihood. The default, "auto", takes
            it from the runs' settings, and otherwise assumes "squares".
        exchangeable: As for `ingest`.
        jobs: The most cores to use. The default is all that this process may use.
    """
    options = Options(
        ndata, weight, volume, burn_in, parameters, normalised, objective, exchangeable
    )
    computed, _ = computing.compute(to_runs(runs), options, Workers.up_to(jobs))
    return _with_origin(with_user_part(computed, runs), _origin_of(runs))


def integrate(
    runs: Dataset,
    function: Callable[[Array], Any],
    evaluations: int | None = None,
    *,
    vectorized: bool = False,
    executor: Executor | None = None,
    seed: int | None = None,
    input: AnyPath | None = None,
) -> Dataset:
    """Return a new Dataset whose result rests on new evaluations of `function`.

    Given that Dataset again, it adds to the evaluations that are there.

    Args:
        runs: ODAT-SE runs or chains, from `compute`.
        function: Takes the parameters as one array, in the runs' order. For ODAT-SE runs it gives
            f, and for chains the log likelihood plus the log prior.
        evaluations: How many to make. For ODAT-SE runs, the default is as many as one run made,
            stopping early at an error of 0.01.
        vectorized: Whether `function` takes an array of (point, parameter), and gives a value for
            each point.
        executor: Does the evaluating, for instance on a dask cluster.
        seed: The seed of the random points. The default is 0.
        input: The settings of ODAT-SE runs, if the Dataset was made from fx.txt alone.
    """
    request = Request(
        evaluation.batch_evaluator(function, vectorized, executor),
        evaluation.name_of(function),
        *check_numbers(evaluations, seed),
        settings=None if input is None else os.fspath(input),
    )
    integrated = integrating.integrate(to_runs(runs), request, Workers.up_to(None))
    return _with_origin(with_user_part(integrated, runs), _origin_of(runs))


def save(runs: Dataset, path: AnyPath, *, force: bool = False) -> None:
    """Write a netCDF-4 archive. The file is replaced in one step, or left as it was.

    Results that no longer describe the Dataset, after a selection or an edit, are computed again.

    Args:
        runs: The Dataset, with any variables and attributes of your own.
        path: The archive to write.
        force: Whether to replace a file that is no archive, or an archive that has gained runs or
            variables since the Dataset was loaded from it.
    """
    archives.save(to_stored_runs(runs), path, _origin_of(runs), force, Workers.up_to(None))


def load(path: AnyPath) -> Dataset:
    """Read an archive into memory, leaving the file closed. Warns if it has been changed.

    Args:
        path: An archive that this or any earlier release wrote.
    """
    runs, origin = archives.load_with_origin(path)
    return _with_origin(to_dataset(runs), origin)


def verify(path: AnyPath, *, sources: bool = False) -> list[str]:
    """Return what is wrong with an archive, in words. The list is empty if nothing is.

    Args:
        path: The archive, which is checked against its schema, its digest and a new computation.
        sources: Whether to check too that the files from which it was read are unchanged.
    """
    return verifying.verify(path, sources, Workers.up_to(None)).faults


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


def log_evidence_variance(
    runs: Dataset, method: str = "incremental", lag: int | None = None
) -> DataArray:
    """Return each run's own estimate of Var(log Z) at its last step; a scalar for a single run.

    The value can be negative. Raises MevidError if a run breaks the method's conditions.

    Args:
        runs: A Dataset of SMC runs or ODAT-SE run folders.
        method: "incremental", "lee-whiteley" or "fixed-lag-lee-whiteley".
        lag: For the last of these, how many resampling events to trace the families back.
    """
    given = to_runs(runs)
    return _by_run(given, variances.variance(given, method, lag), f"{method} variance of log Z")


def log_evidence_error(
    runs: Dataset, method: str = "incremental", lag: int | None = None
) -> DataArray:
    """Return the square root of `log_evidence_variance`. Raises MevidError if that is negative.

    Args:
        runs: A Dataset of SMC runs or ODAT-SE run folders.
        method: "incremental", "lee-whiteley" or "fixed-lag-lee-whiteley".
        lag: For the last of these, how many resampling events to trace the families back.
    """
    given = to_runs(runs)
    error = variances.standard_error(given, variances.variance(given, method, lag))
    return _by_run(given, error, f"{method} standard error of log Z")


def _by_run(runs: Runs, values: Array, long_name: str) -> DataArray:
    return DataArray(values, {"run": runs["run"]}, "run", attrs={"long_name": long_name}).squeeze()


def _origin_of(dataset: Dataset) -> Origin:
    """xarray's own `load_dataset` notes the path too, and has the digest among the attributes."""
    digest = dataset.encoding.get(DIGEST_ATTR) or dataset.attrs.get(DIGEST_ATTR, "")
    return Origin(dataset.encoding.get("source", ""), digest)


def _with_origin(dataset: Dataset, origin: Origin) -> Dataset:
    if origin.path:
        dataset.encoding = {"source": origin.path, DIGEST_ATTR: origin.digest}
    return dataset
