import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad
from scipy.stats import norm

from mevid.estimators.ladder.upstream_formula import log_evidence, over_runs


@pytest.mark.parametrize("beta", [0.3, 4.0])
def test_the_formula_is_the_marginal_likelihood_of_gaussian_noise(beta):
    # One constant, uniform on (-2, 3), is fitted to two datasets.
    data, ndata, weight = np.array([0.1, 0.7, 0.4, 1.1, -0.2]), np.array([3, 2]), [0.8, 0.2]
    point_weight = np.repeat(weight, ndata)
    sigma = 1 / np.sqrt(2 * beta * point_weight)
    z = quad(lambda x: np.exp(-beta * point_weight @ (data - x) ** 2), -2, 3)[0]
    evidence = quad(lambda x: norm.pdf(data, x, sigma).prod() / 5, -2, 3)[0]
    found = log_evidence(np.array([beta]), np.log([z]), 5, ndata, np.array(weight))
    assert_allclose(found, np.log(evidence))


@pytest.mark.filterwarnings("error")
def test_infinite_noise_has_no_evidence():
    assert log_evidence(np.zeros(1), np.zeros(1), 1, np.array([4]), np.ones(1)) == -np.inf


@pytest.mark.parametrize("runs", [20, 1300])
def test_the_moments_are_over_the_runs_that_are_present(runs):
    rng = np.random.default_rng(0)
    present = rng.random((runs, 4)) < 0.7
    values = np.where(present, rng.normal(100, 2, (runs, 4)), np.nan)
    mean, deviation, count = over_runs(values, present)
    assert_allclose(mean, np.nanmean(values, axis=0))
    assert_allclose(deviation, np.nanstd(values, axis=0, ddof=1))
    assert_array_equal(count, present.sum(axis=0))


def test_one_run_has_no_deviation():
    assert_array_equal(over_runs(np.array([[3.0]]), np.array([[True]])), [[3], [np.nan], [1]])
