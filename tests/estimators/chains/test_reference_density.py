import numpy as np
import pytest
from scipy import stats

from mevid.estimators.chains import reference_density
from mevid.estimators.chains.mode_density import Zone

COUNT = 3000
RNG = np.random.default_rng


def log_posterior(points):
    """A gamma distribution, times two equal peaks."""
    peaks = np.logaddexp(*(stats.norm.logpdf(points[:, 1], centre, 0.3) for centre in (-2, 2)))
    return stats.gamma(2).logpdf(points[:, 0]) + peaks - np.log(2)


def draws(seed, upper_share=0.5):
    rng = RNG(seed)
    centres = np.where(rng.random(COUNT) < upper_share, 2, -2)
    return np.column_stack([rng.gamma(2, size=COUNT), rng.normal(centres, 0.3)])


@pytest.fixture(scope="module")
def reference():
    points = draws(0, upper_share=0.8)
    return reference_density.fit(points, log_posterior(points) - 50, COUNT, RNG(0))


def test_the_masses_are_the_integrals_of_the_density(reference):
    grid = np.mgrid[-2:18:1000j, -4:4:300j].reshape(2, -1).T
    log_density, zone = reference.evaluate(grid)
    cells = np.exp(log_density) * (20 / 999) * (8 / 299)
    for lowest, mass in zip(Zone, reference.masses(Zone.CORE, 4e-6, RNG(1)), strict=True):
        assert mass.log_value == pytest.approx(np.log(cells @ (zone >= lowest)), abs=0.01)
    assert (zone[grid[:, 0] <= 0] == Zone.FRINGE).all()


def test_the_variance_of_a_mass_matches_its_scatter(reference):
    rng = RNG(2)
    masses = [reference.masses(Zone.BODY, 1, rng)[Zone.BODY] for _ in range(50)]
    values, variances = np.transpose(masses)
    assert values.std(ddof=1) == pytest.approx(np.sqrt(variances.mean()), rel=0.3)


def test_it_follows_the_logged_density_and_not_the_time_spent_in_each_mode(reference):
    points = draws(3)
    log_density, zone = reference.evaluate(points)
    assert 0.95 < np.mean(zone > Zone.FRINGE) < 0.995
    assert np.mean(zone == Zone.CORE) == pytest.approx(0.5, abs=0.04)
    assert (log_density - log_posterior(points))[zone > Zone.FRINGE].std() < 0.15


def test_its_draws_are_like_the_posteriors(reference):
    points, _ = reference.draw(5000, RNG(4))
    assert stats.kstest(points[:, 0], stats.gamma(2).cdf).statistic < 0.03
    assert np.mean(points[:100, 1] > 0) == pytest.approx(0.5, abs=0.15)
