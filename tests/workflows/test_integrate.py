"""`mevid integrate` through the real ODAT-SE: what it runs, what it leaves, and how it resumes."""

import importlib.util
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import EXAMPLES, MEVID, cli, cli_json

import mevid
from benchmarks.odatse_problems import BOWL

# It reads its data from the working folder, counts its batches, and can be told to fail or hang.
SOLVER = """
import os, pathlib, subprocess, sys, time
import odatse
from odatse.algorithm import choose_algorithm
from odatse.solver.function import Solver

notes = pathlib.Path(sys.argv[0]).parent
with (notes / "calls").open("a") as calls:
    print(os.environ.get("OPENBLAS_NUM_THREADS"), file=calls)
batch = str(len((notes / "calls").read_text().splitlines()))
if batch == os.environ.get("FAIL_AT"):
    print("the slab has exploded \\x1b[2J")
    sys.exit(7)
if batch == os.environ.get("HANG_AT"):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
    (notes / "pids").write_text(f"{os.getpid()} {child.pid}\\n")
    time.sleep(100)
floor = float(pathlib.Path("floor.txt").read_text())
info, mode = odatse.initialize()
solver = Solver(info)
solver.set_function(lambda x: floor + float(x[0] ** 2 + x[1] ** 2))
choose_algorithm(info.algorithm["name"]).Algorithm(info, odatse.Runner(solver, info)).main()
"""
BUDGET = 200


@pytest.fixture(autouse=True)
def runs(in_scratch_folder):
    shutil.copytree(EXAMPLES / "bowl", "my run")
    Path("my run/floor.txt").write_text("1")
    Path("solver.py").write_text(SOLVER)
    computed = mevid.compute(mevid.ingest("my run"), 12)
    mevid.save(computed, "runs.nc")
    return computed


def arguments(*more, launcher=()):
    command = shlex.join([*launcher, sys.executable, os.path.abspath("solver.py")])
    return "integrate", "runs.nc", "--command", command, "--evaluations", str(BUDGET), *more


def calls():
    return Path("calls").read_text().split()


def assert_is_as_from_python(runs, path="runs.nc"):
    """Every digit passes through the mapper, so both ways make the same evaluations."""
    result, expected = mevid.load(path), mevid.integrate(runs, BOWL.f, BUDGET)
    assert result.evaluation_f.values == pytest.approx(expected.evaluation_f.values, rel=1e-9)
    return result


def test_it_adds_to_the_archive_and_leaves_all_else_alone(runs):
    before = {path: path.stat().st_mtime_ns for path in Path("my run").rglob("*")}
    done = cli(*arguments(), env=os.environ | {"OPENBLAS_NUM_THREADS": "3"})
    result = assert_is_as_from_python(runs)
    assert calls() == ["3"] * result.integration_batches.item()
    assert f"of {BUDGET} spent" in done.stderr
    assert before == {path: path.stat().st_mtime_ns for path in Path("my run").rglob("*")}
    assert sorted(os.listdir()) == ["calls", "my run", "runs.nc", "solver.py"]
    (shown,) = cli_json("show", "runs.nc")["integrations"]
    assert (shown["command"], shown["seed"], shown["evaluations"]) == (arguments()[3], 0, BUDGET)
    cli("verify", "runs.nc", "--sources")


@pytest.mark.skipif(
    not (shutil.which("mpiexec") and importlib.util.find_spec("mpi4py")),
    reason="needs MPI; `make test-mpi` runs it",
)
def test_under_mpiexec(runs):
    cli(*arguments(launcher=["mpiexec", "-n", "3"]))
    assert len(calls()) == 3 * assert_is_as_from_python(runs).integration_batches


def test_a_failure_gives_the_solvers_words_and_the_same_command_resumes(runs):
    saved = Path("runs.nc").read_bytes()
    failed = cli(*arguments(), status=1, env=os.environ | {"FAIL_AT": "4"})
    assert "exit status 7" in failed.stderr
    assert "the slab has exploded \\x1b[2J" in failed.stderr
    assert Path("runs.nc").read_bytes() == saved
    cli(*arguments())
    # Only the failed batch is run again, after one that checks the solver.
    assert len(calls()) == assert_is_as_from_python(runs).integration_batches + 2


def is_running(pid):
    status = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
    return status.stdout.strip()[:1] not in ("", "Z")


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=lambda stop: stop.name)
def test_after_a_kill_no_child_is_left_and_the_work_resumes(runs, stop):
    with subprocess.Popen([*MEVID, *arguments()], env=os.environ | {"HANG_AT": "3"}) as job:
        wait_until(lambda: Path("pids").exists() and Path("pids").read_text().endswith("\n"))
        job.send_signal(stop)
    wait_until(lambda: not any(map(is_running, Path("pids").read_text().split())))
    cli(*arguments())
    assert len(calls()) == assert_is_as_from_python(runs).integration_batches + 2


def test_a_wrong_solver_is_stopped_and_costs_no_finished_batch(runs):
    def attempt(floor, **options):
        Path("my run/floor.txt").write_text(floor)
        return cli(*arguments(), **options).stderr

    assert "f differs from the logs" in attempt("1.01", status=1)
    attempt("1", status=1, env=os.environ | {"FAIL_AT": "5"})
    assert "holds the batches of another solver" in attempt("1.01", status=1)
    assert attempt("1").count("taken from the last attempt") == 3
    assert_is_as_from_python(runs)


def test_jobs_share_an_archive_but_not_a_seed(runs):
    with subprocess.Popen([*MEVID, *arguments()], env=os.environ | {"HANG_AT": "4"}) as job:
        wait_until(Path("pids").exists)
        assert "another job is integrating with this seed" in cli(*arguments(), status=1).stderr
        job.terminate()
    other = mevid.integrate(mevid.load("runs.nc"), BOWL.f, BUDGET, seed=1)
    mevid.save(other, "runs.nc")
    assert cli(*arguments()).stderr.count("taken from the last attempt") == 3
    assert mevid.load("runs.nc").integration_seed.values.tolist() == [1, 0]


def test_moved_runs_need_their_settings_and_another_output_is_protected(runs):
    os.rename("my run", "moved")
    assert (
        "is no longer there. Name the runs' input.toml with --input"
        in cli(*arguments(), status=1).stderr
    )
    options = "--input", "moved/input.toml", "-o", "new.nc"
    cli(*arguments(*options))
    assert_is_as_from_python(runs, "new.nc")
    assert "integration" not in mevid.load("runs.nc")
    for again in (arguments(*options), ("compute", "runs.nc", "-o", "new.nc")):
        assert "the evaluations of integrate" in cli(*again, status=1).stderr


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("no-such-solver", "no-such-solver: cannot run it"),
        ("echo ; touch marker $(touch marker)", "logged no result"),
        ("echo 'open", "cannot be split into words"),
        ("", "is empty"),
    ],
)
def test_a_command_that_is_no_solver_gets_a_message_and_no_shell(command, words):
    assert words in cli("integrate", "runs.nc", "--command", command, status=1).stderr
    assert not list(Path().rglob("marker"))
