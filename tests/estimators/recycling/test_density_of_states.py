import numpy as np
from numpy.testing import assert_allclose
from scipy.special import logsumexp, softmax

from mevid.estimators.recycling.density_of_states import PRECISION, Bins, added, log_sums, transform


def test_the_transform_equals_the_sum_over_points():
    rng = np.random.default_rng(0)
    f, weight = 7 + rng.lognormal(0, 3, 3000), rng.exponential(size=3000)
    beta = np.append(0, np.geomspace(1e-4, 1e3, 300))
    found = transform(Bins(f.min(), beta.max()).histograms(f, weight)[0], beta)
    terms = np.log(weight) - beta[:, None] * (f - f.min())
    assert_allclose(found.log_sum, logsumexp(terms, axis=1), rtol=0, atol=PRECISION)
    assert_allclose(found.mean, softmax(terms, axis=1) @ (f - f.min()), rtol=1e-3, atol=1e-8)


def test_values_far_from_the_origin_on_either_side_are_kept():
    histogram = Bins(0.0, 1.0).histograms(np.array([-1e3, 0, 1e100]), np.array([1.0, 2, 4]))[0]
    log_sum = transform(histogram, np.array([0.0, 1.0])).log_sum
    assert_allclose(log_sum, [np.log(7), 1e3])


def test_histograms_of_parts_add_up_to_that_of_the_whole():
    f, weight = np.random.default_rng(1).exponential(size=(2, 500))
    bins = Bins(0.0, 10.0)
    parts = (bins.histograms(f[some], weight[some])[0] for some in (f < 1, f >= 1))
    assert_allclose(added(*parts), bins.histograms(f, weight)[0])


def test_the_histograms_of_groups_give_each_groups_own_sum():
    f, weight = np.random.default_rng(0).random((2, 300))
    group, beta = np.arange(300) % 3, np.array([0.0, 1.0, 10.0])
    histograms = Bins(0.0, 10.0).histograms_by_group(f, weight, group, 4)
    *filled, empty = log_sums(histograms, beta)
    for number, log_sum in enumerate(filled):
        exact = np.exp(-np.outer(beta, f)) @ (weight * (group == number))
        assert_allclose(log_sum, np.log(exact), atol=1e-4)
    assert (empty == -np.inf).all()
