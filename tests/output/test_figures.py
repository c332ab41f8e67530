"""The plots."""

from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, MESSY, cli
from matplotlib.figure import Figure

import mevid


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
    kind = "diagnostics" if extension == "pdf" and "beta" in any_kind else "evidence"
    cli("plot", "runs.nc", "-o", f"plot.{extension}", "--kind", kind, "--auto-focus")
    assert Path(f"plot.{extension}").read_bytes().startswith(start)


def test_the_legend_says_if_the_peak_is_unreliable(poly3):
    for runs, is_reliable in [(poly3, True), (poly3.isel(run=[0]), False)]:
        legend = drawn(runs, refined=True).get_legend().get_texts()
        assert any("unreliable" in text.get_text() for text in legend) != is_reliable
