"""The density from which a Metropolis sampler's proposals were drawn.

Each is Gaussian around its parent, so a block of them is a sample from the mixture of those
Gaussians (the deterministic-mixture weights of multiple importance sampling).
"""

import math
from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

_BLOCK = 1024
_TILE = 128
_BITS = math.log2(math.e)
# Within this many steps of the origin, single precision gets each kernel right to 1e-3.
_SINGLE_PRECISION_REACH = 100
# Images of a parent that lie further than this many steps away add nothing.
_IMAGE_REACH = 6
_BLOCKS_TO_RECHECK = 6
_MOST_RECHECKED = 8_000
_ISOLATED_BELOW = 0.25


class Density(NamedTuple):
    mixture: Array
    """The mean of exp(-distance^2 / 2) over the parents of the point's block."""
    isolated: Array
    """On average 1 where hardly any parent but the point's own came near: the explored edge."""


def density(parents: Array, points: Array, period: Array, walkers: int) -> Density:
    """For (point, parameter) arrays in order of time and in units of the step.

    `period` is 0 for a parameter that is not periodic. A block takes every n-th point, with n prime
    to the number of walkers: it then spans all temperatures evenly, and seldom holds a point
    together with its own descendants, which would bias the weights.
    """
    stride = max(1, len(points) // _BLOCK)
    while math.gcd(stride, walkers) > 1:
        stride += 1
    kernel, own = _Kernel(parents, points, period), _own_kernel(points - parents, period)
    blocks = [np.arange(first, len(points), stride) for first in range(stride)]
    total, size = np.empty((2, len(points)))
    for block in blocks:
        total[block], size[block] = kernel.sums(block, block), len(block)
    total = np.maximum(total, own)

    # A point can be alone in its block by chance, so some other blocks are checked too.
    from_others = total - own
    alone = np.flatnonzero(from_others < _ISOLATED_BELOW * own)
    thinning = 1 + len(alone) // _MOST_RECHECKED
    candidates = alone[::thinning]
    for first in range(0, stride, 1 + stride // _BLOCKS_TO_RECHECK):
        rechecked = candidates[candidates % stride != first]
        from_others[rechecked] += kernel.sums(rechecked, blocks[first])
        candidates = candidates[from_others[candidates] < _ISOLATED_BELOW * own[candidates]]
    # In few dimensions the edge holds too few points to measure, so chance cases count a little.
    isolated = np.zeros(len(points))
    isolated[alone], isolated[candidates] = 0.08 / points.shape[1] ** 2, thinning
    return Density(total / size, isolated)


class _Kernel:
    """exp(-|y - x|^2 / 2) as one matrix product, in base 2, whose exponential is the faster."""

    def __init__(self, parents: Array, points: Array, period: Array) -> None:
        reach = max(np.abs(points).max(initial=0), np.abs(parents).max(initial=0))
        dtype = np.float32 if reach < _SINGLE_PRECISION_REACH else np.float64
        y, x, ones = points[:, period == 0], parents[:, period == 0], np.ones(len(points))
        left = np.column_stack([y, -0.5 * np.einsum("ij,ij->i", y, y), ones])
        right = _BITS * np.column_stack([x, ones, -0.5 * np.einsum("ij,ij->i", x, x)])
        self._left, self._right = (np.ascontiguousarray(side, dtype) for side in (left, right))
        self._periodic: list[tuple[Array, Array, float]] = [
            (
                points[:, parameter].astype(dtype),
                parents[:, parameter].astype(dtype),
                float(period[parameter]),
            )
            for parameter in np.flatnonzero(period)
        ]

    def sums(self, points: Array, parents: Array) -> Array:
        """For each of the indexed points, the sum over the indexed parents."""
        left, right = self._left[points], np.ascontiguousarray(self._right[parents].T)
        ones, sums = np.ones(len(parents), right.dtype), np.empty(len(points))
        # Results that underflow are many times slower to compute.
        floor = -120 * ones
        for start in range(0, len(points), _TILE):
            tile = slice(start, start + _TILE)
            kernel = left[tile] @ right
            np.exp2(np.maximum(kernel, floor, out=kernel), out=kernel)
            for y, x, period in self._periodic:
                kernel *= _wrapped_kernel(y[points[tile], None] - x[parents], period)
            sums[tile] = kernel @ ones
        return sums


def _own_kernel(moves: Array, period: Array) -> Array:
    flat = moves[:, period == 0]
    own = np.exp(-0.5 * np.einsum("ij,ij->i", flat, flat))
    for parameter in np.flatnonzero(period):
        own *= _wrapped_kernel(moves[:, parameter], float(period[parameter]))
    return np.asarray(own)


def _wrapped_kernel(gap: Array, period: float) -> Array:
    nearest = gap - period * np.rint(gap / period)
    images = int(_IMAGE_REACH / period + 0.5)
    kernel = np.zeros_like(gap)
    for image in range(-images, images + 1):
        kernel += np.exp(np.maximum(-0.5 * np.square(nearest + image * period), -40))
    return kernel


def has_spread(moves: Array, step: Array, period: Array) -> bool:
    """Whether (move, parameter) are independent Gaussians of width `step`, wrapped by `period`.

    The characteristic function is compared with the Gaussian's at a few frequencies, which tests
    width and shape at once. On a periodic parameter they are ones that wrapping leaves alone.
    """
    for parameter, (width, length) in enumerate(zip(step, period, strict=True)):
        frequency = np.array([0.25, 1, 2, 3]) / width
        if length:
            frequency = np.ceil(frequency * length / (2 * np.pi)) * 2 * np.pi / length
        elif np.abs(moves[:, parameter]).max() > 7.5 * width:
            return False
        expected = np.exp(-0.5 * np.square(frequency * width))
        noise = (1 - expected**2) / np.sqrt(2 * len(moves))
        found = np.cos(frequency[:, None] * moves[:, parameter]).mean(axis=1)
        if not (np.abs(found - expected) < 5.5 * noise).all():
            return False
    return True
