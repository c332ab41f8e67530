"""Ranking models by their evidence, in logs throughout so that nothing overflows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mevid.estimators.common.logspace import normalised
from mevid.evidence.computing import current_evidence, estimate_each_run, pool
from mevid.evidence.options import Numbers, Options, positive_numbers
from mevid.evidence.result import Result, warnings
from mevid.evidence.summary import plain
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.text import listing
from mevid.support.threads import Workers

UNDECIDED = "undecided"
# Kass and Raftery (1995), JASA 90, 773, whose scale is in 2 log B.
_SCALE = {5: "very strong", 3: "strong", 1: "positive", 0: "not worth more than a bare mention"}
# A convention: a grade must still be earned with this many errors taken off the Bayes factor.
_ERRORS_OF_MARGIN = 2


@np.errstate(all="ignore")
def compare(
    models: Mapping[str, Runs],
    prior: Numbers | None,
    beta: float | None,
    options: Options,
    workers: Workers,
) -> dict[str, Any]:
    """`prior` holds the models' prior odds, in their order.

    Each of `options` goes to the models that it applies to, which are then computed again.
    """
    if len(models) < 2:
        raise MevidError("a comparison needs at least two models.")
    odds = np.ones(len(models)) if prior is None else np.array(positive_numbers(prior, "prior"))
    if len(odds) != len(models):
        raise MevidError(
            f"{argument('prior')} has {len(odds)} values for {len(models)} models. "
            "Give one for each."
        )
    if beta is not None:
        positive_numbers(beta, "beta")
    for option in options.given:
        if not any(option in runs.kind.options for runs in models.values()):
            raise MevidError(f"{argument(option)} applies to none of these models. Leave it out.")
    results = {}
    for name, runs in models.items():
        try:
            results[name] = _result_of(runs, beta, options.applicable_to(runs.kind), workers)
        except MevidError as fault:
            raise MevidError(f"{name}: {fault}") from fault
    _check_same_data({name: result.runs for name, result in results.items()})

    names = list(models)
    value, error = np.array(
        [(result.pooled.value, result.pooled.error) for result in results.values()]
    ).T
    order = np.argsort(-(value + np.log(odds)), kind="stable")
    best = order[0]
    probability = normalised(value - value[best] + np.log(odds))
    harmonic = np.array([result.harmonic_mean for result in results.values()])
    rows = []
    for index in order:
        result, is_best = results[names[index]], index == best
        factor_error = 0.0 if is_best else np.hypot(error[index], error[best])
        is_sound = result.supports_verdict and results[names[best]].supports_verdict
        row = {
            "name": names[index],
            "log_evidence": value[index],
            "error": error[index],
            "method": result.method.label,
            "beta": result.beta,
            "reliable": result.reliable,
            "log_bayes_factor": value[index] - value[best],
            "log_bayes_factor_error": factor_error,
            "prior_probability": odds[index] / odds.sum(),
            "probability": probability[index],
            "probability_error": _probability_error(probability, error, index),
            "log_evidence_harmonic": harmonic[index],
            "log_bayes_factor_harmonic": harmonic[index] - harmonic[best],
            "verdict": "best"
            if is_best
            else _strength(value[best] - value[index], factor_error, is_sound),
            "warnings": warnings(result),
        }
        rows.append(row)
    unsound = [name for name, result in results.items() if not result.supports_verdict]
    return plain({"models": rows, "verdict": _verdict(rows, unsound)})  # type: ignore[no-any-return]


def _result_of(runs: Runs, beta: float | None, options: Options, workers: Workers) -> Result:
    if beta is not None and not runs.kind.has_peak:
        raise MevidError(
            f"{argument('beta')} applies only to ODAT-SE runs, and this model is {runs.kind.name}."
        )
    if options.given:
        result = pool(estimate_each_run(runs, options, workers), beta)
    else:
        _, result = current_evidence(runs, workers, beta)
    if not np.isfinite(result.pooled.value):
        why = (
            f"its ladder does not reach beta = {beta:g}."
            if beta
            else " ".join(warnings(result)[:1])
        )
        raise MevidError(f"has no evidence to compare: {why}")
    return result


def _check_same_data(models: Mapping[str, Runs]) -> None:
    counts = {name: int(runs["ndata"].sum()) for name, runs in models.items() if "ndata" in runs}
    if len(set(counts.values())) > 1:
        found = listing(f"{name} has {count}" for name, count in counts.items())
        raise MevidError(
            "the models were computed with different numbers of data points (ndata), so their "
            f"evidences are of different data: {found}. Compute them with the same "
            f"{argument('ndata')}."
        )


def _probability_error(probability: Array, error: Array, index: int) -> float:
    """By the delta method: d p_i / d log Z_j = p_i (delta_ij - p_j)."""
    slopes = probability[index] * ((np.arange(len(error)) == index) - probability)
    return float(np.sqrt(np.square(slopes * error).sum()))


def _strength(log_factor: float, error: float, is_sound: bool) -> str:
    """The grade that the Bayes factor still earns with two errors taken off."""
    least = log_factor - _ERRORS_OF_MARGIN * error
    return next((words for edge, words in _SCALE.items() if is_sound and least > edge), UNDECIDED)


def _verdict(rows: list[dict[str, Any]], unsound: list[str]) -> str:
    best, *others = rows
    if unsound:
        return f"{UNDECIDED}: the estimate for {listing(unsound)} is unreliable"
    rival = max(others, key=lambda row: [*_SCALE.values(), UNDECIDED].index(row["verdict"]))
    if rival["log_bayes_factor"] > 0:
        return f"{UNDECIDED}: {best['name']} leads {rival['name']} on its prior odds alone"
    if rival["verdict"] == UNDECIDED:
        return f"{UNDECIDED}: {best['name']} and {rival['name']} differ by less than two errors"
    return f"the evidence for {best['name']} over {rival['name']} is {rival['verdict']}"
