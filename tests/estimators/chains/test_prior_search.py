import numpy as np
import pytest
from scipy import stats

from mevid.estimators.chains.prior_search import proven_columns

A, B, C = np.random.default_rng(0).normal(size=(3, 1000))
PAIR = np.column_stack([A, B])
RATE = 200 * np.exp(0.4 * C)


def test_a_gaussian_prior_names_its_columns_and_their_logarithms():
    columns = np.column_stack([A, np.exp(B), C, np.ones(1000), A * B])
    log_prior = stats.norm.logpdf(A, 1, 3) + stats.norm.logpdf(B, 0, 2)
    assert proven_columns(columns, log_prior) == {0: False, 1: True}


@pytest.mark.parametrize("is_log", [False, True])
@pytest.mark.parametrize(
    "prior",
    [stats.expon(scale=250), stats.gamma(3.5, scale=80), stats.lognorm(2, scale=100)],
    ids=["exponential", "gamma", "log-normal"],
)
def test_the_integral_shows_the_scale_of_each_family(prior, is_log):
    log_prior = stats.norm.logpdf(A) + prior.logpdf(RATE) + is_log * np.log(RATE)
    columns = np.column_stack([A, RATE, 2 * RATE, B])
    assert proven_columns(columns.round(7), log_prior.round(7)) == {0: False, 1: is_log}


def test_a_prior_that_is_normalised_on_two_scales_proves_neither():
    """x exp(-x) integrates to 1 over x, and over log x too."""
    x = np.exp(A / 2)
    assert proven_columns(x[:, np.newaxis], np.log(x) - x) == {}


def test_a_correlated_gaussian_prior_is_found_in_rounded_numbers():
    log_prior = stats.multivariate_normal([0, 1], [[4, 1], [1, 2]]).logpdf(PAIR)
    columns = np.column_stack([C, PAIR]).round(6)
    assert proven_columns(columns, log_prior.round(6)) == {1: False, 2: False}


@pytest.mark.parametrize(
    "log_prior",
    [stats.norm.logpdf(A) + 0.01, stats.t(5).logpdf(A), np.zeros(1000), stats.norm.logpdf(C)],
    ids=["not normalised", "of no known family", "flat", "in a missing column"],
)
def test_other_priors_name_no_columns(log_prior):
    assert proven_columns(PAIR, log_prior) == {}
