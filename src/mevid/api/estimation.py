"""Adding the evidence to a Dataset."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Any

from mevid.api.storing import origin_of, with_origin
from mevid.evidence import computing, variances
from mevid.evidence.options import Numbers, Options
from mevid.evidence.request import Request, check_numbers
from mevid.model.runs import Runs
from mevid.storage.datasets import (
    DataArray,
    Dataset,
    to_runs,
    with_user_part,
)
from mevid.support.arrays import Array
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers
from mevid.workflows import evaluation
from mevid.workflows import integrate as integrating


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
        runs: A Dataset from `ingest`, `load`, or a function such as `from_chain`.
        ndata: The number of data points in each dataset. ODAT-SE runs need it.
        weight: The relative weight of each dataset in f. The default is equal weights.
        volume: The volume of the prior's domain, V in the documented formula. The default is 1.
        burn_in: The rows to discard from each chain, or from each power of a power posterior: a
            number, a text such as "10%", or "auto".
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
    return with_origin(with_user_part(computed, runs), origin_of(runs))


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
    return with_origin(with_user_part(integrated, runs), origin_of(runs))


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
