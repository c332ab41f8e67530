import numpy as np
import pytest
from scipy import stats

from mevid.estimators.chains import reference_density

COUNT = 3000
MARGINALS = stats.gamma(2), stats.norm(3, 0.5)


def log_posterior(points):
    return sum(m.logpdf(column) for m, column in zip(MARGINALS, points.T, strict=True))


def draws(seed):
    rng = np.random.default_rng(seed)
    return np.column_stack([m.rvs(COUNT, random_state=rng) for m in MARGINALS])


@pytest.fixture(scope="module")
def reference():
    points, rng = draws(0), np.random.default_rng(0)
    return reference_density.fit(points, log_posterior(points) - 50, np.ones(COUNT), COUNT, rng)


def test_the_mass_is_the_integral_of_the_density_which_lies_inside_the_support(reference):
    grid = np.mgrid[-1:15:800j, 0:6:300j].reshape(2, -1).T
    log_density, is_inner = reference.log_density(grid)
    cells = np.exp(log_density) * (16 / 799) * (6 / 299)
    mass = reference.mass(200_000, np.random.default_rng(1))
    assert mass.total == pytest.approx(cells.sum(), rel=3e-3)
    assert mass.inner_share == pytest.approx(cells @ is_inner / cells.sum(), abs=0.01)
    assert not cells[grid[:, 0] <= 0].any()


def test_the_variance_of_the_mass_matches_its_scatter(reference):
    rng = np.random.default_rng(2)
    totals, variances, _ = np.transpose([reference.mass(1, rng) for _ in range(50)])
    assert np.log(totals).std(ddof=1) == pytest.approx(np.sqrt(variances.mean()), rel=0.3)


def test_it_follows_the_posterior_at_new_draws_and_cuts_off_a_few(reference):
    points = draws(3)
    log_density, is_inner = reference.log_density(points)
    inside = np.isfinite(log_density)
    assert 0.97 < inside.mean() < 0.995
    assert is_inner.mean() == pytest.approx(0.5, abs=0.04)
    assert (log_density - log_posterior(points))[inside].std() < 0.15
