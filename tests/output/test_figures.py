"""The plots."""

from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, MESSY, cli
from matplotlib.figure import Figure

import mevid
from mevid.model.kinds import KINDS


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
    assert "best estimate" not in legend(drawn(every_kind["fx"]))
    assert "best estimate" in legend(drawn(every_kind["fx"], refined=True))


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


def plots_of(runs):
    return [kind for kind in KINDS[runs.kind].plots if kind != "corner" or "fit_mean" in runs]


def test_no_legend_covers_a_panel_or_leaves_the_figure(any_kind):
    labelled = any_kind.assign_coords(
        run=[f"{'long name ' * 12}{run}" for run in any_kind.run.values]
    )
    for kind in plots_of(any_kind):
        figure = mevid.plot(labelled, "plot.png", kind=kind).figure
        figure.draw_without_rendering()
        panels = [ax.get_tightbbox(bbox_extra_artists=[]) for ax in figure.axes if ax.axison]
        for legend in filter(None, (ax.get_legend() for ax in figure.axes)):
            box = legend.get_window_extent()
            assert not box.count_overlaps(panels), kind
            assert figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1), kind


def test_every_plot_marks_an_unreliable_result(every_kind):
    cases = [
        every_kind["fx"].isel(run=[0]),
        mevid.compute(every_kind["folder"], 300),
        every_kind["chain"].isel(draw=slice(20)),
    ]
    for runs in cases:
        for kind in plots_of(runs):
            assert "UNRELIABLE" in drawn(runs, kind=kind).figure.get_suptitle()
    assert not drawn(every_kind["fx"]).figure.get_suptitle()


def test_diagnostics_mark_the_chosen_beta_and_tell_runs_apart(poly3):
    acceptance = drawn(poly3, kind="diagnostics").figure.axes[2]
    mark, *runs = acceptance.lines
    assert mark.get_xdata()[0] == poly3.pooled_beta
    assert len({line.get_color() for line in runs}) == 4


def test_the_corner_plot_has_the_contours_of_a_gaussian():
    x = np.random.default_rng(0).multivariate_normal([5, -3], [[4, 1.8], [1.8, 1]], 4000)
    chain = mevid.from_chain(-np.square(x - [5, -3]).sum(axis=1), samples=x, names=["$a", "_b"])
    pair = drawn(chain, kind="corner").figure.axes[1]
    assert (pair.get_xlabel(), pair.get_ylabel()) == (r"\$a", " _b")
    inner = pair.collections[0].get_paths()[-1]
    assert inner.contains_points(x).mean() == pytest.approx(0.68, abs=0.03)


def test_a_corner_plot_needs_positions(poly3):
    with pytest.raises(mevid.MevidError, match="ingest the run folders"):
        drawn(poly3, kind="corner")


def test_a_corner_plot_keeps_long_names_and_close_ticks_apart():
    x = np.random.default_rng(0).normal(2459000.5, 1e-4, (100, 2))
    names = [f"the time of the transit number {n}, in barycentric Julian days" for n in (1, 2)]
    result = mevid.compute(
        mevid.from_smc([1], [np.zeros(100)], [None], samples=dict(zip(names, x.T, strict=True)))
    )
    figure = mevid.plot(result, "corner.png", kind="corner").figure
    figure.draw_without_rendering()
    left, right = (ax.xaxis.label.get_window_extent() for ax in figure.axes[1:3])
    assert not left.overlaps(right) and left.y0 > 0
    ticks = [float(label.get_text()) for label in figure.axes[1].get_xticklabels()]
    assert ticks == pytest.approx(figure.axes[1].get_xticks(), abs=1e-6)
    assert result.pooled_reliable and "UNRELIABLE" in figure.get_suptitle()


def test_the_trace_of_many_walkers_shows_the_stuck_one():
    values = -np.random.default_rng(0).exponential(size=(32, 100))
    values[20] = -60
    whole = drawn(mevid.from_chain(values), kind="trace")
    assert whole.get_ylim()[0] < -60 and len(whole.get_legend().get_texts()) <= 12


def test_long_names_leave_room_for_the_ranking(poly3):
    ax = mevid.plot(mevid.compare({"a long name " * 9 + end: poly3 for end in "12"}), "plot.png")
    assert ax.get_position().width > 0.5
    assert [label.get_text().split("\n")[1][-1] for label in ax.get_yticklabels()] == ["1", "2"]
