"""Separate modes in a weighted sample, found by the valleys between them.

The sample is cut wherever its density along a parameter, or along a principal axis, falls far below
that on both sides. Each part is then searched in the same way. The rule is mevid's own.
"""

import numpy as np

from mevid.estimators.fit import summaries
from mevid.support.arrays import Array

# A convention: a valley has less than this share of the median density on either side. Two equal
# Gaussian peaks have one if they are more than five standard deviations apart.
_VALLEY_DENSITY = 0.1
# A convention: the density is taken in cells of equal mass, with this many effective points in
# each, and a mode must fill this many cells. So the smallest that is found holds 2%.
_POINTS_PER_CELL, _MOST_CELLS, _CELLS_PER_MODE = 5, 200, 3
# Bounds on the time.
_MOST_MODES, _MOST_ROTATED = 32, 50


def label_modes(points: Array, weights: Array, effective: float) -> Array:
    """The number of each point's mode, the heaviest first. `effective` counts independent draws."""
    pending = [np.arange(len(points))]
    modes: list[Array] = []
    while pending:
        rows = pending.pop(0)
        share = weights[rows].sum()
        is_below = None
        if len(pending) + len(modes) + 1 < _MOST_MODES:
            is_below = _cut(points[rows], weights[rows] / share, min(effective * share, len(rows)))
        if is_below is None:
            modes.append(rows)
        else:
            pending += [rows[is_below], rows[~is_below]]
    labels = np.empty(len(points), int)
    for label, rows in enumerate(sorted(modes, key=lambda rows: -weights[rows].sum())):
        labels[rows] = label
    return labels


def _cut(points: Array, weights: Array, effective: float) -> Array | None:
    """Which points lie below the deepest valley, or None if there is no valley."""
    cells = min(int(effective / _POINTS_PER_CELL), _MOST_CELLS)
    if cells < 2 * _CELLS_PER_MODE + 2:
        return None
    axes = _axes(points, weights, cells)
    if not axes.size:
        return None
    edges = summaries.quantiles(axes, weights, (np.arange(cells) + 0.5) / cells)
    widths = np.diff(edges, axis=0)
    widest = widths[_CELLS_PER_MODE:-_CELLS_PER_MODE].argmax(axis=0) + _CELLS_PER_MODE
    density = np.array(
        [
            max(np.median(along[:cell]), np.median(along[cell + 1 :])) / along[cell]
            for along, cell in zip(widths.T, widest, strict=True)
        ]
    )
    axis = int(np.nan_to_num(density, nan=1).argmin())
    if not density[axis] < _VALLEY_DENSITY:
        return None
    return np.asarray(axes[:, axis] < edges[widest[axis] : widest[axis] + 2, axis].mean())


def _axes(points: Array, weights: Array, cells: int) -> Array:
    """(point, axis). A parameter with few distinct values is discrete, and has no valleys."""
    is_continuous = np.count_nonzero(np.diff(np.sort(points, axis=0), axis=0), axis=0) >= cells
    points = points[:, is_continuous]
    if not 1 < points.shape[1] <= _MOST_ROTATED:
        return points
    standard = summaries.standardised(points, weights)
    variances, directions = np.linalg.eigh(summaries.covariance(standard, weights))
    # Along a direction in which one column follows from others, there is only rounding.
    directions = directions[:, variances > np.sqrt(np.finfo(float).eps)]
    return np.hstack([points, standard @ directions])
