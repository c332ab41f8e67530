import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from mevid.estimators.common.logspace import logsumexp, normalised

TERMS = np.random.default_rng(0).normal(0, 5, (4, 7))


@pytest.mark.parametrize("shift", [0, -1e4, 1e4])
@pytest.mark.parametrize("axis", [0, -1])
def test_logsumexp_equals_scipys(shift, axis):
    assert_allclose(logsumexp(TERMS + shift, axis), special.logsumexp(TERMS + shift, axis), 1e-14)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ([], -np.inf),
        ([-np.inf, -np.inf], -np.inf),
        ([-np.inf, 2.0], 2.0),
        ([np.inf, 2.0], np.inf),
        ([np.nan, 2.0], np.nan),
    ],
)
def test_logsumexp_of_terms_that_are_not_finite(terms, expected):
    assert_array_equal(logsumexp(np.array(terms)), expected)


def test_normalised_weights_equal_scipys_softmax():
    log_weights = np.append(TERMS[0], -np.inf) - 2000
    assert_allclose(normalised(log_weights), special.softmax(log_weights), 1e-11)
