import numpy as np
import pytest

from mevid.estimators.chains import quadric

ALL, DRAWN = np.random.default_rng(0).normal(size=(2, 6000, 3))


@pytest.mark.parametrize(
    "is_allowed",
    [
        lambda x: np.square(x[:, :2]).sum(axis=1) < 2,
        lambda x: np.square(x).sum(axis=1) > 1.5,
        lambda x: x[:, 1] > x[:, 0] ** 2 - 1,
        lambda x: x @ [1, 0.3, -2] > -1,
    ],
    ids=["cylinder", "hole", "parabola", "oblique"],
)
def test_a_hard_boundary_is_found_with_every_draw_inside(is_allowed):
    points = ALL[is_allowed(ALL)]
    found = quadric.fit(points, DRAWN, len(points))
    assert (found.at(points) <= 0).all()
    assert np.mean((found.at(DRAWN) <= 0) != is_allowed(DRAWN)) < 0.01


def test_like_samples_have_none():
    assert quadric.fit(ALL, DRAWN, len(ALL)) is None
