"""Pooling ODAT-SE runs, at one beta or at the maximum of their pooled curve."""

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.estimators.ladder import peak
from mevid.evidence.least_squares import objective, verdict
from mevid.evidence.least_squares.combining import Combination, Combiner
from mevid.evidence.result import Result
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.support.arrays import Array

# A bound on the time: the maximum is first sought this many ladder points around the best run's.
_WINDOW = 10
# A bound on the time: along a curve, the runs are weighed afresh at this many betas.
_KNOTS = 12
# Derived: interpolation at a beta uses ladder points up to this many places away.
_REACH = 3


def pool(runs: Runs, beta: float | None) -> Result:
    of_runs = _pool_runs(runs, beta)
    if "integration" not in runs:
        return of_runs
    from mevid.evidence.least_squares.integration.result import lead

    return lead(runs, of_runs, beta)


def _pool_runs(runs: Runs, beta: float | None) -> Result:
    combiner = Combiner(runs)
    if beta is not None:
        return verdict.judge(combiner, beta, at_end=0)
    if len(runs) == 1 or runs["objective"] == objective.NLL:
        at_end = np.bitwise_and.reduce(runs["findings"]) & verdict.AT_END
        return verdict.judge(combiner, runs["peak_beta"][0], int(at_end))
    highest = int(np.nan_to_num(runs["peak_log_evidence"], nan=-np.inf).argmax())
    beta, end = _maximum(runs, combiner.best(runs["peak_beta"][highest]), highest)
    ends = {-1: Finding.PEAK_AT_HOT_END, 0: 0, 1: Finding.PEAK_AT_COLD_END}
    return verdict.judge(combiner, beta, int(ends[end]))


def _maximum(runs: Runs, start: Combination, guide: int) -> tuple[float, int]:
    """The beta of the pooled curve's maximum, and -1 or 1 if that is at an end.

    Each run keeps the coefficient that it has at the start, which makes the curve smooth.
    """
    ladder = runs["beta"][runs.row_counts().argmax()]
    centre = np.searchsorted(ladder, runs["peak_beta"][guide])
    for betas in (ladder[max(centre - _WINDOW, 0) : centre + _WINDOW], ladder):
        point, end = peak.maximum(_sum_of_curves(start.curves.curve, start.coefficients, betas))
        if not end[0]:
            break
    return point.beta[0], int(end[0])


def _sum_of_curves(curve: peak.Curve, coefficients: Array, betas: Array) -> peak.Curve:
    """The pooled curve, as one run's. Where only some runs reach, they stand for all."""
    curve = _around(curve, betas)
    points = peak.at_each(curve, betas)
    values = np.array([point.value for point in points])
    weights = np.where(np.isfinite(values), coefficients, 0)
    weights *= coefficients.sum() / weights.sum(axis=1, keepdims=True)
    terms = np.where(weights > 0, values + np.log(weights), -np.inf)
    total = logsumexp(terms)
    means = np.array([point.sampled(curve.fx_mean) for point in points])
    fx_mean = np.nansum(np.exp(terms - total[:, None]) * means, axis=1)
    return peak.Curve(betas[None], total[None], fx_mean[None], curve.half_ndata)


def _around(curve: peak.Curve, betas: Array) -> peak.Curve:
    """Only the ladder points that bear on the values at `betas`: those near them, and the ends."""
    tsteps, usable = np.arange(curve.beta.shape[1]), curve.usable
    first = (curve.beta >= betas.min(initial=np.inf)).any(axis=0).argmax()
    last = tsteps[(curve.beta <= betas.max(initial=0)).any(axis=0)].max(initial=0)
    is_kept = (tsteps >= first - _REACH) & (tsteps <= last + _REACH)
    is_kept[usable.argmax(axis=1)] = is_kept[-1 - usable[:, ::-1].argmax(axis=1)] = True
    beta, value, fx_mean = (field.compress(is_kept, axis=1) for field in curve[:3])
    return peak.Curve(beta, value, fx_mean, curve.half_ndata)


def pooled_curve(result: Result, betas: Array) -> tuple[Array, Array]:
    """The pooled evidence and its error at rising `betas`, from the runs that gave `result`."""
    combiner = Combiner(result.runs)
    if len(result.runs) == 1 or "recycled_log_z" not in result.runs:
        pooled = [combiner.best(beta).pooled for beta in betas]
        return np.array([one.value for one in pooled]), np.array([one.error for one in pooled])
    # Between two knots the curve passes gradually from the combination of one to that of the next.
    knots = np.geomspace(betas[0], betas[-1], _KNOTS)
    knots[np.abs(np.log(knots / result.beta)).argmin()] = result.beta
    combinations = [combiner.best(knot) for knot in knots]
    blend = np.array([np.interp(np.log(betas), np.log(knots), row) for row in np.eye(_KNOTS)])
    values = np.zeros(len(betas))
    for one, share in zip(combinations, blend, strict=True):
        near = share > 0
        curve = _sum_of_curves(one.curves.curve, one.coefficients, betas[near])
        values[near] += share[near] * curve.value[0]
    errors = np.array([one.pooled.error for one in combinations])
    return values, np.interp(np.log(betas), np.log(knots), errors)
