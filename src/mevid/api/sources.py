"""Datasets from a sampler's files or arrays."""

import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor

from numpy.typing import ArrayLike

from mevid.api.storing import origin_of, with_origin
from mevid.evidence.options import Options
from mevid.readers.chains import arrays as chain_arrays
from mevid.readers.chains import arviz
from mevid.readers.collection.metadata import Metadata
from mevid.readers.nested import arrays as nested_arrays
from mevid.readers.options import ReadOptions
from mevid.readers.power import arrays as power_arrays
from mevid.readers.smc import arrays as smc_arrays
from mevid.storage.datasets import (
    Dataset,
    to_dataset,
    to_stored_runs,
)
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers
from mevid.workflows import ingest as ingesting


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
        paths: One or more fx.txt files, ODAT-SE run folders or folders of those; or the files of
            an SMC, MCMC, stepping-stone or nested sampler.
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
    return with_origin(to_dataset(runs), origin_of(append_to))


def from_smc(
    betas: ArrayLike,
    log_incremental_weights: Iterable[ArrayLike],
    ancestors: Iterable[ArrayLike | None] | None = None,
    *,
    resampling_scheme: str | None = None,
    samples: ArrayLike | Mapping[str, ArrayLike] | None = None,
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
        samples: The particles after the last step, as a (particle, parameter) array or a mapping
            from names to values. They give the fitted parameters.
        label: The run's label on the dimension `run`.
        attrs: Metadata for the Dataset, which is stored as text.
    """
    run = smc_arrays.read(betas, log_incremental_weights, ancestors, resampling_scheme, samples)
    return to_dataset(ingesting.label_runs(run, label, Metadata.check(attrs)))


def from_nested(
    log_likelihood: ArrayLike,
    birth: ArrayLike | None = None,
    live: ArrayLike | None = None,
    *,
    samples: ArrayLike | Mapping[str, ArrayLike] | None = None,
    names: Sequence[str] | None = None,
    first_log_mass: float | None = None,
    append_to: Dataset | None = None,
    label: str = "nested",
    attrs: Mapping[str, object] | None = None,
) -> Dataset:
    """Make a Dataset of one run of any nested sampler. Give either `birth` or `live`.

    Args:
        log_likelihood: Its value at each dead point, and at the points that were live at the end.
            For dynesty, this is `results.logl`.
        birth: The log likelihood that each point had to exceed, or -inf if it came from the prior.
            With these, mevid can also test that the new points were drawn evenly.
        live: The number of live points: one number (`results.nlive`), or that at the death of
            each point (`results.samples_n`).
        samples: The points, as a (point, parameter) array or a mapping from names to values.
        names: The names of an array's parameters. The default is x1, x2 and so on.
        first_log_mass: The log of the prior mass from which the first live points were drawn, if
            the sampler left out a part where the likelihood is 0 (`results.logvol_init`).
        append_to: A Dataset of other runs of the same model, with which this one is merged.
        label: The run's label on the dimension `run`.
        attrs: Metadata for the Dataset, which is stored as text.
    """
    run = nested_arrays.read(log_likelihood, birth, live, samples, names, first_log_mass)
    earlier = None if append_to is None else to_stored_runs(append_to)
    runs = ingesting.label_runs(run, label, Metadata.check(attrs), earlier)
    return with_origin(to_dataset(runs), origin_of(append_to))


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


def from_power_posterior(
    betas: ArrayLike,
    log_likelihoods: Iterable[ArrayLike],
    *,
    label: str = "powers",
    attrs: Mapping[str, object] | None = None,
) -> Dataset:
    """Make a Dataset of one run at several powers of the likelihood, as in parallel tempering.

    Args:
        betas: The powers, in any order. They must include 0 and 1.
        log_likelihoods: For each power, the log likelihood of its draws in the order of time, not
            multiplied by the power: on (power, draw) or (power, walker, step), or as a list of
            arrays of any lengths. A flat array will do if `betas` has the power of each draw.
        label: The run's label on the dimension `run`.
        attrs: Metadata for the Dataset, which is stored as text.
    """
    run = power_arrays.read(betas, log_likelihoods)
    return to_dataset(ingesting.label_runs(run, label, Metadata.check(attrs)))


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
