"""A quadratic that corrects a fitted log density towards the one that the chain logged.

A fit to n draws gets their moments only to 1 / sqrt(n), whereas the logged density is exact.
"""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common import polynomial
from mevid.support.arrays import Array

# A convention: a fit needs this many distinct draws for each term.
_DRAWS_PER_TERM = 4
# Numerical: this bounds the cost, and allows 40 parameters.
_MOST_TERMS = 900
# Tuned on benchmarks/chain_problems.py: the tilt is held between these quantiles of its values at
# the draws, because a quadratic that grows without bound would give heavy-tailed ratios.
_BOUNDING_QUANTILES = (0, 0.998)


class Tilt(NamedTuple):
    coefficients: Array
    """(term), in the order of `polynomial.monomials`."""
    bounds: Array
    """The least and the greatest value that the tilt may take."""


def fit(standard: Array, log_ratio: Array) -> Tilt | None:
    """The least-squares quadratic through `log_ratio` less its mean; None for too few draws.

    `standard` is (draw, parameter), whitened. `log_ratio` is (draw): the log of the posterior over
    the fitted density. The correction is mevid's own.
    """
    count = polynomial.term_count(standard.shape[1], 2)
    if count > min(_MOST_TERMS, np.count_nonzero(np.diff(log_ratio)) / _DRAWS_PER_TERM):
        return None
    terms = polynomial.monomials(standard, 2)
    coefficients = polynomial.least_squares(terms, log_ratio - log_ratio.mean())
    return Tilt(coefficients, np.quantile(coefficients @ terms, _BOUNDING_QUANTILES))


def evaluate(tilt: Tilt | None, standard: Array) -> Array:
    """The tilt at each row of (point, parameter), or 0 if there is none."""
    if tilt is None:
        return np.zeros(len(standard))
    return polynomial.evaluate(tilt.coefficients, standard, 2).clip(*tilt.bounds)
