import numpy as np
import pytest
from scipy import stats

from mevid.estimators.chains import parameter_search

RNG = np.random.default_rng(0)
A, B, C = RNG.normal(size=(3, 1000))
FLAT = RNG.uniform(size=1000)
OTHERS = np.column_stack([A, B])
LOG_POSTERIOR = -(A**2 + B**2 + C**2) / 2


def test_a_gaussian_prior_names_its_columns_and_their_logarithms():
    columns = np.column_stack([A, np.exp(B), C, np.ones(1000), A * B])
    log_prior = stats.norm.logpdf(A, 1, 3) + stats.norm.logpdf(B, 0, 2)
    assert parameter_search.gaussian_prior(columns, log_prior) == {0: False, 1: True}


def test_a_correlated_gaussian_prior_is_found_in_rounded_numbers():
    log_prior = stats.multivariate_normal([0, 1], [[4, 1], [1, 2]]).logpdf(OTHERS)
    columns = np.column_stack([C, OTHERS]).round(6)
    assert parameter_search.gaussian_prior(columns, log_prior.round(6)) == {1: False, 2: False}


@pytest.mark.parametrize(
    "log_prior",
    [stats.norm.logpdf(A) + 0.01, stats.t(5).logpdf(A), np.zeros(1000), stats.norm.logpdf(C)],
    ids=["not normalised", "not Gaussian", "flat", "in a missing column"],
)
def test_other_priors_name_no_columns(log_prior):
    assert parameter_search.gaussian_prior(OTHERS, log_prior) == {}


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


def test_a_uniform_column_is_told_from_a_peaked_one():
    assert parameter_search.is_uniform(5 + 3 * FLAT)
    assert not parameter_search.is_uniform(A)


@pytest.mark.parametrize(
    ("column", "expected"), [(C, False), (C.round(), True), (A * B - A, True), (C.round(1), False)]
)
def test_discrete_and_derived_columns_are_noticed(column, expected):
    assert parameter_search.has_discrete_or_derived(np.column_stack([OTHERS, column])) is expected
