"""Draws that contradict their logged density, and draws that do not."""

import numpy as np
import pytest
from helpers import warnings_of
from scipy import stats

import mevid
from benchmarks.chain_problems import funnel, independent, log_normal, truncated
from mevid.model.findings import GRAVE, Finding

RNG = np.random.default_rng
SHAPES = {"gaussian": independent(*[stats.norm()] * 3), "funnel": funnel(3)}


def computed(draws, log_likelihood, parameters=None):
    chain = mevid.from_chain(log_likelihood, 0, draws)
    return mevid.compute(chain, parameters=parameters or chain.parameter.values, normalised=True)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("factor", "finding"),
    [(-1, Finding.WRONG_SIGN), (2, Finding.WRONG_SCALE), (1 / 2, Finding.WRONG_SCALE)],
)
def test_a_wrong_factor_is_named(shape, factor, finding):
    draws = SHAPES[shape].draw(RNG(0), 2000)
    result = computed(draws, factor * SHAPES[shape].log_density(draws))
    assert not result.pooled_reliable
    assert GRAVE[finding] in warnings_of(result)
    if finding == Finding.WRONG_SCALE:
        stated = warnings_of(result).split("It is about ")[1].split()[0]
        assert float(stated) == pytest.approx(factor, rel=0.15)


@pytest.mark.parametrize("width", [0.2, 0.8])
def test_a_missing_or_extra_jacobian_is_traced_to_its_parameter(width):
    logs = RNG(1).normal(0, width, (3000, 2))
    # The density is over x1 and over the logarithm of x2.
    draws, density = np.exp(logs), log_normal(logs, 0, width).sum(axis=1) - logs[:, 0]
    right = computed(draws, density, "x1,log:x2")
    assert (right.pooled_reliable, right.pooled_log_evidence) == (True, pytest.approx(0, abs=0.02))
    for parameters, culprit in (("x1,x2", "x2"), ("log:x1,log:x2", "x1")):
        warnings = warnings_of(computed(draws, density, parameters))
        assert f"{GRAVE[Finding.WRONG_SHAPE]} Look first at {culprit}." in warnings


@pytest.mark.parametrize(("sign", "is_named"), [(1, False), (-1, True)])
def test_a_wrong_sign_shows_in_a_likelihood_alone(sign, is_named):
    likelihood = sign * log_normal(RNG(2).normal(size=(2000, 4))).sum(axis=1)
    result = mevid.compute(mevid.from_chain(likelihood))
    assert (GRAVE[Finding.WRONG_SIGN] in warnings_of(result)) == is_named


@pytest.mark.parametrize(
    "posterior",
    [
        independent(stats.beta(0.5, 0.5), stats.uniform()),
        independent(stats.gamma(0.2), stats.norm()),
        independent(stats.uniform(), stats.uniform()),
        truncated(2, lambda x: (np.abs(x) < 0.5).all(axis=1), (2 * stats.norm.cdf(0.5) - 1) ** 2),
    ],
    ids=["hollow", "a spike", "flat", "cut close to its peak"],
)
def test_sound_draws_of_odd_shapes_pass(posterior):
    draws = posterior.draw(RNG(3), 3000)
    result = computed(draws, posterior.log_density(draws))
    assert warnings_of(result) == ""
    assert abs(result.pooled_log_evidence) < 3 * result.pooled_error
