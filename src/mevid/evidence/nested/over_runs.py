"""One evidence, and one posterior, from several runs."""

import math
from itertools import compress

import numpy as np

from mevid.estimators.common import pooling
from mevid.estimators.common.logspace import kish_size
from mevid.evidence.fit import Posterior, fit_variables
from mevid.evidence.nested.each_run import judge_new_points
from mevid.evidence.nested.points import join, points_of
from mevid.evidence.result import LARGEST_TENSION, Result, flags, in_most_runs
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array

# A convention: chi-squared is taken as too large past this many of its standard deviations.
_DEVIATIONS_BY_CHANCE = 3
_NOT_CURED_BY_JOINING = Finding.LIVE_POINTS_MISSING | Finding.UNEVEN_NEW_POINTS


def pool(runs: Runs, beta: float | None) -> Result:
    """The runs are joined into one with more live points. Failing that, their Z is averaged."""
    value, error = runs["log_evidence_refined"], runs["log_evidence_refined_error"]
    used = _pooled_runs(runs)
    pooled = pooling.mean_in_z(value, error, runs["refined_bias"], used * runs["live_points"][:, 0])
    found = in_most_runs(pooled, runs["findings"])
    if joined := join(list(compress(points_of(runs), used))):
        integral = joined.integral()
        noise = integral.error * _excess_scatter(value[used], error[used])
        pooled = pooled._replace(value=integral.log_z, noise=noise)
        found = joined.findings(integral) | found & _NOT_CURED_BY_JOINING
    # A bias that no run shows alone can be large beside the error of them all.
    scores = (_joint_score(runs[name][used]) for name in ("insertion_score", "kinship_score"))
    found |= int(judge_new_points(*scores))
    found |= int(flags({Finding.RUNS_DISAGREE: pooled.tension > LARGEST_TENSION}))
    # With sound draws, Z exp(-error^2) is unbiased. Uneven ones can err in either direction.
    bound = pooled.value - pooled.noise**2 - pooling.MARKOV_MARGIN
    is_bounded = not found & (Finding.UNEVEN_NEW_POINTS | Finding.RUNS_DISAGREE)
    return Result(
        runs,
        pooled,
        Method.NESTED_SAMPLING,
        found,
        runs["findings"],
        lower_bound=bound if is_bounded else np.nan,
    )


def fit(result: Result) -> dict[str, object]:
    """The points have the weights that they have in the pooled evidence."""
    if "sample" not in result.runs:
        return {}
    used = result.pooled.shares > 0
    runs = result.runs if used.all() else result.runs.select("run", used)
    points, values = (runs[name][runs.has_row("draw")] for name in ("sample", "log_likelihood"))
    each = points_of(runs)
    if joined := join(each):
        weights = np.empty(len(values))
        weights[values.argsort(kind="stable")] = joined.integral().shares
    else:
        shares = zip(result.pooled.shares[used], each, strict=True)
        weights = np.concatenate([share * one.integral().shares for share, one in shares])
    best = points[values.argmax()]
    posterior = Posterior(list(runs["parameter"]), points, weights, best, float(kish_size(weights)))
    return fit_variables(posterior, result.reliable)


def _pooled_runs(runs: Runs) -> Array:
    """A run that lacks its live points would bias the others, and is used only for want of any."""
    is_whole = runs["findings"] & Finding.LIVE_POINTS_MISSING == 0
    return np.asarray(is_whole | ~is_whole.any())


def _joint_score(scores: Array) -> Array:
    return np.asarray(np.nansum(scores) / np.sqrt(np.isfinite(scores).sum()))


def _excess_scatter(value: Array, error: Array) -> float:
    """The factor by which runs differ more than their errors say, or 1 if chance explains it."""
    freedom = len(value) - 1
    if not freedom:
        return 1.0
    precision = np.maximum(error, pooling.SMALLEST_ERROR) ** -2
    reduced = precision @ (value - np.average(value, weights=precision)) ** 2 / freedom
    return math.sqrt(reduced) if reduced > 1 + _DEVIATIONS_BY_CHANCE * (2 / freedom) ** 0.5 else 1.0
