import numpy as np
from scipy import stats

from benchmarks.chain_problems import banded
from mevid.estimators.chains import wide_gaussian
from mevid.estimators.common.gaussian import Gaussian


def misfit(fitted, exact):
    points = exact.rvs(2000, random_state=1)
    return np.var(fitted.log_density(points) - exact.logpdf(points))


def test_shrinking_removes_most_of_the_noise_of_unrelated_parameters():
    exact = stats.multivariate_normal(cov=np.diag(np.geomspace(0.01, 100, 60)))
    points = exact.rvs(600, random_state=0)
    assert misfit(wide_gaussian.shrunk(points), exact) < misfit(Gaussian.fit(points), exact) / 5


def test_the_logged_density_refines_a_fit():
    exact = stats.multivariate_normal(np.arange(40), banded(40, 0.8))
    points = exact.rvs(1500, random_state=0)
    plain = Gaussian.fit(points)
    refined = wide_gaussian.refined(plain, points, exact.logpdf(points) - 100)
    assert misfit(refined, exact) < misfit(plain, exact) / 10
