"""Priors that were logged without their constants, as emcee's users mostly write them."""

import numpy as np
import pytest
from helpers import warnings_of
from sampler_files import is_right
from scipy import stats

import mevid

NOISE = np.random.default_rng(0).normal(size=(2000, 2))
# a ~ Normal(1, 2) and b ~ Uniform(-10, 10), each observed once as 0 with a noise of 1.
A, B = 0.2 + np.sqrt(0.8) * NOISE[:, 0], NOISE[:, 1]
LIKELIHOOD = stats.norm.logpdf(A) + stats.norm.logpdf(B)
OF_A = stats.norm.logpdf(A, 1, 2)


def computed(likelihood, prior, samples):
    return mevid.compute(mevid.from_chain(likelihood, prior, samples), parameters="all")


def test_a_flat_prior_that_was_logged_as_0_needs_its_volume():
    result = computed(stats.norm.logpdf(NOISE).sum(axis=1), 0, NOISE)
    assert not result.pooled_reliable
    assert "is 0 at every draw" in warnings_of(result)
    assert is_right(mevid.compute(result, normalised=True, volume=400), -np.log(400))


@pytest.mark.parametrize(
    ("prior", "words"), [(OF_A, "has no term for b"), (-((A - 1) ** 2) / 8, "is 0 at its peak")]
)
def test_a_prior_that_shows_a_dropped_constant_needs_the_users_word(prior, words):
    result = computed(LIKELIHOOD, prior, {"a": A, "b": B})
    assert not result.pooled_reliable
    assert words in warnings_of(result)


def test_the_same_prior_with_its_constants_needs_none():
    result = computed(LIKELIHOOD, OF_A - np.log(20), {"a": A, "b": B})
    assert is_right(result, stats.norm.logpdf(0, 1, np.sqrt(5)) - np.log(20))
