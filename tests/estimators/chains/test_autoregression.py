import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from mevid.estimators.chains import autoregression

A, B, C = np.random.default_rng(0).normal(size=(3, 3000))
# Each is a change of (A, B, C), with the log of its Jacobian. The leading parameter comes last.
SHAPES = {
    "funnel": (np.column_stack([B * np.exp(A), C * np.exp(A), A]), 2 * A),
    "funnel in the scale itself": (np.column_stack([B * np.exp(A), C, np.exp(A)]), 2 * A),
    "bend": (np.column_stack([A**2 + B / 10, C, A]), np.log(0.1)),
}


@pytest.mark.parametrize("name", SHAPES)
def test_the_change_gives_the_density_and_can_be_undone(name):
    points, log_stretch = SHAPES[name]
    change = autoregression.fit(points, len(points))
    changed, log_jacobian = change.forward(points)
    exact = stats.norm.logpdf([A, B, C]).sum(axis=0) - log_stretch
    misfit = stats.norm.logpdf(changed).sum(axis=1) + log_jacobian - exact
    assert np.abs(misfit).mean() < 0.1
    assert_allclose(change.backward(changed), points, atol=1e-9)


def test_a_correlated_gaussian_needs_no_change():
    assert not autoregression.fit(np.column_stack([A, A + B, B - C]), 3000).conditionals
