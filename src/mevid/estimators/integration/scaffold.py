"""The first proposal: Laplace's approximation at the places that the descents passed through.

Descents come down a valley from its ends, so their trails cover tails that a fit to draws from the
middle would take many rounds to reach.
"""

from collections.abc import Sequence

import numpy as np

from mevid.estimators.common.logspace import normalised
from mevid.estimators.integration.curved_mixture import CurvedMixture
from mevid.estimators.integration.descent import Waypoint
from mevid.estimators.integration.domain import Domain
from mevid.support.arrays import Array

# A convention: a place is left out if its mass is this far below the greatest, in the logarithm.
_NEGLIGIBLE_GAP = 12
# Conventions: the multiples of beta at which the points may be used. The first batches are hotter.
# A minimum that was left out must still be this far below the others there.
_MULTIPLES, _SAFE_GAP = np.geomspace(0.6, 2.6, 60), 6
# A convention: a place adds nothing if it is within this squared distance of one with more mass.
_TOO_NEAR = 2
# A convention: shares follow this power of the mass, since Laplace's masses are rough.
_FLATTENING = 0.3
# A bound on the time. Places that belong to the bulk of the mass may exceed the first.
_USUAL_PLACES, _MOST_PLACES, _BULK_GAP = 48, 256, 2
# A convention: an image is kept if this many of a component's test draws fall into it.
_TEST_DRAWS, _FEWEST_IN_AN_IMAGE = 100, 5


class Scaffold:
    def __init__(self, waypoints: Sequence[Waypoint]) -> None:
        position, _, precision = map(np.array, zip(*waypoints, strict=True))
        log_mass = np.array([one.log_mass for one in waypoints])
        order = np.argsort(-log_mass)
        order = order[log_mass[order] > log_mass.max() - _NEGLIGIBLE_GAP]
        self._position, self._precision = position[order], precision[order]
        self._log_mass = log_mass[order] - log_mass.max()

    def rough_draws(self, count: int, rng: np.random.Generator) -> Array:
        covariance = np.linalg.inv(self._precision)
        mixture = CurvedMixture.straight(normalised(self._log_mass), self._position, covariance)
        return mixture.draw(count, rng)

    def mixture(self, domain: Domain, rng: np.random.Generator) -> CurvedMixture:
        """A component for each distinct place, and for each part of it that folding moves."""
        position, order = domain.fold(self._position), domain.folding(self._position)[1]
        is_open, images, places = np.ones(len(position), bool), [], 0
        for index, log_mass in enumerate(self._log_mass):
            if places >= (_MOST_PLACES if log_mass > -_BULK_GAP else _USUAL_PLACES):
                break
            if is_open[index]:
                precision = self._precision[index][np.ix_(order[index], order[index])]
                gaps = position - position[index]
                is_open &= ((gaps @ precision) * gaps).sum(axis=1) > _TOO_NEAR
                parts = _images(position[index], np.linalg.inv(precision), domain, rng)
                images += [(np.exp(_FLATTENING * log_mass), *part) for part in parts]
                places += 1
        return CurvedMixture.straight(*map(np.array, zip(*images, strict=True)))


def reach(minima: Sequence[Waypoint]) -> tuple[float, float]:
    """The least and the greatest multiple of beta at which no minimum that was left out matters.

    A broad minimum gains as it gets hotter, and a deep one as it gets colder.
    """
    is_safe = np.ones(len(_MULTIPLES), bool)
    if minima:
        log_mass, energy = np.array([(one.log_mass, one.energy) for one in minima]).T
        is_left_out = log_mass <= log_mass.max() - _NEGLIGIBLE_GAP
        moved = log_mass - np.outer(_MULTIPLES - 1, energy)
        is_safe = (moved[:, is_left_out] < moved.max(axis=1, keepdims=True) - _SAFE_GAP).all(axis=1)
    return float(_MULTIPLES[is_safe].min(initial=1)), float(_MULTIPLES[is_safe].max(initial=1))


def _images(
    mean: Array, covariance: Array, domain: Domain, rng: np.random.Generator
) -> list[tuple[Array, Array]]:
    """A mode that the end of a period or the order of the groups cuts goes on in another place."""
    draws = CurvedMixture.straight(np.ones(1), mean[None], covariance[None]).draw(_TEST_DRAWS, rng)
    foldings, counts = np.unique(np.hstack(domain.folding(draws)), axis=0, return_counts=True)
    images = []
    for folding in foldings[counts >= min(_FEWEST_IN_AN_IMAGE, int(counts.max()))].astype(int):
        periods, order = np.split(folding, 2)
        images.append(((mean - periods)[order], covariance[np.ix_(order, order)]))
    return images
