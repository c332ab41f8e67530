"""A polynomial that corrects a fitted log density towards the one that the chain logged.

A fit to n draws gets their moments only to 1 / sqrt(n), whereas the logged density is exact.
"""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common import polynomial
from mevid.support.arrays import Array

# A convention: a fit needs this many distinct draws for each term.
_DRAWS_PER_TERM = 4
# Numerical: these bound the cost. The first allows a quadratic in 40 parameters.
_MOST_TERMS = 900
_MOST_TERMS_ABOVE_QUADRATIC = 350
_CELLS_AT_ONCE = 1 << 18
# Tuned on benchmarks/chain_problems.py: the tilt is held below this quantile of its values at the
# draws, because a polynomial that grows without bound would give heavy-tailed ratios.
_TOP_QUANTILE = 0.998
# A convention: it is also held within this of its median there, so that it can be drawn from.
_MOST_RISE = 3


class Form(NamedTuple):
    """A polynomial of this degree, plus another times |z|^2 if it is radial.

    Few radial terms describe a hollow or flat top, or a scale that all the parameters share.
    """

    degree: int
    is_radial: bool = False

    def term_count(self, dimension: int) -> int:
        return polynomial.term_count(dimension, self.degree) * (1 + self.is_radial)

    def terms(self, standard: Array) -> Array:
        """(term, point)"""
        monomials = polynomial.monomials(standard, self.degree)
        if not self.is_radial:
            return monomials
        return np.vstack([monomials, monomials * (np.square(standard).mean(axis=1) - 1)])


QUADRATIC = Form(2)


class Tilt(NamedTuple):
    form: Form
    coefficients: Array
    top: float
    """The greatest value that the tilt may take."""

    def at(self, standard: Array) -> Array:
        """For each row of (point, parameter)."""
        pieces = np.array_split(
            standard, 1 + len(standard) * len(self.coefficients) // _CELLS_AT_ONCE
        )
        values = np.concatenate([self.coefficients @ self.form.terms(some) for some in pieces])
        return np.asarray(np.minimum(values, self.top))


def possible_forms(dimension: int, draws: int) -> list[Form]:
    """Those that are worth trying on so many distinct draws, the simplest first."""

    def fits(form: Form) -> bool:
        most = _MOST_TERMS if form.degree <= QUADRATIC.degree else _MOST_TERMS_ABOVE_QUADRATIC
        return form.term_count(dimension) <= min(most, draws / _DRAWS_PER_TERM)

    radial = list(filter(fits, [Form(2, True), Form(1, True)]))[:1]
    return [*filter(fits, [QUADRATIC]), *radial, *list(filter(fits, [Form(4), Form(3)]))[:1]]


def fit(form: Form, standard: Array, log_ratio: Array) -> Tilt:
    """The least-squares fit to `log_ratio` less its mean. The correction is mevid's own.

    `standard` is (draw, parameter), whitened. `log_ratio` is (draw): the log of the posterior over
    the fitted density.
    """
    terms = form.terms(standard)
    coefficients = polynomial.least_squares(terms, log_ratio - log_ratio.mean())
    median, top = np.quantile(coefficients @ terms, [0.5, _TOP_QUANTILE])
    return Tilt(form, coefficients, min(top, median + _MOST_RISE))
