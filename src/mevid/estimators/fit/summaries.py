"""Moments and quantiles. `points` is (point, parameter), and `weights` is (point) and sums to 1."""

import numpy as np

from mevid.estimators.chains.sample import resampled_rows
from mevid.support.arrays import Array


def mean_and_covariance(points: Array, weights: Array) -> tuple[Array, Array]:
    mean = weights @ points
    centred = points - mean
    return mean, (centred.T * weights) @ centred


def quantiles(points: Array, weights: Array, levels: Array) -> Array:
    """(level, parameter). Each point stands at the middle of its share of the weight."""
    columns = []
    for values in points.T:
        order = values.argsort()
        middles = weights[order].cumsum() - weights[order] / 2
        columns.append(np.interp(levels, middles, values[order]))
    return np.transpose(columns)


def thinned(points: Array, weights: Array, size: int) -> tuple[Array, Array]:
    """At most `size` of the points, with weights by which they stand for all."""
    if np.count_nonzero(weights) <= size:
        return points[weights > 0], weights[weights > 0]
    # An even stride could fall in step with interleaved walkers.
    order = np.random.default_rng(0).permutation(len(weights))
    rows, counts = np.unique(order[resampled_rows(weights[order], size)], return_counts=True)
    return points[rows], counts / size
