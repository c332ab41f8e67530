"""The evidence of several ODAT-SE runs at one beta: the mean of their ladders, or their union."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common import pooling
from mevid.estimators.common.estimate import Estimate, best_of
from mevid.estimators.common.pooling import Pooled
from mevid.estimators.ladder import peak
from mevid.estimators.modes.union import Sightings, jackknife_error
from mevid.evidence.least_squares import modes
from mevid.evidence.least_squares.curve import (
    Curves,
    curves_of_seen_modes,
    ladder_curves,
    recycled_curves,
    refined_curves,
)
from mevid.evidence.least_squares.ladder import LARGEST_START_ERROR
from mevid.evidence.least_squares.refined import hidden_bias
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array


class Combination(NamedTuple):
    """Z = sum over runs of `coefficients` times each run's Z, by the estimator of `curves`."""

    curves: Curves
    point: peak.Point
    coefficients: Array
    pooled: Pooled
    sightings: Sightings | None = None
    """For a union, of the runs that it includes."""

    def hidden_bias(self, runs: Runs) -> float:
        """The least of those of its runs, since what one run left, another may have seen."""
        each = self.point.sampled(hidden_bias(runs, self.curves.method))[self.pooled.shares > 0]
        return float(each.min()) if len(each) else 0.0


class Combiner:
    """Holds each run's curves, so that they can be pooled at any beta."""

    def __init__(self, runs: Runs) -> None:
        self.runs = runs
        # One run's refined curve has already made the choice between its ladder and its proposals.
        self._whole = refined_curves(runs) if len(runs) == 1 else ladder_curves(runs)
        self._started_badly = runs.optional("chosen_start") | _started_too_warm(runs, self._whole)
        has_union = len(runs) > 1 and "recycled_log_z" in runs
        self._seen = curves_of_seen_modes(runs) if has_union else None

    def candidates(self, beta: float) -> list[Combination]:
        union = self.union(beta, self.runs["exchangeable"].item())
        return [self._mean(beta), *([union] if union else [])]

    def best(self, beta: float) -> Combination:
        return choose(self.candidates(beta))

    def _mean(self, beta: float) -> Combination:
        """Runs that started badly come out too high, so they count only if there are no others."""
        runs, curves = self.runs, self._whole
        point = peak.at(curves.curve, beta)
        is_used = _preferring(np.isfinite(point.value), ~self._started_badly)
        effort = np.fmax(runs["nreplica"][:, 0], 1) * is_used
        pooled = pooling.mean_in_z(point.value, *curves.noise_and_bias(point), effort)
        return Combination(curves, point, effort / max(effort.sum(), 1), pooled)

    def union(self, beta: float, groups: str) -> Combination | None:
        """Runs that can say which modes they saw are preferred to those that cannot."""
        if not (curves := self._seen):
            return None
        point = peak.at(curves.curve, beta)
        is_used = _preferring(np.isfinite(point.value), modes.has_sample(self.runs))
        if not is_used.any():
            return None
        plain = peak.at(recycled_curves(self.runs, "recycled", Method.RECYCLED).curve, beta)
        plain_share = np.exp(plain.value - point.value)[is_used]
        sightings = modes.sightings_of(self.runs.select("run", is_used), beta, groups, plain_share)
        coefficients = np.zeros(len(is_used))
        coefficients[is_used] = sightings.coefficients.sum(axis=1)
        pooled = pooling.weighted_sum(point.value, *curves.noise_and_bias(point), coefficients)
        if np.count_nonzero(is_used) > 1:
            between = jackknife_error(point.value[is_used], sightings)
            pooled = pooled._replace(noise=np.fmax(pooled.noise, between))
        union = Combination(curves, point, coefficients, pooled, sightings)
        bias = np.hypot(pooled.bias, union.hidden_bias(self.runs))
        return union._replace(pooled=pooled._replace(bias=bias))


def _started_too_warm(runs: Runs, curves: Curves) -> Array:
    """A run that seems fine is an accident if most that were started in the same way do not.

    The noise that hides the error of its start also raises its value, so keeping only such runs
    would give a mean that is too high, and more certain the more runs there are.
    """
    is_warm = curves.bias[:, 0] > LARGEST_START_ERROR
    if is_warm.all() or not is_warm.any():
        return is_warm
    has_draws, is_annealed = np.isfinite(runs.optional("start_log_z")), runs["log_z"][:, 0] != 0
    settings = np.column_stack([runs["beta"][:, 0], runs["nreplica"][:, 0], has_draws, is_annealed])
    alike = np.unique(settings, axis=0, return_inverse=True)[1]
    return np.asarray(is_warm | (2 * np.bincount(alike, is_warm) > np.bincount(alike))[alike])


def _preferring(possible: Array, preferred: Array) -> Array:
    return np.asarray(possible & preferred if (possible & preferred).any() else possible)


def choose(candidates: list[Combination]) -> Combination:
    """The one with the least error, unless it lies significantly below another.

    Both estimators err low, so where no error is known the higher value is taken.
    """
    by_height = sorted(candidates, key=lambda one: -np.nan_to_num(one.pooled.value, nan=-np.inf))
    estimates = [Estimate(*np.array([[*one.pooled[:3], 0]]).T) for one in by_height]
    _, choice = best_of(estimates)
    return by_height[int(choice[0])]
