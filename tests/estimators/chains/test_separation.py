import numpy as np
import pytest

from mevid.estimators.chains import separation

RNG = np.random.default_rng


def test_each_of_many_peaks_gets_a_cell_of_its_own():
    centres = RNG(0).uniform(-20, 20, (9, 3))
    peak = RNG(1).integers(9, size=3000)
    points = RNG(2).normal(centres[peak], 0.2)
    cells = separation.cells(points, RNG(3))
    assert sorted(np.unique(peak[cell.rows]).item() for cell in cells) == list(range(9))
    for rows, normals, extent in cells:
        assert np.flatnonzero((points @ normals.T <= extent).all(axis=1)).tolist() == rows.tolist()


@pytest.mark.parametrize(
    "points",
    [
        RNG(4).standard_cauchy((3000, 2)),
        RNG(5).random((3000, 2)),
        RNG(6).normal(size=(3000, 2)).round(1),
        np.column_stack([RNG(7).normal(size=3000), RNG(8).integers(2, size=3000)]),
    ],
    ids=["heavy tails", "flat", "rounded", "discrete"],
)
def test_one_mode_stays_whole(points):
    assert len(separation.cells(points, RNG(0))) == 1
