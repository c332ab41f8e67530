"""The draws of all of a model's chains, as one sample."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

# Numerical: any float this large is a whole number, whatever it stands for.
_LARGEST_MULTIPLICITY = 2.0**52


class Sample(NamedTuple):
    """Draws past the burn-in, chain after chain."""

    points: Array
    """(draw, parameter)"""
    log_posterior: Array
    """(draw): log likelihood + log prior, with a normalised prior over the parameters."""
    weight: Array
    lengths: Array
    """(chain): the number of draws in each."""
    effective: float
    """The effective sample size of the slowest parameter."""

    def folds(self, count: int) -> Array:
        """For each draw, in which of `count` equal stretches of its chain it lies."""
        return np.concatenate([np.arange(length) * count // length for length in self.lengths])


def spans(lengths: Array | list[int]) -> list[slice]:
    """Where each of several series lies once they are joined."""
    return [slice(*ends) for ends in pairwise([0, *np.cumsum(lengths)])]


def are_multiplicities(weight: Array) -> bool:
    """Whether the weights count the steps for which a chain stayed, unlike importance weights."""
    return bool((weight % 1 == 0).all() and weight.max() < _LARGEST_MULTIPLICITY)
