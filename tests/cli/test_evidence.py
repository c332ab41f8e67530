"""`mevid evidence` and the text format against odatse_plt_model_evidence."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, EXAMPLES, MESSY, cli, seeds

import mevid

POLY3 = seeds("poly3")
CALLS = {
    "single": ["-n", "40", POLY3[0]],
    "weighted": ["-n", "10,20,10", "-w", "2,5,3", "-V", "64", POLY3[0]],
    "four_runs": ["-n", "40", *POLY3],
    "from_beta_zero": ["-n", "12", DATA / "from_beta_zero.txt"],
}
NUMBER = re.compile(r"-?(?:\d+\.\d*(?:e[-+]\d+)?|\d+e[-+]\d+|inf|nan)")


def assert_same_text(found, expected):
    assert NUMBER.sub("#", found) == NUMBER.sub("#", expected)
    numbers = (np.array(NUMBER.findall(text), float) for text in (found, expected))
    np.testing.assert_allclose(*numbers, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("name", CALLS)
def test_text_equals_recorded_upstream_output(name):
    cli("evidence", "--no-plot", *CALLS[name])
    expected = (DATA / "upstream" / f"{name}.txt").read_text()
    assert_same_text(Path("model_evidence.txt").read_text(), expected)


@pytest.mark.parametrize(
    "arguments",
    [
        ["-n", "50,100,75", "-w", "0.2,0.5,0.3", "-o", "plot.pdf", "-f", "data.txt", *POLY3],
        [
            "--nd=12",
            "--Vol",
            "16",
            "--a",
            "--f",
            "0.1",
            "--res",
            "r",
            "-o",
            "bare",
            MESSY / "clean.txt",
        ],
        ["-n40", POLY3[0], POLY3[0], "-w", ""],
        ["-n", "12", DATA / "odatse/pamc_mpi4/output/fx.txt", MESSY / "clean.txt"],
        ["-n", "12", "-f", "", MESSY / "one_replica.txt"],
    ],
)
def test_the_same_call_writes_the_same_files(arguments):
    for folder in ("theirs", "ours"):
        Path(folder).mkdir()
    upstream = Path(sys.executable).with_name("odatse_plt_model_evidence")
    subprocess.run([upstream, *arguments], cwd="theirs", check=True, capture_output=True)
    cli("evidence", *arguments, cwd="ours")
    theirs, ours = (sorted(Path(folder).iterdir()) for folder in ("theirs", "ours"))
    assert [path.name for path in ours] == [path.name for path in theirs]
    for mine, expected in zip(ours, theirs, strict=True):
        if mine.suffix in (".png", ".pdf"):
            assert mine.read_bytes()[:4] == expected.read_bytes()[:4]
        else:
            assert_same_text(mine.read_text(), expected.read_text())


def test_export_gives_the_same_text(archive, poly3):
    expected = (DATA / "upstream/four_runs.txt").read_text()
    assert_same_text(cli("export", archive, "-o", "-").stdout, expected)
    mevid.export(poly3.sel(run="seed1"))
    assert_same_text(
        Path("model_evidence.txt").read_text(), (DATA / "upstream/single.txt").read_text()
    )


def test_summary_labels_both_values_and_says_why_they_differ():
    printed = cli("evidence", "--no-plot", "-n", 40, "-V", 64, *POLY3).stdout
    assert re.search(r"refined log evidence +30\.\d+ \+/- 0\.\d+", printed)
    assert re.search(r"documented maximum +26\.687463", printed)
    assert re.search(rf"\+{np.log(64):.3f}: .*volume", printed)


def test_logs_beside_fx_txt_are_pointed_out_and_can_be_archived():
    output = EXAMPLES / "bowl/output"
    assert "logs beside" in cli("evidence", "--no-plot", "-n", 12, output / "fx.txt").stderr
    assert "logs beside" not in cli("evidence", "-n", 12, output, "--archive", "runs.nc").stderr
    assert mevid.verify("runs.nc", sources=True) == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-n", "1,2", "-w", "1"], "lengths must match"),
        (["-n", "0"], "positive"),
        (["-n", "1.5"], "whole"),
        (["-n", "ten"], "numbers"),
        (["-n", "5", "-w", "nan"], "finite"),
        (["-n", "5", "-V", "inf"], "finite"),
        (["-n", "5", "-V", "-1"], "positive"),
        (["-n", "5", "--focus-factor", "2"], "between 0 and 1"),
        (["-n", "5", "-o", "nowhere/plot.png"], "does not exist"),
        (["-n", "5", "-o", "plot.unknown"], "not supported"),
        (["-n", "5", "-o", "same.png", "-f", "same.png"], "two outputs"),
        (["-n", "5", "missing.txt"], "no such file"),
        (["-n", "5", MESSY / "other_ladder.txt"], r"clean.txt differs from .*other_ladder.txt"),
    ],
)
def test_bad_input_gives_one_message_and_no_output(arguments, words):
    done = cli("evidence", *arguments, MESSY / "clean.txt", status=1)
    assert re.search(words, done.stderr)
    assert done.stderr.count("\n") == 1
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "arguments", [["evidence", "fx.txt"], ["evidence", "-n", 5], ["ingest"], ["what"]]
)
def test_bad_usage_exits_with_2(arguments):
    assert cli(*arguments, status=2).stderr


def test_no_output_overwrites_a_source():
    Path("fx.txt").write_bytes(original := POLY3[0].read_bytes())
    Path("link.txt").symlink_to("fx.txt")
    cli("ingest", "fx.txt", "-o", "runs.nc")
    cli("compute", "runs.nc", "-n", 40)
    for arguments in (
        ["evidence", "-n", 40, "fx.txt", "-f", "link.txt"],
        ["ingest", "fx.txt", "-o", "fx.txt", "--force"],
        ["compute", "runs.nc", "-o", "fx.txt"],
        ["export", "runs.nc", "-o", "fx.txt"],
        ["export", "runs.nc", "-o", "runs.nc"],
    ):
        assert "would overwrite" in cli(*arguments, status=1).stderr
    assert Path("fx.txt").read_bytes() == original
