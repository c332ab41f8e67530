"""One estimate of Z from runs that each saw only some of the posterior's modes."""

import math
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.estimators.modes.clustering import label_modes
from mevid.estimators.modes.symmetry import sort_groups
from mevid.estimators.recycling.weighted_sample import WeightedSample
from mevid.support.arrays import Array

# A convention: a run has seen a mode in full if it has this share of the effective points that the
# best run has there.
_FULL_SIGHT = 0.2
# Numerical: a point with less than this share of its run's mass is left out.
_NEGLIGIBLE = 1e-6


class Sightings(NamedTuple):
    """What each run saw of each mode, as (run, mode) arrays.

    With exchangeable groups a mode stands for all of its mirror images, and each image that a run
    saw is one more sighting of it.
    """

    sight: Array
    """The number of sightings, in which a glimpse counts for less than 1."""
    mass: Array
    """The shares of the run's own Z that they hold, each times its part in `sight`."""
    images: int
    """The number of mirror images that every mode has."""
    of_points: Array | None = None
    """(run, point): the pooled posterior's weight at each point, as a share of its run's Z."""

    @classmethod
    def of_one_mode(cls, runs: int) -> Sightings:
        return cls(np.ones((runs, 1)), np.ones((runs, 1)), 1)

    def select(self, runs: Array) -> Sightings:
        return Sightings(self.sight[runs], self.mass[runs], self.images)

    @property
    def coefficients(self) -> Array:
        """(run, mode): the pooled Z is the sum of these times each run's Z."""
        total = self.sight.sum(axis=0)
        divisor = np.where(total > 0, total, 1)
        return np.asarray(self.images * self.mass / divisor)


def find_sightings(
    sample: WeightedSample,
    beta: float,
    step: Array,
    groups: Array | None = None,
    plain_share: Array | None = None,
) -> Sightings:
    """Split each run's mass at `beta` among the modes.

    The arrays of `sample` are (run, point, ...), padded with NaN. If run r has the mass Z[r, k] in
    mode k, from n[r, k] effective proposals, then

        Z = sum_k  sum_r h[r, k] Z[r, k] / sum_r h[r, k],    h = min(1, n / (0.2 max_r n))

    So runs that saw the same mode are averaged, and different modes add up. This is multiple
    importance sampling with weights like the cutoff heuristic of Veach and Guibas (1995); taking
    them to be constant over a mode is mevid's own. With K exchangeable `groups`, the points are
    sorted first, and the sum over the sorted region is multiplied by K!.

    `plain_share` is (run): the plain sum over the proposals, as a share of the Z that will be used.
    A control variate corrects the modes that were sampled badly, so the difference is shared among
    a run's modes in proportion to their variances.
    """
    log_mass = np.nan_to_num(sample.log_weight - beta * sample.f, nan=-np.inf)
    share = np.exp(log_mass - logsumexp(log_mass)[:, None])
    run, point = np.nonzero(share > _NEGLIGIBLE)
    share, count, position = (v[run, point] for v in (share, sample.proposals, sample.position))
    image = np.zeros(len(run), int)
    if groups is not None:
        position, image = sort_groups(position, share, groups)
    mode = label_modes(position / step, share, run)

    shape = len(log_mass), mode.max() + 1, image.max() + 1
    places, cell = np.unique(np.ravel_multi_index((run, mode, image), shape), return_inverse=True)
    cells = np.transpose(np.unravel_index(places, shape))
    mass = plain_mass = np.bincount(cell, share)
    variance = np.bincount(cell, share**2 / count)
    effective = mass**2 / variance
    if plain_share is not None:
        mass = _corrected(mass, variance, cells[:, 0], plain_share)
    most = np.zeros(mode.max() + 1)
    np.maximum.at(most, cells[:, 1], effective)
    sight = np.minimum(1, effective / (_FULL_SIGHT * most[cells[:, 1]]))
    tables = np.zeros((2, len(log_mass), len(most)))
    for table, values in zip(tables, (sight, sight * mass), strict=True):
        np.add.at(table, (cells[:, 0], cells[:, 1]), values)
    factor = sight / tables[0].sum(axis=0)[cells[:, 1]] * mass / plain_mass
    of_points = np.zeros(log_mass.shape)
    of_points[run, point] = share * factor[cell]
    images = 1 if groups is None else math.factorial(len(groups))
    return Sightings(tables[0], tables[1], images, of_points)


def _corrected(mass: Array, variance: Array, run: Array, plain_share: Array) -> Array:
    def within_run(values: Array) -> Array:
        return np.asarray(values / np.bincount(run, values)[run])

    plain = np.nan_to_num(plain_share, nan=1, posinf=1)[run]
    corrected = within_run((plain * mass + (1 - plain) * within_run(variance)).clip(_NEGLIGIBLE))
    return np.asarray(corrected * np.bincount(run, mass)[run])


def jackknife_error(log_z: Array, sightings: Sightings) -> float:
    """The standard error of the pooled log Z, from leaving out one run at a time.

    A mode that one run alone saw is lost with that run, so this allows for modes yet unseen.
    """
    terms = sightings.mass * np.exp(log_z - log_z.max())[:, None]
    others = sightings.sight.sum(axis=0) - sightings.sight
    is_seen = others > _NEGLIGIBLE
    without = np.where(is_seen, terms.sum(axis=0) - terms, 0) / np.where(is_seen, others, 1)
    # Relative to the whole, since the logarithm of what one dominant run leaves can be anything.
    whole = (terms.sum(axis=0) / sightings.sight.sum(axis=0).clip(_NEGLIGIBLE)).sum()
    return float(np.sqrt((len(log_z) - 1) * without.sum(axis=1).var()) / whole)
