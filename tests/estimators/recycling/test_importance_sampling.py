import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_array_less
from scipy import special, stats

from mevid.estimators.common.region import Region
from mevid.estimators.recycling.importance_sampling import Proposals, recycle
from mevid.support.threads import Workers

BETA, STEP = np.geomspace(0.1, 100, 7), np.array([0.4, 0.6])
BOX = Region.box(np.full(2, -2.0), np.full(2, 2.0))
WALKERS = 100


def annealed(objective, region, batches=2):
    """The proposals of Metropolis walkers that start from the prior and cool along BETA."""
    rng = np.random.default_rng(0)
    state, rows = rng.uniform(region.lower, region.upper, (WALKERS, 2)), []
    for beta in np.repeat(BETA, 14):
        point = region.wrapped(rng.normal(state, STEP), region.lower)
        f = np.where(region.contains(point), objective(point), np.inf)
        rows.append(np.column_stack([f, point, state]))
        accepted = beta * (f - objective(state)) < rng.exponential(size=WALKERS)
        state = np.where(accepted[:, None], point, state)
    return Proposals(lambda index: np.concatenate(rows[index::batches]), batches, WALKERS)


def recycled(proposals, region, threads=1):
    # Estimates that do not hold are NaN, and the callers silence numpy's warnings of that.
    with np.errstate(all="ignore"):
        return recycle(proposals, STEP, region, BETA, Workers(threads))


def assert_agrees(result, exact):
    """Both lie within their errors, and the surface gains where few proposals count."""
    plain, surface = result.plain, result.with_surface
    assert_array_less(np.abs(plain.log_z - exact), 4 * plain.error)
    assert_array_less(np.abs(surface.log_z - exact)[3:], 4 * surface.error[3:])
    assert plain.error[0] < 0.05
    assert surface.error[-1] < plain.error[-1] / 2


@pytest.mark.parametrize("centre", [0.3, 2.0], ids=["inside", "in a corner"])
def test_a_gaussian_peak_in_a_box(centre):
    result = recycled(annealed(lambda x: 5 + np.square(x - centre).sum(axis=1), BOX), BOX)
    peak = stats.norm(centre, 1 / np.sqrt(2 * BETA))
    exact = -5 * BETA + np.log(np.pi / BETA) + 2 * np.log(peak.cdf(2) - peak.cdf(-2))
    assert_agrees(result, exact)
    assert_allclose(result.with_surface.fx_mean[-1] - 5, 1 / BETA[-1], rtol=0.02)


def test_a_peak_across_the_seam_of_periodic_parameters():
    torus = Region(np.zeros(2), np.full(2, 2 * np.pi), np.ones(2, bool), BOX.matrix, BOX.offset)
    result = recycled(annealed(lambda x: (1 - np.cos(x)).sum(axis=1), torus), torus)
    assert_agrees(result, 2 * np.log(2 * np.pi * special.i0e(BETA)))


def test_no_surface_is_fitted_across_a_boundary_that_the_region_does_not_state():
    half = Region.box(np.array([0.0, -2]), BOX.upper)
    result = recycled(annealed(lambda x: np.square(x).sum(axis=1), half), BOX)
    exact = np.log(np.pi / BETA / 2) + 2 * np.log(special.erf(2 * np.sqrt(BETA)))
    assert_array_less(np.abs(result.plain.log_z - exact), 4 * result.plain.error)
    assert np.isnan(result.with_surface.noise).all()


def test_nothing_holds_if_the_walkers_were_still_descending():
    rng = np.random.default_rng(1)
    parents = rng.uniform(-2, 2, (3000, 2))
    points = rng.normal(parents, STEP)
    rows = np.column_stack([points.sum(axis=1), points, parents])
    wide = Region.box(1000 * BOX.lower, 1000 * BOX.upper)
    result = recycled(Proposals(lambda index: rows, 1, WALKERS), wide)
    assert result.effective_points[0] > 15
    assert np.isnan(result.plain.noise).all()
    assert np.isnan(result.with_surface.noise).all()


def test_the_result_does_not_depend_on_the_number_of_threads():
    proposals = annealed(lambda x: np.square(x).sum(axis=1), BOX, batches=4)
    for one, several in zip(recycled(proposals, BOX), recycled(proposals, BOX, 3), strict=True):
        for field, same_field in zip(one, several, strict=True):
            assert_array_equal(field, same_field)
