"""The harmonic mean of the likelihood, which is badly biased as an estimate of the evidence."""

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array


def log_evidence(log_likelihood: Array, weight: Array) -> float:
    """The harmonic mean estimate (Newton and Raftery 1994, J. R. Stat. Soc. B 56, 3).

        log Z = log sum_i weight[i] - log sum_i weight[i] exp(-log_likelihood[i])

    Both arrays are (draw). It is consistent, but its variance is usually infinite, and any chain of
    practical length gives a value that is too high. So it has no error.
    """
    return float(np.log(weight.sum()) - logsumexp(np.log(weight) - log_likelihood))
