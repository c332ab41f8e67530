import numpy as np
from numpy.testing import assert_allclose
from scipy.special import logsumexp, softmax

from mevid.estimators.recycling.density_of_states import PRECISION
from mevid.estimators.recycling.mesh_sum import mesh_sum, point_hashes

BETA = np.array([0.0, 1, 10])
NODES = np.mgrid[-2:2:21j, -2:2:21j].reshape(2, -1).T
F = 3 + np.square(NODES).sum(axis=1)


def test_places_tell_points_apart():
    assert len(set(point_hashes(NODES))) == len(NODES)
    assert point_hashes(np.array([[0.0, 1]])) == point_hashes(np.array([[-0.0, 1]]))


def test_the_sum_is_exact_once_every_node_is_seen_however_often():
    outside = np.array([np.inf]), np.array([[9.0, 9]])
    found = mesh_sum([(F[:300], NODES[:300]), outside, (F[100:], NODES[100:])], len(F), BETA)
    assert_allclose(found.log_z, logsumexp(-BETA[:, None] * F, axis=1), rtol=0, atol=PRECISION)
    assert_allclose(found.fx_mean, softmax(-BETA[:, None] * F, axis=1) @ F, rtol=1e-5)
    assert_allclose(found.error, PRECISION)


def test_nodes_seen_once_stand_for_the_unseen_ones():
    # Of 1000 nodes with f = 0, 900 are seen five times, 60 once, and 40 never.
    points = np.append(np.repeat(np.arange(900.0), 5), np.arange(900.0, 960))[:, None]
    found = mesh_sum([(np.zeros(len(points)), points)], 1000, BETA)
    assert_allclose(found.log_z, np.log(1000))
    assert_allclose(found.bias, 40 / 1000)


def test_the_sum_holds_only_where_well_visited_nodes_carry_it():
    seen = np.append(np.repeat(np.flatnonzero(F < 4), 5), np.flatnonzero(F >= 4)[::2])
    found = mesh_sum([(F[seen], NODES[seen])], len(F), BETA[[0, 2]])
    assert np.isnan(found.noise).tolist() == [True, False]
