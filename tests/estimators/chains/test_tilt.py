import numpy as np
from numpy.testing import assert_allclose

from mevid.estimators.chains import tilt

POINTS = np.random.default_rng(0).normal(size=(2000, 2))
QUADRATIC = 7 + POINTS[:, 0] + np.square(POINTS).sum(axis=1) + 0.5 * POINTS.prod(axis=1)


def test_a_quadratic_is_recovered_and_held_within_its_values_at_the_draws():
    found, centred = tilt.fit(POINTS, QUADRATIC), QUADRATIC - QUADRATIC.mean()
    top = np.quantile(centred, 0.998)
    assert_allclose(tilt.evaluate(found, POINTS), np.minimum(centred, top), atol=1e-9)
    assert_allclose(tilt.evaluate(found, np.array([[100.0, 100]])), top)


def test_repeats_of_a_few_draws_give_no_tilt():
    found = tilt.fit(np.repeat(POINTS[:20], 100, axis=0), np.repeat(QUADRATIC[:20], 100))
    assert found is None
    assert tilt.evaluate(found, POINTS[:3]).tolist() == [0, 0, 0]
