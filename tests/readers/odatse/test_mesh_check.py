"""Meshes that were changed after a run of the real ODAT-SE, against exact sums."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import warnings_of
from scipy.special import logsumexp

import mevid
from benchmarks.odatse_problems import BOWL, run


def grid(lower, upper, count):
    return np.stack(np.meshgrid(*[np.linspace(lower, upper, count)] * 2), axis=-1).reshape(-1, 2)


NODES = grid(-2, 2, 21)
CHANGED = {
    "shifted": NODES + 0.05,
    "coarser": grid(-2, 2, 11),
    "finer": grid(-2, 2, 41),
    "far finer": grid(-2, 2, 201),
    "extended": grid(-3, 3, 31),
    "extended far away": np.vstack([NODES, NODES + 50]),
    "one node more": np.vstack([NODES, [0.1, 0.1]]),
    "written twice": np.vstack([NODES, NODES]),
    "a parameter more": np.column_stack([NODES, NODES[:, 0]]),
}


def write_mesh(folder, nodes, digits="%.3f"):
    np.savetxt(Path(folder, "mesh.txt"), np.column_stack([np.arange(len(nodes)), nodes]), digits)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mesh")
    write_mesh(folder, NODES)
    return run(BOWL, 1, folder, param={"mesh_path": "mesh.txt", "radius": 0.45})


def assert_right_by(method):
    result = mevid.compute(mevid.ingest("run"), 12)
    exact = logsumexp(-10 * (1 + np.square(NODES).sum(axis=1)), b=1 / 441) + 6 * np.log(10 / np.pi)
    miss = result.log_evidence_refined[0, -1] - exact
    assert abs(miss) < 3 * result.log_evidence_refined_error[0, -1] < 1.5
    assert result.pooled_method == method
    return warnings_of(result)


@pytest.mark.parametrize("change", CHANGED)
def test_a_changed_mesh_is_named_and_not_used(original, change):
    write_mesh(shutil.copytree(original, "run"), CHANGED[change])
    assert "mesh.txt is not this run's" in assert_right_by("ladder")


def test_one_more_row_of_nodes_shows_in_a_longer_run():
    Path("run").mkdir()
    write_mesh("run", NODES)
    param = {"mesh_path": "mesh.txt", "radius": 0.45}
    run(BOWL, 1, "run", table={"nreplica_per_proc": 150}, param=param)
    write_mesh("run", grid(-2.2, 2.2, 23))
    assert "mesh.txt is not this run's" in assert_right_by("ladder")


def test_the_same_nodes_in_another_order_and_with_more_digits_are_used(original):
    write_mesh(shutil.copytree(original, "run"), NODES[::-1], "%.18e")
    assert "not used" not in assert_right_by("mesh_sum")


@pytest.mark.parametrize("edited", ["[11, 11]", "[41, 41]", "[21, 41]"])
def test_a_grid_edited_after_the_run_is_not_used(edited):
    grid_settings = {"use_grid": True, "num_list": [21, 21], "radius": 0.45}
    settings = run(BOWL, 1, "run", param=grid_settings) / "input.toml"
    assert_right_by("mesh_sum")
    settings.write_text(settings.read_text().replace("[21, 21]", edited))
    assert "input.toml is not this run's" in assert_right_by("ladder")


@pytest.mark.parametrize(("seed", "radius"), [(2, 0.21), (3, 0.4), (4, 1.0), (5, 9.0)])
def test_the_true_mesh_passes_at_any_radius(seed, radius):
    run(BOWL, seed, "run", param={"use_grid": True, "num_list": [21, 21], "radius": radius})
    assert mevid.ingest("run").mesh_nodes == 441


COLD_EXCHANGE = {"nreplica_per_proc": 8, "numsteps": 200, "numsteps_exchange": 10}
COLD_EXCHANGE |= {"Tmin": 0.1, "Tmax": 0.5}


def test_the_seed_shows_a_mesh_that_was_extended_where_no_walker_went():
    Path("run").mkdir()
    write_mesh("run", NODES)
    run(BOWL, 1, "run", "exchange", COLD_EXCHANGE, {"mesh_path": "mesh.txt", "radius": 0.45})
    assert mevid.ingest("run").mesh_nodes == 441
    write_mesh("run", grid(-3, 3, 31))
    runs = mevid.ingest("run")
    assert "the seed in the settings draws other starts" in runs.source_notes.item()
    assert "mesh_nodes" not in runs


def test_a_true_grid_that_reaches_beyond_the_paths_passes():
    param = {"use_grid": True, "num_list": [31, 21], "radius": 0.45}
    run(BOWL, 1, "run", "exchange", COLD_EXCHANGE | {"nreplica_per_proc": 3}, param)
    assert np.ptp(np.loadtxt("run/output/0/trial.txt")[:, 4:], axis=0).min() < 4
    assert mevid.ingest("run").mesh_nodes == 31 * 21
