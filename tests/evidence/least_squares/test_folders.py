"""The evidence from run folders of the real ODAT-SE, against exact answers."""

from dataclasses import replace

import numpy as np
import pytest
from folder_runs import EXCHANGE, LAYOUTS, assert_near_exact, computed
from helpers import EXAMPLES, warnings_of

import mevid
from benchmarks.odatse_problems import BOWL, PROBLEMS, Problem, ladder, run, well


def test_single_run_variances_follow_their_formulas():
    folder = run(BOWL, 3, "run")
    runs, rows = mevid.ingest(folder), np.loadtxt("run/output/0/result.txt")
    ratios = np.exp(-np.loadtxt("run/output/0/weight.txt")[:, 4].reshape(11, 40)[:-1])
    assert mevid.log_evidence_variance(runs) == pytest.approx(
        (ratios.var(1) / ratios.mean(1) ** 2).sum() / 40
    )
    sizes = np.bincount(rows[-40:, -1].astype(int))
    expected = 1 - (40 / 39) ** 10 * (40**2 - sizes @ sizes) / (40 * 39)
    assert mevid.log_evidence_variance(runs, "lee-whiteley") == pytest.approx(expected)
    with pytest.raises(ValueError, match="parents"):
        mevid.log_evidence_variance(runs, "fixed-lag-lee-whiteley", 1)


@pytest.mark.parametrize(
    ("layout", "reason"), [("varied", "population varies"), ("interval", "skipped")]
)
def test_a_broken_condition_gives_nan_and_its_reason(layout, reason):
    runs = mevid.ingest(run(BOWL, 1, "run", **LAYOUTS[layout]))
    assert runs.variance_lee_whiteley.isnull().all()
    with pytest.raises(ValueError, match=reason):
        mevid.log_evidence_error(runs, "lee-whiteley")


def test_a_peak_on_the_seam_of_a_periodic_axis():
    seam = replace(BOWL, terms=[lambda x: 1 + np.cos(np.pi * x / 2), well(1)])
    assert_near_exact(computed(run(seam, 1, "run", param={"pbc_list": [True, False]})), seam)


def test_a_wrong_volume_gets_a_warning_and_does_no_harm():
    result = computed(EXAMPLES / "bowl", volume=100)
    assert "-V differs" in warnings_of(result)
    assert_near_exact(result)


@pytest.mark.parametrize(
    "name", ["line", "banana", "poly6", "three_modes", "on_the_wall", "skewed5"]
)
def test_recycling_is_accurate_and_its_errors_hold(name):
    problem = PROBLEMS[name]
    result = computed(run(problem, 101, "run"), problem.ndata).isel(run=0)
    miss = abs(result.pooled_log_evidence - problem.log_evidence(result.pooled_beta.values)[0])
    assert miss < 4 * result.pooled_error < 0.1
    scores = (
        abs(result.log_evidence_refined - problem.log_evidence(result.beta.values))
        / result.log_evidence_refined_error
    )
    assert (scores.dropna("tstep") < 3).mean() > 0.8


def test_where_nothing_holds_the_error_is_unknown():
    cusp = Problem(
        0.5, [lambda x: 12 * np.abs(x)] * 4, (-2, 2), 60, 0.3, ladder(1e-3, 300, 31, 10, 50)
    )
    result = computed(run(cusp, 1, "run"), 60)
    assert result.pooled_error.isnull()
    assert not result.pooled_reliable
    assert "Run 15 more" in warnings_of(result)


def test_pooling_lowers_the_error_and_notices_disagreement():
    folders = [run(BOWL, seed, f"seed{seed}") for seed in range(4)]
    result = computed(folders)
    assert result.pooled_error < result.peak_error.mean()
    assert (
        abs(result.pooled_log_evidence - BOWL.log_evidence(result.pooled_beta.values)[0])
        < 4 * result.pooled_error
    )
    other = run(replace(BOWL, terms=[well(1), well(2)]), 9, "other")
    assert "disagree" in warnings_of(disagreeing := computed([*folders, other]))
    assert not disagreeing.pooled_reliable


def test_an_exchange_run_that_starts_warm():
    steep = replace(BOWL, terms=[well(10), well(10)])
    run(
        steep,
        1,
        "run",
        "exchange",
        EXCHANGE | {"Tmin": 0.05, "Tmax": 1.0},
        {"step_list": [0.2, 0.2]},
    )
    assert_near_exact(computed("run"), steep)
    assert "too far from beta = 0" in warnings_of(computed("run/output/fx.txt"))


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_step_too_small_to_explore_is_not_trusted(seed):
    timid = replace(BOWL, terms=[well(10)] * 3, step=0.004, pamc=ladder(1e-2, 100, 21, 10, 40))
    result = computed(run(timid, seed, "run"))
    assert not result.pooled_reliable
    assert result.pooled_lower_bound < timid.log_evidence(np.geomspace(1, 100, 200)).max()


@pytest.mark.parametrize("seed", [13, 14, 15])
def test_a_rough_start_of_an_exchange_ladder_does_not_overrule_recycling(seed):
    run(BOWL, seed, "run", **LAYOUTS["exchange"])
    assert_near_exact(computed("run"))
    assert_near_exact(computed("run/output/fx.txt"), largest_error=1.5)
