import numpy as np
from numpy.testing import assert_allclose, assert_array_less
from scipy import integrate

from mevid.estimators.common.gaussian import Gaussian
from mevid.estimators.recycling import control_variate
from mevid.estimators.recycling.density_of_states import Bins
from mevid.estimators.recycling.plain_sum import Plain
from mevid.estimators.recycling.surface import Basin, Surface

COUNT = 4000


def parabola(bottom=0.0, misfit=0.0):
    """g = bottom + x^2 / 2"""
    coefficients = np.array([[bottom, 0, 0.5], [0, 0, 0]])
    return Surface([Basin(Gaussian(np.zeros(1), np.eye(1)), 36.0, 2, coefficients, misfit)], 12.0)


def everywhere(points):
    return np.ones(len(points), bool)


def estimates(objective, surface, beta, seed=0):
    """The plain and the corrected estimate from uniform proposals, both as log Z."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-6, 6, COUNT)
    f, weight = objective(x), np.full(COUNT, 12 / COUNT)
    bins = Bins(f.min(), beta.max())
    plain = Plain.of(bins.histograms(f, weight, weight**2, 0 * weight), beta, COUNT, 1)
    correction = control_variate.prepare(surface, everywhere, bins, 100 * COUNT, rng)
    corrected = correction.estimate(correction.histograms(x[:, None], f, weight), plain)
    return [e._replace(log_z=e.log_z - beta * f.min()) for e in (plain.estimate(), corrected)]


def test_an_exact_surface_gives_the_integral_even_where_no_proposal_counts():
    beta = np.geomspace(1, 1e7, 8)
    plain, corrected = estimates(lambda x: x**2 / 2, parabola(), beta)
    assert_allclose(corrected.log_z, np.log(2 * np.pi / beta) / 2, atol=5e-3)
    assert_allclose(corrected.fx_mean[0], 0.5, rtol=5e-3)
    assert_array_less(corrected.error, plain.noise / 10)


def test_the_proposals_correct_a_wrong_surface_and_the_noise_is_the_true_one():
    def quartic(x):
        return x**2 / 2 + x**4 / 20

    exact = np.log(integrate.quad(lambda x: np.exp(-quartic(x)), -6, 6)[0])
    runs = [estimates(quartic, parabola(), np.ones(1), seed)[1] for seed in range(40)]
    scores = np.array([(run.log_z - exact) / run.noise for run in runs])
    assert abs(scores.mean()) < 0.5
    assert 0.7 < scores.std() < 1.3


def test_a_misfit_counts_in_full_only_where_no_proposals_correct_it():
    beta = np.array([1, 1e7, 1e9])
    corrected = estimates(lambda x: x**2 / 2, parabola(misfit=1e-9), beta)[1]
    assert corrected.bias[0] < 1e-11
    assert_allclose(corrected.bias[1], 3 * 1e7 * 1e-9, rtol=0.05)
    assert np.isnan(corrected.noise).tolist() == [False, False, True]


def test_a_surface_that_dips_far_below_f_or_lies_outside_the_region_is_refused():
    def prepared(surface, allowed):
        rng = np.random.default_rng(0)
        return control_variate.prepare(surface, allowed, Bins(0.0, 10.0), COUNT, rng)

    assert_allclose(prepared(parabola(-0.1), everywhere).depth, 0.1, atol=1e-4)
    assert prepared(parabola(-3), everywhere) is None
    assert prepared(parabola(), lambda points: points[:, 0] > 50) is None
