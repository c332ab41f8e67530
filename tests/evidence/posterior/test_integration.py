"""Bridge sampling with new evaluations of the posterior, against exact answers."""

import numpy as np
import pytest
from helpers import cli, integrated, warnings_of

import mevid
from benchmarks import chain_problems
from benchmarks.chain_problems import EXACT, log_normal
from mevid.model.findings import ADVICE, Finding

RNG = np.random.default_rng
DRAWS = RNG(0).normal(size=(1000, 2))


def density(x):
    """Its integral is exp(-500)."""
    return log_normal(x).sum(axis=1) - 500


def counted(function, counts):
    return lambda x: (counts.append(len(x)), function(x))[1]


def computed(draws=DRAWS, logged=None):
    chain = mevid.from_chain(5 + (density(draws) if logged is None else logged), -5, draws)
    return mevid.compute(chain, parameters="x1,x2")


def only_a_posterior(constant):
    runs = mevid.from_chain(density(DRAWS) + constant, None, DRAWS)
    runs = runs.assign(log_posterior=runs.log_likelihood).drop_vars("log_likelihood")
    return mevid.compute(runs, parameters="x1,x2")


def assert_right(result, exact, most_error):
    assert (result.pooled_method, result.pooled_reliable) == ("bridge", True), warnings_of(result)
    assert abs(result.pooled_log_evidence - exact) < 3.5 * result.pooled_error < 3.5 * most_error


@pytest.fixture(scope="module")
def bridged():
    return integrated(computed(), density, 500)


@pytest.mark.parametrize("name", ["funnel10", "schools", "disc"])
def test_hard_shapes_take_about_one_evaluation_for_each_draw(name):
    posterior, counts = chain_problems.HARD_POSTERIORS[name], []
    runs = chain_problems.computed(posterior, posterior.draw(RNG(1), 3000))
    result = integrated(runs, counted(lambda x: posterior.log_density(x) + EXACT, counts))
    assert_right(result, EXACT, 0.01)
    assert result.bridge_evaluations == sum(counts) <= 3000


def test_the_function_gets_the_columns_in_their_order_and_units_and_may_give_nan():
    def over_log_scale(x):
        with np.errstate(invalid="ignore"):
            return log_normal(np.log(x[:, 0])) + np.log(x[:, 1]) - x[:, 1]

    draws = np.column_stack([np.exp(DRAWS[:, 0]), RNG(2).gamma(2, size=1000)])
    chain = mevid.from_chain(over_log_scale(draws) + 5, -5, draws)
    runs = mevid.compute(chain, parameters="x2,log:x1")
    assert_right(integrated(runs, over_log_scale), 0, 0.01)


def test_a_second_call_adds_new_points_even_with_the_same_seed():
    seen = []

    def watched(x):
        seen.extend(x[:, 0])
        return density(x)

    bridged = integrated(computed(), watched, 500)
    mevid.save(bridged, "runs.nc")
    again = integrated(mevid.load("runs.nc"), watched, 300)
    ratios = again.bridge_point_log_ratio.values
    assert (again.bridge_evaluations, again.bridge_seeds) == (800, "0 0")
    new = set(np.abs(seen)) - set(np.abs(DRAWS.flat))
    assert len(new) == again.bridge_points > 750
    np.testing.assert_array_equal(
        ratios[: bridged.bridge_points.item()], bridged.bridge_point_log_ratio
    )
    assert_right(again, -500, 0.005)
    mevid.save(again, "again.nc")
    assert "(bridge; reliable)" in cli("show", "again.nc").stdout
    cli("verify", "again.nc")


@pytest.mark.parametrize("options", [{"burn_in": 333}, {"parameters": "x1"}])
def test_other_draws_or_parameters_fall_back_until_they_are_restored(bridged, options):
    changed = mevid.compute(bridged, **options)
    assert changed.pooled_method == "gelfand_dey"
    assert ADVICE[Finding.UNUSED_EVALUATIONS] in warnings_of(changed)
    assert_right(mevid.compute(changed, burn_in="auto", parameters="x1,x2"), -500, 0.005)


def test_evaluations_for_other_draws_are_replaced(bridged):
    result = integrated(mevid.compute(bridged, burn_in=333), density, 200)
    assert result.bridge_evaluations == 200
    assert_right(result, -500, 0.005)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: density(x * [1, 1.05]), "not the density that was logged"),
        (lambda x: np.where(x[:, 0] > 0, np.nan, density(x)), "not the density that was logged"),
        (lambda x: density(x) + 0.05, r"by the constant \+0.05"),
    ],
)
def test_another_function_is_refused_before_anything_is_spent(function, message):
    counts = []
    with pytest.raises(mevid.MevidError, match=message):
        integrated(computed(), counted(function, counts))
    assert sum(counts) < 20


@pytest.mark.parametrize(
    "rounded",
    [np.vectorize(lambda x: float(f"{x:.5g}")), lambda x: x.round(3), np.float32],
    ids=["digits", "decimals", "single precision"],
)
def test_a_log_agrees_with_the_function_to_its_printed_precision(rounded):
    runs = computed(rounded(DRAWS), rounded(density(DRAWS)))
    assert integrated(runs, density).pooled_log_evidence == pytest.approx(-500, abs=0.005)


def test_the_function_supplies_the_constants_that_a_log_dropped_and_they_stay():
    result = integrated(only_a_posterior(7), density)
    assert not result.pooled_reliable
    vouched = mevid.compute(result, normalised=True)
    assert_right(vouched, -500, 0.005)
    assert_right(integrated(vouched, density, 100), -500, 0.005)
    fallen_back = mevid.compute(vouched, burn_in=333)
    assert fallen_back.pooled_log_evidence == pytest.approx(-500, abs=0.03)


def test_the_function_supplies_the_constant_of_a_prior_that_was_logged_as_0():
    runs = mevid.compute(mevid.from_chain(density(DRAWS), 0, DRAWS), parameters="all")
    result = integrated(runs, lambda x: density(x) - np.log(400))
    assert_right(mevid.compute(result, normalised=True), -500 - np.log(400), 0.005)


@pytest.mark.parametrize("in_function", [0, -np.log(9)])
def test_the_volume_of_a_flat_prior_counts_once(in_function):
    runs = mevid.compute(only_a_posterior(0), normalised=True, volume=9)
    assert_right(integrated(runs, lambda x: density(x) + in_function), -500 - np.log(9), 0.005)


@pytest.mark.parametrize("holds_both", [False, True])
def test_a_mirror_image_that_the_chain_missed_is_found(holds_both):
    def symmetric(x):
        return np.logaddexp(density(x - [4, -4]), density(x - [-4, 4]))

    signs = RNG(3).choice([1, -1], (1000, 1)) if holds_both else 1
    draws = DRAWS + signs * np.array([4, -4])
    result = integrated(computed(draws, symmetric(draws)), symmetric)
    if holds_both:
        assert_right(result, -500 + np.log(2), 0.01)
    else:
        assert not result.pooled_reliable
        assert "mirror image" in warnings_of(result)


def test_unknown_parameters_and_too_few_evaluations_are_refused():
    with pytest.raises(mevid.MevidError, match="every sampled parameter"):
        integrated(mevid.from_chain(density(DRAWS), 0, DRAWS), density)
    with pytest.raises(mevid.MevidError, match="whole number from 50"):
        integrated(computed(), density, 5)
