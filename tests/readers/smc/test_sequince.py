"""SMC results and arrays, against the real sequince."""

import warnings

import h5py
import numpy as np
import pytest
from helpers import warnings_of
from hypothesis import given
from hypothesis import strategies as st

import mevid
from benchmarks import smc_problem

FIXED_LAG = "fixed-lag-lee-whiteley"
CASES = {
    "multinomial": {},
    "fixed_ladder": {"adaptive": False, "num_steps": 12},
    "systematic": {"resampling": "systematic"},
    "adaptive_resampling": {"weighting_criterion": "cess", "target_ess_ratio": 0.85},
    "stopped_early": {"max_beta": 0.5},
}


def saved(case, seed=1):
    result = smc_problem.run(seed, 200, **CASES[case])
    result.save_to_file(path := f"{case}{seed}.h5")
    return result, path


def assert_same_variances(runs, result):
    requests = [
        ("incremental", None),
        ("lee-whiteley", None),
        *((FIXED_LAG, lag) for lag in (0, 1, 2, 5, 50)),
    ]
    for method, lag in requests:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                expected = float(result.log_evidence_variance(method=method, lag=lag))
            except ValueError:
                with pytest.raises(ValueError, match="skipped"):
                    mevid.log_evidence_variance(runs, method, lag)
                continue
            theirs = len(caught)
            assert float(mevid.log_evidence_variance(runs, method, lag)) == pytest.approx(
                expected, abs=1e-9
            )
            assert len(caught) == 2 * theirs


@pytest.mark.parametrize("case", CASES)
def test_files_give_sequinces_estimates_and_diagnostics(case):
    result, path = saved(case)
    runs = mevid.ingest(path)
    assert_same_variances(runs, result)
    assert runs.log_z[0, -1] == float(result.log_evidence())
    for lag in runs.lag.values.tolist():
        with warnings.catch_warnings(action="ignore"):
            theirs = result.fixed_lag_lee_whiteley_diagnostics(lag)
        for name in (
            "traced_resampling_events",
            "total_resampling_events",
            "distinct_ancestors",
            "family_ess",
        ):
            assert runs.sel(lag=lag)[name].item() == pytest.approx(getattr(theirs, name), abs=1e-9)
    assert ("multinomial resampling" in warnings_of(mevid.compute(runs))) == (case == "systematic")


@pytest.mark.parametrize("case", CASES)
def test_arrays_give_sequinces_estimates(case):
    result, _ = saved(case)
    weighting, resampling, *_ = zip(*result.outputs, strict=True)
    runs = mevid.from_smc(
        [step["beta"] for step in weighting],
        [step["log_weight_increment"] for step in weighting],
        [step["ancestors"] if step["resampled"] else None for step in resampling],
        resampling_scheme=resampling[0]["resampling_scheme"],
    )
    assert_same_variances(runs, result)
    assert runs.log_z[0, -1] == pytest.approx(float(result.log_evidence()), abs=1e-9)


def test_runs_of_different_ladders_pool_at_one_without_the_short_one():
    files = [saved(case, seed) for case in ("multinomial", "stopped_early") for seed in (1, 2, 3)]
    result = mevid.compute(mevid.ingest([path for _, path in files]))
    finished = [float(one.log_evidence()) for one, _ in files[:3]]
    assert result.pooled_log_evidence == pytest.approx(np.log(np.exp(finished).mean()))
    assert abs(result.pooled_log_evidence - smc_problem.exact()) < 3 * result.pooled_error
    short = mevid.summarize(result.sel(run="stopped_early1"))
    assert short["log_evidence"] is None
    assert not short["reliable"]


def test_a_negative_variance_is_kept_and_has_no_error():
    runs = mevid.from_smc(
        [0.5, 1], np.zeros((2, 4)), [np.arange(4)] * 2, resampling_scheme="multinomial"
    )
    assert mevid.log_evidence_variance(runs, "lee-whiteley") == pytest.approx(1 - (4 / 3) ** 2)
    with pytest.raises(ValueError, match="negative"):
        mevid.log_evidence_error(runs, "lee-whiteley")


def test_missing_increments_give_nan():
    _, path = saved("multinomial")
    with h5py.File(path, "a") as file:
        del file["result/states/00000001/metadata/log_normalizing_constant_increment_variance"]
    assert np.isnan(mevid.log_evidence_error(mevid.ingest(path)))


def test_nested_sampling_is_refused_by_name():
    _, path = saved("multinomial")
    with h5py.File(path, "a") as file:
        for state in file["result/states"].values():
            state["metadata"].create_group("nested_sampling")
    with pytest.raises(mevid.MevidError, match="nested-sampling"):
        mevid.ingest(path)


@pytest.mark.parametrize(
    ("increments", "ancestors", "reason"),
    [
        ([[0.1], [0.2]], [[0], [0]], "two particles"),
        ([[0.1, 0.2], [0.1, 0.2, 0.3]], [[0, 1, 1], [0, 1, 2]], "population varies"),
        ([[0.1, 0.2], [0.1, 0.2]], None, "not recorded"),
    ],
)
def test_broken_conditions_raise_with_their_reason(increments, ancestors, reason):
    runs = mevid.from_smc([0.5, 1], increments, ancestors)
    assert runs.variance_lee_whiteley.isnull().all()
    assert reason in runs.lee_whiteley_reason.item()
    assert mevid.summarize(runs)["log_evidence"] == runs.log_z[0, -1]
    with pytest.raises(ValueError, match=reason):
        mevid.log_evidence_variance(runs, FIXED_LAG, 1)


@pytest.mark.parametrize(
    ("method", "lag"), [("other", None), ("incremental", 1), (FIXED_LAG, None), (FIXED_LAG, -1)]
)
def test_bad_requests(every_kind, method, lag):
    with pytest.raises(ValueError, match=r"method|lag"):
        mevid.log_evidence_variance(every_kind["smc"], method, lag)


@given(st.integers(0, 1000), st.floats(-1e5, 1e5))
def test_a_constant_in_the_weights_moves_log_z_and_nothing_else(seed, shift):
    increments = np.random.default_rng(seed).normal(size=(3, 20))
    plain, shifted = (mevid.from_smc([0.1, 0.5, 1], increments + s, [None] * 3) for s in (0, shift))
    assert shifted.log_z[0, -1] == pytest.approx(
        np.log(np.exp(increments.sum(0)).mean()) + 3 * shift, abs=1e-8
    )
    np.testing.assert_allclose(shifted.variance_incremental, plain.variance_incremental, rtol=1e-7)


@pytest.mark.parametrize("case", ["multinomial", "fixed_ladder", "adaptive_resampling"])
@pytest.mark.parametrize("auto_normalize", [True, False])
def test_increments_that_sequince_drops_without_normalize_after_are_restored(case, auto_normalize):
    options = {"weighting_kwargs": {"normalize_after": False}, "auto_normalize": auto_normalize}
    smc_problem.run(1, 200, **CASES[case], **options).save_to_file("dropped.h5")
    result = mevid.compute(mevid.ingest("dropped.h5"))
    assert result.pooled_log_evidence == pytest.approx(float(saved(case)[0].log_evidence()))
    assert abs(result.pooled_log_evidence - smc_problem.exact()) < 3 * result.pooled_error


def test_dropped_increments_that_are_not_recorded_are_named():
    smc_problem.run(1, 200, weighting_kwargs={"normalize_after": False}).save_to_file("dropped.h5")
    with h5py.File("dropped.h5", "a") as file:
        del file["result/states/00000001/metadata/log_normalizing_constant_increment"]
    with pytest.raises(mevid.MevidError, match="normalize_after=False"):
        mevid.ingest("dropped.h5")
