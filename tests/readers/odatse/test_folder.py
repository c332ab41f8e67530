"""Run folders that the real ODAT-SE writes, against exact answers."""

import hashlib
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from folder_runs import LAYOUTS, assert_near_exact, computed
from helpers import DATA, EXAMPLES, warnings_of
from scipy.special import logsumexp

import mevid
from benchmarks.odatse_problems import BOWL, run


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout(layout):
    result = computed(run(BOWL, 1, "run", **LAYOUTS[layout]))
    assert_near_exact(result)
    assert result.pooled_reliable
    assert "recycled" in result.pooled_method.item()
    assert result.prior_volume.item() == pytest.approx(8 if layout == "constrained" else 16)
    assert ("swapped" in result.source_notes.item()) == (layout == "exchange_swapped")


@pytest.mark.parametrize("layout", ["plain", "interval", "varied", "exchange"])
def test_the_ladder_from_the_logs_is_that_of_fx_txt(layout):
    run(BOWL, 2, "run", **LAYOUTS[layout])
    printed = np.loadtxt("run/output/fx.txt")
    os.remove("run/output/fx.txt")
    runs = mevid.ingest("run/output").isel(run=0)
    columns = [
        runs[name] for name in ("beta", "fx_mean", "fx_error", "nreplica", "log_z", "acceptance")
    ]
    checked = slice(5 if layout == "exchange" else 6)
    np.testing.assert_allclose(
        np.transpose(columns)[:, checked], printed[:, checked], rtol=1e-9, atol=1e-12
    )
    assert not runs.unfinished


@pytest.mark.parametrize("name", ["pamc_mpi4", "pamc_varied_mpi2"])
def test_mpi_ranks(name):
    assert_near_exact(computed(DATA / "odatse" / name))


@pytest.mark.parametrize("name", ["2.2.1_pamc_varied", "3.0.0_pamc_interval3"])
def test_old_versions_without_settings(name):
    problem, folder = replace(BOWL, floor=0), DATA / "odatse" / name
    assert_near_exact(computed(folder, volume=16), problem)
    inferred = computed(folder)
    assert_near_exact(inferred, problem, largest_error=0.1)
    np.testing.assert_allclose(inferred.step, 0.5, rtol=0.1)
    assert ("stale" in warnings_of(inferred)) == name.startswith("3.0.0")


def test_settings_and_digests_are_recorded():
    runs = mevid.ingest(EXAMPLES / "bowl/output").isel(run=0)
    assert (runs.run, runs.algorithm, runs.seed) == ("bowl", "pamc", 3)
    assert runs.input_text == (EXAMPLES / "bowl/input.toml").read_text()
    assert runs.range_max.sel(parameter="x2") == 2
    paths = runs.source_path.item().split("\n")
    assert {Path(path).name for path in paths} == {
        "fx.txt",
        "result.txt",
        "trial.txt",
        "input.toml",
    }
    digests = [hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in paths]
    assert runs.source_sha256.item().split("\n") == digests


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("deleted", [[], ["result.txt", "trial.txt"], ["weight.txt"]])
def test_underflow_is_rebuilt(deleted):
    high = replace(BOWL, floor=800, ndata=8000)
    run(high, 1, "run")
    assert np.isinf(np.loadtxt("run/output/fx.txt")[1:, 4]).all()
    for name in deleted:
        os.remove(f"run/output/0/{name}")
    result = computed("run", 8000)
    assert_near_exact(result, high, largest_error=0.4)
    assert np.isfinite(result.log_z).all()


def test_fx_txt_with_t_in_column_1_is_refused():
    run(BOWL, 1, "run", **LAYOUTS["exchange_swapped"])
    with pytest.raises(mevid.MevidError, match="is T, not beta"):
        mevid.ingest("run/output/fx.txt")


def test_mesh():
    nodes = np.stack(np.meshgrid(*[np.linspace(-2, 2, 21)] * 2), axis=-1).reshape(-1, 2)
    Path("run").mkdir()
    np.savetxt("run/mesh.txt", np.column_stack([np.arange(441), nodes]), fmt=["%d", "%.3f", "%.3f"])
    result = computed(run(BOWL, 1, "run", param={"mesh_path": "mesh.txt", "radius": 0.45}))
    exact = (
        logsumexp(-10 * (1 + np.square(nodes).sum(axis=1))) - np.log(441) + 6 * np.log(10 / np.pi)
    )
    assert result.log_evidence_refined[0, -1] == pytest.approx(exact, abs=4e-4)
    assert result.pooled_method == "mesh_sum"
    os.remove("run/input.toml")
    assert computed("run").pooled_method == "ladder"


def test_an_unfinished_run_gives_the_temperatures_that_it_completed():
    shutil.copytree(DATA / "odatse/pamc_mpi4", "run")
    printed = np.loadtxt("run/output/fx.txt")
    os.remove("run/output/fx.txt")
    for rank, size in enumerate((30_000, 28_001, 32_768, 29_500)):
        os.truncate(f"run/output/{rank}/result.txt", size)
        os.truncate(f"run/output/{rank}/trial.txt", size - 999)
    result = computed("run")
    np.testing.assert_allclose(result.log_z[0], printed[:7, 4])
    assert "unfinished" in warnings_of(result)
    assert_near_exact(result)


def test_every_whole_step_of_a_cut_trial_file_is_used():
    run(BOWL, 1, "run")
    path = Path("run/output/0/trial.txt")
    path.write_bytes(path.read_bytes()[:50_000])
    rows = np.loadtxt(path.read_text().splitlines()[:-1])
    steps = rows[rows[:, 0] < rows[-1, 0]].reshape(-1, BOWL.pamc["nreplica_per_proc"], 8)
    # At the first step of a temperature, the parents of the proposals are unknown.
    f = steps[1:, :, 3][np.diff(steps[:, 0, 2]) == 0]
    with pytest.warns(mevid.MevidWarning, match="cut short"):
        kept = mevid.ingest("run").point_f[0]
    np.testing.assert_array_equal(kept, np.sort(f[np.isfinite(f)]))


@pytest.mark.parametrize("keep_settings", [True, False])
def test_a_chosen_start_is_recognised(keep_settings):
    run(BOWL, 1, "run", param={"initial_list": [[0.1, 0.1]] * 40})
    if not keep_settings:
        os.remove("run/input.toml")
    result = computed("run")
    assert not result.pooled_reliable
    assert "no draw from the prior" in warnings_of(result)


@pytest.mark.parametrize(
    "damage", ["last rank", "middle rank", "extra rank", "other run", "other trial"]
)
def test_logs_that_contradict_fx_txt_are_named_and_not_used(damage):
    shutil.copytree(DATA / "odatse/pamc_mpi4", "run")
    changes = {
        "last rank": lambda: shutil.rmtree("run/output/3"),
        "middle rank": lambda: shutil.rmtree("run/output/1"),
        "extra rank": lambda: shutil.copytree("run/output/0", "run/output/4"),
        "other run": lambda: shutil.copy(run(BOWL, 5, "other") / "output/fx.txt", "run/output"),
        "other trial": lambda: shutil.copy("run/output/1/trial.txt", "run/output/0"),
    }
    changes[damage]()
    result = computed("run")
    assert "run/output/0" in warnings_of(result)
    assert "not used" in warnings_of(result)
    assert result.pooled_log_evidence == computed("run/output/fx.txt").pooled_log_evidence


@pytest.mark.parametrize(
    ("old", "new"),
    [("[0.5, 0.5]", "[0.25, 0.5]"), ("[2.0, 2.0]", "[9.0, 2.0]"), ("[2.0, 2.0]", "[1.0, 2.0]")],
)
def test_settings_edited_after_the_run_are_not_believed(old, new):
    settings = run(BOWL, 1, "run") / "input.toml"
    settings.write_text(settings.read_text().replace(old, new))
    result = computed("run")
    assert "is not this run's" in warnings_of(result)
    assert_near_exact(result, largest_error=0.1)


def test_runs_with_other_ranges_are_refused():
    with pytest.raises(mevid.MevidError, match="different models"):
        mevid.ingest([EXAMPLES / "bowl", run(replace(BOWL, box=(-3, 3)), 1, "wider")])


def test_a_grid_with_a_constraint_counts_only_its_allowed_nodes():
    grid = {"use_grid": True, "num_list": [11, 11], "radius": 0.9}
    folder = Path("run")
    nodes = np.stack(np.meshgrid(*[np.linspace(-2, 2, 11)] * 2), axis=-1).reshape(-1, 2)
    run(BOWL, 1, folder, param=grid)
    settings = folder / "input.toml"
    assert mevid.ingest(folder).mesh_nodes == 121
    settings.write_text(
        settings.read_text() + "[runner.limitation]\nco_a = [[1, 0]]\nco_b = [[0.1]]\n"
    )
    assert mevid.ingest(folder).mesh_nodes == (nodes[:, 0] > -0.1).sum()


def test_steps_logged_again_after_a_resume_count_once():
    expected = computed(run(BOWL, 1, "run"))
    for name, logged in (("result", 1210), ("trial", 1250)):
        path = Path(f"run/output/0/{name}.txt")
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(lines[:logged] + lines[841:]))
    assert computed("run").pooled_log_evidence == expected.pooled_log_evidence


def test_an_fx_txt_older_than_the_logs_that_contradict_it_is_unreliable():
    shutil.copy(run(BOWL, 5, "other") / "output/fx.txt", run(BOWL, 1, "run") / "output")
    os.utime("run/output/fx.txt", (0, 0))
    assert not computed("run").pooled_reliable


def test_runs_of_different_lengths_and_sorts_join_in_any_order():
    paths = [
        EXAMPLES / "bowl",
        run(BOWL, 1, "run", **LAYOUTS["exchange"]),
        EXAMPLES / "poly2/seed1/fx.txt",
    ]
    for order in (paths, paths[::-1]):
        assert sorted(mevid.ingest(order).beta.count("tstep").values) == [8, 11, 51]


def test_settings_for_another_output_folder_are_named():
    shutil.copytree(EXAMPLES / "bowl", "run")
    os.rename("run/output", "run/first_try")
    assert "names another output_dir" in warnings_of(computed("run/first_try"))


@pytest.mark.parametrize("logs", ["whole", "damaged", "deleted"])
def test_a_missing_acceptance_matters_only_where_fx_txt_stands_alone(logs):
    output = shutil.copytree(EXAMPLES / "bowl", Path("run")) / "output"
    np.savetxt(output / "fx.txt", np.loadtxt(output / "fx.txt")[:, :5])
    if logs == "damaged":
        (output / "0/result.txt").write_text("# step walker beta fx x1 x2 weight ancestor\n")
    if logs == "deleted":
        shutil.rmtree(output / "0")
    assert ("no column of acceptance" in mevid.ingest("run").source_notes.item()) == (
        logs != "whole"
    )
