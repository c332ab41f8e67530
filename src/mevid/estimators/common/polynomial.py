"""Least-squares polynomials in many variables."""

from math import comb

import numpy as np

from mevid.support.arrays import Array

# Numerical: a relative misfit below this is rounding, so the function is the fitted polynomial.
EXACT = 1e-7

# Numerical: the monomials are made for about this many (term, point) cells at a time, or 2 MB.
_CELLS_AT_ONCE = 1 << 18
# Numerical: a ridge some hundreds of times the rounding error keeps collinear terms solvable.
_RELATIVE_RIDGE = 1e-13
# Numerical: this keeps the diagonal positive for a term that is 0 at every point.
_ABSOLUTE_RIDGE = 1e-200


def term_count(axes: int, degree: int) -> int:
    """The number of monomials of total degree up to `degree` in `axes` variables."""
    return comb(axes + degree, degree)


def monomials(points: Array, degree: int) -> Array:
    """Every monomial of total degree up to `degree`, as (term, point), for (point, variable).

    A lower degree's terms come first, and within a degree the order is lexicographic:
    1, x, y, x^2, x y, y^2, x^3, and so on.
    """
    dimension = points.shape[1]
    terms = np.empty((term_count(dimension, degree), len(points)))
    terms[0] = 1
    # Where the last degree's terms begin that hold no earlier variable than each one.
    starts, end = [0] * dimension, 1
    for _ in range(degree):
        row = end
        for variable, start in enumerate(starts):
            np.multiply(terms[start:end], points[:, variable], out=terms[row : row + end - start])
            starts[variable], row = row, row + end - start
        end = row
    return terms


def evaluate(coefficients: Array, points: Array, degree: int) -> Array:
    """sum_t coefficients[..., t] * monomials(points, degree)[t].

    `coefficients` is (..., term), `points` is (point, variable), and the result is (..., point).
    """
    pieces = 1 + len(points) * coefficients.shape[-1] // _CELLS_AT_ONCE
    if pieces == 1:
        return np.asarray(coefficients @ monomials(points, degree))
    values = [coefficients @ monomials(some, degree) for some in np.array_split(points, pieces)]
    return np.concatenate(values, axis=-1)


def least_squares(terms: Array, values: Array) -> Array:
    """The coefficients c that minimise |values - c @ terms|^2.

        (T T^T + ridge) c = T values

    T = `terms` is (term, point), `values` is (point), and c is (term). The normal equations square
    the condition number, but they are fast, and precise enough for whitened points.
    """
    gram = terms @ terms.T
    np.fill_diagonal(gram, gram.diagonal() * (1 + _RELATIVE_RIDGE) + _ABSOLUTE_RIDGE)
    return np.linalg.solve(gram, terms @ values)
