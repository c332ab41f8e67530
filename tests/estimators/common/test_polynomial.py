from itertools import combinations_with_replacement

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import lstsq

from mevid.estimators.common import polynomial


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


@pytest.mark.parametrize(("dimension", "degree"), [(1, 0), (1, 5), (2, 2), (3, 4), (5, 3)])
def test_every_monomial_comes_once_and_in_order(dimension, degree):
    points = normal(6, dimension)
    expected = [
        points[:, list(variables)].prod(axis=1)
        for order in range(degree + 1)
        for variables in combinations_with_replacement(range(dimension), order)
    ]
    assert polynomial.term_count(dimension, degree) == len(expected)
    assert_allclose(polynomial.monomials(points, degree), expected)


@pytest.mark.parametrize("count", [5, 100_000])
def test_two_polynomials_are_evaluated_at_once(count):
    points = normal(count, 2)
    x, y = points.T
    coefficients = np.array([[1, 2, 0, 0, -3, 0], [0, 0, 1, 4, 0, 5]])
    expected = [1 + 2 * x - 3 * x * y, y + 4 * x**2 + 5 * y**2]
    assert_allclose(polynomial.evaluate(coefficients, points, 2), expected, atol=1e-12)


def test_the_fit_equals_scipys():
    terms, values = normal(10, 200), normal(200)
    assert_allclose(polynomial.least_squares(terms, values), lstsq(terms.T, values)[0], 1e-9)


def test_repeated_and_empty_terms_still_give_the_fitted_values():
    x = normal(30)
    terms = np.array([np.ones(30), x, x, np.zeros(30)])
    assert_allclose(polynomial.least_squares(terms, 2 + 3 * x) @ terms, 2 + 3 * x, atol=1e-9)
