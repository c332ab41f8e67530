"""Least-squares polynomials in many variables."""

from math import comb

import numpy as np

from mevid.support.arrays import Array

_CELLS_AT_ONCE = 1 << 18


def term_count(axes: int, degree: int) -> int:
    return comb(axes + degree, degree)


def monomials(points: Array, degree: int) -> Array:
    """(term, point), in order of degree, so that a lower degree's terms come first."""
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
    """For coefficients (..., term), values (..., point)."""
    pieces = 1 + len(points) * coefficients.shape[-1] // _CELLS_AT_ONCE
    values = [coefficients @ monomials(some, degree) for some in np.array_split(points, pieces)]
    return np.concatenate(values, axis=-1)


def least_squares(terms: Array, values: Array) -> Array:
    """The coefficients, by normal equations: fast, and precise enough for whitened points."""
    gram = terms @ terms.T
    gram[np.diag_indices_from(gram)] *= 1 + 1e-13
    gram[np.diag_indices_from(gram)] += 1e-200
    return np.linalg.solve(gram, terms @ values)
