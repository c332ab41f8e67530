"""Appending runs keeps labels and metadata, and counts each run once."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import EXAMPLES, cli, seeds

import mevid


@pytest.mark.parametrize(
    "pair", ["history=x", "Kind=x", "content_sha256=0", "_FillValue=1", "a/b=1"]
)
def test_attr_cannot_overwrite_provenance(pair):
    assert "--attr" in cli("ingest", seeds("poly3")[0], "--attr", pair, status=1).stderr


def test_append_keeps_labels_and_leaves_nothing_stale(archive):
    label = "とても長い名前の実験" * 5
    shutil.copytree(EXAMPLES / "poly4/seed2", label)
    cli("ingest", f"{label}/fx.txt", seeds("poly4")[0], "--append", "--run-attr", "node=b")
    runs = mevid.load(archive)
    assert runs.run.values.tolist() == ["seed1", "seed2", "seed3", "seed4", label, "poly4/seed1"]
    assert runs.node.values.tolist() == [""] * 4 + ["b"] * 2
    assert not [name for name in runs if "evidence" in name or "pooled" in name]
    cli("compute", archive)
    assert mevid.load(archive).run_count[0] == 6


def test_one_run_never_counts_twice():
    shutil.copytree(EXAMPLES / "bowl", "bowl")
    Path("bowl/output/fx.txt").rename("copy.txt")
    for name in ("result.txt", "trial.txt"):
        os.truncate(f"bowl/output/0/{name}", 100_000)
    cli("ingest", "bowl", "--run-attr", "node=a")
    assert mevid.load("runs.nc").unfinished.item()
    formats = []
    for path in ("copy.txt", "copy.txt", EXAMPLES / "bowl", "copy.txt", "bowl"):
        assert "counts once" in cli("ingest", path, "--append").stderr
        runs = mevid.load("runs.nc")
        assert (runs.run.item(), runs.node.item(), runs.sizes["tstep"]) == ("bowl", "a", 11)
        formats.append(runs.source_format.item())
    assert formats == ["odatse-fx"] * 2 + ["odatse-folder"] * 3


def test_a_selected_runs_metadata_stays_its_own():
    first = mevid.ingest(seeds("poly3")[:2], run_attrs={"host": "a"}).sel(run="seed1")
    assert mevid.ingest(seeds("poly3")[2], append_to=first).host.values.tolist() == ["a", ""]


def test_a_copy_with_fewer_digits_is_not_pooled_twice(poly3):
    np.savetxt("copy.txt", np.loadtxt(seeds("poly3")[0]), fmt="%.8g")
    result = mevid.compute(mevid.ingest([*seeds("poly3"), "copy.txt"]), 40)
    assert result.pooled_log_evidence == pytest.approx(poly3.pooled_log_evidence.item(), abs=1e-6)
    assert "repeats another" in result.pooled_warnings.item()
