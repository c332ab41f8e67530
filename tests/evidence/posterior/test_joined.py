"""A model's chains as one sample, however their draws are arranged, against exact answers."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from helpers import autoregressive, cli, warnings_of

import mevid
from benchmarks import chain_models
from benchmarks.chain_accuracy import ARRANGEMENTS
from benchmarks.chain_problems import EXACT, as_runs, log_normal
from mevid.storage.datasets import to_dataset

RNG = np.random.default_rng
REGRESSION = chain_models.linear(42, 2, noise=300)


def gaussian(x):
    return log_normal(x).sum(axis=1)


def computed(tables, log_density=gaussian, **options):
    runs = to_dataset(as_runs(log_density, list(tables)))
    return mevid.compute(runs, parameters=runs.parameter.values, **options)


def assert_right(result, most_error):
    assert result.pooled_reliable, warnings_of(result)
    assert abs(result.pooled_log_evidence - EXACT) < 3 * result.pooled_error < 3 * most_error


@pytest.fixture(scope="module")
def walkers():
    return chain_models.with_emcee(REGRESSION, 1, walkers=16, steps=1500)


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_emcees_walkers_in_any_arrangement(walkers, arrangement):
    result = computed(ARRANGEMENTS[arrangement](walkers, REGRESSION), REGRESSION.log_density)
    assert_right(result, 0.02)
    expected = array_stats.ess(walkers[:, 200:], chain_axis=0, draw_axis=1).min()
    assert expected / 5 < result.ess_bulk < expected * 3


def test_the_stored_diagnostics_are_the_worst_of_arvizs_and_are_shown():
    chains = autoregressive(RNG(0), (4, 500, 2), 0.8) * np.array([1, 1, 1, 3])[:, None, None]
    result = computed(chains, burn_in=0)
    traces = [*np.moveaxis(chains, 2, 0), np.array(list(map(gaussian, chains)))]
    r_hat = max(map(array_stats.rhat, traces))
    assert result.r_hat == pytest.approx(r_hat)
    assert result.ess_bulk == pytest.approx(min(map(array_stats.ess, traces)))
    assert not result.pooled_reliable
    mevid.save(result, "runs.nc")
    assert f"{r_hat:.3f} (split" in cli("show", "runs.nc").stdout


def test_short_walkers_are_reliable_together_and_not_alone():
    chains = autoregressive(RNG(1), (40, 300, 2), 0.9)
    result = computed([*chains[1:], chains[0, :10]])
    assert_right(result, 0.01)
    assert warnings_of(result) == ""
    assert not result.reliable.any()
    scores = (result.log_evidence_refined - EXACT) / result.log_evidence_refined_error
    assert 0.4 < np.sqrt(np.mean(scores**2)) < 1.5


def test_a_stuck_walker_is_named():
    chains = autoregressive(RNG(2), (40, 600, 2), 0.8)
    chains[5] = 2
    result = computed(chains)
    assert not result.pooled_reliable
    assert "Far from the rest: chain5." in warnings_of(result)


def test_a_walker_that_never_entered_the_support_is_unsettled():
    runs = to_dataset(as_runs(gaussian, RNG(2).normal(size=(10, 200, 2))))
    runs["log_likelihood"] = runs.log_likelihood.where(runs.run != "chain4", -np.inf)
    result = mevid.compute(runs, parameters="x1,x2")
    assert not result.pooled_reliable
    assert "chain4: The chain has not settled" in warnings_of(result)


def test_chains_with_different_constants_are_not_one_model():
    runs = to_dataset(as_runs(gaussian, RNG(3).normal(size=(3, 1000, 2))))
    runs["log_prior"] = runs.log_prior + np.array([[0], [0], [0.3]])
    result = mevid.compute(runs, parameters="x1,x2")
    assert not result.pooled_reliable
    assert result.log_evidence_refined.values - EXACT == pytest.approx([0, 0, 0.3], abs=0.05)


def test_a_selection_gives_what_its_runs_give_afresh_in_any_order():
    chains = autoregressive(RNG(4), (4, 500, 2), 0.5)
    selected = mevid.summarize(computed(chains).isel(run=[3, 1]))
    fresh = mevid.summarize(computed(chains[[1, 3]]))
    for name in ("log_evidence", "error", "r_hat", "ess_bulk"):
        assert selected[name] == fresh[name]


def test_importance_weights_of_any_scale_count():
    draws = RNG(5).normal(0, 1.5, (2, 2000, 3))
    weight = np.exp([gaussian(x) - log_normal(x, 0, 1.5).sum(axis=1) for x in draws])
    runs = to_dataset(as_runs(gaussian, draws))
    runs["draw_weight"] = ("run", "draw"), weight * [[1e-30], [1e30]]
    result = mevid.compute(runs, parameters="x1,x2,x3")
    assert_right(result, 0.005)
    assert result.joint_share.values == pytest.approx([0.5, 0.5], abs=0.05)


def test_a_late_row_of_density_0_is_named_and_left_out():
    runs = to_dataset(as_runs(gaussian, RNG(6).normal(size=(1, 300, 2))))
    runs["log_likelihood"] = runs.log_likelihood.where(np.arange(300) != 297, -np.inf)
    result = mevid.compute(runs, parameters="x1,x2")
    assert_right(result, 0.05)
    assert "row 298 of chain0" in warnings_of(result)


def test_shuffled_draws_of_many_parameters_get_an_honest_error():
    draws = RNG(7).permutation(autoregressive(RNG(8), (1, 2000, 70), 0.8)[0])
    result = computed([draws])
    assert abs(result.pooled_log_evidence - EXACT) < 3 * result.pooled_error


def test_many_parameters_give_a_result_and_too_many_are_refused():
    assert_right(computed(RNG(9).normal(size=(4, 500, 130))), 0.05)
    with pytest.raises(mevid.MevidError, match="limit of 1,000"):
        computed(RNG(9).normal(size=(1, 50, 1001)))


def test_an_error_too_large_to_trust_is_unreliable():
    # The rows are neither in order nor converged, so only the tests of the density can tell.
    draws = RNG(7).permutation(autoregressive(RNG(8), (1, 2000, 70), 0.9)[0])
    result = computed([draws])
    assert result.pooled_error > 0.25
    assert not result.pooled_reliable


def test_too_few_draws_for_the_parameters_are_named_as_the_cause():
    result = computed(RNG(9).normal(size=(2, 100, 50)))
    assert not result.pooled_reliable
    assert "needs at least 300 distinct draws" in warnings_of(result)


def test_many_walkers_with_three_steps_each_are_too_short():
    walkers = autoregressive(RNG(10), (100, 3, 12), 0.95)
    result = computed([walkers.swapaxes(0, 1).reshape(-1, 12)])
    assert not result.pooled_reliable
    assert "in chains of 8 or more" in warnings_of(result)
