"""Ranking models by their evidence, in logs throughout so that nothing overflows."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from mevid.estimators.common.logspace import normalised
from mevid.evidence.computing import current_evidence, estimate_each_run, pool
from mevid.evidence.options import Numbers, Options, positive_numbers
from mevid.evidence.packages import package_of
from mevid.evidence.result import Result, warnings
from mevid.evidence.summary import plain
from mevid.model.identity import first_digests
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
def results_of(
    models: Mapping[str, Runs],
    beta: float | None,
    options: Mapping[str, Options],
    workers: Workers,
) -> dict[str, Result]:
    """A model that `options_for_each` has given any options is computed again."""
    if len(models) < 2:
        raise MevidError("a comparison needs at least two models.")
    if beta is not None:
        positive_numbers(beta, "beta")
    results = {}
    for name, runs in models.items():
        try:
            results[name] = _result_of(runs, beta, options[name], workers)
        except MevidError as fault:
            raise MevidError(f"{name}: {fault}") from fault
    _check_same_data({name: result.runs for name, result in results.items()})
    _check_same_runs({name: result.runs for name, result in results.items()})
    return results


@np.errstate(all="ignore")
def compare(results: Mapping[str, Result], prior: Numbers | None) -> dict[str, Any]:
    """`prior` holds the models' prior odds, in their order."""
    odds = np.ones(len(results)) if prior is None else np.array(positive_numbers(prior, "prior"))
    if len(odds) != len(results):
        raise MevidError(
            f"{argument('prior')} has {len(odds)} values for {len(results)} models. "
            "Give one for each."
        )
    names = list(results)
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
        least = _least_log_factor(results[names[best]], result)
        described = package_of(result.runs.kind).describe_result(result.runs, result)
        row = {
            "name": names[index],
            "log_evidence": value[index],
            "error": error[index],
            "lower_bound": result.best_lower_bound,
            "method": result.method.label,
            "beta": result.beta,
            "parameter_count": _parameter_count(result.runs),
            "noise_sigma": described.get("noise_sigma", []),
            "reliable": result.reliable,
            "log_bayes_factor": value[index] - value[best],
            "log_bayes_factor_error": factor_error,
            "prior_probability": odds[index] / odds.sum(),
            "probability": probability[index],
            "probability_error": _probability_error(probability, error, index),
            "log_evidence_harmonic": harmonic[index],
            "log_bayes_factor_harmonic": harmonic[index] - harmonic[best],
            "verdict": "best" if is_best else _strength(least),
            "warnings": warnings(result),
        }
        rows.append(row)
    return plain({"models": rows, "verdict": _verdict(rows)})  # type: ignore[no-any-return]


def options_for_each(
    models: Mapping[str, Runs], shared: Options, own: Mapping[str, Options] | None = None
) -> dict[str, Options]:
    """Each model's own options, and those of the shared ones that apply to it.

    Models differ in their parameters, so each takes those of the shared names that it has.
    """
    for option in shared.given:
        if not any(option in runs.kind.options for runs in models.values()):
            raise MevidError(f"{argument(option)} applies to none of these models. Leave it out.")
    each = {name: shared.applicable_to(runs.kind) for name, runs in models.items()}
    if shared.parameters is not None:
        from mevid.evidence.posterior.options import share_parameters

        chains = {name: runs for name, runs in models.items() if each[name].parameters is not None}
        for name, names in share_parameters(shared.parameters, chains).items():
            each[name] = each[name]._replace(parameters=names)
    for name, options in (own or {}).items():
        each[name] = each[name]._replace(**{key: getattr(options, key) for key in options.given})
    return each


def _result_of(runs: Runs, beta: float | None, options: Options, workers: Workers) -> Result:
    if beta is not None and not runs.kind.has_peak:
        raise MevidError(
            f"{argument('beta')} applies only to ODAT-SE runs, and this model is {runs.kind.name}."
        )
    for name in runs.kind.needed_options:
        if name not in (*options.given, *runs.arrays) and options.objective != "nll":
            raise MevidError(f"{runs.kind.run_noun}s need {argument(name)}. Give it.")
    if options.given:
        result = pool(estimate_each_run(runs, options, workers), beta)
    else:
        _, result = current_evidence(runs, workers, beta)
    if beta is not None and result.runs["objective"] != "squares":
        raise MevidError(f"{argument('beta')} applies only where f is a sum of squares.")
    if not np.isfinite(result.pooled.value):
        why = (
            f"its ladder does not reach beta = {beta:g}."
            if beta
            else " ".join(warnings(result)[:1])
        )
        raise MevidError(f"has no evidence to compare: {why}")
    return result


def _parameter_count(runs: Runs) -> int | None:
    """None where it is unknown. A file's columns can be derived quantities as well."""
    if names := next(filter(None, runs.arrays.get("refined_parameters", [])), ""):
        return len(names.split("\n"))
    # Only ODAT-SE's files hold nothing but the parameters that were sampled.
    is_known = "parameter" in runs and runs.kind.is_upstream
    return len(runs["parameter"]) if is_known else None


def _check_same_data(models: Mapping[str, Runs]) -> None:
    counts = {name: int(runs["ndata"].sum()) for name, runs in models.items() if "ndata" in runs}
    counts = {name: count for name, count in counts.items() if count}
    if len(set(counts.values())) > 1:
        found = listing(f"{name} has {count}" for name, count in counts.items())
        raise MevidError(
            "the models were computed with different numbers of data points (ndata), so their "
            f"evidences are of different data: {found}. Compute them with the same "
            f"{argument('ndata')}."
        )


def _check_same_runs(models: Mapping[str, Runs]) -> None:
    """The weights are part of f, so they cannot change unless the sampler is run again."""
    weighted = {name: runs for name, runs in models.items() if "weight" in runs}
    for (name, runs), (other_name, other) in combinations(weighted.items(), 2):
        is_alike = all(np.array_equal(runs[key], other[key]) for key in ("ndata", "objective"))
        if is_alike and np.allclose(runs["weight"], other["weight"]):
            continue
        if set(first_digests(runs)).isdisjoint(first_digests(other)):
            continue
        raise MevidError(
            f"{name} and {other_name} hold the same runs under different {argument('weight')}, "
            f"{argument('ndata')} or {argument('objective')}. These describe the f that was "
            "sampled, so only one of them can be right. Run ODAT-SE again for each choice."
        )


def _probability_error(probability: Array, error: Array, index: int) -> float:
    """By the delta method: d p_i / d log Z_j = p_i (delta_ij - p_j)."""
    slopes = probability[index] * ((np.arange(len(error)) == index) - probability)
    return float(np.sqrt(np.square(slopes * error).sum()))


def _least_log_factor(best: Result, rival: Result) -> float:
    """What the log Bayes factor is at the least; NaN if nothing can be said.

    These estimators err low, so an unreliable leader still has its lower bound, but an unreliable
    rival could in truth be anywhere above its value.
    """
    if not rival.reliable:
        return np.nan
    if not best.reliable:
        return best.lower_bound - rival.pooled.value - _ERRORS_OF_MARGIN * rival.pooled.error
    error = np.hypot(best.pooled.error, rival.pooled.error)
    return float(best.pooled.value - rival.pooled.value - _ERRORS_OF_MARGIN * error)


def _strength(least_log_factor: float) -> str:
    return next((words for edge, words in _SCALE.items() if least_log_factor > edge), UNDECIDED)


def _verdict(rows: list[dict[str, Any]]) -> str:
    best, *others = rows
    unreliable = [row["name"] for row in rows if not row["reliable"]]
    if unreliable and any(row["verdict"] == UNDECIDED for row in others):
        return f"{UNDECIDED}: the estimate for {listing(unreliable)} is unreliable"
    rival = max(others, key=lambda row: [*_SCALE.values(), UNDECIDED].index(row["verdict"]))
    if rival["log_bayes_factor"] > 0:
        return f"{UNDECIDED}: {best['name']} leads {rival['name']} on its prior odds alone"
    if rival["verdict"] == UNDECIDED:
        return f"{UNDECIDED}: {best['name']} and {rival['name']} differ by less than two errors"
    verdict = f"the evidence for {best['name']} over {rival['name']} is {rival['verdict']}"
    return verdict if best["reliable"] else f"{verdict}, by the lower bound of {best['name']} alone"
