"""The density from which a Metropolis sampler's proposals were drawn.

Each is Gaussian around its parent, so a block of them is a sample from the mixture of those
Gaussians (the deterministic-mixture weights of multiple importance sampling).
"""

import math
from typing import NamedTuple

import numpy as np

from mevid.run import Array

_BLOCK = 1024
_TILE = 128
_BITS = math.log2(math.e)
# Within this many steps of the origin, single precision gets each kernel right to 1e-3.
_SINGLE_PRECISION_REACH = 100
# Images of a parent that lie further than this many steps away add nothing.
_IMAGE_REACH = 6


class Density(NamedTuple):
    mixture: Array
    """The mean of exp(-distance^2 / 2) over the parents of the point's block."""
    own_share: Array
    """How much of that the point's own parent gives. Near 1, no other walker came close."""


def density(parents: Array, points: Array, period: Array, walkers: int) -> Density:
    """For (point, axis) arrays in order of time and in units of the step.

    `period` is 0 for an axis that is not periodic. A block takes every n-th point, with n prime
    to the number of walkers: it then spans all temperatures evenly, and seldom holds a point
    together with its own descendants, which would bias the weights.
    """
    stride = max(1, len(points) // _BLOCK)
    while math.gcd(stride, walkers) > 1:
        stride += 1
    flat = period == 0
    reach = max(np.abs(points).max(initial=0), np.abs(parents).max(initial=0))
    dtype = np.float32 if reach < _SINGLE_PRECISION_REACH else np.float64
    # -|y - x|^2 / 2 as one matrix product, in base 2, whose exponential is the faster.
    y, x, ones = points[:, flat], parents[:, flat], np.ones(len(points))
    left = np.column_stack([y, -0.5 * np.einsum("ij,ij->i", y, y), ones]).astype(dtype)
    right = (_BITS * np.column_stack([x, ones, -0.5 * np.einsum("ij,ij->i", x, x)])).astype(dtype)

    total, size = np.empty(len(points)), np.empty(len(points))
    for first in range(min(stride, len(points))):
        block = slice(first, None, stride)
        sources = np.ascontiguousarray(right[block].T)
        size[block] = sources.shape[1]
        summing = np.ones(sources.shape[1], dtype)
        floor = -120 * summing
        for start in range(0, sources.shape[1], _TILE):
            tile = slice(start, start + _TILE)
            kernel = np.ascontiguousarray(left[block][tile]) @ sources
            # Results that underflow are many times slower to compute.
            np.exp2(np.maximum(kernel, floor, out=kernel), out=kernel)
            for axis in np.flatnonzero(period):
                gap = points[block][tile, axis, None].astype(dtype) - parents[block, axis].astype(
                    dtype
                )
                kernel *= _wrapped_kernel(gap, float(period[axis]))
            total[block][tile] = kernel @ summing

    gap = points - parents
    own = np.exp(-0.5 * np.einsum("ij,ij->i", gap[:, flat], gap[:, flat]))
    for axis in np.flatnonzero(period):
        own *= _wrapped_kernel(gap[:, axis], float(period[axis]))
    total = np.maximum(total, own)
    return Density(total / size, own / total)


def _wrapped_kernel(gap: Array, period: float) -> Array:
    nearest = gap - period * np.rint(gap / period)
    images = int(_IMAGE_REACH / period + 0.5)
    kernel = np.zeros_like(gap)
    for image in range(-images, images + 1):
        kernel += np.exp(np.maximum(-0.5 * np.square(nearest + image * period), -40))
    return kernel


def has_spread(moves: Array, step: Array, period: Array) -> bool:
    """Whether (move, axis) could be independent Gaussians of width `step`, wrapped by `period`.

    The characteristic function is compared with the Gaussian's at a few frequencies, which tests
    width and shape at once. On a periodic axis they are ones that wrapping leaves alone.
    """
    for axis, (width, length) in enumerate(zip(step, period, strict=True)):
        frequency = np.array([0.25, 1, 2, 3]) / width
        if length:
            frequency = np.ceil(frequency * length / (2 * np.pi)) * 2 * np.pi / length
        elif np.abs(moves[:, axis]).max() > 7.5 * width:
            return False
        expected = np.exp(-0.5 * np.square(frequency * width))
        noise = (1 - expected**2) / np.sqrt(2 * len(moves))
        found = np.cos(frequency[:, None] * moves[:, axis]).mean(axis=1)
        if not (np.abs(found - expected) < 5.5 * noise).all():
            return False
    return True
