"""Finding and proving, by evaluation, which groups of parameters can swap places.

Let all parameters of equal range have one value. Every swap then leaves that point where it is, so
f shows the symmetry in how it responds: two parameters can swap only if moving either changes f
alike, and two belong to one group if moving both has an effect of its own. What this suggests is
then proved at ordinary points. The method is mevid's own.
"""

from collections.abc import Callable, Sequence
from itertools import combinations, pairwise

import numpy as np

from mevid.estimators.common.region import Region
from mevid.support.arrays import Array

# Numerical: the parameters of the base point differ by this much, since a model may divide by their
# difference.
_JITTER = 1e-7
# A convention: the two probes move a parameter by these shares of the way to the further face.
_MOVES = np.array([0.47, 0.29])
# Numerical: responses are alike if they differ by less than this share of their size.
_ALIKE = 1e-4
# A convention: a swap may change the log likelihood by this much, which allows for a solver's
# rounding. Far from a fit, the tolerance grows with the distance.
_LARGEST_CHANGE, _RELATIVE_CHANGE = 2e-3, 1e-6
_MOST_HALVINGS = 8


class Probes:
    """Points that move one parameter, or two, away from a base point."""

    def __init__(self, cube: Region, ranges: Array, allowed: Array) -> None:
        """`ranges` has a row for each parameter, which is equal for those that might swap."""
        self._is_like = (ranges[:, None] == ranges).all(axis=2)
        self._movable = np.flatnonzero(self._is_like.sum(axis=1) > 1)
        self._pairs = list(combinations(self._movable.tolist(), 2))
        base = self._is_like @ allowed / self._is_like.sum(axis=1)
        moves = np.outer(_MOVES, np.where(base < 0.5, 1 - base, -base))
        base = base + _JITTER * np.linspace(-1, 1, len(base))
        for _ in range(_MOST_HALVINGS):
            self.points = base + self._offsets(moves)
            if cube.contains(self.points).all():
                break
            moves /= 2

    def _offsets(self, moves: Array) -> Array:
        """No move, each parameter's own, and each pair's both ways round."""
        first, second = map(np.diag, moves)
        pairs = [first[i] + second[j] for one in self._pairs for i, j in (one, one[::-1])]
        if not pairs:
            return np.empty((0, len(first)))
        return np.array([np.zeros(len(first)), *first[self._movable], *pairs])

    def suggested_families(self, energy: Array) -> list[Array]:
        """Each is (group, member). `energy` is that at `points`."""
        if not len(energy):
            return []
        response = np.full(self._is_like.shape, np.nan)
        with np.errstate(invalid="ignore"):
            singles, pairs = np.split(energy[1:] - energy[0], [len(self._movable)])
        response[self._movable, self._movable] = singles
        one, other = np.transpose(self._pairs)
        response[one, other], response[other, one] = pairs[::2], pairs[1::2]
        own = np.diag(response)
        can_swap = self._is_like & _are_alike(own[:, None], own)
        orbits = sorted({tuple(np.flatnonzero(row)) for row in can_swap if row.sum() > 1})
        families: list[list[Array]] = []
        for orbit in map(np.array, orbits):
            matches = [(family, _partners(response, family, orbit)) for family in families]
            for family, partners in matches:
                if partners is not None:
                    family.append(partners)
                    break
            else:
                families.append([orbit])
        return [np.column_stack(family) for family in families]


def _are_alike(one: Array, other: Array) -> Array:
    return np.asarray(np.isclose(one, other, rtol=_ALIKE, atol=_ALIKE) & np.isfinite(one))


def _partners(response: Array, family: list[Array], orbit: Array) -> Array | None:
    """The orbit in the order of the family's groups, or None if it belongs to none of them.

    A parameter's partner is the one whose joint response differs from that of all the others. Of
    only two groups either will do, since both pairings give the same swap.
    """
    if len(family[0]) != len(orbit):
        return None
    for members in family:
        joint = response[np.ix_(members, orbit)]
        is_unique = _are_alike(joint[:, :, None], joint[:, None, :]).sum(axis=2) == 1
        if len(orbit) == 2 and is_unique.all():
            return orbit
        if (is_unique.sum(axis=0) == 1).all() and (is_unique.sum(axis=1) == 1).all():
            return np.asarray(orbit[is_unique.argmax(axis=1)])
    return None


def swapped(points: Array, groups: Array) -> Array:
    """(swap, point, parameter): the points with each two neighbouring groups swapped."""
    images = np.tile(points, (len(groups) - 1, 1, 1))
    for image, (one, other) in zip(images, pairwise(groups), strict=True):
        image[:, one], image[:, other] = points[:, other], points[:, one]
    return images


def keeps_region(groups: Array, cube: Region, allowed: Array) -> bool:
    """Whether swapping the groups takes all of these allowed points to allowed points."""
    return all(cube.contains(image).all() for image in swapped(allowed, groups))


def prove(
    families: Sequence[Array], points: Array, energy_at: Callable[[Array], Array]
) -> tuple[Array, ...]:
    """The families whose swaps leave the energy at `points` as it is, in one batch.

    Swaps of neighbours generate all orders. Of families that share a parameter, the first is kept.
    """
    if not families or not len(points):
        return ()
    images = [swapped(points, groups) for groups in families]
    batch = np.vstack([points[None], *images])
    energy, *found = energy_at(batch.reshape(-1, points.shape[1])).reshape(-1, len(points))
    if not np.isfinite(energy).any():
        return ()
    above = np.nan_to_num(energy - energy.min(), posinf=0)
    holds = np.isclose(found, energy, 0, _LARGEST_CHANGE + _RELATIVE_CHANGE * above).all(axis=1)
    proven: list[Array] = []
    by_family = np.split(holds, np.cumsum([len(one) for one in images]))
    for groups, swaps_hold in zip(families, by_family, strict=False):
        if swaps_hold.all() and not any(np.isin(groups, other).any() for other in proven):
            proven.append(groups)
    return tuple(proven)
