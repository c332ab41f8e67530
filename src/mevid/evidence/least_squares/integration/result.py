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

# Derived: the first batches aim at half the peak's beta, so a mode that matters only where it is
# much hotter than this share of it may have been left out.
_HOTTEST_SHARE = 0.6
# A convention: the stored curve has these betas, as shares of the peak's.
_CURVE = 2 ** (np.arange(-8, 17) / 12)
# A convention: a gap of more errors than this is not chance.
_SIGNIFICANT_ERRORS = 4
# A convention: a search may leave this many equal modes unseen for each one seen.
_MOST_UNSEEN_MODES = 0.02
# From the tables of benchmarks/integration.py: what a fit needs, as a number of evaluations or of a
# descent's steps. If that has been spent in vain, this many times as much is advised.
_USUAL_NEED, _USUAL_STEPS, _MORE = 30_000, 400, 3
# What is wrong with the runs' idea of f is wrong with the integral too.
_OF_OBJECTIVE = int(Finding.NO_LIKELIHOOD | Finding.OTHER_OBJECTIVE)

_OUT_OF_REACH = (
    "The evaluations of integrate are not used, since they were made for another -n or --objective "
    "and do not reach this beta. Integrate again."
)


class _Part(NamedTuple):
    """One integration, at the beta that is asked of it."""

    integration: Integration
    rows: Array
    total: WeightedSum
    beta: float
    at_beta: SumAtBeta
    hottest: float


def lead(runs: Runs, of_runs: Result, beta: float | None) -> Result:
    """The result of the integrations, or that of the runs if none reaches the peak or `beta`."""
    likelihood = objective.likelihood(runs)
    pairs = zip(stored_integrations(runs), rows_of_each(runs), strict=True)
    parts = [part for one, rows in pairs if (part := _part(runs, one, rows, beta))]
    if not parts:
        return of_runs._replace(advice=_OUT_OF_REACH)
    parts = _without_superseded(parts, likelihood)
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
        Finding.SHORT_SEARCH: not _is_searched_enough(parts),
        Finding.UNSOUND_INTEGRAL: not at_beta.is_sound,
        Finding.IMPRECISE: pooled.error > LARGEST_ERROR,
        Finding.BELOW_THE_RUNS: of_runs.best_lower_bound > highest,
    }
    found = int(flags(conditions))
    shown_beta, curve = _curve(runs, total, beta, min(part.hottest for part in parts), bias)
    weights = np.zeros(runs.sizes["evaluation"])
    weights[np.concatenate([part.rows for part in parts])] = at_beta.weights
    sigma = 1 / np.sqrt(2 * beta * runs["weight"]) if likelihood.has_peak else [np.nan]
    return Result(
        of_runs.runs,
        pooled,
        Method.INTEGRATION,
        found | of_runs.findings & _OF_OBJECTIVE,
        np.zeros_like(of_runs.run_findings),
        shown_beta,
        lower_bound=np.nan if of_runs.findings & _OF_OBJECTIVE else value - MARKOV_MARGIN,
        details=of_runs.details,
        advice=_advice(parts, found, at_beta.error, failed),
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
    peak = likelihood.peak_beta(total.misfit, total.log_weight)
    is_as_made = record.ndata == runs["ndata"].sum() or not likelihood.has_peak
    aim = peak
    if not is_as_made:
        aim = likelihood._replace(half_ndata=record.ndata / 2).peak_beta(*total[:2])
    asked = beta or peak
    part = _Part(integration, rows, total, asked, total.at(asked), _HOTTEST_SHARE * aim)
    reaches = part.beta >= part.hottest and part.at_beta.is_sound
    return part if reaches or (is_as_made and beta is None) else None


def _without_superseded(parts: list[_Part], likelihood: Likelihood) -> list[_Part]:
    """An integration that missed a minimum or a mode gives way to one that found it."""
    least_f = np.array([part.integration.record.least_f for part in parts])
    least = likelihood.energy(likelihood.misfit(least_f))
    parts = list(compress(parts, least < least.min() + SAME_LEVEL))
    sums = [part.total.at(parts[-1].beta) for part in parts]
    log_z, error = np.array([(one.log_z, one.error) for one in sums]).T
    is_below = log_z - log_z[:, None] > _SIGNIFICANT_ERRORS * np.hypot(error, error[:, None])
    return list(compress(parts, ~is_below.any(axis=1)))


def _is_searched_enough(parts: list[_Part]) -> bool:
    records = [part.integration.record for part in parts]
    coverage = Coverage(
        sum(record.descents for record in records),
        sum(record.arrivals for record in records),
        max(records, key=lambda record: record.descents).unseen_modes,
    )
    return coverage.is_thorough and coverage.unseen_twins <= _MOST_UNSEEN_MODES


def _failed_share(parts: list[_Part], total: WeightedSum, at_beta: SumAtBeta) -> float:
    """Of the draws that make up the sum. Nothing is known of f there, so it counts as an error."""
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
    runs: Runs, total: WeightedSum, beta: float, hottest: float, bias: float
) -> tuple[float, dict[str, Array]]:
    """The peak's beta on the scale of the runs' ladder, and the curve around it.

    The evidence is that of the sum of squares. If f is its root, the curve over the root's beta is
    moved to the same height, as that of the runs is.
    """
    if runs["objective"] == objective.ROOT:
        root, ndata = total._replace(misfit=np.sqrt(total.misfit)), runs["ndata"].sum()
        peak = Likelihood(1, ndata).peak_beta(root.misfit, root.log_weight)
        sums = [root.at(one) for one in peak * np.sqrt(_CURVE)]
        betas = peak * np.sqrt(_CURVE)
        values = ndata * np.log(betas / peak) + [one.log_z for one in sums]
        values += _log_evidence(runs, beta, total.at(beta).log_z)
        values -= logsumexp(root.log_weight - peak * root.misfit)
    else:
        peak, betas = beta, beta * _CURVE
        sums = [total.at(one) for one in betas]
        values = _log_evidence(runs, betas, np.array([one.log_z for one in sums]))
    reaches = (_CURVE == 1) | ((beta * _CURVE >= hottest) & [one.is_sound for one in sums])
    return peak, {
        "integrated_beta": betas[reaches],
        "integrated_log_evidence": values[reaches],
        "integrated_error": np.hypot([one.error for one in sums], bias)[reaches],
    }


def _advice(parts: list[_Part], found: int, noise: float, failed: float) -> str:
    spent = sum(part.integration.record.evaluations for part in parts)
    if failed > max(noise, GOOD_ENOUGH):
        return (
            f"The solver failed (NaN) at {failed:.0%} of the points around the peak. They count as "
            "impossible, and their share is part of the error. If they are impossible, have the "
            "solver give inf there."
        )
    if found:
        usual = _USUAL_STEPS * descent.cost(len(parts[0].integration.parameters))
        more = _rounded(max(_USUAL_NEED, usual, _MORE * spent))
        return f"Integrate again with --evaluations {more}, which adds to these."
    if noise > GOOD_ENOUGH:
        more = _rounded(spent * max((noise / GOOD_ENOUGH) ** 2 - 1, 1))
        return f"For an error of {GOOD_ENOUGH}, integrate again with --evaluations {more}."
    return ""


def _rounded(count: float) -> int:
    """Up to two digits, and no further than the limit."""
    unit = 10 ** (math.floor(math.log10(count)) - 1)
    return min(int(math.ceil(count / unit) * unit), limits.EVALUATIONS)
