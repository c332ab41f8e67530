import numpy as np
import pytest

from mevid.estimators.recycling import levels


def ranked_rows(count):
    """Rows of (f, x) in which f is the row's rank."""
    return np.column_stack([np.arange(count), np.zeros(count)])


def test_a_thinned_sample_stands_in_for_the_ranks_past_the_lowest_rows():
    rows = ranked_rows(500_000)
    fair = np.random.default_rng(0).permutation(np.vstack([rows[::10], [[np.inf, 0]]]))
    chosen = levels.choose(rows[:8000], fair, thinning=10)
    tops = np.geomspace(0.6 * 500_000, 200, 3)
    assert [fitted[-1, 0] for fitted, _ in chosen] == pytest.approx(tops, rel=0.01)
    assert [ceiling for _, ceiling in chosen] == pytest.approx(0.7 * tops, rel=0.01)
    for fitted, _ in chosen:
        assert fitted[0, 0] == 0
        assert (np.diff(fitted[:, 0]) > 0).all()
        assert len(fitted) <= levels.FIT_POINTS


@pytest.mark.parametrize(("count", "expected"), [(300, 0), (400, 1), (3000, 2)])
def test_fewer_proposals_give_fewer_levels(count, expected):
    assert len(levels.choose(ranked_rows(count), ranked_rows(count), 1)) == expected
