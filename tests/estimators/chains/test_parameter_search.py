import numpy as np
import pytest

from mevid.estimators.chains import parameter_search

RNG = np.random.default_rng(0)
A, B, C = RNG.normal(size=(3, 1000))
FLAT = RNG.uniform(size=1000)
OTHERS = np.column_stack([A, B])
LOG_POSTERIOR = -(A**2 + B**2 + C**2) / 2


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        pytest.param(C, True, id="independent"),
        pytest.param(A + 0.01 * C, True, id="held close to another by the posterior"),
        pytest.param(A * B + 3, False, id="a polynomial"),
        pytest.param(np.sin(2 * A) + np.abs(B), False, id="another function"),
        pytest.param(A + 0.01 * FLAT, False, id="another with a little noise"),
        pytest.param(np.ones(1000), False, id="constant"),
    ],
)
def test_which_columns_are_free(column, expected):
    assert parameter_search.is_free(column, OTHERS, LOG_POSTERIOR) is expected


def test_only_a_column_that_the_posterior_depends_on_is_felt():
    assert parameter_search.affects_posterior(C, OTHERS, LOG_POSTERIOR)
    assert not parameter_search.affects_posterior(FLAT, OTHERS, LOG_POSTERIOR)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        pytest.param(np.ones(1000), True, id="constant"),
        pytest.param(A * np.exp(B) ** 2, True, id="a polynomial"),
        pytest.param(np.exp(A - B / 2), True, id="a product of powers"),
        pytest.param(np.sin(A) + 0.001 * C, False, id="close to a curve"),
    ],
)
def test_which_columns_are_exactly_computed(column, expected):
    assert parameter_search.is_computed(column, np.column_stack([A, np.exp(B)])) is expected


@pytest.mark.parametrize(
    ("column", "expected"), [(C, False), (C.round(), True), (A * B - A, True), (C.round(1), False)]
)
def test_discrete_and_derived_columns_are_noticed(column, expected):
    assert parameter_search.has_discrete_or_derived(np.column_stack([OTHERS, column])) is expected
