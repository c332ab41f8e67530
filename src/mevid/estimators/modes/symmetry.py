"""Groups of parameters that can swap places without changing f, such as the peaks of a spectrum.

`groups` is always a (group, member) array of the parameters' indices.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from mevid.estimators.common.region import Region
from mevid.support.arrays import Array

# A convention: walkers pass freely between places that are this many steps apart.
WITHIN_REACH = 3
# A convention: a mirror image is judged by this many of the proposals nearest to it.
_NEIGHBOURS = 10


def possible_groups(lower: Array, upper: Array, tolerance: float) -> list[Array]:
    """The groupings that the ranges allow, those that move the most parameters first.

    A user lists groups one after another (a1 b1 a2 b2) or interleaved (a1 a2 b1 b2). Any two
    single parameters are tried too. Ranges are equal if their ends agree to `tolerance` of a width.
    """
    ends = np.column_stack([lower, upper])
    gaps = np.abs(ends[:, None] - ends).max(axis=2)
    is_equal = gaps <= tolerance * (upper - lower)
    allowed = [groups for groups in _layouts(len(lower)) if is_equal[groups[0], groups].all()]
    return sorted(allowed, key=lambda groups: (-groups.size, -len(groups)))


def _layouts(dimension: int) -> Iterator[Array]:
    yield from (np.array(pair)[:, None] for pair in combinations(range(dimension), 2))
    for count in range(2, dimension + 1):
        for size in range(1 + (count == 2), dimension // count + 1):
            for start in range(dimension - count * size + 1):
                indices = start + np.arange(count * size)
                yield indices.reshape(count, size)
                if size > 1:
                    yield indices.reshape(size, count).T


def mirror_images(point: Array, groups: Array) -> Array:
    """(pair, parameter): the point with each pair of groups swapped."""
    pairs = list(combinations(groups, 2))
    images = np.tile(point, (len(pairs), 1))
    for image, (one, other) in zip(images, pairs, strict=True):
        image[one], image[other] = point[other], point[one]
    return images


def first_open_grouping(
    candidates: list[Array], f: Array, points: Array, step: Array, region: Region, can_refute: bool
) -> Array | None:
    """The first grouping under which the lowest point may have a twin that the walkers missed.

    A grouping is closed if a constraint forbids a mirror image, or the proposals refute one, or
    all the images are within the walkers' reach. `points` is (proposal, parameter). Only a run
    that has resolved f `can_refute`: elsewhere an image's neighbours are too few and too far.
    """
    best, scaled = points[f.argmin()], points / step
    from_best = np.square(scaled - best / step).sum(axis=1)
    refuted: dict[bytes, bool] = {}

    def is_refuted(image: Array) -> bool:
        if (key := image.tobytes()) not in refuted:
            refuted[key] = _is_higher(f, np.square(scaled - image / step).sum(axis=1), from_best)
        return refuted[key]

    for groups in candidates:
        images = mirror_images(best, groups)
        if not (images @ region.matrix.T + region.offset > 0).all():
            continue
        far = images[np.linalg.norm((images - best) / step, axis=1) > WITHIN_REACH]
        if len(far) and not (can_refute and any(map(is_refuted, far))):
            return groups
    return None


def _is_higher(f: Array, from_image: Array, from_best: Array) -> bool:
    """Whether f around the image lies above all that was seen as near to the lowest point.

    If f were symmetric, the two balls would hold the same values, and the one around the lowest
    point is the better sampled. The test is mevid's own.
    """
    if len(f) <= _NEIGHBOURS:
        return False
    nearest = np.argpartition(from_image, _NEIGHBOURS)[:_NEIGHBOURS]
    return bool(np.median(f[nearest]) > f[from_best <= from_image[nearest].max()].max())


def sort_groups(points: Array, weight: Array, groups: Array) -> tuple[Array, Array]:
    """The points with their groups in order, and for each a number for the order that it had."""
    values = points[:, groups]
    order = np.argsort(values[:, :, most_telling_member(values, weight)], axis=1)
    ordered = points.copy()
    ordered[:, groups] = np.take_along_axis(values, order[:, :, None], axis=1)
    # Each order is read as the digits of one number, since distinct rows are slow to find.
    numbers = order @ len(groups) ** np.arange(len(groups))[::-1]
    return ordered, np.unique(numbers, return_inverse=True)[1]


def most_telling_member(values: Array, weight: Array | None) -> int:
    """The member whose values lie furthest apart, against their own spread.

    `values` is (point, group, member). Sorting the groups by any member would give the same
    integral, but this one seldom cuts a mode in two.
    """
    gaps = np.diff(np.sort(values, axis=1), axis=1)
    mean = np.average(gaps, axis=0, weights=weight)
    spread = np.sqrt(np.average(np.square(gaps - mean), axis=0, weights=weight))
    with np.errstate(divide="ignore", invalid="ignore"):
        return int(np.nan_to_num(mean / spread).min(axis=0).argmax())
