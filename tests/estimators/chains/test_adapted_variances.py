import numpy as np
import pytest
from scipy.special import expit

from mevid.estimators.chains import adapted_variances

# Each unconstrained parameter has the variance 0.25.
U = np.random.default_rng(0).normal(0, 0.5, 2000)
ADAPTED = np.array([0.25])


@pytest.mark.parametrize(
    ("column", "is_unbounded", "suggestion", "allowed"),
    [
        pytest.param(U, True, [False], [False], id="no bound"),
        pytest.param(50 + U, True, [False], [False], id="no bound, far from 0"),
        pytest.param(np.exp(3 + U), False, [True], [True], id="positive"),
        pytest.param(np.exp(U - 0.2), False, None, [False, True], id="positive, near 1"),
        pytest.param(expit(U), False, None, [], id="a share"),
        pytest.param(20 * expit(U) - 10, False, None, [], id="an interval"),
    ],
)
def test_what_the_variance_shows(column, is_unbounded, suggestion, allowed):
    points = column[:, np.newaxis]
    assert adapted_variances.are_unbounded(points, ADAPTED) is is_unbounded
    if len(allowed) < 2:
        likeliest = adapted_variances.likeliest_logarithms(points, ADAPTED)
        assert suggestion == (None if likeliest is None else likeliest.tolist())
    for is_log in (False, True):
        is_refused = adapted_variances.contradict(points, np.array([is_log]), ADAPTED)
        assert is_refused == (is_log not in allowed)
