"""A source that has changed is a conflict, unless it merely goes on."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import MESSY, cli, gaussian_chain, seeds, write_chain

import mevid
from benchmarks.odatse_problems import BOWL, run

COLUMNS = gaussian_chain(draws=300) | {"weight": np.ones(300, int)}


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("rows", [300, 200])
def test_a_corrected_column_is_a_conflict(column, rows):
    cli("ingest", write_chain("c.txt", {name: values[:rows] for name, values in COLUMNS.items()}))
    before = Path("runs.nc").read_bytes()
    write_chain("c.txt", COLUMNS | {column: COLUMNS[column] + 3})
    assert "c.txt: conflicts with the run c" in cli("ingest", "c.txt", "--append", status=1).stderr
    assert Path("runs.nc").read_bytes() == before


def test_a_corrected_copy_under_another_name_is_not_taken_for_the_same_run():
    corrected = COLUMNS | {"log.prior": COLUMNS["log.prior"] - 3}
    paths = [write_chain("old.txt", COLUMNS), write_chain("new.txt", corrected)]
    result = mevid.compute(mevid.ingest(paths), parameters="x1,x2")
    assert "disagree" in result.pooled_warnings.item()
    assert not result.pooled_reliable


def test_chains_with_one_flat_likelihood_are_different_runs():
    flat = {"log.likelihood": np.zeros(300)}
    paths = [write_chain(f"{seed}.txt", gaussian_chain(seed, 300) | flat) for seed in (1, 2)]
    assert "repeats" not in mevid.compute(mevid.ingest(paths)).pooled_warnings.item()


@pytest.mark.parametrize(
    ("old", "new"), [("-4.528732571123503", "-4.9"), ("0.475", "0.001"), ("log(Z/Z0)", "log Z")]
)
def test_an_edited_fx_txt_is_a_conflict(old, new):
    runs = mevid.ingest(shutil.copy(MESSY / "clean.txt", "fx.txt"))
    Path("fx.txt").write_text((MESSY / "clean.txt").read_text().replace(old, new))
    with pytest.raises(mevid.MevidError, match="conflicts"):
        mevid.ingest("fx.txt", append_to=runs)


def test_a_file_that_was_only_saved_again_counts_once():
    runs = mevid.ingest(shutil.copy(MESSY / "clean.txt", "fx.txt"))
    shutil.copy(MESSY / "windows.txt", "fx.txt")
    with pytest.warns(mevid.MevidWarning, match="counts once"):
        assert mevid.ingest("fx.txt", append_to=runs).sizes["run"] == 1


def test_a_folder_with_another_seed_and_a_pipe_hold_new_runs():
    first = mevid.ingest(run(BOWL, 1, "run"))
    assert mevid.ingest(run(BOWL, 2, "run"), append_to=first).seed.values.tolist() == [1, 2]
    for path in seeds("poly3")[:2]:
        cli("ingest", "/dev/stdin", "--append", input=path.read_text())
    assert mevid.load("runs.nc").sizes["run"] == 2
