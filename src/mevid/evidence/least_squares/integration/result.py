"""The evidence from the stored evaluations, which takes the lead wherever they reach."""

import math
from itertools import compress
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.estimators.common.pooling import MARKOV_MARGIN
from mevid.estimators.integration import descent
from mevid.estimators.integration.coverage import SAME_LEVEL, Coverage
from mevid.estimators.integration.likelihood import Likelihood
from mevid.estimators.integration.weighted_sum import SumAtBeta, WeightedSum
from mevid.estimators.ladder import upstream_formula
from mevid.evidence.least_squares import objective
from mevid.evidence.least_squares.integration import GOOD_ENOUGH
from mevid.evidence.result import LARGEST_ERROR, Result, flags
from mevid.model.findings import Finding
from mevid.model.integrations import Integration, rows_of_each, stored_integrations
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support import limits
from mevid.support.arrays import Array

# A convention: the stored curve has these betas, as shares of the peak's.
_CURVE = 2 ** (np.arange(-8, 17) / 12)
# A convention: a gap of more errors than this is not chance.
_SIGNIFICANT_ERRORS = 4
# A convention: failures matter if they are more than this share of the points around the peak.
_MOST_FAILED = 0.01
# From the tables of benchmarks/integration.py: a fit needs about as many evaluations as this many
# steps of a descent take. If that has been spent in vain, this many times as much is advised.
_USUAL_STEPS, _MORE = 1000, 3
# What is wrong with the runs' idea of f is wrong with the integral too.
_OF_OBJECTIVE = int(Finding.NO_LIKELIHOOD | Finding.OTHER_OBJECTIVE)

_OUT_OF_REACH = (
    "The evaluations of integrate are not used, since they were made for another -n or --objective "
    "and do not reach this beta. Integrate again."
)
_TOO_FEW = "The evaluations of integrate agree with the runs, but are too few to add to them."


class _Part(NamedTuple):
    """One integration, at the beta that is asked of it."""

    integration: Integration
    rows: Array
    total: WeightedSum
    beta: float
    at_beta: SumAtBeta
    reach: tuple[float, float]
    """The hottest and the coldest beta at which no mode is expected that the points lack."""


def lead(runs: Runs, of_runs: Result, beta: float | None) -> Result:
    """The result of the integrations; or that of the runs, if they have nothing better to say."""
    pairs = zip(stored_integrations(runs), rows_of_each(runs), strict=True)
    parts = [part for one, rows in pairs if (part := _part(runs, one, rows, beta))]
    if not parts:
        return of_runs._replace(advice=_OUT_OF_REACH)
    result = _result(runs, of_runs, _without_superseded(parts, objective.likelihood(runs)), beta)
    gap = abs(result.pooled.value - of_runs.pooled.value)
    agree = gap < _SIGNIFICANT_ERRORS * math.hypot(result.pooled.error, of_runs.pooled.error)
    if of_runs.reliable and agree and not result.reliable:
        return of_runs._replace(advice=f"{_TOO_FEW} {result.advice}")
    return result


def _result(runs: Runs, of_runs: Result, parts: list[_Part], beta: float | None) -> Result:
    likelihood = objective.likelihood(runs)
    sizes = np.array([part.at_beta.effective_points for part in parts])
    total = WeightedSum.average([part.total for part in parts], sizes)
    beta = beta or likelihood.peak_beta(total.misfit, total.log_weight)
    at_beta = total.at(beta)
    value = float(_log_evidence(runs, beta, at_beta.log_z))
    failed = _failed_share(parts, total, at_beta)
    volume_error = sizes @ [part.integration.record.volume_error for part in parts] / sizes.sum()
    bias = math.hypot(-math.log1p(-failed), volume_error)
    pooled = of_runs.pooled._replace(value=value, noise=at_beta.error, bias=bias)

    highest = value + _SIGNIFICANT_ERRORS * pooled.error
    conditions = {
        Finding.SHORT_SEARCH: not _coverage(parts).is_thorough,
        Finding.UNSOUND_INTEGRAL: not at_beta.is_sound,
        Finding.BELOW_THE_RUNS: of_runs.best_lower_bound > highest,
        Finding.FAILED_EVALUATIONS: failed > _MOST_FAILED,
        Finding.IMPRECISE: pooled.error > LARGEST_ERROR,
    }
    found = int(flags(conditions))
    shown_beta, curve = _curve(runs, total, beta, parts[-1].reach, bias)
    weights = np.zeros(runs.sizes["evaluation"])
    weights[np.concatenate([part.rows for part in parts])] = at_beta.weights
    sigma = objective.sigma_of_precision(runs, beta)
    return Result(
        of_runs.runs,
        pooled,
        Method.INTEGRATION,
        found | of_runs.findings & _OF_OBJECTIVE,
        np.zeros_like(of_runs.run_findings),
        shown_beta,
        lower_bound=np.nan if of_runs.findings & _OF_OBJECTIVE else value - MARKOV_MARGIN,
        details=of_runs.details,
        advice=_advice(parts, found, at_beta.error),
        of_runs=of_runs,
        variables=curve | {"posterior_weight": weights, "integrated_noise_sigma": sigma},
    )


def _part(runs: Runs, integration: Integration, rows: Array, beta: float | None) -> _Part | None:
    """None if the integration was made for something else, and its points do not reach."""
    record, points = integration.record, integration.evaluations
    if record.objective != runs["objective"]:
        return None
    likelihood = objective.likelihood(runs)
    total = WeightedSum(likelihood.misfit(points.f), points.log_weight, points.batch)
    aim = peak = likelihood.peak_beta(total.misfit, total.log_weight)
    is_as_made = record.ndata == runs["ndata"].sum() or not likelihood.has_peak
    if not is_as_made:
        as_made = likelihood._replace(half_ndata=record.ndata / 2)
        aim = as_made.peak_beta(total.misfit, total.log_weight)
    asked, hottest, coldest = beta or peak, record.hottest * aim, record.coldest * aim
    part = _Part(integration, rows, total, asked, total.at(asked), (hottest, coldest))
    if is_as_made and beta is None:
        return part
    is_sound = part.at_beta.is_sound and total.at(aim).is_sound
    return part if is_sound and hottest <= asked <= coldest else None


def _without_superseded(parts: list[_Part], likelihood: Likelihood) -> list[_Part]:
    """An integration that missed a minimum or a mode gives way to one that found it."""
    least_f = np.array([part.integration.record.least_f for part in parts])
    least = likelihood.energy(likelihood.misfit(least_f))
    parts = list(compress(parts, least < least.min() + SAME_LEVEL))
    sums = [part.total.at(parts[-1].beta) for part in parts]
    log_z, error = np.array([(one.log_z, one.error) for one in sums]).T
    # Row i says which of the others lie significantly above integration i.
    is_below = log_z - log_z[:, None] > _SIGNIFICANT_ERRORS * np.hypot(error, error[:, None])
    return list(compress(parts, ~is_below.any(axis=1)))


def _coverage(parts: list[_Part]) -> Coverage:
    records = [part.integration.record for part in parts]
    return Coverage(
        sum(record.descents for record in records),
        sum(record.arrivals for record in records),
        max(records, key=lambda record: record.descents).unseen_share,
    )


def _failed_share(parts: list[_Part], total: WeightedSum, at_beta: SumAtBeta) -> float:
    """Of the draws that make up the sum. The proposals learn to avoid failures, so it errs low."""
    has_failed = np.isnan(np.concatenate([part.integration.evaluations.f for part in parts]))
    by_batch = np.bincount(total.batch, has_failed) / np.bincount(total.batch).clip(1)
    return float(np.bincount(total.batch, at_beta.weights) @ by_batch)


def _log_evidence(runs: Runs, beta: Array | float, log_z: Array | float) -> Array:
    """With Gaussian noise of the precision `beta`, unless f is a log likelihood already."""
    if runs["objective"] == objective.NLL:
        return np.asarray(log_z)
    given = np.asarray(beta), np.asarray(log_z), 1, runs["ndata"], runs["weight"]
    return upstream_formula.log_evidence(*given)


def _curve(
    runs: Runs, total: WeightedSum, beta: float, reach: tuple[float, float], bias: float
) -> tuple[float, dict[str, Array]]:
    """The peak's beta on the scale of the runs' ladder, and the curve around it.

    The evidence is that of the sum of squares. If f is its root, the curve over the root's beta is
    moved to the same height, as that of the runs is.
    """
    if runs["objective"] == objective.ROOT:
        root, ndata = total._replace(misfit=np.sqrt(total.misfit)), runs["ndata"].sum()
        peak = Likelihood(1, ndata).peak_beta(root.misfit, root.log_weight)
        betas = peak * np.sqrt(_CURVE)
        sums = [root.at(one) for one in betas]
        values = ndata * np.log(betas / peak) + [one.log_z for one in sums]
        values += _log_evidence(runs, beta, total.at(beta).log_z)
        values -= logsumexp(root.log_weight - peak * root.misfit)
    else:
        peak, betas = beta, beta * _CURVE
        sums = [total.at(one) for one in betas]
        values = _log_evidence(runs, betas, np.array([one.log_z for one in sums]))
    is_within = (reach[0] <= beta * _CURVE) & (beta * _CURVE <= reach[1])
    reaches = (_CURVE == 1) | (is_within & [one.is_sound for one in sums])
    return peak, {
        "integrated_beta": betas[reaches],
        "integrated_log_evidence": values[reaches],
        "integrated_error": np.hypot([one.error for one in sums], bias)[reaches],
    }


def _advice(parts: list[_Part], found: int, noise: float) -> str:
    spent = sum(part.integration.record.evaluations for part in parts)
    if found & Finding.FAILED_EVALUATIONS:
        return ""
    if found:
        usual = _USUAL_STEPS * descent.cost(len(parts[0].integration.parameters))
        more = _rounded(max(usual, _MORE * spent))
        return f"Integrate again with --evaluations {more}, which adds to these."
    if noise > GOOD_ENOUGH:
        more = _rounded(spent * max((noise / GOOD_ENOUGH) ** 2 - 1, 1))
        return f"For an error of {GOOD_ENOUGH}, integrate again with --evaluations {more}."
    return ""


def _rounded(count: float) -> int:
    """Up to two digits, and no further than the limit."""
    unit = 10 ** (math.floor(math.log10(count)) - 1)
    return min(int(math.ceil(count / unit) * unit), limits.EVALUATIONS)
