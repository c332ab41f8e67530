"""The density from which a Metropolis sampler's proposals were drawn."""

import math
from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

# A convention: a block holds at most this many proposals. Time grows in proportion to it.
_BLOCK = 1024

# Tuned on benchmarks/odatse_problems.py: which proposals count as isolated.
# The other parents together give such a point less than this share of its own parent's density.
_ISOLATED_BELOW = 0.25
# A point can be alone in its block by chance, so up to this many blocks are checked too.
_BLOCKS_TO_RECHECK = 6
# In few dimensions the edge holds too few points to measure, so a chance case counts this / d^2.
_CHANCE_WEIGHT = 0.08

# Numerical: past this many, only an even sample of the points is rechecked.
_MOST_RECHECKED = 8_000
# Numerical: the kernels of this many points fit in the processor's cache.
_TILE = 128
# Numerical: within this many steps of the origin, single precision gets a kernel to about 1e-3.
_SINGLE_PRECISION_REACH = 100
# Numerical: results that underflow are many times slower to compute, so exponents stop here.
_LEAST_LOG2_KERNEL = -120
_LEAST_LOG_WRAPPED_KERNEL = -40
# Derived: a periodic image further than this many steps away adds less than exp(-18) = 2e-8.
_IMAGE_REACH = 6
_BITS = math.log2(math.e)

# A convention: the frequencies that `matches_gaussian_step` tests, in units of 1 / step.
_FREQUENCIES = np.array([0.25, 1, 2, 3])
# Derived: a Gaussian passes these many standard deviations with probability 6e-14 and 4e-8. The
# first applies to every move and the second to every frequency, so true settings almost never fail.
_LONGEST_MOVE = 7.5
_SIGNIFICANT = 5.5


class Density(NamedTuple):
    """Both arrays are (point)."""

    mixture: Array
    """The mean of exp(-distance^2 / 2) over the parents of the point's block."""
    isolated: Array
    """On average 1 where hardly any parent but the point's own came near: the explored edge."""


def density(
    parents: Array, points: Array, period: Array, walkers: int, widths: Array | None = None
) -> Density:
    """The deterministic-mixture density (Owen and Zhou 2000, JASA 95, 135) of each proposal y:

        q(y) = (2 pi)^(-d/2) * mean over the parents x in y's block of exp(-|y - x|^2 / 2)

    `mixture` lacks the factor (2 pi)^(-d/2). `parents` and `points` are (point, parameter), in
    order of time and in units of the step. `period` is (parameter): 0, or the length at which the
    Gaussian is wrapped. If the step changed during the run, `widths` is (point, parameter), and
    each parent's Gaussian has that width in place of 1.

    Mixing within blocks keeps the time linear in the number of points. Their choice is mevid's
    own, as is `isolated`. A block takes every n-th point, with n prime to the number of walkers:
    it then spans all temperatures evenly, and seldom holds a point together with its own
    descendants, which would bias the weights.
    """
    stride = math.ceil(len(points) / _BLOCK)
    while math.gcd(stride, walkers) > 1:
        stride += 1
    kernel = (
        _Kernel(parents, points, period)
        if widths is None
        else _StagedKernel(parents, points, period, widths)
    )
    own = kernel.own
    blocks = [np.arange(first, len(points), stride) for first in range(stride)]
    total, size = np.empty((2, len(points)))
    for block in blocks:
        total[block], size[block] = kernel.sums(block, block), len(block)
    total = np.maximum(total, own)

    from_others = total - own
    alone = np.flatnonzero(from_others < _ISOLATED_BELOW * own)
    thinning = 1 + len(alone) // _MOST_RECHECKED
    candidates = alone[::thinning]
    for first in range(0, stride, 1 + stride // _BLOCKS_TO_RECHECK):
        rechecked = candidates[candidates % stride != first]
        from_others[rechecked] += kernel.sums(rechecked, blocks[first])
        candidates = candidates[from_others[candidates] < _ISOLATED_BELOW * own[candidates]]
    isolated = np.zeros(len(points))
    isolated[alone], isolated[candidates] = _CHANCE_WEIGHT / points.shape[1] ** 2, thinning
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
        self.own = _own_kernel(points - parents, period)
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
        for start in range(0, len(points), _TILE):
            tile = slice(start, start + _TILE)
            kernel = left[tile] @ right
            np.exp2(kernel.clip(_LEAST_LOG2_KERNEL, np.inf, out=kernel), out=kernel)
            for y, x, period in self._periodic:
                kernel *= _wrapped_kernel(y[points[tile], None] - x[parents], period)
            sums[tile] = kernel @ ones
        return sums


class _StagedKernel:
    """The same for parents whose Gaussians have a few different widths."""

    def __init__(self, parents: Array, points: Array, period: Array, widths: Array) -> None:
        distinct, self._stage = np.unique(widths, axis=0, return_inverse=True)
        self._kernels = [_Kernel(parents / one, points / one, period / one) for one in distinct]
        self._heights = 1 / distinct.prod(axis=1)
        own = np.array([kernel.own for kernel in self._kernels]) * self._heights[:, None]
        self.own = own[self._stage, np.arange(len(points))]

    def sums(self, points: Array, parents: Array) -> Array:
        sums = np.zeros(len(points))
        for stage, (kernel, height) in enumerate(zip(self._kernels, self._heights, strict=True)):
            sums += height * kernel.sums(points, parents[self._stage[parents] == stage])
        return sums


def _own_kernel(moves: Array, period: Array) -> Array:
    flat = moves[:, period == 0]
    own = np.exp(-0.5 * np.einsum("ij,ij->i", flat, flat))
    for parameter in np.flatnonzero(period):
        own *= _wrapped_kernel(moves[:, parameter], float(period[parameter]))
    return np.asarray(own)


def _wrapped_kernel(gap: Array, period: float) -> Array:
    """The sum over whole k of exp(-(gap + k period)^2 / 2)."""
    nearest = gap - period * np.rint(gap / period)
    images = int(_IMAGE_REACH / period + 0.5)
    kernel = np.zeros_like(gap)
    for image in range(-images, images + 1):
        log_kernel = -0.5 * np.square(nearest + image * period)
        kernel += np.exp(np.maximum(log_kernel, _LEAST_LOG_WRAPPED_KERNEL))
    return kernel


def matches_gaussian_step(moves: Array, step: Array, period: Array) -> bool:
    """Whether moves could be Gaussian with standard deviation `step`, wrapped by `period`.

    `moves` is (move, parameter), and the others are (parameter). For each parameter the empirical
    characteristic function of n moves is compared with the Gaussian's, which tests width and shape:

        mean cos(t move)  against  phi = exp(-(t step)^2 / 2),  with variance (1 - phi^2)^2 / 2n

    For a periodic parameter, t is rounded up to a frequency that wrapping leaves alone. The choice
    of frequencies is mevid's own. Correlation between parameters is not tested.
    """
    for parameter, (width, length) in enumerate(zip(step, period, strict=True)):
        if not width:
            if moves[:, parameter].any():
                return False
            continue
        frequency = _FREQUENCIES / width
        if length:
            frequency = np.ceil(frequency * length / (2 * np.pi)) * 2 * np.pi / length
        elif np.abs(moves[:, parameter]).max() > _LONGEST_MOVE * width:
            return False
        expected = np.exp(-0.5 * np.square(frequency * width))
        noise = (1 - expected**2) / np.sqrt(2 * len(moves))
        # In single precision the cosine is many times faster, and still far finer than the noise.
        phase = (frequency[:, None] * moves[:, parameter]).astype(np.float32)
        found = np.cos(phase).mean(axis=1, dtype=float)
        if not (np.abs(found - expected) < _SIGNIFICANT * noise).all():
            return False
    return True
