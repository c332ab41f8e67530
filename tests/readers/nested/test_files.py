"""The files of PolyChord, MultiNest, UltraNest and anesthetic."""

import gzip
import json
import re
import shutil
from pathlib import Path

import anesthetic
import numpy as np
import pytest
from helpers import cli, gaussian_chain, warnings_of, write_chain
from sampler_files import SAMPLERS

import mevid
from benchmarks.nested_problems import RADIAL, exact_run

VALUES, BIRTHS = exact_run(RADIAL["gaussian2"], 0, live=40)
SAMPLE = np.random.default_rng(0).standard_normal((len(VALUES), 2))
ROWS = np.column_stack([SAMPLE, VALUES, np.maximum(BIRTHS, -1e30)])
THEIRS = anesthetic.NestedSamples(SAMPLE, columns=["a", "b"], logL=VALUES, logL_birth=BIRTHS)
LOG_MASS = np.log(np.sinh(1 / 40)) - np.arange(len(VALUES) - 40) / 40


def evidence(paths):
    return mevid.compute(mevid.ingest(paths))


def is_theirs(result):
    return result.pooled_reliable and np.isclose(result.pooled_log_evidence, THEIRS.logZ())


def polychord(root="run", dead=slice(-40), live=slice(-40, None)):
    np.savetxt(f"{root}_dead-birth.txt", ROWS[dead])
    np.savetxt(f"{root}_phys_live-birth.txt", ROWS[live][::-1])
    np.savetxt(f"{root}.txt", np.column_stack([np.exp(VALUES), -2 * VALUES, SAMPLE]))
    Path(f"{root}.paramnames").write_text("a \\alpha\nb* b\n")
    Path(f"{root}.stats").write_text("Evidence estimates:\n")
    return f"{root}_dead-birth.txt"


def multinest(root, has_births=True):
    names = (
        ("dead-birth.txt", "phys_live-birth.txt") if has_births else ("ev.dat", "phys_live.points")
    )
    rows = ROWS if has_births else ROWS[:, :-1]
    np.savetxt(root + names[0], np.column_stack([rows[:-40], LOG_MASS, 0 * LOG_MASS + 1]))
    np.savetxt(root + names[1], np.column_stack([rows[-40:][::-1], np.ones(40)]))
    return [root + name for name in names]


@pytest.mark.parametrize(
    "ending", ["_dead-birth.txt", "_phys_live-birth.txt", ".txt", ".paramnames", ".stats"]
)
def test_polychord_by_any_of_its_files(ending):
    polychord()
    result = evidence("run" + ending)
    assert is_theirs(result)
    assert (result.run, result.source_format) == ("run", "polychord")
    assert result.parameter.values.tolist() == ["a", "b"]
    assert np.array_equal(result["sample"][0], SAMPLE)


@pytest.mark.parametrize(
    "parts", [{"dead": slice(-15)}, {"dead": slice(None), "live": slice(0)}], ids=["both", "ended"]
)
def test_polychord_counts_each_point_once(parts):
    assert is_theirs(evidence(polychord(**parts)))


@pytest.mark.parametrize("root", ["mn", "mn_", "1-"])
@pytest.mark.parametrize("has_births", [True, False])
def test_multinest_by_either_file(root, has_births):
    for path in multinest(root, has_births):
        result = evidence(path)
        assert is_theirs(result) and result.source_format == "multinest"


def test_all_files_of_several_runs_at_once_and_their_provenance():
    polychord("one")
    shutil.copytree(SAMPLERS / "ultranest", "ultra")
    assert not cli("ingest", *Path().glob("one*")).stderr
    assert mevid.load("runs.nc").source_path.item().count("\n") == 1
    cli("verify", "runs.nc", "--sources")
    np.savetxt("one_phys_live-birth.txt", ROWS[-39:])
    assert "has changed" in cli("verify", "runs.nc", "--sources", status=1).stderr
    assert mevid.ingest(Path("ultra").glob("*/*")).run == "ultra"


def test_a_finished_run_replaces_its_unfinished_form():
    rows = np.arange(len(VALUES))
    early = mevid.ingest(polychord(dead=slice(100), live=(rows >= 100) & (VALUES[99] >= BIRTHS)))
    assert not mevid.compute(early).pooled_reliable
    with pytest.warns(mevid.MevidWarning, match="same run"):
        assert is_theirs(mevid.compute(mevid.ingest(polychord(), append_to=early)))


@pytest.mark.parametrize("root", ["modes", "joined"])
def test_real_multinest_whose_modes_differ(root):
    """The likelihoods alone would give 3 too much where it ran the modes apart."""
    stats = SAMPLERS / f"multinest_{root}_stats.dat"
    printed = float(re.search(r"Global Log-Evidence *: *(\S+)", stats.read_text())[1])
    result = evidence(stats)
    assert ("point_mode" in result) == (root == "modes")
    assert result.pooled_log_evidence == pytest.approx(printed, abs=0.06)
    assert result.pooled_reliable and abs(result.pooled_log_evidence) < 3 * result.pooled_error


def test_runs_with_modes_apart_are_averaged():
    both = evidence(sorted(SAMPLERS.glob("multinest_*_ev.dat")))
    mean = np.log(np.exp(both.log_evidence_refined).mean())
    assert both.pooled_log_evidence == pytest.approx(mean)


@pytest.mark.parametrize(
    "name", ["", "chains/run.txt", "chains/weighted_post.txt", "info/results.json"]
)
def test_real_ultranest(name):
    printed = json.loads((SAMPLERS / "ultranest/info/results.json").read_text())
    result = evidence(SAMPLERS / "ultranest" / name)
    assert result.pooled_log_evidence == pytest.approx(printed["logz"], abs=0.05)
    assert result.pooled_reliable and abs(result.pooled_log_evidence) < 3 * result.pooled_error
    assert result.parameter.values.tolist() == ["a", "b"] and abs(result.insertion_score) < 3
    alone = evidence(shutil.copy(SAMPLERS / "ultranest/chains/run.txt", "moved.txt"))
    assert alone.pooled_log_evidence == result.pooled_log_evidence


@pytest.mark.parametrize("dropped", [[], ["nlive"], ["logL_birth"]])
@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t"}])
def test_the_csv_of_anesthetic(dropped, options):
    THEIRS.drop(columns=dropped).to_csv("run.csv", **options)
    result = evidence("run.csv")
    assert is_theirs(result) and result.parameter.values.tolist() == ["a", "b"]


def test_compressed_files_and_fortran_exponents():
    for path in map(Path, multinest("mn")):
        text = path.read_text().replace("-1.000000000000000020e+30", "-0.179769313486231571+309")
        Path(f"{path}.gz").write_bytes(gzip.compress(text.encode()))
        path.unlink()
    assert is_theirs(evidence("mnphys_live-birth.txt.gz"))


def test_the_share_of_the_prior_that_polychord_left_out_is_told():
    path = polychord()
    Path("run.prior_info").write_text("nprior = 40\nndiscarded = 80\n")
    with pytest.warns(mevid.MevidWarning, match="add -0.693"):
        assert "add -0.693" in warnings_of(evidence(path))


def without(path, rows):
    lines = Path(path).read_text().splitlines(keepends=True)
    del lines[rows]
    Path(path).write_text("".join(lines))
    return path


def posterior_of_anesthetic():
    THEIRS.iloc[100::3].to_csv("posterior.csv")
    return "posterior.csv"


def only_the_first(paths):
    Path(paths[1]).unlink()
    return paths[0]


def cut(path):
    Path(path).write_text(Path(path).read_text()[:-30])
    return path


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: without(polychord(), slice(20)), "points that are not there"),
        (lambda: without(polychord(), slice(100, 120)), "points that are not there"),
        (posterior_of_anesthetic, "points that are not there"),
        (lambda: cut(polychord()), "cut short"),
        (lambda: only_the_first(multinest("mn")), "last live points"),
        (lambda: only_the_first(multinest("mn")[::-1]), "dead points"),
        (lambda: without(multinest("mn", False)[1], slice(20)), "has 20 points"),
        (lambda: without(multinest("mn", False)[0], slice(20)), "has 40 points"),
        (lambda: without(multinest("mn", False)[0], slice(100, 130)), "dead points are missing"),
        (lambda: write_chain("t.csv", {"a": VALUES, "nlive": 0 * VALUES + 9}), "needs the column"),
    ],
)
def test_a_part_of_a_run_is_refused(make, cause):
    with pytest.raises(mevid.MevidError, match=cause):
        mevid.ingest(make())


def test_a_chain_whose_name_ends_alike_is_a_chain():
    assert mevid.ingest(write_chain("stdev.dat", gaussian_chain(draws=50))).kind == "posterior"


def test_points_that_are_there_twice_count_once():
    path = polychord(dead=np.r_[:200, 50 : len(VALUES) - 40])
    with pytest.warns(mevid.MevidWarning, match="150 points are copies"):
        assert is_theirs(evidence(path))


def test_discrete_parameters_that_repeat_are_no_copies():
    values, births = exact_run(RADIAL["terraces"], 0, live=200)
    run = mevid.from_nested(values, births, samples=values.clip(-9))
    assert run.point_count == len(values)


def test_multinest_masses_that_shrink_by_n_over_n_plus_one():
    dead, _ = multinest("mn", has_births=False)
    rows = np.loadtxt(dead)
    rows[:, -2] = -np.log(41) - np.arange(len(rows)) * np.log1p(1 / 40)
    np.savetxt(dead, rows)
    assert is_theirs(evidence(dead))


def test_a_folder_of_ultranest_folders():
    shutil.copytree(SAMPLERS / "ultranest", "model/seed1")
    assert evidence("model").pooled_log_evidence == evidence("model/seed1").pooled_log_evidence
