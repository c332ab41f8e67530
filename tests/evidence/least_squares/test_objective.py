"""The form of f, on real ODAT-SE runs against exact answers."""

import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import DATA, EXAMPLES, cli, seeds, warnings_of
from scipy.optimize import minimize_scalar

import mevid
from benchmarks import inputs
from benchmarks.odatse_problems import BOWL, ladder, run

STR = {"name": "sim-trhepd-rheed"}
NDATA = 30


def exact_peak():
    found = minimize_scalar(lambda b: -BOWL.log_z(b)[0] - NDATA / 2 * np.log(b / np.pi), (5, 20))
    return found.x, -found.fun


@pytest.fixture(scope="module")
def on_the_root(tmp_path_factory):
    problem = SimpleNamespace(f=BOWL.f, param=BOWL.param, pamc=ladder(0, 60, 31, 5, 60, False))
    return run(problem, 1, tmp_path_factory.mktemp("root"), solver=STR)


@pytest.mark.parametrize(("part", "largest_error"), [(".", 0.02), ("output/fx.txt", 0.3)])
def test_the_root_gives_the_evidence_and_the_noise_of_the_sum(on_the_root, part, largest_error):
    summary = mevid.summarize(mevid.compute(mevid.ingest(on_the_root / part), NDATA))
    beta, value = exact_peak()
    assert abs(summary["log_evidence"] - value) < 3 * summary["error"] < 3 * largest_error
    assert summary["noise_sigma"][0] == pytest.approx((2 * beta) ** -0.5, rel=0.01)
    assert "square root of the weighted sum of squares (as the solver's" in str(summary)


def test_the_option_overrules_the_settings_and_the_documented_text_stays_upstreams(on_the_root):
    cli("ingest", shutil.copy(on_the_root / "output/fx.txt", "copy.txt"))
    assert "(assumed" in cli("compute", "runs.nc", "-n", NDATA).stdout
    documented = cli("export", "runs.nc", "-o", "-").stdout
    assert "as --objective says" in cli("compute", "runs.nc", "--objective", "root").stdout
    assert mevid.load("runs.nc").pooled_log_evidence == pytest.approx(exact_peak()[1], abs=0.6)
    assert cli("export", "runs.nc", "-o", "-").stdout == documented
    assert "must be squares" in cli("compute", "runs.nc", "--objective", "cube", status=1).stderr


def with_solver(lines):
    shutil.copytree(EXAMPLES / "bowl", "run")
    with open("run/input.toml") as file:
        text = file.read()
    with open("run/input.toml", "w") as file:
        file.write(text.replace('name = "function"', lines))
    return "run"


@pytest.mark.parametrize("part", ["", "/output/fx.txt"])
@pytest.mark.parametrize(
    ("lines", "form"),
    [
        ('name = "sim-trhepd-rheed"', "root"),
        ('name = "sim-trhepd-rheed"\npost.Rfactor_type = "A2"', "squares"),
        ('name = "leed"\nreference.rfactor = "rsq"', "root"),
        ('name = "feff"', "squares"),
    ],
)
def test_each_solvers_form(lines, form, part):
    summary = mevid.summarize(mevid.compute(mevid.ingest(with_solver(lines) + part), 12))
    assert (summary["objective"], summary["objective_from"]) == (form, "settings")


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('name = "sim-trhepd-rheed"\npost.Rfactor_type = "B"', "Rfactor_type B"),
        ('name = "leed"', "leed with rfactor rpe"),
        ('name = "sxrd"', "sxrd"),
    ],
)
def test_a_form_that_is_no_likelihood_is_unreliable_by_name(lines, words):
    result = mevid.compute(mevid.ingest(with_solver(lines)), 12)
    assert words in warnings_of(result)
    assert not result.pooled_reliable
    assert result.pooled_lower_bound.isnull()
    assert mevid.compute(result, objective="squares").pooled_reliable


def test_settings_are_found_beside_an_output_folder_that_was_renamed():
    os.rename(with_solver('name = "sim-trhepd-rheed"') + "/output", "run/first_try")
    assert mevid.compute(mevid.ingest("run/first_try/fx.txt"), 12).objective == "root"


def test_the_settings_of_one_fx_file_among_many_are_found():
    paths = inputs.fx_files("others", 200, rows=5)
    paths.insert(101, with_solver('name = "leed"') + "/output/fx.txt")
    forms = mevid.ingest(paths).solver_objective.values.tolist()
    assert forms == [""] * 101 + ["leed with rfactor rpe"] + [""] * 99


@pytest.mark.parametrize("solver", ["feff", "function"])
def test_runs_of_different_forms_are_unreliable_together(on_the_root, solver):
    result = mevid.compute(mevid.ingest([on_the_root, with_solver(f'name = "{solver}"')]), 12)
    assert "do not give one form of f" in warnings_of(result)
    assert not result.pooled_reliable
    assert result.pooled_lower_bound.isnull()


def test_an_old_archive_of_fx_files_is_unreliable_until_f_is_known():
    old = mevid.load(DATA / "format1/least_squares_fx.nc")
    assert "Ingest the run again" in warnings_of(mevid.compute(old))
    assert "Ingest the run again" not in warnings_of(mevid.compute(old, objective="squares"))


def test_a_log_likelihood_gives_its_evidence_at_beta_one_and_needs_no_ndata():
    result = mevid.compute(mevid.ingest(EXAMPLES / "bowl"), objective="nll")
    assert result.pooled_beta == 1
    assert abs(result.pooled_log_evidence - BOWL.log_z(1)[0]) < 3 * result.pooled_error < 0.1
    assert result.pooled_reliable
    assert "noise" not in str(mevid.summarize(result))
    assert "documented" not in mevid.summarize(result)
    with pytest.raises(mevid.MevidError, match="needs the number of data points"):
        mevid.export(result, "text.txt")
    too_hot = mevid.compute(mevid.ingest(seeds("poly3")).isel(tstep=slice(9)), objective="nll")
    assert "no state at beta = 1" in warnings_of(too_hot)
    with pytest.raises(mevid.MevidError, match="number of data points"):
        mevid.compute(result, objective="squares")


def test_the_same_runs_under_two_weights_are_not_two_models(poly3):
    one, other = (mevid.compute(poly3, [10, 30], weight) for weight in ([1, 1], [1, 3]))
    with pytest.raises(mevid.MevidError, match="same runs under different weight"):
        mevid.compare(one, other)
