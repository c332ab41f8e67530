"""`from_nested`, the merging of runs, and the verdict."""

import anesthetic
import numpy as np
import pytest
from helpers import warnings_of
from hypothesis import given, settings
from hypothesis import strategies as st

import mevid
from benchmarks.nested_problems import CUBES, RADIAL, Cube, births, dynesty_run, exact_run

GAUSSIAN = RADIAL["gaussian2"]
VALUES, BIRTHS = exact_run(GAUSSIAN, 0, live=40)


def merged(runs):
    dataset = None
    for run in runs:
        dataset = mevid.from_nested(*run, append_to=dataset)
    return mevid.compute(dataset)


def is_right(result, exact):
    return (
        result.pooled_reliable and abs(result.pooled_log_evidence - exact) < 3 * result.pooled_error
    )


def test_real_dynesty():
    problem = CUBES["gaussian5"]
    run = dynesty_run(problem, 0, live=60)
    by_count = mevid.compute(mevid.from_nested(run.logl, live=run.nlive))
    by_birth = mevid.compute(mevid.from_nested(run.logl, births(run), samples=run.samples))
    assert by_count.pooled_log_evidence == by_birth.pooled_log_evidence
    assert by_count.pooled_log_evidence == pytest.approx(run.logz[-1], abs=0.01)
    assert is_right(by_birth, problem.log_evidence)


def test_real_dynesty_with_changing_numbers_of_live_points():
    import dynesty

    problem, rng = CUBES["banana"], np.random.default_rng(0)
    sampler = dynesty.DynamicNestedSampler(problem.log_likelihood, lambda x: x, 2, rstate=rng)
    sampler.run_nested(nlive_init=50, nlive_batch=100, maxbatch=1, print_progress=False)
    run = sampler.results
    result = mevid.compute(mevid.from_nested(run.logl, live=run.samples_n))
    assert result.pooled_log_evidence == pytest.approx(run.logz[-1], abs=0.01)
    assert is_right(result, problem.log_evidence)


@pytest.mark.filterwarnings("ignore")
def test_real_dynesty_where_most_of_the_prior_is_impossible():
    problem = Cube(2, lambda x: -40 * x[1] if x[0] < 0.05 else -np.inf, np.log(0.05 / 40))
    run = dynesty_run(problem, 0, live=60, bound="single")
    with pytest.raises(mevid.MevidError, match="logvol_init"):
        mevid.from_nested(run.logl, live=run.nlive)
    given = mevid.from_nested(run.logl, live=run.nlive, first_log_mass=run.logvol_init)
    assert is_right(mevid.compute(given), problem.log_evidence)


def test_merged_runs_agree_with_anesthetic():
    runs = [exact_run(GAUSSIAN, seed, live) for seed, live in enumerate((30, 50, 80))]
    theirs = anesthetic.samples.merge_nested_samples(
        [anesthetic.NestedSamples(logL=values, logL_birth=birth) for values, birth in runs]
    )
    result = merged(runs)
    assert result.run.values.tolist() == ["nested", "nested-2", "nested-3"]
    assert result.pooled_log_evidence == pytest.approx(theirs.logZ())
    np.random.seed(0)  # noqa: NPY002
    assert result.pooled_error == pytest.approx(theirs.logZ(1000).std(), rel=0.1)


@settings(max_examples=10)
@given(st.floats(-1e6, 1e6), st.randoms(use_true_random=False))
def test_a_constant_moves_the_evidence_and_the_order_does_not(constant, random):
    order = random.sample(range(len(VALUES)), len(VALUES))
    plain, moved = (
        merged([(VALUES, BIRTHS)]),
        merged([np.add([VALUES, BIRTHS], constant)[:, order]]),
    )
    assert moved.pooled_log_evidence - constant == pytest.approx(plain.pooled_log_evidence)
    assert moved.pooled_error == pytest.approx(plain.pooled_error)


def test_plateaus_have_their_mass_with_a_number_of_live_points():
    values, _ = exact_run(RADIAL["terraces"], 0, live=400)
    result = mevid.compute(mevid.from_nested(values, live=400))
    assert is_right(result, RADIAL["terraces"].log_evidence)


def test_a_level_top_is_no_early_stop():
    values = np.append(np.linspace(-50, -20, 300), np.zeros(100))
    result = mevid.compute(mevid.from_nested(values, live=100))
    assert is_right(result, -3) and result.live_share > 0.99


def test_a_stopped_run_has_a_bound_and_a_finished_one_completes_it():
    early = exact_run(RADIAL["gaussian10"], 1, deaths=1200)
    stopped = merged([early])
    assert not stopped.pooled_reliable
    assert stopped.pooled_lower_bound < RADIAL["gaussian10"].log_evidence
    both = merged([early, exact_run(RADIAL["gaussian10"], 2)])
    assert is_right(both, RADIAL["gaussian10"].log_evidence)


def test_a_run_without_its_live_points_is_left_out():
    cut = exact_run(GAUSSIAN, 1, deaths=400)[:, :400]
    assert merged([cut, (VALUES, BIRTHS)]).pooled_log_evidence == pytest.approx(
        merged([(VALUES, BIRTHS)]).pooled_log_evidence
    )


def test_a_bias_that_only_several_runs_show():
    runs = [exact_run(GAUSSIAN, seed, 50, bias=1.12) for seed in range(8)]
    result = merged(runs)
    assert result.reliable.mean() > 0.5 and not result.pooled_reliable


def test_runs_of_two_models_disagree():
    result = merged([(VALUES, BIRTHS), exact_run(GAUSSIAN, 1) + 4])
    assert "disagree" in warnings_of(result) and not result.pooled_reliable


@pytest.mark.parametrize("rows", [slice(50, None), slice(200), slice(None, None, -1)])
def test_a_selection_of_points_is_refused(rows):
    with pytest.raises(mevid.MevidError, match="Do not select along draw"):
        mevid.summarize(merged([(VALUES, BIRTHS)]).isel(draw=rows))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either birth or live"),
        ({"birth": BIRTHS, "live": 40}, "either birth or live"),
        ({"birth": BIRTHS[1:]}, "values for"),
        ({"birth": VALUES + 1}, "no higher than"),
        ({"live": 0}, "whole number"),
        ({"live": 1e6}, "whole number"),
        ({"live": np.arange(len(VALUES), 0, -1) * 2}, "falls by more than one"),
        ({"live": VALUES * np.nan}, "must be whole"),
        ({"live": 40, "samples": np.ones((3, 2))}, "samples must be"),
        ({"live": 40, "first_log_mass": 1}, "first_log_mass must be"),
        ({"live": 40, "log_likelihood": VALUES * np.nan}, "NaN"),
    ],
)
def test_bad_arrays(arguments, cause):
    with pytest.raises(mevid.MevidError, match=cause):
        mevid.from_nested(**{"log_likelihood": VALUES} | arguments)


def test_a_sample_of_the_posterior_is_no_run():
    draws = -np.random.default_rng(0).exponential(size=2000)
    with pytest.raises(mevid.MevidError, match="not a sample of its posterior"):
        mevid.from_nested(draws, live=200)


def test_small_sound_runs_do_not_excuse_the_uneven_run_that_leads():
    runs = [
        exact_run(GAUSSIAN, 0, 500, bias=1.08),
        *(exact_run(GAUSSIAN, n, 10) for n in (1, 2, 3)),
    ]
    result = merged(runs)
    assert result.reliable.values.tolist() == [False, True, True, True]
    assert not result.pooled_reliable


def test_the_fit_of_runs_that_stopped_at_different_depths():
    """Twice minus the log likelihood is chi-squared, with a mean of the number of parameters."""
    problem, runs = RADIAL["gaussian10"], None
    for seed, deaths in ((1, np.inf), (2, 2500), (3, 2500)):
        values, birth = exact_run(problem, seed, 200, deaths=deaths)
        runs = mevid.from_nested(values, birth, samples=-2 * values, append_to=runs)
    result = mevid.compute(runs)
    assert result.fit_reliable and result.fit_mean.item() == pytest.approx(10, abs=0.1 * 20**0.5)
