"""Where the integral is taken: the allowed region, with its exchangeable groups in order.

With K groups that can swap places, that is one of K! equal parts of the region.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.region import Region
from mevid.estimators.modes.symmetry import most_telling_member
from mevid.support.arrays import Array

# Derived: this many extra draws for each one that is rejected make the share that falls inside
# add less than 1 / 30 to the relative variance of a weight.
_SPARE_DRAWS = 30
# Bounds on the memory and the time. Draws for each point are limited in all, and sooner once the
# points have been found.
_DRAWS_AT_ONCE, _MOST_DRAWS_PER_POINT, _ENOUGH_DRAWS_PER_POINT = 20_000, 500, 50


class Draws(NamedTuple):
    points: Array
    log_share: float
    """The log of the share of all draws that fell inside."""


@dataclass(frozen=True)
class Domain:
    """`cube` is the region, scaled to the unit cube. Each of `families` is (group, member).

    The groups of a family are in order if their first members rise.
    """

    cube: Region
    families: tuple[Array, ...] = ()

    @property
    def dimension(self) -> int:
        return len(self.cube.lower)

    @property
    def log_copies(self) -> float:
        return sum(math.lgamma(len(groups) + 1) for groups in self.families)

    def contains(self, points: Array) -> Array:
        is_inside = ((points > 0) & (points < 1)).all(axis=1)
        is_inside &= (points @ self.cube.matrix.T + self.cube.offset > 0).all(axis=1)
        for groups in self.families:
            is_inside &= (np.diff(points[:, groups[:, 0]]) > 0).all(axis=1)
        return np.asarray(is_inside)

    def folding(self, points: Array) -> tuple[Array, Array]:
        """The periods to take from each coordinate, and the order in which to put them then."""
        periods = np.floor(points) * self.cube.periodic
        order = np.tile(np.arange(self.dimension), (len(points), 1))
        for groups in self.families:
            order[:, groups] = groups[np.argsort((points - periods)[:, groups[:, 0]])]
        return periods, order

    def fold(self, points: Array) -> Array:
        """For each point, the one in the domain that has the same f."""
        periods, order = self.folding(points)
        return np.take_along_axis(points - periods, order, axis=1)

    def ordered_to_suit(self, points: Array) -> Domain:
        """Order each family by the member that is least likely to cut these points' mode in two."""
        families = (
            np.roll(groups, -most_telling_member(points[:, groups], None), axis=1)
            for groups in self.families
        )
        return replace(self, families=tuple(families))

    def draw_inside(self, draw: Callable[[int], Array], count: int) -> Draws:
        """Up to `count` draws that fall inside. The others cost no evaluation."""
        kept, tried, inside, at_once = [], 0, 0, min(2 * count, _DRAWS_AT_ONCE)
        while tried < _MOST_DRAWS_PER_POINT * count:
            points = draw(at_once)
            points = points[self.contains(points)]
            kept.append(points[: max(count - inside, 0)].copy())
            tried, inside = tried + at_once, inside + len(points)
            spare = _SPARE_DRAWS * (1 - inside / tried) * (tried < _ENOUGH_DRAWS_PER_POINT * count)
            if inside >= count * (1 + spare):
                break
        return Draws(np.vstack(kept), math.log(max(inside, 1) / tried))
