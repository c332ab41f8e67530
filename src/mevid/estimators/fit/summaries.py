"""Moments and quantiles. `points` is (point, parameter), and `weights` is (point) and sums to 1."""

import numpy as np

from mevid.estimators.common.logspace import kish_size, resampled_rows
from mevid.support.arrays import Array


def mean_and_sd(points: Array, weights: Array) -> tuple[Array, Array]:
    """A constant has a deviation of exactly 0, and no square overflows or underflows."""
    origin = points[weights.argmax()]
    scaled = points - origin
    scale = np.maximum(scaled.max(axis=0), -scaled.min(axis=0)).clip(np.finfo(float).tiny)
    scaled /= scale
    centre = weights @ scaled
    scaled -= centre
    return origin + scale * centre, scale * np.sqrt(weights @ np.square(scaled, out=scaled))


def standardised(points: Array, weights: Array) -> Array:
    """With a mean of 0 and a deviation of 1. Each parameter must vary."""
    mean, sd = mean_and_sd(points, weights)
    return np.asarray((points - mean) / sd)


def covariance(centred: Array, weights: Array) -> Array:
    return np.asarray((centred.T * weights) @ centred)


def distinct_size(points: Array, weights: Array) -> float:
    """Kish's effective size, where the copies of a point count as one."""
    copy_of = np.unique(np.nan_to_num(points), axis=0, return_inverse=True)[1]
    return float(kish_size(np.bincount(copy_of.ravel(), weights)))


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
