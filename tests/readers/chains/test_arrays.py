"""Chains from arrays in memory."""

import numpy as np
import pytest
from helpers import gaussian_chain
from sampler_files import is_right

import mevid

X1, X2, PRIOR, LIKELIHOOD = (column.reshape(4, 500) for column in gaussian_chain().values())
POINTS = np.stack([X1, X2], axis=-1)


@pytest.mark.parametrize("samples", [POINTS, {"a": X1, "b": X2}, {"x": POINTS}])
@pytest.mark.parametrize("likelihood", [LIKELIHOOD, np.stack([LIKELIHOOD - X1, X1], axis=-1)])
def test_arrays_on_chain_and_draw(likelihood, samples):
    runs = mevid.from_chain(likelihood, -5, samples)
    np.testing.assert_allclose(runs.log_likelihood, LIKELIHOOD)
    np.testing.assert_array_equal(runs["sample"], POINTS)
    assert is_right(mevid.compute(runs, parameters="all"), -5)


@pytest.mark.parametrize("part", [{}, {"log_prior": PRIOR}, {"log_likelihood": LIKELIHOOD}])
def test_a_log_posterior_needs_the_users_word(part):
    runs = mevid.from_chain(samples=POINTS, log_posterior=PRIOR + LIKELIHOOD, **part)
    unvouched = mevid.compute(runs, parameters="x*")
    assert not unvouched.pooled_reliable
    assert is_right(mevid.compute(unvouched, normalised=True), -5)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"samples": POINTS}, "give log_likelihood or log_posterior"),
        ({"log_posterior": LIKELIHOOD.T}, "swap the first two axes"),
        ({"log_likelihood": LIKELIHOOD, "log_prior": PRIOR[0]}, "each of the 4 x 500 draws"),
        ({"log_likelihood": LIKELIHOOD, "samples": {"a": X1.T}}, "a is of shape"),
        ({"log_likelihood": LIKELIHOOD, "samples": POINTS, "names": ["a"]}, "of 1 names"),
        ({"log_likelihood": LIKELIHOOD, "log_prior": 0, "log_posterior": PRIOR}, "at most two"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(given, words):
    with pytest.raises(mevid.MevidError, match=words):
        mevid.from_chain(**given)
