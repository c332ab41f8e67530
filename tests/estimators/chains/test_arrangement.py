import numpy as np
import pytest
from helpers import autoregressive

from mevid.estimators.chains import arrangement

RNG = np.random.default_rng


def find(points, *more):
    return arrangement.find(-np.square(points).sum(axis=1) / 2, np.column_stack([points, *more]))


def rows_of(found):
    return [rows.tolist() for rows in found.chains]


@pytest.mark.parametrize(("walkers", "correlation"), [(2, 0.9), (32, 0.99), (7, 0.4), (200, 0.9)])
def test_interleaved_walkers_are_parted_though_the_last_step_is_cut(walkers, correlation):
    points = autoregressive(RNG(0), (walkers, 400, 3), correlation).swapaxes(0, 1).reshape(-1, 3)
    rows = np.arange(len(points) - 1)
    assert rows_of(find(points[:-1])) == [rows[one::walkers].tolist() for one in range(walkers)]


def test_chains_of_one_length_are_parted():
    points = autoregressive(RNG(1), (12, 500, 3), 0.95).reshape(-1, 3)
    assert rows_of(find(points)) == np.arange(6000).reshape(12, 500).tolist()


def test_chains_of_any_length_are_parted_at_their_start_ups():
    chains = autoregressive(RNG(2), (3, 500, 3), 0.9) + 8 * 0.95 ** np.arange(500)[:, None]
    found = find(np.concatenate([chains[0], chains[1, :313], chains[2, :420]]))
    assert list(map(len, found.chains)) == [500, 313, 420]


@pytest.mark.parametrize("correlation", [-0.7, 0, 0.5, 0.999])
def test_one_chain_stays_as_it_is_beside_a_counter_and_a_clock(correlation):
    clock = np.cumsum(RNG(3).uniform(0.5, 1.5, 2000))
    for points in autoregressive(RNG(4), (10, 2000, 2), correlation):
        found = find(points, np.arange(2000.0), clock, np.arange(2000.0) // 500)
        assert (rows_of(found), found.is_ordered) == ([list(range(2000))], True)


def test_sorted_and_shuffled_rows_get_one_order_with_their_repeats_together():
    points = np.repeat(autoregressive(RNG(5), (1, 1000, 2), 0.9)[0], 2, axis=0)
    tables = RNG(6).permutation(points), points[np.argsort(-points[:, 1])]
    assert not any(find(table).is_ordered for table in tables)
    one, other = (table[find(table).chains[0]] for table in tables)
    np.testing.assert_array_equal(one, other)
    np.testing.assert_array_equal(one[::2], one[1::2])


@pytest.mark.parametrize("steps", [3, 4, 5])
def test_many_walkers_with_few_steps_are_parted(steps):
    points = autoregressive(RNG(7), (200, steps, 3), 0.95).swapaxes(0, 1).reshape(-1, 3)
    assert rows_of(find(points)) == np.arange(200 * steps).reshape(steps, 200).T.tolist()


def test_a_short_table_of_thinned_walkers_is_parted_and_one_of_independent_rows_is_not():
    points = autoregressive(RNG(8), (32, 6, 8), 0.7).swapaxes(0, 1).reshape(-1, 8)
    assert len(find(points).chains) == 32
    for columns in (1, 2, 8):
        assert all(len(find(one).chains) == 1 for one in RNG(9).normal(size=(30, 150, columns)))
