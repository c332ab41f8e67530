"""Plots, the CSV table, the schemas, and users' text in all of them."""

import json
import shutil
import subprocess
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from matplotlib.figure import Figure
from support import DATA, MESSY, ROOT, cli, cli_json, gaussian_chain, seeds, write_chain

import mevid
from schemas import generate


def drawn(runs, **options):
    ax = Figure().add_subplot()
    assert mevid.plot(runs, ax=ax, **options) is ax
    ax.figure.savefig("drawn.png")
    return ax


def test_the_documented_plot(poly3):
    ax, expected = drawn(poly3), np.loadtxt(DATA / "upstream/four_runs.txt")
    points, _, (bars,) = ax.containers[0].lines
    assert (ax.get_xscale(), points.get_marker(), points.get_color()) == ("log", "x", "red")
    np.testing.assert_allclose(np.array(points.get_xydata(), float), expected[:, 1:3])
    np.testing.assert_allclose(
        [np.ptp(bar[:, 1]) / 2 for bar in bars.get_segments()], expected[:, 3], atol=1e-9
    )
    np.testing.assert_allclose(ax.lines[-1].get_xydata()[0], expected[expected[:, 2].argmax(), 1:3])
    assert ax.get_xgridlines()[0].get_visible()
    assert "β" in ax.get_xlabel()
    assert "evidence" in ax.get_ylabel()


def test_one_run_from_beta_zero_has_plain_points():
    ax = drawn(mevid.compute(mevid.ingest(MESSY / "clean.txt"), 12))
    assert not ax.containers
    assert ax.lines[0].get_xdata().tolist() == list(range(1, 11))


def test_a_lower_focus_factor_is_tighter(poly3):
    views = [drawn(poly3, auto_focus=True, focus_factor=f).get_xlim() for f in (0, 0.5, 1)]
    views.append(drawn(poly3, focus_factor=0).get_xlim())
    assert all(low < 75.9 < high for low, high in views)
    assert (np.diff([high / low for low, high in views]) > 0).all()


def test_the_refined_curve_is_drawn_where_logs_gave_one(every_kind):
    def legend(ax):
        return " ".join(text.get_text() for text in ax.get_legend().get_texts())

    assert "peak" in legend(drawn(every_kind["folder"]))
    assert "refined" not in legend(drawn(every_kind["fx"]))
    assert "refined" in legend(drawn(every_kind["fx"], refined=True))


def test_diagnostics_and_trace(every_kind):
    panels = drawn(every_kind["smc"], kind="diagnostics").figure.axes
    assert [bool(panel.lines) for panel in panels] == [True] * 4
    assert "lag" in panels[3].get_xlabel()
    trace = drawn(mevid.compute(every_kind["chain"], burn_in=70), kind="trace")
    assert [line.get_xdata()[0] for line in trace.lines if line.get_linestyle() == "--"] == [70, 70]
    with pytest.raises(mevid.MevidError, match="does not suit"):
        drawn(every_kind["fx"], kind="trace")


@pytest.mark.parametrize(
    ("extension", "start"), [("pdf", b"%PDF"), ("SVG", b"<?xml"), ("png", b"\x89PNG")]
)
def test_plot_formats(any_kind, extension, start):
    mevid.save(any_kind, "runs.nc")
    kind = "diagnostics" if extension == "pdf" and any_kind.kind != "posterior" else "evidence"
    cli("plot", "runs.nc", "-o", f"plot.{extension}", "--kind", kind, "--auto-focus")
    assert Path(f"plot.{extension}").read_bytes().startswith(start)


def test_csv_has_every_variable(any_kind):
    mevid.export(any_kind, "table.csv")
    table = pd.read_csv("table.csv", float_precision="round_trip")
    assert {name.partition("[")[0] for name in table} >= set(any_kind.data_vars)
    name = "log_likelihood" if any_kind.kind == "posterior" else "log_z"
    expected = any_kind[name].to_series().dropna()
    assert table.run.tolist() == expected.index.get_level_values("run").tolist()
    np.testing.assert_array_equal(table[name], expected)


def test_users_text_stays_text():
    label, note = "=cmd|$\\frac$[bold]\x1b[31m", "@SUM(1)\x1b]0;title\x07"
    write_chain(f"{label}.txt", gaussian_chain())
    write_chain("other.txt", gaussian_chain(1))
    calls = [
        ["ingest", f"{label}.txt", "--attr", f"note={note}", "--run-attr", f"remark={note}"],
        ["compute", "runs.nc"],
        ["plot", "runs.nc", "--kind", "trace"],
        ["export", "runs.nc", "-o", "table.csv"],
        ["compare", f"./{label}.txt", "other.txt", "-o", "ranking.png"],
        ["show", "runs.nc"],
    ]
    printed = "".join(done.stdout + done.stderr for done in (cli(*call) for call in calls))
    assert "\x1b" not in printed + cli("show", f"{label}.txt", status=1).stderr
    assert r"[bold]\x1b[31m" in printed
    row = pd.read_csv("table.csv").iloc[0]
    assert (row.run[:2], row.remark[:2]) == ("'=", "'@")
    assert mevid.load("runs.nc").run.item() == label


def validate(instance, name):
    jsonschema.validate(instance, json.loads((ROOT / f"schemas/{name}.schema.json").read_text()))


def test_generated_files_are_current():
    stale = [
        name for name, text in generate.generated().items() if (ROOT / name).read_text() != text
    ]
    assert not stale, "run `make schemas`"


def test_real_archives_and_json_follow_the_schemas(any_kind):
    mevid.save(any_kind, "runs.nc")
    described = json.loads(json.dumps(xr.load_dataset("runs.nc").to_dict(data=False)))
    validate(described, "dataset")
    del described["data_vars"]["source_sha256"]
    with pytest.raises(jsonschema.ValidationError):
        validate(described, "dataset")
    shown = cli_json("show", "runs.nc")
    validate(shown, "show")
    assert shown == mevid.summarize(any_kind)
    assert shown["log_evidence"] == any_kind.pooled_log_evidence
    validate(cli_json("compare", "a=runs.nc", "b=runs.nc"), "compare")


def test_show_before_compute():
    cli("ingest", *seeds("poly3"))
    validate(shown := cli_json("show", "runs.nc"), "show")
    assert shown["log_evidence"] is None
    assert "mevid compute" in cli("show", "runs.nc").stdout
    assert "mevid compute" in cli("export", "runs.nc", status=1).stderr


@pytest.mark.skipif(not shutil.which("ncgen"), reason="needs netCDF's command-line tools")
def test_the_cdl_example_describes_a_real_archive(poly3):
    subprocess.run(
        ["ncgen", "-k", "nc4", "-o", "example.nc", ROOT / "schemas/example.cdl"], check=True
    )
    example = xr.load_dataset("example.nc")
    assert {n: v.dims for n, v in example.variables.items()} == {
        n: v.dims for n, v in poly3.variables.items()
    }
