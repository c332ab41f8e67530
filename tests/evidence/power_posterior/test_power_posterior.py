"""The evidence of power posteriors is right, its error honest, and a bad run never reliable."""

import numpy as np
import pytest
import xarray as xr
from helpers import cli, cli_json, gaussian_chain, warnings_of, write_chain
from hypothesis import given, settings
from hypothesis import strategies as st
from power_runs import POWERS, exact_log_z, exact_stones, powers_result, write_revbayes
from sampler_files import is_right

import mevid
from benchmarks import power_accuracy
from benchmarks.power_problems import schedule
from mevid.evidence import computing
from mevid.evidence.options import Options
from mevid.model.kinds import POWER_POSTERIOR
from mevid.model.runs import Runs
from mevid.support.threads import Workers

STONES = exact_stones()


def scores(runs):
    return np.array([(r["pooled_log_evidence"] - exact_log_z()) / r["pooled_error"] for r in runs])


def test_the_error_is_honest_and_below_that_of_stepping_stones():
    samples = (exact_stones(draws=600, seed=seed, correlation=0.8) for seed in range(30))
    runs = [power_accuracy.computed(POWERS, stones) for stones in samples]
    assert 0.7 < np.sqrt(np.mean(scores(runs) ** 2)) < 1.25
    assert sum(one["pooled_reliable"] for one in runs) >= 28
    own, theirs = (
        np.mean([(one[name] - exact_log_z()) ** 2 for one in runs])
        for name in ("pooled_log_evidence", "log_evidence_stepping_stones")
    )
    assert own < theirs


def test_the_error_allows_for_powers_that_move_together():
    """As they do under parallel tempering. Here they share all their random numbers."""
    samples = (exact_stones([0], seed=seed) / (1 + 200 * POWERS[:, None]) for seed in range(40))
    runs = [power_accuracy.computed(POWERS, stones) for stones in samples]
    assert 0.6 < np.sqrt(np.mean(scores(runs) ** 2)) < 1.4


def two_runs_of_sums(seed, **problem):
    stones = np.array([exact_stones(seed=2 * seed + run, **problem)[1:] for run in (0, 1)])
    runs = Runs(POWER_POSTERIOR, {}).updated(
        power=[POWERS[1:].round(4)] * 2,
        stone_contribution=np.log(np.exp(-np.diff(POWERS)[:, None] * stones).mean(axis=2)),
        **dict.fromkeys(("run", "source_format", "source_sha256"), ("a", "b")),
    )
    return computing.compute(runs, Options(), Workers())[0]


def test_the_error_of_two_runs_of_sums_is_honest():
    pairs = [two_runs_of_sums(seed, draws=50) for seed in range(40)]
    assert 0.6 < np.sqrt(np.mean(scores(pairs) ** 2)) < 1.25
    assert all(pair["pooled_reliable"] for pair in pairs)


def test_sums_show_that_their_steps_had_few_effective_draws():
    for seed in range(10):
        pair = two_runs_of_sums(seed, draws=50, correlation=0.98)
        assert "too few effective draws" in pair["pooled_warnings"].item()


def test_walkers_and_their_start_ups():
    stones = np.stack([exact_stones(draws=300, seed=w, correlation=0.5) for w in range(8)], axis=1)
    result = powers_result(stones=stones - 1e4 * np.exp(-np.arange(300) / 2))
    assert is_right(result, exact_log_z())
    assert (powers_result(stones=stones, burn_in=40).stone_burn_in == 8 * 40).all()


def test_walkers_that_each_keep_their_own_values_are_not_many_draws():
    """Together they are a perfect sample, but none of them ever leaves its part of it."""
    apart = np.sort(exact_stones(draws=2000)).reshape(len(POWERS), 20, 100)
    result = powers_result(stones=np.random.default_rng(0).permuted(apart, axis=2))
    assert result.stone_effective_draws.max() < 40 and not result.pooled_reliable


def test_the_curve_over_the_powers():
    result = powers_result(draws=4000)
    np.testing.assert_allclose(result.stone_log_z[0], exact_log_z(POWERS), atol=0.08)
    np.testing.assert_allclose(result.stone_mean[0], -300 / (1 + 200 * POWERS), rtol=0.05)
    line = mevid.plot(result).lines[0]
    np.testing.assert_array_equal(line.get_data(), [POWERS, result.stone_mean[0]])


def with_stone(index, values):
    stones = STONES.copy()
    stones[index] = values
    return stones


@pytest.mark.parametrize(
    "stones",
    [
        pytest.param(-STONES, id="the wrong sign"),
        pytest.param(STONES / 2, id="halved"),
        pytest.param(STONES * POWERS[:, None], id="times its power"),
        pytest.param(STONES[::-1], id="the powers reversed"),
        pytest.param(np.sort(STONES), id="sorted"),
        pytest.param(STONES[:, :6], id="a few draws"),
        pytest.param(STONES[:, :1], id="one draw"),
        pytest.param(0 * STONES - 7, id="never moved"),
        pytest.param(np.repeat(STONES[:, :4], 125, axis=1), id="seldom moved"),
        pytest.param(with_stone(4, STONES[4].mean()), id="one stuck"),
        pytest.param(with_stone(0, STONES[0] - 3), id="one in another mode"),
        pytest.param(with_stone(slice(4), STONES[:4] - 30), id="several in another mode"),
        pytest.param(with_stone(-1, -np.inf), id="an impossible prior"),
        pytest.param(exact_stones(correlation=0.999), id="slow"),
    ],
)
def test_a_bad_run_is_unreliable(stones):
    result = powers_result(stones=stones)
    assert not result.pooled_reliable and warnings_of(result)


@settings(max_examples=60)
@given(
    st.lists(
        st.lists(st.floats(-1e6, 1e6) | st.just(-1e300), min_size=1, max_size=9),
        min_size=2,
        max_size=4,
    )
)
def test_a_handful_of_any_numbers_is_never_reliable(stones):
    assert not power_accuracy.computed(schedule(len(stones) - 1), stones)["pooled_reliable"]


def test_following_the_advice_mends_a_ladder():
    powers = np.array([1, 0.5, 0.1, 0])
    advice = warnings_of(powers_result(powers, size=20))
    assert "Add powers between 0 and 0.1" in advice
    lowest = float(advice.partition("should be about ")[2].split()[0].rstrip("."))
    mended = powers_result([1, 0.5, *np.geomspace(0.25, lowest, 8), 0], size=20, draws=5000)
    assert is_right(mended, exact_log_z(size=20)) and not warnings_of(mended)


def test_runs_pool_and_a_repeat_counts_once():
    one = mevid.from_power_posterior
    runs = [one(POWERS, exact_stones(seed=n % 3), label=f"run{n}") for n in range(4)]
    result = mevid.compute(xr.concat(runs, "run", data_vars="minimal"))
    assert is_right(result, exact_log_z()) and "run3: This run repeats" in warnings_of(result)
    assert result.pooled_error < 0.8 * result.log_evidence_refined_error.min()
    runs[3] = one(POWERS, STONES + 3, label="other")
    assert not mevid.compute(xr.concat(runs, "run", data_vars="minimal")).pooled_reliable


def test_a_run_whose_powers_do_not_overlap_has_no_error_and_is_not_pooled():
    good = write_revbayes("good.p", schedule(40), exact_stones(schedule(40), 1000, size=20))
    bad = write_revbayes("bad.p", [1, 0.5, 0], exact_stones([1, 0.5, 0], size=20))
    alone, both = (mevid.compute(mevid.ingest(paths)) for paths in (bad, [good, bad]))
    assert np.isnan(alone.pooled_error) and not alone.pooled_reliable
    assert both.pooled_log_evidence == both.log_evidence_refined[0] and both.pooled_reliable
    assert "bad: Not part of the pooled value" in warnings_of(both)


def test_a_selection_is_computed_afresh():
    cut = mevid.summarize(powers_result().isel(stone=slice(0, None, 2), stone_draw=slice(200)))
    fresh = powers_result(POWERS[::2], STONES[::2, :200])
    assert cut["log_evidence"] == fresh.pooled_log_evidence


def test_the_commands_and_a_comparison_with_a_chain():
    cli("ingest", write_revbayes("one.p", POWERS, STONES))
    other = schedule(20)
    cli("ingest", "--append", write_revbayes("two.p", other, exact_stones(other, 300, seed=1)))
    assert "2 power-posterior runs" in cli("compute", "runs.nc", "--burn-in", "10%").stdout
    assert "leaves none" in cli("compute", "runs.nc", "--burn-in", 300, status=1).stderr
    chain = write_chain("chain.txt", gaussian_chain())
    _, powers = cli_json("compare", chain, "runs.nc", "--parameters", "x1,x2")["models"]
    miss = powers["log_bayes_factor"] - (exact_log_z() + 5)
    assert abs(miss) < 3 * powers["log_bayes_factor_error"] < 0.3
    with pytest.raises(mevid.MevidError, match="cannot be integrated"):
        mevid.integrate(mevid.load("runs.nc"), sum)
