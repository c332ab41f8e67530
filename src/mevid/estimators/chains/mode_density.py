"""A density that follows the posterior in one of its modes, up to a constant.

The construction is mevid's own. With z the point x after `autoregression` and whitening:

    height(z) = log mixture(z) + tilt(z)
    h(x)      = exp(height(z)) |dz/dx|    inside the boundaries, and 0 outside

`mixture` is Gaussian, and `tilt` corrects it towards the logged density. Each of these steps is
taken only if it helps at draws that the tilt was not fitted to. Points are (point, parameter).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import chain
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import (
    autoregression,
    boundaries,
    mixture,
    quadric,
    tilt,
    wide_gaussian,
)
from mevid.estimators.chains.autoregression import Autoregression
from mevid.estimators.chains.boundaries import Boundaries
from mevid.estimators.chains.mixture import Mixture, StandardNormal
from mevid.estimators.chains.quadric import Quadric
from mevid.estimators.chains.tilt import Tilt
from mevid.estimators.common.gaussian import Gaussian
from mevid.estimators.common.logspace import logsumexp, normalised, resampled_rows
from mevid.estimators.common.points import has_moved
from mevid.support.arrays import Array

# Tuned on benchmarks/chain_problems.py: the share of the draws that lie in the fringe. A larger
# share wastes draws, and a smaller one lets in the tails, where the ratio to the posterior is wild.
_FRINGE_SHARE = 0.01
_MOST_LEFT_OUT_OF_BOX = 0.1
# The lowest draws will lie in the fringe, and a far tail among them would spoil the fit.
_LEFT_OUT_OF_FIT = 0.005
# Tuned on benchmarks/chain_problems.py: BIC counts this many times the slowest parameter's
# effective sample size, but at least the fewest and at most the number of draws.
_WORTH_PER_EFFECTIVE = 3
_LEAST_WORTH = 10
# A convention: the core holds this share of the draws.
_CORE_SHARE = 0.5
# A convention: this share of the draws is kept from the tilts, to choose among them.
_VALIDATION_SHARE = 0.2
# A convention: the search ends at a variance of the log ratio that is small beside the fringe's.
_GOOD_ENOUGH = 1e-3
# A convention: a density that is hard to draw from is slow to normalise, so it must earn that.
_LOSS_PER_TRY, _MOST_TRIES = 1e-3, 200
# A convention: a curved boundary counts if this many times as much spills over it as draws do.
_SPILL_OVER_CHANCE = 4
# A convention: with fewer parameters than this, the plain covariance does as well as any.
_FEWEST_FOR_WIDE = 10
# Numerical: these bound the cost. The mixture is fitted to more points if 10 d^2 is more.
_MIXTURE_POINTS = 4_000
_MIXTURE_POINTS_PER_COVARIANCE = 10
_FEWEST_TRIAL_POINTS = 2_000
_MOST_QUADRICS = 3


class Zone(IntEnum):
    FRINGE = 0
    """The lowest heights, and the ends of each parameter's range."""
    BODY = 1
    CORE = 2
    """The greater half of the heights."""


class Proposals(NamedTuple):
    points: Array
    log_weight: Array
    """The log of the density over the one that the points were drawn from."""
    zone: Array


@dataclass(frozen=True)
class ModeDensity:
    change: Autoregression
    frame: Gaussian
    mixture: Mixture | StandardNormal
    """Over the changed points, whitened by `frame`."""
    boundaries: Boundaries
    tilt: Tilt | None = None
    box: tuple[Array | float, Array | float] = (-np.inf, np.inf)
    """The least and the greatest value of each parameter outside the fringe."""
    levels: tuple[float, float] = (-np.inf, -np.inf)
    """The heights at which the body and the core begin."""

    @property
    def largest_log_weight(self) -> float:
        return self.tilt.top if self.tilt else 0.0

    def evaluate(self, points: Array) -> tuple[Array, Array]:
        """log h and the zone, for points inside the boundaries."""
        standard, log_jacobian = self.standardised(points)
        height = self.mixture.log_density(standard) + self.tilt_at(standard)
        return height + log_jacobian, self._zone(points, height)

    def propose(self, count: int, rng: np.random.Generator) -> Proposals:
        """Draws of the mixture, whose mean weight is the integral of h."""
        standard = self.mixture.draw(count, rng)
        points, tilted = self.change.backward(self.frame.coloured(standard)), self.tilt_at(standard)
        zone = self._zone(points, self.mixture.log_density(standard) + tilted)
        return Proposals(points, np.where(self.boundaries.contain(points), tilted, -np.inf), zone)

    def standardised(self, points: Array) -> tuple[Array, Array]:
        """z, and log |dz/dx|."""
        changed, log_jacobian = self.change.forward(points)
        return self.frame.whitened(changed), log_jacobian - np.log(np.diag(self.frame.factor)).sum()

    def tilt_at(self, standard: Array) -> Array:
        return self.tilt.at(standard) if self.tilt else np.zeros(len(standard))

    def _zone(self, points: Array, height: Array) -> Array:
        is_in_box = ((self.box[0] <= points) & (points <= self.box[1])).all(axis=1)
        return np.asarray(np.searchsorted(self.levels, height) * is_in_box)


class _Trial(NamedTuple):
    density: ModeDensity
    variance: float
    """Of log(posterior / h), at the draws for validation."""
    divergence: float
    """The Kullback-Leibler divergence of the normalised h from the posterior, plus log Z. Unlike
    the variance, it counts what h puts where there are no draws."""
    tries: float
    """The proposals that one draw of h takes."""

    @property
    def loss(self) -> float:
        loss = self.variance + self.divergence + _LOSS_PER_TRY * self.tries
        return float(np.nan_to_num(loss, nan=np.inf))


def fit(
    points: Array,
    log_posterior: Array,
    cell: Boundaries,
    effective: float,
    rng: np.random.Generator,
) -> ModeDensity:
    """The candidate with the least loss.

    `points` are draws of equal weight that lie in `cell`, with `effective` as their effective
    sample size. The search begins again whenever it finds a further curved boundary.
    """
    worth = float(np.clip(_WORTH_PER_EFFECTIVE * effective, _LEAST_WORTH, len(points)))
    while True:
        trials = []
        for trial in chain.from_iterable(
            _trials(change, points, log_posterior, cell, effective, worth, rng)
            for change in _changes(points, worth)
        ):
            trials.append(trial)
            if _best(trials).variance < _GOOD_ENOUGH:
                break
        best = _best(trials).density
        # A Gaussian with a quadratic tilt shows a boundary most plainly: it cannot bend to it.
        plain = trials[min(1, len(trials) - 1)].density
        has_room = len(cell.quadrics) < _MOST_QUADRICS and quadric.can_fit(points.shape[1], worth)
        crossed = _crossed_boundary(best, plain, points, worth, rng) if has_room else None
        if crossed is None:
            return _with_zones(best, points, _best(trials).variance)
        cell = cell._replace(quadrics=(*cell.quadrics, crossed))


def _crossed_boundary(
    best: ModeDensity, plain: ModeDensity, points: Array, worth: float, rng: np.random.Generator
) -> Quadric | None:
    """A boundary that `plain` reveals, if `best` puts much more beyond it than the draws do."""

    def drawn_from(density: ModeDensity) -> Array:
        proposed, log_weight, _ = density.propose(2 * len(points), rng)
        return np.asarray(proposed[resampled_rows(normalised(log_weight), len(points))])

    fitted, held_out = np.split(points, [int(len(points) * (1 - _VALIDATION_SHARE))])
    boundary = quadric.fit(fitted, drawn_from(plain), worth)
    if boundary is None:
        return None
    chance = np.mean(boundary.at(held_out) > 0) + 1 / worth
    spill = np.mean(boundary.at(drawn_from(best)) > 0)
    return boundary.widened_to(points) if spill > _SPILL_OVER_CHANCE * chance else None


def _best(trials: list[_Trial]) -> _Trial:
    return min(trials, key=lambda one: one.loss)


def _changes(points: Array, worth: float) -> Iterator[Autoregression]:
    yield Autoregression()
    if (change := autoregression.fit(points, worth)).conditionals:
        yield change


def _trials(
    change: Autoregression,
    points: Array,
    log_posterior: Array,
    cell: Boundaries,
    effective: float,
    worth: float,
    rng: np.random.Generator,
) -> Iterator[_Trial]:
    """One Gaussian and then a mixture, each without a tilt and with every form of one."""
    changed, log_jacobian = change.forward(points)
    log_density = log_posterior - log_jacobian
    kept = np.flatnonzero(log_density >= np.quantile(log_density, _LEFT_OUT_OF_FIT))
    distinct = kept[has_moved(points[kept])]
    fitted, held_out = np.split(distinct, [int(len(distinct) * (1 - _VALIDATION_SHARE))])
    dimension = points.shape[1]
    forms = tilt.possible_forms(dimension, len(fitted))
    if tilt.QUADRATIC in forms or dimension < _FEWEST_FOR_WIDE:
        frame = Gaussian.fit(changed[kept])
    else:
        frame = wide_gaussian.shrunk(changed[kept])
        frame = wide_gaussian.refined(frame, changed[fitted], log_density[fitted])
    standard = frame.whitened(changed)
    log_density = log_density + np.log(np.diag(frame.factor)).sum()

    for base in _mixtures(standard[kept], changed[kept], worth, rng):
        drawn = base.draw(max(len(points), _FEWEST_TRIAL_POINTS), rng)
        proposed = change.backward(frame.coloured(drawn))
        limits = cell.within(boundaries.find_flat(points, proposed, effective))
        untilted = ModeDensity(change, frame, base, limits)
        inside = drawn[limits.contain(proposed)]
        log_ratio = log_density - base.log_density(standard)
        for form in (None, *forms):
            tilting = tilt.fit(form, standard[fitted], log_ratio[fitted]) if form else None
            density = replace(untilted, tilt=tilting)
            left = log_ratio[held_out] - density.tilt_at(standard[held_out])
            log_mass = logsumexp(density.tilt_at(inside)) - np.log(len(drawn))
            tries = np.exp(density.largest_log_weight - log_mass)
            if not form or tries < _MOST_TRIES:
                yield _Trial(density, left.var(), left.mean() + log_mass, tries)


def _mixtures(
    standard: Array, changed: Array, worth: float, rng: np.random.Generator
) -> Iterator[Mixture | StandardNormal]:
    dimension = standard.shape[1]
    yield StandardNormal(dimension)
    most = max(_MIXTURE_POINTS, _MIXTURE_POINTS_PER_COVARIANCE * dimension**2)
    few = slice(None, None, 1 + len(standard) // most)
    some = np.asfortranarray(standard[few])
    if several := mixture.fit(some, changed[few], min(worth, len(some)), rng):
        yield several


def _with_zones(density: ModeDensity, points: Array, variance: float) -> ModeDensity:
    """The density with its box and its levels.

    A fit is worst at the ends of each parameter. Leaving out a share of the draws there adds that
    share to the variance of the ratios, so it may be as large as the `variance` that they have.
    """
    share = np.fmin(variance, _MOST_LEFT_OUT_OF_BOX) / (2 * points.shape[1])
    low, high = np.quantile(points, [share, 1 - share], axis=0)
    standard, _ = density.standardised(points)
    height = density.mixture.log_density(standard) + density.tilt_at(standard)
    body, core = np.quantile(height, [_FRINGE_SHARE, 1 - _CORE_SHARE])
    return replace(density, box=(low, high), levels=(body, core))
