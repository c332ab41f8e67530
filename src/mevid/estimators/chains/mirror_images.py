"""Where the most common symmetries of a model would put further modes.

No statistic of a chain can show a mode that it never visited, but one evaluation there can.
"""

from itertools import product

import numpy as np

from mevid.support.arrays import Array

# Numerical: these bound the number of images, to about 13 for each parameter.
_LARGEST_GROUP, _MOST_GROUPS = 3, 5


def of(point: Array, most: int) -> Array:
    """(image, parameter): `point` with two neighbouring groups swapped, or with signs changed.

    A group's parameters may stand together, as in a1 b1 a2 b2, or apart, as in a1 a2 b1 b2. Where
    there are more than `most` images, those of the smaller groups are kept.
    """
    dimension, images = len(point), [-point]
    for size in range(1, _LARGEST_GROUP + 1):
        # Each is the step from one member of a group to the next, and that to the other group.
        layouts = [(1, size), *((count, 1) for count in range(2, _MOST_GROUPS + 1) if size > 1)]
        for (step, shift), start in product(layouts, range(dimension)):
            group = start + step * np.arange(size)
            if group[-1] + shift < dimension:
                image = point.copy()
                image[group], image[group + shift] = point[group + shift], point[group]
                images.append(image)
        if size == 1:
            images += list(point * (1 - 2 * np.eye(dimension)))
    return np.array(images[:most])
