import numpy as np
import pytest
from scipy import signal, stats

from mevid.estimators.chains import gelfand_dey, reference_density
from mevid.estimators.chains.sample import Sample
from mevid.support.threads import Workers

LOG_Z = -1234.5


# A ratio of 0 has a log of -inf, and the callers silence numpy's warnings about that.
@np.errstate(all="ignore")
def estimate(points, log_density, weight=None, time=1):
    count = len(points)
    weight = np.ones(count) if weight is None else weight
    sample = Sample(points, log_density + LOG_Z, weight, np.array([count]), count / time)
    folds = reference_density.cross_fit(sample, Workers())
    return gelfand_dey.estimate(sample, folds, gelfand_dey.ratios(sample, folds, Workers()))


def assert_agrees(result, most_error):
    error = np.hypot(result.noise, result.bias)
    assert abs(result.log_evidence - LOG_Z) < 3.5 * error
    assert error < most_error
    assert not result.is_dominated


@pytest.mark.parametrize(
    "marginal", [stats.norm(5e7, 1e3), stats.expon(), stats.t(3)], ids=lambda m: m.dist.name
)
def test_independent_draws_give_the_evidence(marginal):
    points = marginal.rvs((4000, 2), random_state=0)
    assert_agrees(estimate(points, marginal.logpdf(points).sum(axis=1)), 0.015)


def test_importance_weights_count():
    points = np.random.default_rng(1).normal(0, 1.3, (4000, 2))
    log_density = stats.norm.logpdf(points).sum(axis=1)
    weight = np.exp(log_density - stats.norm.logpdf(points, 0, 1.3).sum(axis=1))
    assert_agrees(estimate(points, log_density, weight), 0.01)


def test_the_noise_of_autocorrelated_chains_matches_their_scatter():
    scores = []
    for seed in range(20):
        noise = np.random.default_rng(seed).normal(0, np.sqrt(1 - 0.8**2), (2000 + seed, 2))
        points = signal.lfilter([1], [1, -0.8], noise, axis=0)
        result = estimate(points, stats.norm.logpdf(points).sum(axis=1), time=9)
        scores.append((result.log_evidence - LOG_Z) / result.noise)
    assert 0.5 < np.sqrt(np.mean(np.square(scores))) < 1.5


def test_a_hole_in_the_support_is_left_out():
    points = np.random.default_rng(2).normal(size=(10_000, 2))
    points = points[np.square(points).sum(axis=1) > stats.chi2(2).median()]
    assert_agrees(estimate(points, stats.norm.logpdf(points).sum(axis=1) + np.log(2)), 0.01)


def test_scattered_ties_do_not_hide_a_heavy_tail():
    rng = np.random.default_rng(3)
    # The largest ratio is repeated so often that it alone would fill the tail.
    log_ratio = np.sort(np.log(stats.pareto(0.9).rvs(20_000, random_state=rng)))
    log_ratio = rng.permutation(np.append(log_ratio, np.full(1000, log_ratio[-1])))
    ones, rows = np.ones(21_000), np.arange(21_000)
    sample = Sample(rng.normal(size=(21_000, 2)), ones, ones, np.array([21_000]), 300)
    folds = [reference_density.Fold(half, None) for half in np.split(rows, 2)]
    ratios = gelfand_dey.Ratios(log_ratio, ones, ones, 0, 0)
    assert gelfand_dey.estimate(sample, folds, ratios).is_dominated


def test_missing_parameters_show_as_a_dominated_mean():
    points = np.random.default_rng(3).normal(size=(6000, 5))
    assert estimate(points[:, :2], stats.norm.logpdf(points).sum(axis=1)).is_dominated


def test_parameters_that_do_not_vary_independently_are_refused():
    x = np.random.default_rng(4).normal(size=1000)
    with pytest.raises(np.linalg.LinAlgError):
        estimate(np.column_stack([x, 2 * x]), stats.norm.logpdf(x))
