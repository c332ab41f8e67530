"""The multistate Bennett acceptance ratio, MBAR.

Shirts and Chodera (2008), J. Chem. Phys. 129, 124105. For two powers it is Meng and Wong's optimal
bridge.
"""

from typing import NamedTuple

import numpy as np

from mevid.estimators.power.histogram import Histogram
from mevid.support.arrays import Array

# Numerical: Newton's method ends at a step below this, or after this many, or if so many halvings
# of a step do not help.
_CONVERGED = 1e-9
_MOST_STEPS, _MOST_HALVINGS = 100, 40
# Numerical: as a share of the draws, this keeps the Hessian regular where stones do not overlap.
_RIDGE = 1e-11
# Numerical: the relative rounding of the objective.
_ROUNDING = 1e-13


class Solution(NamedTuple):
    log_z: Array
    """(stone), relative to the lowest power, for the log likelihood less the histogram's top."""
    influence: Array
    """(bin): to first order, the error of log_z[-1] is that of the sum of this over all draws."""


def solve(power: Array, histogram: Histogram) -> Solution:
    """With n[k] draws at each power, the chance that a draw with log likelihood L is stone k's is

        p[k](L) = n[k] exp(power[k] L - log_z[k]) / sum_j n[j] exp(power[j] L - log_z[j])

    and log_z is such that p[k] sums to n[k] over all the draws. That is the minimum of the convex

        sum over draws of log sum_j n[j] exp(power[j] L - log_z[j])  +  sum_k n[k] log_z[k]

    With H its Hessian, the influence of a draw is the last entry of H^-1 p(L).
    """
    lengths, total = histogram.counts.sum(axis=1), histogram.counts.sum(axis=0)
    is_filled = total > 0
    count = total[is_filled]
    log_z = _first_guess(power, histogram)
    exponents = histogram.exponents(power)[:, is_filled] + (np.log(lengths) - log_z)[:, None]
    exponents -= exponents.max(axis=0)

    def evaluate(shift: Array) -> tuple[float, Array]:
        terms = exponents - shift[:, None]
        highest = terms.max(axis=0)
        # Products of tiny chances would be subnormal numbers, which are slow.
        chances = np.exp((terms - highest).clip(-300))
        sums = chances.sum(axis=0)
        return count @ (highest + np.log(sums)) + lengths @ shift, chances / sums

    shift = np.zeros(len(power))
    objective, chances = evaluate(shift)
    for _ in range(_MOST_STEPS):
        expected, weighted = chances @ count, chances * np.sqrt(count)
        hessian = np.diag(expected + _RIDGE * lengths) - weighted @ weighted.T
        targets = np.column_stack([expected - lengths, np.arange(len(power)) == len(power) - 1])
        step, response = np.linalg.solve(hessian[1:, 1:], targets[1:]).T
        if np.abs(step).max() < _CONVERGED:
            break
        for size in 0.5 ** np.arange(_MOST_HALVINGS):
            trial = shift + size * np.append(0, step)
            lower, new_chances = evaluate(trial)
            if lower <= objective + _ROUNDING * count.sum() * len(power):
                break
        is_stalled = not lower < objective
        shift, objective, chances = trial, lower, new_chances
        if is_stalled:
            break
    influence = np.zeros(len(total))
    influence[is_filled] = response @ chances[1:]
    return Solution(log_z + shift, influence)


def _first_guess(power: Array, histogram: Histogram) -> Array:
    """Two neighbouring stones are equally likely at about the median of their joined draws."""
    finite = np.where(np.isfinite(histogram.level), histogram.counts, 0)
    shares = np.cumsum(finite, axis=1) / histogram.counts.sum(axis=1, keepdims=True)
    pairs = shares[1:] + shares[:-1]
    middle = (pairs >= pairs[:, -1:].clip(max=1)).argmax(axis=1)
    rises = np.diff(power) * histogram.level[middle]
    return np.cumulative_sum(rises, include_initial=True)
