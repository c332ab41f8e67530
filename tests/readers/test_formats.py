"""The choice among the readers, and what a source that none takes is told."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from helpers import EXAMPLES, MESSY, cli, seeds

import mevid


def test_files_of_the_wrong_sort_are_named(archive):
    cli("evidence", "-n", 40, seeds("poly3")[0])
    cli("export", archive, "-o", "table.csv")
    sorts = {
        EXAMPLES / "bowl/output/0/result.txt": "result.txt or trial.txt",
        EXAMPLES / "bowl/input.toml": "input.toml",
        "model_evidence.txt": "text output of mevid",
        "table.csv": "mevid exported",
        archive: "mevid archive",
        "model_evidence.png": "picture",
    }
    for path, sort in sorts.items():
        with pytest.raises(mevid.MevidError, match=f"this is .*{sort}"):
            mevid.ingest(path)


def headerless_chain(first_column):
    rows = np.random.default_rng(0).normal(5, 1, (40, 5))
    np.savetxt("chain.txt", np.column_stack([first_column, rows]), fmt="%g")
    return "chain.txt"


def test_a_getdist_chain_is_not_taken_for_fx_txt():
    path = headerless_chain(np.random.default_rng(1).integers(1, 5, 40))
    with pytest.raises(mevid.MevidError, match=r"chain without a header, as GetDist.*paramnames"):
        mevid.ingest(path)


@pytest.mark.parametrize("first_column", [10 * np.arange(40), np.geomspace(1e-90, 1e-2, 40)])
def test_a_rising_first_column_does_not_make_a_table_fx_txt(first_column):
    with pytest.raises(mevid.MevidError, match=r"no fx\.txt, as its first rows.*no MCMC log, as"):
        mevid.ingest(headerless_chain(first_column))


@pytest.mark.parametrize("filler", [0, np.nan, 0.37])
def test_fx_txt_needs_only_the_two_columns_that_upstream_uses(filler):
    table = np.full((11, 6), float(filler))
    table[:, [0, 4]] = np.loadtxt(MESSY / "clean.txt")[:, [0, 4]] + 0.5
    np.savetxt("fx.txt", table)
    np.testing.assert_array_equal(mevid.ingest("fx.txt").log_z[0], table[:, 4])


def test_each_reader_that_could_have_taken_an_hdf5_file_says_why_not():
    xr.Dataset({"a": 1}).to_netcdf("other.nc")
    with pytest.raises(mevid.MevidError, match=r"no sequince result; and .*emcee"):
        mevid.ingest("other.nc")


def test_a_folder_of_runs_stands_for_them_in_the_order_of_their_numbers(poly3):
    for name, seed in {"seed10": "seed1", "seed2": "seed2", "other": "seed3"}.items():
        shutil.copytree(EXAMPLES / "poly3" / seed, f"runs/{name}/output")
    Path("runs/figures").mkdir()
    runs = mevid.ingest("runs")
    assert runs.run.values.tolist() == ["other", "seed2", "seed10"]
    assert np.array_equal(runs.log_z, poly3.log_z[[2, 1, 0]], equal_nan=True)
    assert np.array_equal(mevid.ingest(EXAMPLES / "poly3").log_z, poly3.log_z, equal_nan=True)


def test_a_folder_of_runs_hides_no_failed_run_and_no_other_model():
    shutil.copytree(EXAMPLES / "poly3", "runs")
    Path("runs/failed").mkdir()
    shutil.copy(EXAMPLES / "bowl/input.toml", "runs/failed")
    with pytest.raises(mevid.MevidError, match="failed: holds no fx"):
        mevid.ingest("runs")
    with pytest.raises(mevid.MevidError, match="poly2: is itself a folder of runs"):
        mevid.ingest(EXAMPLES)
