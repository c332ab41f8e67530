import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from mevid.estimators.recycling.density_of_states import Bins
from mevid.estimators.recycling.plain_sum import Plain

BETA = np.array([0.5, 1.0, 4.0])
COUNT = 40_000


def gaussian_peak(width, isolated_share=0.0):
    """f = x^2 / (2 width^2), at evenly spaced quantiles of a Gaussian that is twice as wide."""
    proposal = stats.norm(0, 2 * width)
    x = proposal.ppf((np.arange(COUNT) + 0.5) / COUNT)
    weight = 1 / (COUNT * proposal.pdf(x))
    histograms = Bins(0.0, BETA.max()).histograms(
        (x / width) ** 2 / 2, weight, weight**2, isolated_share * weight
    )
    return Plain.of(histograms, BETA, COUNT, 1)


def test_a_gaussian_integral_and_its_noise():
    plain = gaussian_peak(1.0)
    estimate = plain.estimate()
    assert_allclose(estimate.log_z, np.log(2 * np.pi / BETA) / 2, atol=1e-3)
    assert_allclose(estimate.fx_mean, 1 / (2 * BETA), rtol=1e-3)
    # For a ratio r of the proposal's variance to the peak's, <t^2> / <t>^2 = r / sqrt(2 r - 1).
    second_moment = 4 * BETA / np.sqrt(8 * BETA - 1)
    assert_allclose(plain.effective, COUNT / second_moment, rtol=1e-3)
    assert_allclose(estimate.noise, np.sqrt((second_moment - 1) / COUNT), rtol=1e-2)
    assert not estimate.bias.any()


def test_a_narrow_posterior_has_the_least_multiple_of_its_isolated_share_as_bias():
    assert gaussian_peak(1.0, 0.01).estimate().bias == pytest.approx(0.12)


def test_a_wide_posterior_has_a_bias_that_follows_its_entropy():
    entropy = stats.norm(0, 100 / np.sqrt(BETA)).entropy()
    assert_allclose(gaussian_peak(100.0, 0.01).unseen, 0.01 * np.exp(entropy) / 4, rtol=1e-3)
