"""The density h that the posterior is compared with, by Gelfand-Dey and by bridge sampling.

It is a sum over the modes that `separation` finds, each with its own `mode_density`. A mode is
scaled to the logged density, so its share does not depend on how long the chains stayed in it.
Its integral is found by Monte Carlo, which needs no evaluation of the posterior.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import mode_density, separation
from mevid.estimators.chains.autocorrelation import effective_size
from mevid.estimators.chains.boundaries import Boundaries
from mevid.estimators.chains.mode_density import ModeDensity, Proposals
from mevid.estimators.chains.sample import Sample
from mevid.estimators.common.logspace import logsumexp, normalised, resampled_rows
from mevid.support.arrays import Array
from mevid.support.threads import Workers

# Tuned on benchmarks/chain_problems.py: each fold's reference carries the accidents of the other
# folds, so the folds' errors are correlated. In theory the factor lies between 1 and 2.
CROSS_FIT_VARIANCE_FACTOR = 1.5
# Numerical: these bound the cost. A fit takes more points if there are many parameters.
_FIT_POINTS, _FIT_POINTS_PER_PARAMETER = 10_000, 200
_POINTS_AT_ONCE, _VALUES_AT_ONCE = 1 << 13, 1 << 20
_MOST_MASS_POINTS, _MOST_MASS_VALUES = 1e6, 5e6
# A convention: two folds do unless the covariance has more entries than this share of the draws
# that it is fitted to. More folds give each fit more draws, but past this many parameters they
# cost more than they gain.
_FEW_FOLDS, _MANY_FOLDS = 2, 5
_MOST_ENTRIES_PER_DRAW = 0.25
_MOST_PARAMETERS_FOR_MANY_FOLDS = 120


class Mass(NamedTuple):
    """The integral of h over the zones from a given one up."""

    log_value: float
    variance: float
    """That of `log_value`."""


@dataclass(frozen=True)
class ReferenceDensity:
    modes: list[ModeDensity]
    log_scales: Array
    """(mode): added to each one's log density. The largest weight of a proposal is then 1."""

    def evaluate(self, points: Array) -> tuple[Array, Array]:
        """log h and the `Zone` of each row of (point, parameter)."""
        log_density, zone = np.full(len(points), -np.inf), np.zeros(len(points), int)
        for start in range(0, len(points), self._batch):
            some = points[start : start + self._batch]
            for mode, log_scale in zip(self.modes, self.log_scales, strict=True):
                rows = np.flatnonzero(mode.boundaries.contain(some))
                own, zone[start + rows] = mode.evaluate(np.asfortranarray(some[rows]))
                log_density[start + rows] = own + log_scale
        return log_density, zone

    def proposals(self, rng: np.random.Generator) -> Iterator[Proposals]:
        """Batches of points, whose mean weight is the integral of h."""
        tops = np.array([mode.largest_log_weight for mode in self.modes])
        while True:
            counts = rng.multinomial(self._batch, normalised(self.log_scales + tops))
            parts = [mode.propose(n, rng) for mode, n in zip(self.modes, counts, strict=True)]
            points, log_weight, zone = map(np.concatenate, zip(*parts, strict=True))
            yield Proposals(points, log_weight - np.repeat(tops, counts), zone)

    def masses(self, lowest: int, variance: float, rng: np.random.Generator) -> list[Mass]:
        """From each zone up, with enough points to give that from `lowest` up this variance."""
        most = min(_MOST_MASS_POINTS, _MOST_MASS_VALUES / self._dimension)
        sums, squares, count = np.zeros(3), np.zeros(3), 0
        for _, log_weight, zone in self.proposals(rng):
            weights = np.exp(log_weight) * (zone >= np.arange(3)[:, None])
            sums += weights.sum(axis=1)
            squares += np.square(weights).sum(axis=1)
            count += len(zone)
            variances = squares / sums**2 - 1 / count
            if not variances[lowest] > variance or count >= most:
                break
        return list(map(Mass, np.log(sums / count), np.maximum(variances, 0), strict=True))

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Independent draws of h, by rejection, and their zones."""
        kept, zones = [], []
        for points, log_weight, zone in self.proposals(rng):
            is_kept = rng.random(len(points)) < np.exp(log_weight)
            kept.append(points[is_kept])
            zones.append(zone[is_kept])
            if sum(map(len, kept)) >= count:
                break
        # A batch is in the order of the modes.
        chosen = rng.permutation(sum(map(len, kept)))[:count]
        return np.concatenate(kept)[chosen], np.concatenate(zones)[chosen]

    @property
    def _dimension(self) -> int:
        return len(self.modes[0].frame.mean)

    @property
    def _batch(self) -> int:
        return min(_POINTS_AT_ONCE, _VALUES_AT_ONCE // self._dimension)


class Fold(NamedTuple):
    rows: Array
    """The same stretch of every chain."""
    reference: ReferenceDensity
    """Fitted to all the other draws."""


def cross_fit(sample: Sample, workers: Workers) -> list[Fold]:
    """Raises LinAlgError if the parameters do not vary independently."""
    dimension = sample.points.shape[1]
    is_short = dimension**2 / 2 > _MOST_ENTRIES_PER_DRAW * len(sample.points) / _FEW_FOLDS
    is_worthwhile = is_short and dimension <= _MOST_PARAMETERS_FOR_MANY_FOLDS
    count = _MANY_FOLDS if is_worthwhile else _FEW_FOLDS
    folds = sample.folds(count)

    def fit_without(fold: int) -> Fold:
        others, rng = np.flatnonzero(folds != fold), np.random.default_rng([len(folds), fold])
        most = max(_FIT_POINTS, _FIT_POINTS_PER_PARAMETER * dimension)
        rows = others[resampled_rows(sample.weight[others], min(len(others), most))]
        effective = sample.effective * len(others) / len(folds)
        reference = fit(sample.points[rows], sample.log_posterior[rows], effective, rng)
        return Fold(np.flatnonzero(folds == fold), reference)

    return list(workers.map(fit_without, range(count)))


def fit(
    points: Array, log_posterior: Array, effective: float, rng: np.random.Generator
) -> ReferenceDensity:
    """For draws of equal weight, (draw, parameter), with that effective sample size."""
    if separation.is_flat(points):
        raise np.linalg.LinAlgError("one column is a linear function of others")
    modes, log_scales = [], []
    cells = separation.cells(points, rng)
    for rows, normals, extent in cells:
        own = np.asfortranarray(points[rows])
        # Rare moves between modes lower the effective size, but spoil no mode's own shape.
        size = effective if len(cells) == 1 else _size_within(own)
        mode = mode_density.fit(own, log_posterior[rows], Boundaries(normals, extent), size, rng)
        modes.append(mode)
        log_scales.append(np.median(log_posterior[rows] - mode.evaluate(own)[0]))
    tops = np.array([mode.largest_log_weight for mode in modes])
    return ReferenceDensity(modes, log_scales - logsumexp(log_scales + tops))


def _size_within(points: Array) -> float:
    return min(effective_size(column, np.ones(len(column))) for column in points.T)
