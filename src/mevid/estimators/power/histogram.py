"""All the stones' log likelihoods in one set of narrow bins.

The estimators then cost a few passes over the draws, however many powers there are.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array
from mevid.support.threads import Workers

# Numerical: each bin stands at the mean of its draws, so the error is of second order in its width.
# With these many bins across the narrowest stone's central 80%, it is far below the noise.
_BINS_PER_STONE = 25
_WIDEST_BIN, _MOST_BINS = 0.02, 1 << 14
# Numerical: a weight of exp(-this) is 0.
_UNDERFLOW = 1000
# Numerical: these many draws show a stone's width well enough.
_PILOT_DRAWS = 250


class Histogram(NamedTuple):
    top: float
    """The highest log likelihood."""
    level: Array
    """(bin): the mean log likelihood of its draws, less `top`. It is 0 in an empty bin."""
    counts: Array
    """(stone, bin)"""
    bins: list[Array]
    """For each stone, the bin of each draw."""

    def exponents(self, power: Array | float) -> Array:
        """power * level, with the bins on a last axis. The prior takes no notice of a -inf."""
        power = np.asarray(power)[..., np.newaxis]
        return np.asarray(power * np.where(power > 0, self.level, 0))

    def errors(self, stone: int, term: Array, batch: int) -> Array:
        """What each batch of a stone adds to the error of the sum over its draws of term[bin]."""
        counts, bins = self.counts[stone], self.bins[stone]
        centred = term - counts @ term / len(bins)
        return np.asarray(np.add.reduceat(centred.take(bins), np.arange(0, len(bins), batch)))


def make(power: Array, stones: Sequence[Array], workers: Workers) -> Histogram:
    """The bins are even in log(1 + top - L), since a stone's width grows with its depth."""
    top = max(stone.max() for stone in stones)
    # Far below all the other stones, the lowest has only draws that no other power would keep.
    deepest = top - min(stone.min() for stone in stones[1:])
    depths = top - stones[0][np.isfinite(stones[0])]
    deepest = np.clip(depths.max(initial=0), deepest, deepest + _UNDERFLOW / power[1])
    extent = np.log1p(deepest)
    narrowest = min(_width(np.log1p(top - _pilot(stone))) for stone in stones[1:])
    width = max(min(narrowest / _BINS_PER_STONE, _WIDEST_BIN), extent / _MOST_BINS) or 1.0
    last = int(extent / width) + 1

    def count(stone: Array) -> tuple[Array, Array, Array]:
        depth = top - stone
        place = np.log(depth + 1)
        place /= width
        bins = np.minimum(place, last, out=place).astype(np.intp)
        counts, sums = (np.bincount(bins, weights, last + 1) for weights in (None, depth))
        return bins.astype(np.int16), counts, sums

    bins, counts, sums = zip(*workers.map(count, stones), strict=True)
    total = np.sum(counts, axis=0)
    level = -np.sum(sums, axis=0) / total.clip(1)
    return Histogram(top, level, np.array(counts, float), list(bins))


def _pilot(stone: Array) -> Array:
    return stone[:: 1 + len(stone) // _PILOT_DRAWS]


def _width(values: Array) -> float:
    ordered, tenth = np.sort(values), len(values) // 10
    return float(ordered[-1 - tenth] - ordered[tenth])
