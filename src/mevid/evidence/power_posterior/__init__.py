"""The evidence of power posteriors: MBAR on their draws, or else the program's sums."""

from typing import Any

from mevid.evidence.options import Options, burn_in_text
from mevid.evidence.power_posterior.each_run import estimate_each_run
from mevid.evidence.power_posterior.over_runs import pool
from mevid.evidence.power_posterior.summary import (
    compare_estimators,
    describe_result,
    describe_runs,
)
from mevid.evidence.request import Request
from mevid.evidence.result import Result
from mevid.model.runs import Runs
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

__all__ = [
    "compare_estimators",
    "describe_result",
    "describe_runs",
    "estimate_each_run",
    "fit",
    "integrate",
    "option_variables",
    "pool",
]


def option_variables(runs: Runs, options: Options) -> dict[str, Any]:
    given = options.burn_in
    stored = runs.arrays.get("burn_in_option", "")
    return {"burn_in_option": stored if given is None else burn_in_text(given)}


def fit(result: Result) -> dict[str, object]:
    return {}


def integrate(runs: Runs, request: Request, workers: Workers) -> Runs:
    raise MevidError(
        "power posteriors keep no positions, so they cannot be integrated. For a smaller error, "
        "run each step longer."
    )
