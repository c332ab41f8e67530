"""`mevid.integrate` after real ODAT-SE runs, against exact answers."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import netCDF4
import numpy as np
import pytest
import xarray as xr
from folder_runs import LAYOUTS, computed
from helpers import EXAMPLES, warnings_of
from scipy.optimize import minimize_scalar

import mevid
from benchmarks.fit_problems import FITS
from benchmarks.odatse_problems import BOWL, Problem, ladder, run, well
from mevid.model.findings import GRAVE, Finding

pytestmark = pytest.mark.filterwarnings("ignore::mevid.MevidWarning")
SHORT = ladder(1e-3, 30, 11, 3, 30)


def peak_of(problem):
    best = minimize_scalar(lambda beta: -problem.log_evidence(beta)[0], bounds=(0.1, 200))
    return -best.fun, best.x


def integrate(runs, problem=BOWL, evaluations=5000, **options):
    return mevid.integrate(runs, problem.f_of_rows, evaluations, vectorized=True, **options)


def in_doubt(runs):
    """Runs that are unreliable, and so never lead."""
    return runs.assign(prediction_error=runs.prediction_error * 0 + 1)


def assert_right(result, exact, largest_error=0.02):
    assert abs(result.pooled_log_evidence - exact) < 4 * result.pooled_error < 4 * largest_error
    assert (result.pooled_method, result.pooled_reliable) == ("integration", True)


@pytest.fixture(scope="module")
def bowl():
    return computed(EXAMPLES / "bowl")


@pytest.fixture(scope="module")
def integrated(bowl):
    return integrate(bowl, seed=5)


def test_the_curve_the_noise_and_the_posterior_are_the_exact_ones(integrated):
    value, beta = peak_of(BOWL)
    assert_right(integrated, value)
    assert integrated.pooled_beta == pytest.approx(beta, rel=0.02)
    assert integrated.integrated_noise_sigma.item() == pytest.approx((2 * beta) ** -0.5, rel=0.01)
    misses = integrated.integrated_log_evidence - BOWL.log_evidence(integrated.integrated_beta)
    assert (abs(misses) < 4 * integrated.integrated_error).all()
    assert integrated.integrated_beta.min() < 0.7 * beta
    assert integrated.integrated_beta.max() > 2 * beta
    radii = np.square(integrated.evaluation_position).sum("parameter")
    assert integrated.posterior_weight @ radii == pytest.approx(1 / beta, rel=0.06)


def test_the_record_and_the_summary_say_what_was_done(bowl, integrated):
    assert "integration" not in bowl
    assert (integrated.integration_evaluations, integrated.integration_seed) == (5000, 5)
    assert "Problem.f_of_rows, seed=5" in integrated.history
    summary = mevid.summarize(integrated)
    assert summary["runs_alone"]["log_evidence"] == bowl.pooled_log_evidence
    assert "proved exchangeable   x1/x2" in str(summary)
    assert "the runs alone" in str(summary)


@pytest.mark.parametrize("layout", ["constrained", "exchange", "combined"])
def test_layouts_of_runs(layout):
    # The constraint x1 > x2 halves both the integral and the volume.
    assert_right(integrate(computed(run(BOWL, 1, "run", **LAYOUTS[layout]))), peak_of(BOWL)[0])


def test_a_mode_across_the_ends_of_periodic_axes():
    def wave(x):
        return 1 + np.cos(np.pi * x / 2)

    problem = Problem(0.3, [wave, lambda x: 2 * wave(x - 0.1)], (-2, 2), 30, 0.3, SHORT)
    runs = computed(run(problem, 1, "run", param={"pbc_list": [True, True]}), 30)
    assert_right(integrate(runs, problem), peak_of(problem)[0])


def test_a_parameter_with_equal_ends_is_fixed():
    wider = replace(BOWL, terms=[*BOWL.terms, well(1, 0.5)])
    param = {"min_list": [-2, -2, 0.5], "max_list": [2, 2, 0.5], "step_list": [0.5, 0.5, 0]}
    assert_right(integrate(computed(run(wider, 1, "run", param=param)), wider), peak_of(BOWL)[0])


def test_the_root_gives_the_evidence_and_the_noise_of_the_sum():
    runs = computed(run(BOWL, 1, "run", solver={"name": "sim-trhepd-rheed"}))
    result = mevid.integrate(runs, lambda x: BOWL.f(x) ** 0.5, 5000)
    value, beta = peak_of(BOWL)
    assert_right(result, value)
    assert mevid.summarize(result)["noise_sigma"] == pytest.approx([(2 * beta) ** -0.5], rel=0.01)
    assert result.integrated_log_evidence.max() == pytest.approx(value, abs=0.05)
    # The root's own curve peaks where beta times the mean of f is the number of data points.
    x = np.linspace(-2, 2, 400)
    f = np.sqrt(1 + x**2 + x[:, None] ** 2)
    beta = result.pooled_beta.item()
    assert beta * np.average(f, weights=np.exp(-beta * f)) == pytest.approx(12, rel=0.01)


def test_minus_a_log_likelihood_is_integrated_at_one():
    problem = Problem(-3, [well(20, 0.3), well(5)], (-2, 2), 0, 0.3, ladder(0, 1, 6, 3, 30, False))
    runs = mevid.compute(mevid.ingest(run(problem, 1, "run")), objective="nll")
    assert_right(integrate(runs, problem), problem.log_z(1)[0])
    with pytest.raises(mevid.MevidError, match="no sum of squares"):
        integrate(mevid.compute(runs, 12, objective="squares"), problem)


def with_hole(value, edge):
    """The bowl, where f is `value` for x1 above `edge`."""
    return replace(BOWL, terms=[lambda x: np.where(x > edge, value, x**2), well(1)])


def test_an_infinite_f_is_a_likelihood_of_zero():
    problem = with_hole(np.inf, 0)
    result = integrate(computed(run(problem, 1, "run")), problem, 8000)
    assert_right(result, peak_of(BOWL)[0] - math.log(2))


def test_failures_far_from_the_peak_do_not_matter_and_those_near_it_do(bowl):
    bowl = in_doubt(bowl)
    logged = {tuple(point) for point in bowl.point_position[0].values.tolist()}

    def failing(problem):
        return mevid.integrate(bowl, lambda x: (BOWL if tuple(x) in logged else problem).f(x), 5000)

    assert_right(failing(with_hole(np.nan, 1.8)), peak_of(BOWL)[0])
    near = failing(with_hole(np.nan, 0.4))
    assert GRAVE[Finding.FAILED_EVALUATIONS] in warnings_of(near)


@pytest.mark.parametrize(
    ("name", "groups"),
    [("layers2", ""), ("mgh17", "x2,x3/x4,x5"), ("peaks3", "x1,x2,x3/x4,x5,x6/x7,x8,x9")],
)
def test_the_evidence_is_found_though_the_run_failed(name, groups):
    fit = FITS[name]
    runs = computed(run(fit, 1, "run", table=ladder(*map(float, fit.betas), 11, 5, 30)), fit.ndata)
    assert not runs.pooled_log_evidence > fit.log_evidence - 5
    results = [integrate(runs, fit, 30_000, seed=seed) for seed in range(3)]
    for result in results:
        assert_right(result, fit.log_evidence)
        assert result.integration_groups == groups
        assert result.integration_batches <= 40
    # The goal is for the usual error. That of one seed changes with the libraries' rounding.
    assert np.median([result.pooled_error for result in results]) < 0.01


def sign_modes(count):
    """Each parameter has two equal minima, and no two parameters can swap places."""

    def double_well(square):
        return lambda x: 30 * (x**2 - square) ** 2

    return Problem(0.5, [*map(double_well, np.linspace(0.8, 1.6, count))], (-2, 2), 30, 0.1, SHORT)


def test_equal_modes_are_all_found_or_the_result_is_unreliable():
    few, many = sign_modes(3), sign_modes(7)
    assert_right(integrate(computed(run(few, 1, "few"), 30), few, 10_000), peak_of(few)[0])
    result = integrate(computed(run(many, 1, "many"), 30), many, 10_000)
    assert result.pooled_log_evidence < peak_of(many)[0] - 0.3
    assert GRAVE[Finding.SHORT_SEARCH] in warnings_of(result)


@pytest.mark.parametrize("seed", range(3))
def test_modes_that_are_only_alike_are_not_missed_in_silence(seed):
    def tilted(slope):
        return lambda x: 20 * (x**2 - 1) ** 2 + slope * (x + 2)

    problem = Problem(1, [*map(tilted, (0.01, 0.02, 0.03, 0.04))], (-1.7, 2.4), 30, 0.1, SHORT)
    result = integrate(computed(run(problem, 1, "run"), 30), problem, 3000, seed=seed)
    assert GRAVE[Finding.SHORT_SEARCH] in warnings_of(result)


def test_an_asymmetry_in_a_part_of_the_mode_is_seen():
    problem = replace(BOWL, terms=[lambda x: x**2 + 2 * np.maximum(x - 0.25, 0), well(1)])
    result = integrate(computed(run(problem, 1, "run")), problem)
    assert_right(result, peak_of(problem)[0])
    assert result.integration_groups == ""


def test_the_default_is_one_runs_evaluations_and_stops_early():
    small = computed(run(BOWL, 1, "small"))
    assert integrate(small, evaluations=None).integration_evaluations == 11 * 5 * 40
    large = computed(run(BOWL, 1, "large", table={"numsteps_annealing": 100}))
    result = integrate(large, evaluations=None)
    assert result.integration_evaluations < 11 * 100 * 40 / 2
    assert_right(result, peak_of(BOWL)[0], largest_error=0.01)


def test_too_small_a_budget_says_how_much_more_and_that_is_enough(bowl):
    beside_good_runs = integrate(bowl, evaluations=100)
    assert beside_good_runs.pooled_log_evidence == bowl.pooled_log_evidence
    assert "too few to add to them" in warnings_of(beside_good_runs)
    small = integrate(in_doubt(bowl), evaluations=100)
    assert not small.pooled_reliable
    advised = int(warnings_of(small).split("--evaluations ")[1].split(",")[0])
    assert_right(integrate(small, evaluations=advised), peak_of(BOWL)[0], largest_error=0.01)


def test_the_same_call_again_adds_new_points(integrated):
    again = integrate(integrated, seed=5)
    assert again.integration_evaluations.values.tolist() == [5000, 5000]
    assert len(np.unique(again.evaluation_f)) == again.sizes["evaluation"]
    assert again.pooled_error / integrated.pooled_error == pytest.approx(0.5**0.5, abs=0.1)
    first = mevid.summarize(again.isel(integration=0))
    assert first["log_evidence"] == integrated.pooled_log_evidence


def test_an_integration_that_missed_a_mode_gives_way(integrated):
    again = integrate(integrated)
    halved = again.evaluation_log_weight - math.log(2) * (again.evaluation_integration == 1)
    assert_right(mevid.compute(again.assign(evaluation_log_weight=halved)), peak_of(BOWL)[0])


def test_another_number_of_data_points_uses_it_where_it_reaches(integrated):
    for ndata in (10, 24):
        assert_right(mevid.compute(integrated, ndata), peak_of(replace(BOWL, ndata=ndata))[0], 0.03)
    beyond = mevid.compute(integrated, 4)
    assert beyond.pooled_method != "integration"
    assert "do not reach this beta" in warnings_of(beyond)
    assert "integrated_beta" not in beyond
    assert mevid.compute(beyond, 12).pooled_log_evidence == integrated.pooled_log_evidence


def test_it_leads_compare_and_plot(bowl, integrated):
    rows = {row["name"]: row for row in mevid.compare({"a": integrated, "b": bowl})["models"]}
    assert rows["a"]["log_evidence"] == integrated.pooled_log_evidence
    at_four = mevid.compare({"a": integrated, "b": integrated}, beta=4)["models"][0]
    assert abs(at_four["log_evidence"] - BOWL.log_evidence(4)[0]) < 4 * at_four["error"]
    labels = mevid.plot(integrated, "plot.png", auto_focus=True).get_legend_handles_labels()[1]
    assert {"from new evaluations ± 2 errors", "from the runs alone ± 2 errors"} < set(labels)


def test_it_survives_saving_appending_and_joining_and_is_verified(integrated):
    mevid.save(integrated, "runs.nc")
    assert mevid.verify("runs.nc") == []
    loaded = mevid.load("runs.nc")
    xr.testing.assert_identical(loaded, integrated)
    other = run(BOWL, 2, "other")
    appended = mevid.ingest(other, append_to=loaded)
    joined = xr.concat(
        [loaded, computed(other)],
        "run",
        data_vars="all",
        coords=["beta"],
        join="outer",
        compat="equals",
    )
    for runs in (appended, joined, appended.isel(run=1)):
        assert mevid.summarize(runs)["log_evidence"] == integrated.pooled_log_evidence
    with pytest.raises(mevid.MevidError, match="lost some of its points"):
        mevid.summarize(loaded.isel(evaluation=slice(100)))
    with netCDF4.Dataset("runs.nc", "a") as file:
        file["integrated_log_evidence"][:] += 1
    assert "integrated_log_evidence differs from what recomputing gives" in mevid.verify("runs.nc")


def test_saving_an_older_dataset_does_not_erase_it(bowl, integrated):
    mevid.save(integrated, "runs.nc")
    with pytest.raises(mevid.MevidError, match="the evaluations of integrate would be lost"):
        mevid.save(bowl, "runs.nc")


def test_executors_give_what_one_thread_gives(bowl):
    from distributed import Client

    alone = mevid.integrate(bowl, BOWL.f, 200).evaluation_f
    with ThreadPoolExecutor(2) as threads:
        xr.testing.assert_equal(integrate(bowl, BOWL, 200, executor=threads).evaluation_f, alone)
    with Client(processes=False, n_workers=1, dashboard_address=None) as client:
        result = mevid.integrate(bowl, BOWL.f, 200, executor=client.get_executor(pure=False))
    xr.testing.assert_equal(result.evaluation_f, alone)


@pytest.mark.parametrize("unit", [1, 1e-14])
def test_another_function_is_stopped_after_a_few_evaluations(bowl, unit):
    calls, runs = [], bowl.assign(point_f=unit * bowl.point_f)
    with pytest.raises(mevid.MevidError, match="another solver, or other data"):
        mevid.integrate(runs, lambda x: calls.append(x) or 1.001 * unit * BOWL.f(x))
    assert len(calls) < 10


def test_fx_txt_alone_needs_the_settings_and_is_checked_by_its_mean():
    folder = run(BOWL, 1, "run")
    runs = computed(folder / "output/fx.txt")
    with pytest.raises(mevid.MevidError, match=r"Name their input\.toml with input"):
        integrate(runs)
    result = integrate(runs, input=folder / "input.toml")
    assert_right(result, peak_of(BOWL)[0])
    with pytest.raises(mevid.MevidError, match="the mean of f at beta = 0"):
        mevid.integrate(runs, lambda x: BOWL.f(x) ** 0.5, 5000, input=folder / "input.toml")
    # Half is infinite, and fx.txt cannot show whether that half belongs to the prior.
    halved = integrate(runs, with_hole(np.inf, 0), input=folder / "input.toml")
    assert halved.pooled_error == pytest.approx(math.log(2), abs=0.2)
    with pytest.raises(mevid.MevidError, match="different ranges"):
        mevid.ingest(run(replace(BOWL, box=(-3, 3)), 2, "wider"), append_to=result)


def test_what_cannot_be_integrated_is_refused_by_name(bowl, every_kind):
    grid = {"use_grid": True, "num_list": [9, 9], "radius": 0.8, "step_list": None}
    exact, wider = replace(BOWL, floor=0), run(replace(BOWL, box=(-3, 3)), 1, "wider")
    cases = [
        ("on a mesh", lambda: integrate(computed(run(BOWL, 1, "mesh", param=grid)))),
        ("another model", lambda: integrate(bowl, input=wider / "input.toml")),
        ("has not been computed", lambda: integrate(mevid.ingest(EXAMPLES / "bowl"))),
        ("SMC runs keep no prior density", lambda: integrate(every_kind["smc"])),
        ("fits the data exactly", lambda: integrate(computed(run(exact, 1, "exact")), exact)),
        ("whole number from 50", lambda: integrate(bowl, evaluations=10**9)),
        ("whole number from 0", lambda: integrate(bowl, seed=-1)),
        ("one real number for each point", lambda: mevid.integrate(bowl, lambda x: x)),
        ("one real number for each point", lambda: mevid.integrate(bowl, lambda x: None)),
    ]  # fmt: skip
    for words, call in cases:
        with pytest.raises(mevid.MevidError, match=words):
            call()
