"""The refined evidence from fx.txt alone, against exact answers."""

from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from helpers import EXAMPLES, MESSY, exact_fx, seeds, warnings_of, write_fx
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

import mevid
from benchmarks.odatse_problems import BOWL, PROBLEMS
from mevid.estimators.ladder import peak

LADDER = np.append(0, np.geomspace(0.01, 100, 24))


def exact_peak(problem):
    found = minimize_scalar(lambda t: -problem.log_evidence(np.exp(t))[0], (0, 3))
    return np.exp(found.x), -found.fun


def computed(paths, ndata=12, **options):
    return mevid.compute(mevid.ingest(paths), ndata, **options)


def test_peak_and_noise_level_lie_between_ladder_points():
    result = computed(exact_fx("fx.txt", BOWL, LADDER), [4, 8], weight=[1, 3])
    beta, value = exact_peak(BOWL)
    weights = np.array([0.25, 0.75])
    assert result.pooled_beta == pytest.approx(beta, rel=1e-4)
    assert result.pooled_log_evidence == pytest.approx(value + np.log(weights) @ [2, 4], abs=1e-4)
    np.testing.assert_allclose(result.noise_sigma[0], 1 / np.sqrt(2 * beta * weights), rtol=1e-4)


@given(
    st.floats(1, 1e6), st.floats(0.01, 100), st.floats(0, 20), st.floats(1.05, 8), st.floats(0, 1)
)
def test_peak_of_a_gaussian_is_exact_on_any_ladder(excess, floor, half_axes, ratio, shift):
    beta = excess / floor * ratio ** (np.arange(-3, 4) + shift)[None]
    curve = peak.Curve(
        beta, excess * np.log(beta) - floor * beta, floor + half_axes / beta, excess + half_axes
    )
    point, end = peak.maximum(curve)
    assert end == 0
    assert point.value[0] == pytest.approx(excess * (np.log(excess / floor) - 1), abs=1e-3)


def test_volume_is_counted_once():
    path = exact_fx("fx.txt", BOWL, LADDER)
    plain, with_volume = computed(path), computed(path, volume=16)
    xr.testing.assert_equal(plain.log_evidence_refined, with_volume.log_evidence_refined)
    np.testing.assert_allclose((plain.log_evidence - with_volume.log_evidence)[0, 1:], np.log(16))


@pytest.mark.parametrize("first", [0.01, 0.1, 0.5])
def test_warm_start_is_allowed_for(first):
    beta = np.geomspace(first, 100, 25)
    log_z, near = BOWL.log_z(beta), [BOWL.log_z(beta * factor) for factor in (0.99, 1.01)]
    mean = (near[0] - near[1]) / (0.02 * beta)
    variance = np.abs(near[0] - 2 * log_z + near[1]) / (0.01 * beta) ** 2
    result = computed(write_fx("fx.txt", beta, log_z - log_z[0], mean, np.sqrt(variance / 100)))
    assert abs(result.pooled_log_evidence - exact_peak(BOWL)[1]) < 0.05 * abs(log_z[0])
    assert result.pooled_reliable


def test_a_start_too_warm_to_extrapolate_is_unreliable():
    beta = np.geomspace(3, 100, 25)
    fx = write_fx("fx.txt", beta, -0.1 * (beta - 3) - np.log(beta / 3), 0.1 + 1 / beta, 0.1 / beta)
    result = computed(fx)
    assert not result.pooled_reliable
    assert "too far from beta = 0" in warnings_of(result)


@pytest.mark.parametrize(
    ("header", "shift", "assumed"), [(True, 0, False), (False, np.log(16), True)]
)
def test_column_5_that_does_not_start_at_zero(header, shift, assumed):
    beta = np.geomspace(0.5, 100, 25)
    result = computed(
        write_fx("fx.txt", beta, BOWL.log_z(beta) + shift, 1 + 1 / beta, header=header), volume=16
    )
    np.testing.assert_allclose(result.log_evidence_refined[0], BOWL.log_evidence(beta), atol=1e-9)
    assert ("assumed to be an absolute" in warnings_of(result)) == assumed


@pytest.mark.parametrize(("ndata", "words"), [(1000, "cold end"), (1, "hot end")])
def test_maximum_at_an_end_is_unreliable(ndata, words):
    result = computed(exact_fx("fx.txt", BOWL, np.linspace(0, 10, 11)), ndata)
    assert not result.pooled_reliable
    assert words in warnings_of(result)


def test_underflow_is_unreliable_and_says_what_to_do():
    result = computed(write_fx("fx.txt", np.arange(5.0), [0, *[-np.inf] * 4], 800.0), 8000)
    assert not result.pooled_reliable
    assert "Ingest the run's folder" in warnings_of(result)
    assert mevid.summarize(result)["log_evidence"] is None


def test_real_runs_hold_their_error():
    for model in ("poly3", "poly4"):
        result = computed(seeds(model), 40)
        assert result.pooled_reliable
        assert (
            abs(result.pooled_log_evidence - exact_peak(PROBLEMS[model])[1])
            < 3 * result.pooled_error
            < 2
        )


def test_runs_are_pooled_in_z_and_their_spread_has_the_last_word():
    offsets = np.array([-0.1, 0.0, 0.05, 0.1])
    result = computed([exact_fx(f"{i}/fx.txt", BOWL, LADDER, o) for i, o in enumerate(offsets)])
    expected = exact_peak(BOWL)[1] + np.log(np.exp(offsets).mean())
    assert result.pooled_log_evidence == pytest.approx(expected, abs=1e-4)
    assert result.pooled_error == pytest.approx(offsets.std(ddof=1) / 2, rel=0.02)


def test_a_precise_low_run_does_not_outweigh_a_rough_high_one():
    precise = exact_fx("precise.txt", BOWL, LADDER, offset=-5)
    rough = write_fx("rough.txt", LADDER, BOWL.log_z(LADDER), 1 + 1 / (LADDER + 0.5), fx_error=0.1)
    result = computed([precise, rough])
    expected = exact_peak(BOWL)[1] + np.log((1 + np.exp(-5)) / 2)
    assert result.pooled_log_evidence == pytest.approx(expected, abs=1e-2)
    assert not result.pooled_reliable
    assert result.pooled_lower_bound == pytest.approx(expected - 3, abs=1e-2)


def test_underflow_past_the_peak_leaves_the_result_reliable():
    beta = LADDER
    log_z = np.where(beta > 60, -np.inf, BOWL.log_z(beta))
    result = computed(write_fx("fx.txt", beta, log_z, 1 + 1 / (beta + 0.5)))
    assert result.pooled_log_evidence == pytest.approx(exact_peak(BOWL)[1], abs=1e-2)
    assert result.pooled_reliable


def test_different_ladders_are_pooled_but_never_averaged():
    result = computed([exact_fx("a.txt", BOWL, LADDER), exact_fx("b.txt", BOWL, 1.2 * LADDER[:-1])])
    assert result.beta.dims == ("run", "tstep")
    assert "log_evidence_mean" not in result
    assert result.pooled_log_evidence == pytest.approx(exact_peak(BOWL)[1], abs=1e-3)
    with pytest.raises(mevid.MevidError, match=r"b\.txt.*a\.txt"):
        mevid.export(result)
    assert result.sel(run=["a"]).pipe(mevid.compute).beta.dims == ("tstep",)


def test_a_ladder_printed_with_fewer_digits_is_shared_and_kept():
    rounded = np.array([float(f"{beta:g}") for beta in LADDER])
    runs = mevid.ingest([exact_fx("a.txt", BOWL, LADDER), exact_fx("b.txt", BOWL, rounded, 0.1)])
    assert runs.beta.dims == ("tstep",)
    np.testing.assert_array_equal(mevid.compute(runs.sel(run="b"), 12).beta, rounded)


def test_a_run_that_stopped_early_is_padded_and_counted():
    result = computed([MESSY / "stopped_early.txt", MESSY / "clean.txt"])
    assert result.run_count.values.tolist() == [2] * 7 + [1] * 4
    assert result.log_z.sel(run="stopped_early")[7:].isnull().all()
    assert result.log_evidence_std[7:].isnull().all()


def test_one_replica_has_an_unknown_error():
    summary = mevid.summarize(computed(MESSY / "one_replica.txt"))
    assert summary["error"] is None
    assert not summary["reliable"]


def test_compute_changes_nothing_ingested_and_replaces_its_own(poly3):
    runs = mevid.ingest(seeds("poly3"))
    before = runs.copy(deep=True)
    again = mevid.compute(mevid.compute(runs, [10, 20], volume=3), 40)
    xr.testing.assert_identical(runs, before)
    xr.testing.assert_equal(again, poly3)
    xr.testing.assert_equal(again[list(runs)], runs)
    assert not np.shares_memory(again.log_z.values, runs.log_z.values)


@pytest.mark.parametrize("chosen", ["seed2", ["seed2"], ["seed4", "seed2"]])
def test_a_selection_works_as_if_only_those_runs_had_been_ingested(poly3, chosen):
    alone = computed([EXAMPLES / "poly3" / run / "fx.txt" for run in np.atleast_1d(chosen)], 40)
    assert mevid.summarize(poly3.sel(run=chosen))["log_evidence"] == alone.pooled_log_evidence
    mevid.save(poly3.sel(run=chosen).transpose(), "some.nc")
    xr.testing.assert_equal(mevid.load("some.nc"), alone)


def test_runs_of_different_models_disagree():
    other = replace(BOWL, floor=3)
    result = computed([exact_fx("a.txt", BOWL, LADDER), exact_fx("b.txt", other, LADDER)])
    assert not result.pooled_reliable


def test_other_subsets_are_recomputed_or_refused(poly3, every_kind):
    kept = poly3.where(poly3.run != "seed1", drop=True)
    assert (
        mevid.summarize(kept)["log_evidence"]
        == computed(seeds("poly3")[1:], 40).pooled_log_evidence
    )
    assert "cold end" in str(mevid.summarize(poly3.isel(tstep=slice(20))))
    assert not mevid.summarize(every_kind["chain"].isel(draw=slice(30)))["reliable"]
    with pytest.raises(mevid.MevidError, match="only along run"):
        mevid.compute(poly3.isel(tstep=slice(2, None)))


@pytest.mark.parametrize(
    ("capacity", "count", "is_reliable"),
    [(1, 1, True), (2.5, 1, False), (2.5, 3, True), (4, 4, False), (4, 12, True)],
)
def test_a_richer_posterior_needs_more_ladders_that_agree(capacity, count, is_reliable):
    """A Gaussian peak in 2 * capacity parameters, with the errors of 100 independent walkers."""
    beta = np.append(0, np.geomspace(0.01, 100, 150))
    log_z, fx_mean = -beta - capacity * np.log1p(beta), 1 + capacity / (1 + beta)
    fx_error = np.sqrt(capacity / 100) / (1 + beta)
    paths = [
        write_fx(f"{i}/fx.txt", beta, log_z + 1e-3 * i * (beta > 0), fx_mean, fx_error)
        for i in range(count)
    ]
    assert computed(paths, 40).pooled_reliable == is_reliable


def test_a_ladder_with_a_second_peak_beyond_a_transition_is_unreliable():
    """A plateau at f = 20 gives way to a well at f = 0.5 that fills exp(-45) of the prior."""
    beta = np.append(0, np.geomspace(0.01, 40, 200))
    log_z = np.logaddexp(-20 * beta, -45 - 0.5 * beta)
    share = np.exp(-20 * beta - log_z)
    fx_error = 0.05 / (1 + beta) + 19.5 * np.sqrt(share * (1 - share) / 100)
    result = computed(write_fx("fx.txt", beta, log_z, 0.5 + 19.5 * share, fx_error))
    assert result.pooled_beta == pytest.approx(0.3, rel=0.01)
    assert "covered the posterior" in warnings_of(result)
