"""Telling which points of several runs' posterior samples lie in the same mode."""

import numpy as np

from mevid.estimators.common.logspace import resampled_rows
from mevid.estimators.common.points import squared_distances
from mevid.estimators.modes.symmetry import WITHIN_REACH
from mevid.support.arrays import Array

# Bounds on the time: the points that are linked, from each run and in all.
_DRAWN_PER_RUN, _MOST_LINKED = 64, 1024
_POINTS_AT_ONCE = 2048
_IS_PAIR = np.tri(_DRAWN_PER_RUN, k=-1, dtype=bool)
# A convention: a mode's size is this quantile of the distances within a run's sample, which lies
# inside one mode unless the run holds more than four.
_SIZE_QUANTILE = 0.25
# A convention: modes lie at least this many sizes apart. Joining two by mistake only lowers the
# pooled evidence, whereas splitting one raises it, so this is generous.
_SIZES_APART = 3


def label_modes(points: Array, weight: Array, run: Array) -> Array:
    """Number each point's mode from 0, by single linkage.

    `points` is (point, parameter), in units of the walkers' step, in order of `run`. Some points of
    each run are drawn by `weight`. Two are linked if a walker could step from one to the other, or
    if they are near by the size of both of their runs' modes. Every other point joins the nearest.
    The radius is mevid's own.
    """
    points = points - points.mean(axis=0)
    members = np.split(np.arange(len(run)), np.flatnonzero(np.diff(run)) + 1)
    drawn = [
        points[rows[np.unique(resampled_rows(weight[rows], _DRAWN_PER_RUN))]] for rows in members
    ]
    sizes = np.repeat([_mode_size(some) for some in drawn], [len(some) for some in drawn])
    thinned = slice(None, None, 1 + (len(sizes) - 1) // _MOST_LINKED)
    linked, sizes = np.concatenate(drawn)[thinned], sizes[thinned]
    reach = WITHIN_REACH + np.sqrt(points.shape[1])
    radius = np.maximum(reach, _SIZES_APART * np.minimum.outer(sizes, sizes))
    labels = _components(squared_distances(linked, linked) <= radius**2)
    if not labels.any():
        return np.zeros(len(points), int)
    pieces = np.array_split(points, 1 + len(points) // _POINTS_AT_ONCE)
    return np.concatenate([labels[squared_distances(p, linked).argmin(axis=1)] for p in pieces])


def _mode_size(points: Array) -> float:
    """This runs once for each run and beta, where `numpy.quantile` would take most of the time."""
    if len(points) < 2:
        return 0.0
    between = np.sort(squared_distances(points, points)[_IS_PAIR[: len(points), : len(points)]])
    square = np.interp(_SIZE_QUANTILE * (len(between) - 1), np.arange(len(between)), between)
    return float(np.sqrt(max(square, 0)))


def _components(is_linked: Array) -> Array:
    """Connected components. Importing scipy's would take longer than most commands do."""
    labels = np.full(len(is_linked), -1)
    while (labels < 0).any():
        front, label = np.flatnonzero(labels < 0)[:1], labels.max() + 1
        while len(front):
            labels[front] = label
            front = np.flatnonzero(is_linked[front].any(axis=0) & (labels < 0))
    return labels
