"""Newton and Raftery's (1994) harmonic mean of the likelihood, which is badly biased."""

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array


def log_evidence(log_likelihood: Array, weight: Array) -> float:
    """-(logsumexp(-log_likelihood) - log N), with each row counted `weight` times."""
    return float(np.log(weight.sum()) - logsumexp(np.log(weight) - log_likelihood))
