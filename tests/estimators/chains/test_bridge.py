import numpy as np
import pytest
from scipy import stats

from mevid.estimators.chains import bridge

LOG_Z = -1234.5


@np.errstate(all="ignore")
def estimate(seed, posterior, reference):
    rng = np.random.default_rng(seed)
    at_draws, at_points = (
        LOG_Z + posterior.logpdf(x) - reference.logpdf(x)
        for x in (posterior.rvs(500, random_state=rng), reference.rvs(1000, random_state=rng))
    )
    return bridge.estimate(at_draws, np.ones(500), 500, at_points)


@pytest.mark.parametrize(
    ("posterior", "reference"),
    [(stats.t(2), stats.norm(1)), (stats.expon(), stats.uniform(-1, 3))],
    ids=["heavier tails", "other supports"],
)
def test_the_estimate_is_right_and_its_variance_matches_its_scatter(posterior, reference):
    value, *variances = np.transpose([estimate(seed, posterior, reference) for seed in range(100)])
    error = np.sqrt(np.sum(variances, axis=0).mean())
    assert value.mean() == pytest.approx(LOG_Z, abs=0.3 * error)
    assert value.std() == pytest.approx(error, rel=0.2)


def test_densities_that_do_not_overlap_give_no_estimate():
    assert np.isnan(estimate(0, stats.uniform(0, 1), stats.uniform(2, 1)).log_evidence)
