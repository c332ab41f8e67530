"""Files that are read together give what they give apart."""

import random
import shutil
from pathlib import Path
from unittest.mock import Mock, patch

import numpy as np
import pytest
from helpers import MESSY
from hypothesis import given
from hypothesis import strategies as st

import mevid
from benchmarks import forms, inputs
from mevid.readers.choosing import read_source
from mevid.readers.odatse import settings
from mevid.readers.options import ReadOptions
from mevid.readers.small_files import read_paths
from mevid.readers.source import Source
from mevid.support.threads import Workers

CLEAN = np.loadtxt(MESSY / "clean.txt")


def test_files_read_together_equal_files_read_alone_and_all_bad_ones_are_listed():
    lines = (MESSY / "clean.txt").read_text().splitlines(keepends=True)
    paths = [Path(f"run{index}.txt") for index in range(1000)]
    for index, path in enumerate(paths):
        own = [line.replace(" 40 -", f" 40 -{index + 1}") for line in lines[: 17 - index % 3]]
        path.write_text("".join(own) + "\n" * (index == 500))
    runs = mevid.ingest(paths)
    for index in (0, 1, 499, 500, 501, 998):
        np.testing.assert_array_equal(
            runs.log_z[index].dropna("tstep"), np.loadtxt(paths[index])[:, 4]
        )
    paths[3].write_text("")
    paths[400].write_text("".join(lines).replace("0.475", "0.47S"))
    paths[999].unlink()
    with pytest.raises(
        mevid.MevidError, match=r"3 of 1000.*\n.*run3\..*\n.*run400.*line 9.*\n.*run999"
    ):
        mevid.ingest(paths)


def test_a_file_with_shifted_columns_is_refused_among_many_too():
    paths = [f"{index}.txt" for index in range(60)]
    for index, path in enumerate(paths):
        np.savetxt(
            path, CLEAN[:, [0, 1, 2, 4, 5] if index == 30 else slice(5)] * [1, 1, 1, 1, 1 + index]
        )
    with pytest.raises(mevid.MevidError, match=r"^30\.txt: log Z seems to be in column 4"):
        mevid.ingest(paths, jobs=1)


def test_a_header_that_differs_only_in_digits_is_read_for_itself():
    paths = [Path(f"{index}.txt") for index in range(20)]
    for index, path in enumerate(paths):
        np.savetxt(path, CLEAN * [1, 1, 1, 1, 1 + index, 1], header="beta f err n logZ acc")
    paths[7].write_text(paths[7].read_text().replace("logZ", "log10Z"))
    for jobs in (1, 4):
        with pytest.raises(mevid.MevidError, match=r"^7\.txt: .*log10z"):
            mevid.ingest(paths, jobs=jobs)


@pytest.mark.parametrize("form", forms.FX_FORMS)
def test_each_timed_form_holds_the_clean_numbers(form):
    random.seed(0)
    clean = inputs.fx_files("clean", 3)
    copies = [str(forms.rewrite_fx(path, form, "copies")) for path in clean]
    (runs,) = read_paths(copies, ReadOptions(), Workers())
    for path, log_z, count in zip(clean, runs["log_z"], runs.row_counts(), strict=True):
        assert count == 201 or (form == "different lengths" and count > 180)
        np.testing.assert_allclose(log_z[:count], np.loadtxt(path)[:count, 4], rtol=1e-15)


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="finds open files in /proc")
def test_a_large_file_is_closed_with_its_source():
    def is_open():
        return any(link.resolve().name == "large.txt" for link in Path("/proc/self/fd").iterdir())

    Path("large.txt").write_text("1 2 3\n" * 100_000)
    source = Source("large.txt", Workers())
    with source:
        assert is_open()
    assert not is_open()


def changed(old, new):
    return lambda content: content.replace(old, new, 1)


CHANGES = [
    changed(b"log(Z/Z0)", b"log10(Z/Z0)"),
    changed(b"log(Z/Z0)", b"log Z"),
    changed(b"# $1", b"# not used for exchange\n# $1"),
    lambda content: content.replace(b"$2", b"$_").replace(b"$3", b"$2").replace(b"$_", b"$3"),
    changed(b"# $3: ", b"# $3: participation ratio "),
    *(changed(b"100", cell) for cell in (b"1OO", b'"100', b"NA", b"", b"#REF!", b"100 7")),
    lambda content: content[:-9],
    lambda content: content[: len(content) // 2],
    lambda content: content + content,
]


@st.composite
def any_file(draw, clean):
    """An fx.txt in some form, perhaps with another meaning or damaged, or another sort of file."""
    if draw(st.integers(0, 3)) == 0:
        return draw(st.sampled_from(sorted(MESSY.iterdir()))).read_bytes()
    lines = draw(st.sampled_from(clean)).read_text().splitlines()
    rows = [line.split() for line in lines[6:]][: draw(st.sampled_from([21, 30, 45]))]
    with patch.object(forms, "random", random.Random(draw(st.integers()))):
        content = draw(st.sampled_from(list(forms.FX_FORMS.values())))(lines[:6], rows).encode()
    return draw(st.sampled_from(CHANGES))(content) if draw(st.booleans()) else content


def each_run(outcomes):
    """The text of each error, and for each run the variables that are more than padding."""
    for outcome in outcomes:
        if isinstance(outcome, mevid.MevidError):
            yield str(outcome)
            continue
        for index in range(len(outcome)):
            run = outcome.select("run", slice(index, index + 1)).trimmed()
            yield {name: array for name, array in run.arrays.items() if array.tolist() != [""]}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return inputs.fx_files(tmp_path_factory.mktemp("clean"), 3, rows=45)


@given(st.data())
def test_any_files_read_together_give_what_each_gives_alone(clean, data):
    contents = data.draw(st.lists(any_file(clean), min_size=2, max_size=16))
    paths = [f"{index}.txt" for index in range(len(contents))]
    alone = []
    for path, content in zip(paths, contents, strict=True):
        Path(path).write_bytes(content)
        try:
            alone.append(read_source(Source(path, Workers()), ReadOptions(), Workers()))
        except mevid.MevidError as error:
            alone.append(error)
    together = read_paths(paths, ReadOptions(), Workers())
    np.testing.assert_equal(list(each_run(together)), list(each_run(alone)))


SETTINGS = [
    None,
    inputs.SETTINGS,
    inputs.SETTINGS.replace("[algorithm]", "[algorithm]\nseed = 7"),
    inputs.SETTINGS.replace("min_list = [", "min_list = [-9, ").replace(
        "max_list = [", "max_list = [9, "
    ),
    inputs.SETTINGS.replace('"output"', '"elsewhere"'),
    "[algorithm",
]


@given(st.data())
def test_any_folders_without_logs_give_together_what_each_gives_alone(clean, data):
    folders = data.draw(st.lists(st.tuples(any_file(clean), st.sampled_from(SETTINGS)), max_size=8))
    paths = [f"seed{index}" for index in range(len(folders))]
    for path, (content, toml) in zip(paths, folders, strict=True):
        shutil.rmtree(path, ignore_errors=True)
        Path(path, "output").mkdir(parents=True)
        Path(path, "output/fx.txt").write_bytes(content)
        if toml:
            Path(path, "input.toml").write_text(toml)
    alone = [read_paths([path], ReadOptions(), Workers())[0] for path in paths]
    together = read_paths(paths, ReadOptions(), Workers())
    np.testing.assert_equal(list(each_run(together)), list(each_run(alone)))


def runs_with_settings_above(count):
    """Each run has a settings file of its own, in the folder that holds them all."""
    folders = [path.parent for path in inputs.fx_files("runs", count, rows=21)]
    for seed, folder in enumerate(folders):
        text = inputs.SETTINGS.replace("[algorithm]", f"[algorithm]\nseed = {seed}")
        folder.with_suffix(".toml").write_text(text.replace('"output"', f'"{folder.name}"'))
    return folders


def test_settings_above_many_runs_are_read_once_and_go_to_their_own_run(monkeypatch):
    folders, read = runs_with_settings_above(30), Mock(wraps=settings.read)
    monkeypatch.setattr(settings, "read", read)
    assert mevid.ingest(folders, jobs=1).seed.values.tolist() == list(range(30))
    assert read.call_count == 30


def test_a_broken_link_in_a_folder_of_runs_is_named_as_such():
    path = inputs.fx_files("runs", 2, rows=21)[1]
    path.unlink()
    path.symlink_to("gone.txt")
    with pytest.raises(mevid.MevidError, match=r"is a link to gone\.txt"):
        mevid.ingest("runs")


def test_settings_above_the_runs_are_read_afresh_by_the_next_call():
    folders = runs_with_settings_above(2)
    mevid.ingest(folders)
    path = folders[1].with_suffix(".toml")
    path.write_text(path.read_text().replace("seed = 1", "seed = 5"))
    assert mevid.ingest(folders).seed.values.tolist() == [0, 5]


def test_folders_of_different_models_are_refused_though_they_are_read_together():
    folders = runs_with_settings_above(40)
    path = folders[21].with_suffix(".toml")
    path.write_text(path.read_text().replace("max_list = [", "max_list = [1"))
    with pytest.raises(mevid.MevidError, match=rf"different ranges.*{folders[21].name}/fx.txt"):
        mevid.ingest(folders, jobs=1)
