"""Real ODAT-SE runs that each hold only some of the modes, against exact answers."""

import re
from dataclasses import replace

import numpy as np
import pytest
from helpers import EXAMPLES, cli, cli_json, warnings_of
from matplotlib.figure import Figure
from scipy.optimize import minimize_scalar

import mevid
from benchmarks.odatse_problems import BOWL, PROBLEMS, Problem, ladder, run, well

pytestmark = pytest.mark.filterwarnings("ignore::mevid.MevidWarning")
NDATA = 40


def two_wells(depth=0.0):
    """Mirror images of each other, unless the second is raised by `depth`."""

    def term(x, y):
        first, second = (x - 1) ** 2 + (y + 1) ** 2, (x + 1) ** 2 + (y - 1) ** 2
        return np.minimum(8 * first, 8 * second + depth)

    return term


MIRRORED = Problem(1, [two_wells()], (-2, 2), NDATA, 0.04, ladder(0.01, 60, 21, 60, 4))
TRAPPING = replace(MIRRORED, terms=[two_wells(depth=1)])


def exact(problem):
    return -minimize_scalar(lambda b: -problem.log_evidence(b)[0], bounds=(2, 60)).fun


def seeds_of(problem, root, count=16):
    return [run(problem, seed, root / f"seed{seed}") for seed in range(1, count + 1)]


@pytest.fixture(scope="module")
def mirrored(tmp_path_factory):
    return mevid.ingest(seeds_of(MIRRORED, tmp_path_factory.mktemp("mirrored")))


@pytest.fixture(scope="module")
def trapping(tmp_path_factory):
    runs = mevid.ingest(seeds_of(TRAPPING, tmp_path_factory.mktemp("trapping")))
    return mevid.compute(runs, NDATA, exchangeable="none")


def side(runs):
    """Whether each run's lowest point is in the first well."""
    return runs.point_position.isel(weighted_point=0, parameter=0).values > 0


def one_sided(runs):
    alone = mevid.compute(runs, NDATA)
    return runs.isel(run=abs(alone.peak_log_evidence + np.log(2) - exact(MIRRORED)) < 0.1)


def test_runs_in_different_modes_add_up(mirrored):
    halves = one_sided(mirrored)
    assert halves.sizes["run"] >= 8
    pair = halves.isel(run=[side(halves).argmax(), side(halves).argmin()])
    assert mevid.compute(pair, NDATA).pooled_log_evidence == pytest.approx(exact(MIRRORED), abs=0.1)
    result = mevid.compute(mirrored, NDATA)
    assert abs(result.pooled_log_evidence - exact(MIRRORED)) < 3 * result.pooled_error < 0.15
    assert result.pooled_reliable


@pytest.mark.parametrize("count", [1, 3])
def test_runs_that_agree_in_one_mirror_mode_are_told_the_option_that_mends_it(mirrored, count):
    halves = one_sided(mirrored)
    mevid.save(halves.isel(run=np.flatnonzero(side(halves))[:count]), "runs.nc")
    warned = cli("compute", "runs.nc", "-n", NDATA).stderr
    assert not cli_json("show", "runs.nc")["reliable"]
    option = re.search(r"If they can, give: (--exchangeable x1/x2)\n", warned)[1]
    assert "--exchangeable" not in cli("compute", "runs.nc", *option.split()).stderr
    result = mevid.load("runs.nc")
    assert result.pooled_log_evidence == pytest.approx(exact(MIRRORED), abs=0.1)
    np.testing.assert_allclose(result.peak_log_evidence, exact(MIRRORED), atol=0.1)


def test_declaring_groups_does_not_count_modes_that_were_seen_twice(mirrored):
    result = mevid.compute(mirrored, NDATA, exchangeable=[["x1"], ["x2"]])
    assert abs(result.pooled_log_evidence - exact(MIRRORED)) < 3 * result.pooled_error < 0.15
    bowl = mevid.compute(mevid.ingest(EXAMPLES / "bowl", exchangeable="x1/x2"), 12)
    assert bowl.pooled_log_evidence == pytest.approx(-5.449, abs=0.02)


def test_groups_that_the_logs_rule_out_are_unreliable():
    lopsided = replace(BOWL, terms=[well(10, 1), well(10, -1)], step=0.2)
    runs = mevid.ingest(run(lopsided, 1, "run"))
    assert mevid.compute(runs, 12).pooled_reliable
    assert "rule out that the groups" in warnings_of(mevid.compute(runs, 12, exchangeable="x1/x2"))


@pytest.mark.parametrize(
    ("groups", "words"),
    [("x1", "two or more"), ("x1/x1", "share no"), ("x1,x2/x3", "one size"), ("a/b", "x1, x2")],
)
def test_groups_that_cannot_swap_are_refused(groups, words):
    assert words in cli("ingest", EXAMPLES / "bowl", "--exchangeable", groups, status=1).stderr


def test_groups_with_different_ranges_are_refused():
    folder = run(BOWL, 1, "run", param={"max_list": [2.0, 3.0]})
    with pytest.raises(mevid.MevidError, match="different ranges"):
        mevid.ingest(folder, exchangeable="x1/x2")


def test_trapped_runs_are_named_and_do_not_outvote_the_others(trapping):
    is_trapped = trapping.point_f[:, 0].values > 1.9
    assert 2 <= is_trapped.sum() <= 13
    few_good = trapping.isel(run=[np.flatnonzero(side(trapping))[0], *np.flatnonzero(is_trapped)])
    summary = mevid.summarize(few_good)
    assert summary["log_evidence"] == pytest.approx(exact(TRAPPING), abs=0.15)
    line = next(line for line in summary["warnings"] if "trapped" in line)
    assert line.startswith(few_good.run.values[1])
    assert re.search(r"Least f: 2(\.0\d*)?, .* against 1(\.0\d*)?\.", line)


def test_the_pooled_curve_is_smooth_and_its_peak_is_its_maximum(trapping):
    ax = mevid.plot(trapping, ax=Figure().add_subplot(), refined=True)
    line = next(line for line in ax.lines if line.get_label().startswith("best estimate"))
    beta, value = line.get_xydata()[np.isfinite(line.get_ydata())].T
    assert value.max() == pytest.approx(trapping.pooled_log_evidence.item(), abs=1e-3)
    assert np.abs(value - TRAPPING.log_evidence(beta))[beta > 3].max() < 0.3


def test_a_lower_bound_decides_where_it_is_enough(trapping):
    unreliable = trapping.isel(run=[np.flatnonzero(side(trapping))[0]])
    unreliable = unreliable.assign(prediction_error=unreliable.prediction_error * 0 + 1)
    summary = mevid.summarize(unreliable)
    assert not summary["reliable"]
    assert exact(TRAPPING) - 4 < summary["lower_bound"] < exact(TRAPPING)

    def against(floor):
        rival = replace(BOWL, floor=floor, pamc=ladder(0, 40, 41, 5, 40, False))
        rival = mevid.compute(mevid.ingest(run(rival, 1, f"rival{floor}")), NDATA)
        return mevid.compare({"wells": unreliable, "bowl": rival})["verdict"]

    assert "wells over bowl is very strong, by the lower bound" in against(floor=3)
    assert "undecided" in against(floor=1.1)
    assert "undecided" in against(floor=0.6)


def test_there_is_one_recommendation_and_it_fits_what_was_given(mirrored):
    def advice(runs):
        lines = warnings_of(mevid.compute(runs, NDATA)).split("\n")
        return [line for line in lines if line.startswith("What to do")]

    unresolved = mirrored.assign(prediction_error=mirrored.prediction_error * 0 + 1)
    (for_fx,) = advice(mevid.ingest(EXAMPLES / "poly4/seed1/fx.txt"))
    (for_folders,) = advice(unresolved.isel(run=slice(3)))
    assert "folders in place of fx.txt" in for_fx
    assert "Run 13 more" in for_folders
    assert advice(unresolved) == []


@pytest.mark.parametrize("name", ["poly6", "skewed5"])
def test_equal_ranges_alone_raise_no_question_where_the_logs_rule_a_symmetry_out(name):
    problem = PROBLEMS[name]
    assert mevid.compute(mevid.ingest(run(problem, 102, "run")), problem.ndata).pooled_reliable


def test_agreement_does_not_confirm_runs_that_are_all_imprecise(mirrored):
    unresolved = mirrored.assign(prediction_error=mirrored.prediction_error + 1)
    noisy = unresolved.assign(
        {name: unresolved[name].clip(min=0.25) for name in ("recycled_noise", "surface_noise")}
    )
    assert mevid.compute(unresolved, NDATA, exchangeable="none").pooled_reliable
    result = mevid.compute(noisy, NDATA, exchangeable="none")
    assert not result.pooled_reliable
    assert "covered the posterior" in result.pooled_warnings.item()


def test_auto_focus_shows_the_refined_peak_when_trapped_runs_hide_it(trapping):
    ax = mevid.plot(trapping, ax=Figure().add_subplot(), auto_focus=True, focus_factor=0)
    (low, high), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    assert low < trapping.pooled_beta < high
    assert bottom < exact(TRAPPING) < top


def test_groups_that_lack_a_member_are_unreliable(mirrored):
    """Each parameter gains a copy, which swaps places along with it."""
    runs = mirrored.isel(parameter=[0, 1, 0, 1]).assign_coords(parameter=["x1", "x2", "y1", "y2"])
    runs["sample_coordinates"] = 2 * mirrored.sample_coordinates
    runs["possibly_exchangeable"] = ("run", ["x1,y1/x2,y2"] * runs.sizes["run"])
    whole = mevid.compute(runs, NDATA, exchangeable="x1,y1/x2,y2")
    assert whole.pooled_log_evidence == pytest.approx(exact(MIRRORED), abs=0.1)
    assert whole.pooled_reliable
    partial = mevid.compute(runs, NDATA, exchangeable="x1/x2")
    assert not partial.pooled_reliable
    assert "Name every parameter" in warnings_of(partial)


@pytest.mark.parametrize("cut", [{"parameter": [0]}, {"weighted_point": slice(5)}])
def test_a_part_of_the_weighted_sample_is_refused(trapping, cut):
    with pytest.raises(mevid.MevidError, match="lost points or parameters"):
        mevid.summarize(trapping.isel(cut))


@pytest.mark.parametrize("groups", [False, [[0], [1]]])
def test_groups_must_be_names(mirrored, groups):
    with pytest.raises(mevid.MevidError, match="groups of names"):
        mevid.compute(mirrored, NDATA, exchangeable=groups)


def test_the_fit_has_each_mode_once_however_many_runs_saw_it(mirrored):
    runs = one_sided(mirrored)
    first = side(runs)
    result = mevid.compute(runs.isel(run=[*np.flatnonzero(first), np.argmin(first)]), NDATA)
    assert result.fit_mode_share.values == pytest.approx([0.5, 0.5], abs=0.05)
    assert np.sort(result.fit_mode_mean[:, 0]) == pytest.approx([-1, 1], abs=0.01)


def test_the_fit_puts_exchangeable_groups_in_order(mirrored):
    result = mevid.compute(mirrored, NDATA, exchangeable="x1/x2")
    assert result.sizes["fit_mode"] == 1
    assert result.fit_mean.values == pytest.approx([-1, 1], abs=0.005)
    assert result.fit_best.values == pytest.approx([-1, 1], abs=0.02)
    assert result.fit_sd.values == pytest.approx(
        [(16 * result.pooled_beta.item()) ** -0.5] * 2, rel=0.05
    )


@pytest.mark.parametrize("seed", [4, 12])
def test_few_walkers_that_all_stayed_on_one_side_have_not_covered_the_prior(seed):
    wells = [lambda x: 20 * np.minimum((x - 1) ** 2, (x + 1) ** 2 + 0.0005), well(30, 0.5)]
    problem = Problem(1, wells, (-2, 2), NDATA, 0.1, ladder(0.01, 60, 21, 40, 4))
    result = mevid.compute(mevid.ingest(run(problem, seed, "run")), NDATA, exchangeable="none")
    assert result.pooled_log_evidence < exact(problem) - 0.5 and not result.pooled_reliable


@pytest.mark.parametrize(
    ("seed", "has_both_wells"), [(6, False), (29, False), (0, True), (17, True)]
)
def test_few_walkers_may_leave_gaps_only_where_f_is_high(seed, has_both_wells):
    wells = [lambda x: 20 * np.minimum((x - 1) ** 2, (x + 1) ** 2 + 0.0005)]
    problem = Problem(1, wells, (-2, 2), NDATA, 0.03, ladder(0.01, 60, 21, 40, 8))
    result = mevid.compute(mevid.ingest(run(problem, seed, "run")), NDATA)
    miss = abs(result.pooled_log_evidence - exact(problem))
    assert result.pooled_reliable == (miss < 3 * result.pooled_error) == has_both_wells


def test_what_a_constraint_forbids_is_no_gap():
    terms, settings = [lambda x: 5 * (x - 0.3) ** 2 + (x - 0.3) ** 4], ladder(0.01, 60, 21, 40, 8)
    whole, left = (Problem(1, terms, (-2, upper), NDATA, 0.2, settings) for upper in (2, 0))
    folder = run(whole, 1, "run", limitation={"co_a": [[-1.0]], "co_b": [[0.0]]})
    result = mevid.compute(mevid.ingest(folder), NDATA)
    assert abs(result.pooled_log_evidence - exact(left)) < 3 * result.pooled_error
    assert result.pooled_reliable


def test_few_walkers_cover_a_linear_model():
    problem = Problem(1, [well(90, 1)], (-20, 20), NDATA, 0.05, ladder(1e-4, 60, 41, 40, 10))
    result = mevid.compute(mevid.ingest(run(problem, 1, "run")), NDATA)
    visited = np.exp(result.point_log_weight).clip(max=0.4).sum() / 40
    assert visited < 0.5 and result.pooled_reliable
    assert abs(result.pooled_log_evidence - exact(problem)) < 3 * result.pooled_error < 0.03


def test_a_basin_that_the_walkers_left_is_part_of_the_error(tmp_path):
    def himmelblau(x, y):
        return ((4 * x**2 + 2 * y - 11) ** 2 + (2 * x + 4 * y**2 - 7) ** 2) / 10

    problem = Problem(0.5, [himmelblau], (-2, 2), 10, 0.5, ladder(0.02, 100, 41, 3, 24))
    runs = mevid.compute(mevid.ingest(seeds_of(problem, tmp_path, 30)), 10, exchangeable="none")
    misses, errors = (runs.peak_log_evidence - exact(problem)).values, runs.peak_error.values
    # Without its smallest mode, the evidence is 0.16 too low.
    lacks_a_mode = runs.reliable.values & (misses < -0.1)
    assert lacks_a_mode.sum() >= 8
    assert np.mean(misses[lacks_a_mode] > -3 * errors[lacks_a_mode]) > 0.75
    assert abs(runs.pooled_log_evidence - exact(problem)) < 3 * runs.pooled_error < 0.3
    # What a run missed is no reason to lower its bound, which is 3 below its value.
    worst = mevid.summarize(runs.isel(run=[np.where(lacks_a_mode, errors, 0).argmax()]))
    assert worst["error"] > 0.4 and worst["log_evidence"] - worst["lower_bound"] < 3.5


def test_runs_whose_warm_start_looks_harmless_by_chance_do_not_speak_for_all(tmp_path):
    problem = Problem(0.5, [well(3, 0), well(3, 0)], (-2, 2), 6, 0.5, {})
    table = {"Tmin": 0.1, "Tmax": 2, "nreplica_per_proc": 8, "numsteps": 300}
    table |= {"numsteps_exchange": 10}
    folders = [run(problem, n, tmp_path / str(n), "exchange", table) for n in range(34, 54)]
    ladders = mevid.compute(mevid.ingest([one / "output/fx.txt" for one in folders]), 6)
    assert 0 < (ladders.refined_bias[:, 0] < 0.3).sum() < 6
    each = [one["log_evidence"] for one in mevid.summarize(ladders)["per_run"]]
    assert ladders.pooled_log_evidence == pytest.approx(np.log(np.exp(each).mean()))
    assert not ladders.pooled_reliable
    result = mevid.compute(mevid.ingest(folders), 6)
    assert abs(result.pooled_log_evidence - exact(problem)) < 3 * result.pooled_error < 0.015
