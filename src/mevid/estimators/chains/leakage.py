"""The bias that comes when a reference has seen near copies of the draws that it is evaluated on.

The folds are stretches of time, so that happens where rows have been shuffled. The rules are
mevid's own.
"""

import numpy as np

from mevid.estimators.chains.reference_density import Fold
from mevid.estimators.chains.sample import Sample
from mevid.estimators.common.gaussian import Gaussian
from mevid.support.arrays import Array

# A convention: with fewer parameters than this, unrelated draws can point the same way by chance.
_FEWEST_PARAMETERS = 30
# A convention: this share of draws with a near copy in another fold is far more than chance gives.
_MOST_WITH_KIN = 0.2
# Numerical: these bound the cost, and the sway of a heavy tail.
_PROBES = 200
_MOST_VALUES = 1 << 22
_MOST_DEVIATIONS = 3


def bias(sample: Sample, folds: list[Fold], log_ratio: Array, excess_variance: float) -> float:
    """The likely size of the bias in log Z, for draws that are noisier than they seem by a factor.

    The accidents of a fit leave a variance in the log ratios. Its share 1 - 1 / excess is common to
    all the folds, and lowers log Z by as much. That variance is at most the whole, and at most the
    excess times the entries of a mean and a covariance over the number of draws. Among many
    parameters the excess is hard to measure, so near copies are sought, and all of it then counts.
    """
    count, dimension = sample.points.shape
    variance = float(log_ratio[np.isfinite(log_ratio)].var())
    if _share_with_kin(sample.points, folds[0].rows) > _MOST_WITH_KIN:
        return variance
    of_entries = excess_variance * dimension * (dimension + 3) / 2 / count
    return float(min(variance, of_entries) * (1 - 1 / excess_variance))


def _share_with_kin(points: Array, rows: Array) -> float:
    """The share of `rows` that lie nearly in line with one of the other draws, once whitened.

    Between unrelated draws d cos^2 is about chi-squared, and the largest of n of those passes
    2 log n + 4 with a probability of a few hundredths.
    """
    count, dimension = points.shape
    if dimension < _FEWEST_PARAMETERS or count * dimension > _MOST_VALUES:
        return 0.0
    standard = Gaussian.fit(points).whitened(points).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    standard /= np.linalg.norm(standard, axis=1, keepdims=True)
    squares = np.square(standard[rows[:: 1 + len(rows) // _PROBES]] @ standard.T)
    squares[:, rows] = 0
    return float(np.mean(dimension * squares.max(axis=1) > 2 * np.log(count) + 4))
