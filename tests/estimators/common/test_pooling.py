"""The mean in Z, against its definition and against simulated runs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mevid.estimators.common import pooling


@given(st.lists(st.tuples(st.floats(-30, 30), st.floats(1e-3, 5) | st.just(np.nan)), min_size=1))
def test_no_run_is_dropped_or_outweighed_for_its_error(runs):
    value, noise = np.array(runs).T
    pooled = pooling.mean_in_z(value, noise, 0 * value, np.ones(len(value)))
    assert pooled.value == pytest.approx(np.log(np.exp(value).mean()))
    assert (pooled.shares > 0).all()


def test_runs_count_by_their_effort_and_those_without_a_value_not_at_all():
    value, zero = np.log([1, 3, np.nan]), np.zeros(3)
    pooled = pooling.mean_in_z(value, zero, zero, np.array([300, 100, 100]))
    assert np.exp(pooled.value) == pytest.approx(1.5)
    np.testing.assert_allclose(pooled.shares, [0.5, 0.5, 0])


@pytest.mark.parametrize("stated", [0.3, 0.01, np.nan])
def test_the_error_holds_even_if_the_runs_understate_their_own(stated):
    rng, noise, zero = np.random.default_rng(0), np.full(16, stated), np.zeros(16)
    pooled = [
        pooling.mean_in_z(rng.normal(-0.045, 0.3, 16), noise, zero, 1 + zero) for _ in range(300)
    ]
    scores = np.array([one.value / one.error for one in pooled])
    assert 0.8 < scores.std() < 1.2


def test_tension_is_about_one_for_runs_that_agree_and_ignores_those_without_an_error():
    rng = np.random.default_rng(0)
    assert 0.6 < np.mean([pooling.tension(rng.normal(size=20), np.ones(20)) for _ in range(99)]) < 1
    found = pooling.tension(np.array([0, 10, 99]), np.array([1, 1, np.nan]))
    assert found == pytest.approx(10 / np.sqrt(2) / np.sqrt(2 * np.log(2) + 1))
