import numpy as np
import pytest
from numpy.testing import assert_allclose

from mevid.estimators.chains import tilt

POINTS = np.random.default_rng(0).normal(size=(2000, 2))
SQUARES = np.square(POINTS).sum(axis=1)


@pytest.mark.parametrize(
    ("form", "values"),
    [
        (tilt.QUADRATIC, 7 + (POINTS[:, 0] + SQUARES + POINTS.prod(axis=1)) / 10),
        (tilt.Form(2, is_radial=True), -np.square(SQUARES - 2)),
    ],
)
def test_a_polynomial_is_recovered_below_its_top_at_the_draws(form, values):
    centred = values - values.mean()
    expected = np.minimum(centred, np.quantile(centred, 0.998))
    assert_allclose(tilt.fit(form, POINTS, values).at(POINTS), expected, atol=1e-8)


def test_a_tilt_does_not_grow_beyond_the_draws():
    found = tilt.fit(tilt.QUADRATIC, POINTS, SQUARES / 10)
    assert found.at(np.array([[100.0, 100]])) < SQUARES.max() / 10


def test_a_few_draws_allow_no_tilt():
    assert tilt.possible_forms(2, 20) == []
