import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.stats import genpareto

from mevid.estimators.common.pareto import largest, tail_index, tail_indices


def log_weights(shape, count):
    return np.log(genpareto(shape).rvs(count, random_state=np.random.default_rng(0)))


def test_largest_keeps_the_top_or_all_there_is():
    values = np.array([3.0, 9.0, -1.0, 7.0, 5.0])
    assert sorted(largest(values, 2)) == [7, 9]
    assert sorted(largest(values, 8)) == [-1, 3, 5, 7, 9]


@pytest.mark.parametrize("shape", [-0.3, 0.0, 0.5, 1.2])
def test_a_known_shape_is_recovered(shape):
    tail = largest(log_weights(shape, 20_000), 5000)
    standard_error = (1 + shape) / np.sqrt(5000)
    assert tail_index(tail) == pytest.approx(shape, abs=3 * standard_error)


@pytest.mark.parametrize("shape", [0.2, 0.7, 1.2])
def test_the_index_equals_arvizs_before_its_shrinkage(shape):
    logs, count = log_weights(shape, 10_000), 300
    shrunk = array_stats.pareto_khat(np.exp(logs)[None], r_eff=1, tail="right")
    # ArviZ fits 3 sqrt(n) weights, and adds ten imaginary ones of shape 0.5.
    expected = (shrunk * (count + 10) - 5) / count
    # It also takes the neighbouring order statistic as the first quartile.
    assert tail_index(largest(logs, count + 1)) == pytest.approx(expected, abs=1e-3)


def test_the_index_ignores_scale_order_and_weights_of_zero():
    logs = log_weights(0.5, 200)
    changed = np.append(logs[::-1] + 5000, -np.inf)
    assert tail_index(changed) == pytest.approx(tail_index(logs))


def test_nine_weights_are_too_few():
    assert np.isnan(tail_index(log_weights(0.5, 9)))
    assert np.isfinite(tail_index(log_weights(0.5, 10)))


def test_equal_weights_have_no_tail():
    assert tail_index(np.zeros(50)) == 0


def test_a_weight_that_dwarfs_the_rest_is_infinitely_heavy():
    assert tail_index(np.append(np.linspace(0, 1, 50), 800)) == np.inf


def test_each_of_several_tails_gets_its_own_index():
    tails = [log_weights(0.2, 51), np.zeros(51), np.append(np.linspace(0, 1, 50), 800)]
    expected = [tail_index(tails[0]), 0, np.inf]
    assert tail_indices(np.array(tails)) == pytest.approx(expected)


@pytest.mark.parametrize("distinct", [3, 10**6])
def test_the_largest_of_many_are_those_that_sorting_gives(distinct):
    values = np.random.default_rng(0).integers(distinct, size=50_000).astype(float)
    for arranged in (values, np.sort(values), np.sort(values)[::-1]):
        assert sorted(largest(arranged, 20)) == sorted(values)[-20:]
