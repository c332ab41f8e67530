"""Runs of the real ODAT-SE whose files are not what they seem, against exact answers."""

import contextlib
import gc
import io
import itertools
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import odatse
import pytest
from helpers import warnings_of
from odatse.algorithm import choose_algorithm
from odatse.solver.function import Solver
from scipy.special import logsumexp

import mevid
from benchmarks.odatse_problems import BOWL, run

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

STEPS = {"nreplica_per_proc": 8, "numsteps": 400, "numsteps_exchange": 10}
TABLES = {"pamc": {}, "exchange": STEPS | {"Tmin": 0.1, "Tmax": 2.0}}
FROM_ZERO = STEPS | {"bmin": 0.0, "bmax": 10.0, "Tlogspace": False}
NODES = np.stack(np.meshgrid(*[np.linspace(-2, 2, 21)] * 2), axis=-1).reshape(-1, 2)
GRID = {"use_grid": True, "num_list": [21, 21], "radius": 0.45}
RIGHT_HALF = {"co_a": [[1, 0]], "co_b": [[0.1]]}


def computed(path="run"):
    return mevid.compute(mevid.ingest(path), 12)


def assert_right(result, largest_error=0.02, exact=None):
    coldest = result.isel(run=0, tstep=-1)
    exact = BOWL.log_evidence(coldest.beta.values)[0] if exact is None else exact
    error = coldest.log_evidence_refined_error
    assert abs(coldest.log_evidence_refined - exact) < 4 * error < 4 * largest_error


def exact_on(nodes):
    log_z = logsumexp(-10 * (1 + np.square(nodes).sum(axis=1)), b=1 / len(nodes))
    return log_z + 6 * np.log(10 / np.pi)


def with_f(f):
    return SimpleNamespace(f=f, param=BOWL.param, pamc=BOWL.pamc)


def edit(changes):
    settings = Path("run/input.toml")
    for old, new in changes.items():
        assert old in settings.read_text()
        settings.write_text(settings.read_text().replace(old, new))


def run_again(*flags, calls=np.inf):
    """With the folder's own settings, and interrupted after so many calls of f."""
    counter = itertools.count()

    def f(x):
        if next(counter) >= calls:
            raise KeyboardInterrupt
        return BOWL.f(x)

    with contextlib.chdir("run"), contextlib.redirect_stdout(io.StringIO()):
        info, mode = odatse.initialize(["input.toml", *flags])
        solver = Solver(info)
        solver.set_function(f)
        algorithm = choose_algorithm(info.algorithm["name"]).Algorithm
        with contextlib.suppress(KeyboardInterrupt):
            algorithm(info, odatse.Runner(solver, info), run_mode=mode).main()
    # ODAT-SE closes the logs of an interrupted run only when it is collected.
    gc.collect()


def run_with_checkpoints(algorithm, table, calls=np.inf, **more):
    run(BOWL, 1, "run", algorithm, TABLES[algorithm] | table, **more)
    shutil.rmtree("run/output")
    edit({"seed = 1": "seed = 1\ncheckpoint = true\ncheckpoint_steps = 20"})
    run_again(calls=calls)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (FROM_ZERO, "T, not beta.*bmin = 0"),
        (STEPS | {"bmin": 0.5, "bmax": 10.0, "nreplica_per_proc": None}, "one replica"),
    ],
)
def test_a_swapped_ladder_that_mean_f_cannot_show(table, cause):
    result = computed(run(BOWL, 1, "run", "exchange", table))
    assert result.beta[0] == table["bmin"]
    assert_right(result, 0.1)
    assert "swapped" in warnings_of(result)
    with pytest.raises(mevid.MevidError, match=cause):
        mevid.ingest("run/output/fx.txt")


def test_the_logs_show_that_a_narrow_ladder_is_swapped():
    table = STEPS | {"nreplica_per_proc": 2, "bmin": 9.9, "bmax": 10.0}
    result = computed(run(BOWL, 1, "run", "exchange", table))
    np.testing.assert_allclose(result.beta, [9.9, 10])
    assert_right(result)


def test_one_replica_given_by_temperature_is_not_swapped():
    run(BOWL, 1, "run", "exchange", TABLES["exchange"] | {"nreplica_per_proc": 1})
    result = computed()
    assert result.beta.item() == pytest.approx(10)
    assert "one replica" in warnings_of(result)
    assert "swapped" not in warnings_of(result)


@pytest.mark.parametrize("algorithm", TABLES)
@pytest.mark.parametrize("failing", ["far out", "often", "seldom"])
def test_a_solver_that_returns_nan(algorithm, failing):
    rng = np.random.default_rng(1)
    fails = {
        "far out": lambda x: x[0] > 1.5,
        "often": lambda x: rng.random() < 0.05,
        "seldom": lambda x: rng.random() < 0.0006,
    }[failing]
    run(with_f(lambda x: np.nan if fails(x) else BOWL.f(x)), 1, "run", algorithm, TABLES[algorithm])
    result = computed()
    assert result.beta[-1].item() == pytest.approx(10)
    assert_right(result, 0.1)
    assert "The solver returned NaN" in warnings_of(result)
    assert "unfinished" not in warnings_of(result)


def test_a_ladder_that_nan_spoilt_has_no_error():
    run(with_f(lambda x: np.nan if x[0] > 1.5 else BOWL.f(x)), 1, "run")
    os.remove("run/output/0/trial.txt")
    result = computed()
    assert np.isnan(result.pooled_error)
    assert not result.pooled_reliable


def test_a_nan_in_fx_txt_that_the_logs_do_not_explain_is_damage():
    fx = run(BOWL, 1, "run") / "output/fx.txt"
    fx.write_text(fx.read_text() + "11.0 1.1 0.01 40 nan 0.2\n")
    with pytest.raises(mevid.MevidError, match="line 18, column 5"):
        mevid.ingest("run")


def test_walkers_that_start_at_an_infinite_f_show_that_the_whole_box_is_the_prior():
    result = computed(run(with_f(lambda x: np.inf if x[0] > 1.5 else BOWL.f(x)), 1, "run"))
    assert result.prior_volume == 16
    assert_right(result)


@pytest.mark.parametrize("algorithm", TABLES)
@pytest.mark.parametrize("combined", [False, True])
def test_after_a_resume_with_other_random_numbers_the_later_rows_hold(algorithm, combined):
    run_with_checkpoints(algorithm, {"export_combined_files": combined}, calls=1250)
    run_again("--resume", "--reset_rand", calls=300)
    run_again("--resume", "--reset_rand")
    result = computed()
    assert_right(result)
    assert not result.source_notes.item()


def test_the_later_rows_of_weight_txt_hold_too():
    run_with_checkpoints("pamc", {}, calls=1250)
    run_again("--resume", "--reset_rand")
    assert len(np.loadtxt("run/output/0/weight.txt")) > 11 * 40
    os.remove("run/output/0/result.txt")
    runs = mevid.ingest("run")
    assert not runs.source_notes.item()
    assert np.isfinite(runs.variance_incremental).all()


@pytest.mark.parametrize("algorithm", TABLES)
@pytest.mark.parametrize(("step", "periodic"), [(0.1, False), (1.2, False), (0.1, True)])
def test_a_run_continued_with_another_step(algorithm, step, periodic):
    first = {"pamc": {"bmax": 3.0}, "exchange": {}}
    second = {
        "pamc": {"bmax = 3.0": "bmax = 10.0", "bmin = 0": "bmin = 3.0"},
        "exchange": {"numsteps = 400": "numsteps = 800"},
    }
    run_with_checkpoints(algorithm, first[algorithm], param={"pbc_list": [periodic] * 2})
    edit(second[algorithm] | {"[0.5, 0.5]": f"[{step}, {step}]"})
    run_again("--cont")
    result = computed()
    assert_right(result)
    assert not result.source_notes.item()
    np.testing.assert_allclose(result.step, step, rtol=0.06)
    # The plain sum has no fitted surface to make up for wrong weights.
    plain = result.isel(run=0, tstep=-1)
    miss = plain.recycled_log_z - np.log(16) - BOWL.log_z(10)[0]
    assert abs(miss) < 4 * plain.recycled_noise < 0.25


def test_a_step_of_zero_is_named():
    result = computed(run(BOWL, 1, "run", param={"step_list": [0.5, 0]}))
    assert result.source_notes.item().startswith("The step of x2 is 0")
    assert result.prior_volume == 16
    assert_right(result, 0.4)


def test_settings_without_a_step_mean_a_step_of_one():
    run(BOWL, 1, "run", param={"step_list": [1.0, 1.0]})
    edit({"step_list = [1.0, 1.0]": ""})
    result = computed()
    assert (result.step == 1).all()
    assert_right(result)


@pytest.mark.parametrize(
    ("algorithm", "table"),
    [
        ("pamc", {"nreplica_per_proc": 600, "numsteps_annealing": 2}),
        ("pamc", {"nreplica_per_proc": 600, "numsteps_annealing": 2, "bmin": 0.1}),
        (
            "pamc",
            {
                "nreplica_per_proc": 600,
                "numsteps_annealing": 2,
                "bmin": 0.1,
                "anneal_from_beta0": True,
            },
        ),
        ("exchange", FROM_ZERO | {"numsteps": 2000}),
    ],
)
def test_the_prior_on_a_mesh_with_a_limitation_is_its_allowed_nodes(algorithm, table):
    run(BOWL, 1, "run", algorithm, table, GRID, RIGHT_HALF)
    exact = exact_on(NODES[NODES[:, 0] > -0.1])
    assert_right(computed(), 0.001, exact)
    # Without proposals there is only the ladder, which forbidden nodes lower by 0.65.
    os.remove("run/output/0/trial.txt")
    ladder = computed()
    assert ladder.pooled_method == "ladder"
    assert ladder.log_evidence_refined[0, -1] == pytest.approx(exact, abs=0.3)


@pytest.mark.parametrize(
    ("options", "written"),
    [
        ({"skiprows": 2}, {"header": "441 2 0\n0 9 9"}),
        ({"comments": "%"}, {"header": "% 1 2", "footer": "% end"}),
        ({"delimiter": ":"}, {"delimiter": ":"}),
    ],
)
def test_a_mesh_file_is_read_with_the_options_in_the_settings(options, written):
    Path("run").mkdir()
    rows = np.column_stack([np.arange(441), NODES])
    np.savetxt("run/mesh.txt", rows, "%.3f", comments="", **written)
    result = computed(
        run(BOWL, 1, "run", param={"mesh_path": "mesh.txt", "radius": 0.45} | options)
    )
    assert result.mesh_nodes == 441
    assert_right(result, 0.001, exact_on(NODES))


@pytest.mark.parametrize(
    ("algorithm", "table"),
    [("pamc", {"Tnum": 40, "bmin": 0.01, "Tlogspace": True}), ("exchange", TABLES["exchange"])],
)
def test_as_many_replicas_as_temperatures_mean_the_same_without_the_header(algorithm, table):
    run(BOWL, 1, "run", algorithm, table)
    np.savetxt("bare.txt", np.loadtxt("run/output/fx.txt"))
    bare, headed = computed("bare.txt"), computed("run/output/fx.txt")
    np.testing.assert_array_equal(
        bare.log_evidence_refined_error, headed.log_evidence_refined_error
    )
    assert_right(bare, 0.6)


@pytest.mark.parametrize("seed", [1, 2])
def test_the_error_allows_for_an_infinite_region_that_few_starts_missed(seed):
    walled = with_f(lambda x: np.inf if x[0] > 1 else BOWL.f(x))
    result = computed(run(walled, seed, "run", "exchange", TABLES["exchange"]))
    assert result.prior_volume.isnull()
    assert_right(result, largest_error=0.3)
