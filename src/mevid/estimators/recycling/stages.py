"""The stages of a run, within each of which the Gaussian proposals have one width."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

# A convention: a cut must raise twice the log likelihood by 60 + 3 d. With no change, that gain is
# chi-squared with d degrees of freedom at each step, and passes this with probability below 1e-12.
_LEAST_GAIN, _LEAST_GAIN_PER_PARAMETER = 60, 3
# A convention: a run is not continued with a new step more often than this.
_MOST_STAGES = 16
# Numerical: this keeps the logarithm finite for a parameter that does not move.
_LEAST_VARIANCE = 1e-300


class Stages(NamedTuple):
    first_steps: Array
    """(stage): the Monte Carlo step at which each begins."""
    widths: Array
    """(stage, parameter): the root mean square of its moves."""

    def of(self, steps: Array) -> Array:
        return np.searchsorted(self.first_steps, steps, "right") - 1


def find_stages(squares: Array, counts: Array) -> Stages:
    """Binary segmentation by the likelihood of Gaussian moves with mean 0.

        -2 log likelihood of a stage = n * sum over parameters of log(sum of squares / n) + constant

    `squares` is (step, parameter), the sum of the squared moves, and `counts` is (step), their
    number. Each stage is cut where that gains most, for as long as the gain is significant.
    """
    edges, pending = [0, len(counts)], [(0, len(counts))]
    while pending and len(edges) <= _MOST_STAGES:
        start, stop = pending.pop()
        if cut := _best_cut(squares[start:stop], counts[start:stop]):
            edges.append(start + cut)
            pending += [(start, start + cut), (start + cut, stop)]
    edges.sort()
    widths = [np.sqrt(squares[a:b].sum(axis=0) / counts[a:b].sum()) for a, b in pairwise(edges)]
    return Stages(np.array(edges[:-1]), np.array(widths))


def _best_cut(squares: Array, counts: Array) -> int:
    """The number of steps before the cut, or 0 if none is significant."""
    before, after = _costs(squares, counts), _costs(squares[::-1], counts[::-1])[::-1]
    gains = np.append(0, before[-1] - before[:-1] - after[1:])
    least = _LEAST_GAIN + _LEAST_GAIN_PER_PARAMETER * squares.shape[1]
    return int(gains.argmax()) if gains.max() > least else 0


def _costs(squares: Array, counts: Array) -> Array:
    """(step): -2 log likelihood of one stage from the first step to each."""
    total = counts.cumsum()
    variance = squares.cumsum(axis=0) / np.maximum(total, 1)[:, None]
    return np.asarray(total * np.log(np.maximum(variance, _LEAST_VARIANCE)).sum(axis=1))
