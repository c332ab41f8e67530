"""Text files as people save, edit and damage them."""

import gzip
import os
import resource
from pathlib import Path

import numpy as np
import pytest
from helpers import MESSY, cli, gaussian_chain, write_chain
from hypothesis import given, settings
from hypothesis import strategies as st

import mevid
from benchmarks.forms import PACKERS
from mevid.support import limits

COLUMNS = ["beta", "fx_mean", "fx_error", "nreplica", "log_z", "acceptance"]
CLEAN = np.loadtxt(MESSY / "clean.txt")
CHAIN = np.loadtxt(MESSY / "chain_clean.txt", skiprows=1)


def table_of(path, run=0):
    runs = mevid.ingest(path).isel(run=run)
    return np.transpose([runs[name].values for name in COLUMNS])


@pytest.mark.parametrize(
    "name",
    [
        "clean.txt",
        "windows.txt",
        "shift_jis_comment.txt",
        "title_and_blank_rows.txt",
        "tabs_and_note.txt",
        "spreadsheet.csv",
        "no_final_newline.txt",
        "descending.txt",
        "decimal_comma.csv",
        "fortran.txt",
    ],
)
def test_samples_read_as_the_clean_file(name):
    np.testing.assert_array_equal(table_of(MESSY / name), CLEAN)


def test_five_columns_are_enough():
    np.testing.assert_array_equal(table_of(MESSY / "five_columns.txt")[:, :5], CLEAN[:, :5])


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("utf16.txt", "UTF-16"),
        ("cut_last_line.txt", "line 17 is cut short"),
        ("typo.txt", "line 11, column 5"),
        ("negative_beta.txt", "line 7.*below 0"),
        ("two_runs_in_one.txt", "starts again at line 24"),
        ("header_only.txt", "no rows"),
        ("empty.txt", "is empty"),
        ("chain_nan_likelihood.txt", "all NaN"),
    ],
)
def test_damaged_samples_are_refused(name, words):
    with pytest.raises(mevid.MevidError, match=f"{name}: .*{words}"):
        mevid.ingest(MESSY / name)


@pytest.mark.parametrize(
    "name", ["chain_clean.txt", "chain_r_export.csv", "chain_still_running.txt"]
)
def test_chain_samples(name):
    runs = mevid.ingest(MESSY / name)
    np.testing.assert_array_equal(runs.log_likelihood[0], CHAIN[:, 4])
    np.testing.assert_array_equal(runs["sample"][0], CHAIN[:, :3])
    assert ("line 202 is unfinished" in str(runs.get("source_notes"))) == ("running" in name)


@st.composite
def saved(draw, names, rows):
    """The lines of a table in one of many styles, their line end, and where the rows are."""
    separator = draw(st.sampled_from([" ", "\t", ",", ";", "   ", ", ", " \t ", "|"]))
    lead = draw(st.sampled_from(["", "  "])) * separator.isspace()
    trail = draw(st.sampled_from(["", separator, 2 * separator]))
    case = draw(st.sampled_from([str.lower, str.upper, '"{}"'.format]))
    lines = draw(
        st.lists(
            st.sampled_from(["Si(111) run 3", "", "# 測定 2", "2027-01-02", "T = 300 K"]),
            max_size=3,
        )
    )
    if names[0] != "beta" or draw(st.booleans()):
        lines.append(lead + separator.join(map(case, names)) + trail)
    places = []
    for row in rows.tolist():
        lines += draw(st.sampled_from([[], [], [], [""], ["# note"], [3 * separator]]))
        places.append(len(lines))
        lines.append(lead + separator.join(map(repr, row)) + trail)
    return lines, draw(st.sampled_from(["\n", "\r\n", "\r"])), places


def write(lines, end, bom=False):
    Path("table.txt").write_bytes((end.join(lines) + end).encode("utf-8-sig" if bom else "utf-8"))
    return "table.txt"


@given(saved(COLUMNS, CLEAN), st.booleans())
def test_any_style_of_fx_txt_gives_the_same_numbers(table, bom):
    np.testing.assert_array_equal(table_of(write(*table[:2], bom)), CLEAN)


@given(saved(["a", "b", "c", "log.prior", "log.likelihood", "log.posterior"], CHAIN[:15]))
def test_any_style_of_chain_gives_the_same_numbers(table):
    np.testing.assert_array_equal(mevid.ingest(write(*table[:2])).log_likelihood[0], CHAIN[:15, 4])


@settings(max_examples=200)
@given(
    saved(COLUMNS, CLEAN),
    st.sampled_from([0, 0, 1, 5, 10]),
    st.integers(0, 5),
    st.sampled_from(["O.5", "1.2.3", "#REF!", "x", "1e", "0x1F", "--1", "1_0"]),
)
def test_a_damaged_cell_is_never_skipped_or_misread(table, row, column, damage):
    lines, end, places = table
    before, _, after = lines[places[row]].partition(repr(CLEAN[row, column].item()))
    lines[places[row]] = before + damage + after
    with pytest.raises(mevid.MevidError, match=rf"line {places[row] + 1}\b"):
        mevid.ingest(write(lines, end))


@settings(max_examples=300)
@given(
    st.sampled_from(["clean.txt", "spreadsheet.csv", "chain_r_export.csv"]),
    st.lists(
        st.tuples(st.integers(0, 900), st.integers(0, 300), st.binary(max_size=6)), max_size=4
    ),
    st.one_of(st.none(), st.binary(max_size=200)),
)
def test_any_bytes_give_a_result_or_mevids_own_error(name, edits, noise):
    content = (MESSY / name).read_bytes()[:1500]
    for start, length, inserted in edits:
        content = content[:start] + inserted + content[start + length % 7 ** length.bit_count() :]
    Path("fuzzed").write_bytes(content if noise is None else noise)
    try:
        runs = mevid.ingest("fuzzed")
        result = mevid.compute(runs, 12 if runs.kind == "least_squares" else None)
    except mevid.MevidError as error:
        assert "fuzzed" in str(error)
    else:
        assert "Model evidence" in str(mevid.summarize(result))


def test_columns_are_found_by_name():
    order = [4, 0, 5]
    write_chain("fx.csv", {"": range(11)} | {COLUMNS[i]: CLEAN[:, i] for i in order}, ",")
    np.testing.assert_array_equal(table_of("fx.csv")[:, order], CLEAN[:, order])


def test_a_cut_inside_the_last_cell_is_noticed():
    Path("cut.txt").write_bytes((MESSY / "five_columns.txt").read_bytes()[:-15])
    with pytest.raises(mevid.MevidError, match="line 11 is cut short"):
        mevid.ingest("cut.txt")


def test_compressed_files_and_pipes():
    content = (MESSY / "clean.txt").read_bytes()
    Path("fx.txt.gz").write_bytes(gzip.compress(content))
    np.testing.assert_array_equal(table_of("fx.txt.gz"), CLEAN)
    cli("ingest", "/dev/stdin", input=content.decode())
    np.testing.assert_array_equal(mevid.load("runs.nc").log_z[0], CLEAN[:, 4])


def test_a_gzip_file_of_several_members_is_read_whole():
    content = (MESSY / "clean.txt").read_bytes()
    Path("fx.txt.gz").write_bytes(gzip.compress(content[:300]) + gzip.compress(content[300:]))
    np.testing.assert_array_equal(table_of("fx.txt.gz"), CLEAN)


@pytest.mark.parametrize(("extension", "pack"), PACKERS.values())
def test_a_cut_or_damaged_compressed_file_is_refused(extension, pack):
    packed, path = pack((MESSY / "clean.txt").read_bytes()), Path("fx.txt" + extension)
    # The first ten bytes of gzip hold a time and other notes, which no checksum covers.
    for place in range(10, len(packed) - 1, 7):
        flipped = packed[:place] + bytes([packed[place] ^ 0xFF]) + packed[place + 1 :]
        for damaged in (packed[:place], flipped):
            path.write_bytes(damaged)
            with pytest.raises(mevid.MevidError, match="cannot read it"):
                mevid.ingest(path)


def test_a_fault_deep_in_a_large_file_is_found_by_line():
    columns = gaussian_chain(draws=200_000)
    lines = Path(write_chain("chain.txt", columns)).read_text().split("\n")
    Path("crlf.txt").write_bytes("\r\n".join(lines).encode())
    np.testing.assert_array_equal(
        mevid.ingest("crlf.txt").log_likelihood[0], columns["log.likelihood"]
    )
    lines[170_000] = lines[170_000].replace("\t", "\tx", 1)
    Path("crlf.txt").write_bytes("\r\n".join(lines).encode())
    with pytest.raises(mevid.MevidError, match="line 170001, column 2"):
        mevid.ingest("crlf.txt")


@pytest.mark.parametrize("utf8_mode", ["0", "1"])
def test_japanese_paths_in_the_c_locale(utf8_mode):
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": utf8_mode, "PYTHONCOERCECLOCALE": "0"}
    Path("実験一").mkdir()
    Path("実験一/fx.txt").write_bytes((MESSY / "shift_jis_comment.txt").read_bytes())
    cli("ingest", "実験一/fx.txt", "-o", "結果.nc", "--attr", "sample=試料", env=env)
    for command in (
        ["compute", "-n", 12],
        ["show"],
        ["verify", "--sources"],
        ["plot", "-o", "図.png"],
        ["export", "-o", "表.csv"],
    ):
        cli(*command, "結果.nc", env=env)
    runs = mevid.load("結果.nc")
    assert (runs.run.item(), runs.attrs["sample"]) == ("実験一", "試料")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"1 2\n" + b"7" * 3 * limits.LINE_BYTES, "line longer"),
        (b"1 " * (limits.COLUMNS + 1), "more columns"),
    ],
    ids=["line", "columns"],
)
def test_limits_are_refused_under_a_memory_cap(content, words):
    Path("huge.txt").write_bytes(content)
    done = cli(
        "ingest",
        "huge.txt",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30,) * 2),
    )
    assert words in done.stderr


@pytest.mark.parametrize(
    "above",
    [
        "# beta vs logZ for sample A",
        "# Gaussian likelihood with three free parameters",
        "# temperature scan for Si(111), seed one",
        "x ray fit of silicon sample",
        "2024",
        "2026-10-03 12:00:00.5",
        "##########",
        "\u3000",
    ],
)
@pytest.mark.parametrize("skipped", [0, 6])
def test_a_title_or_comment_is_never_taken_for_names(above, skipped):
    lines = (MESSY / "clean.txt").read_text().splitlines()[skipped:]
    np.testing.assert_array_equal(table_of(write([above, *lines], "\n")), CLEAN)


@pytest.mark.parametrize(
    ("header", "lead"),
    [
        ("0,1,2,3,4,5", ""),
        (",0,1,2,3,4,5", "{},"),
        ('"","V1","V2","V3","V4","V5","V6"', '"{}",'),
        ("", ","),
    ],
)
def test_tables_from_pandas_r_and_spreadsheets(header, lead):
    rows = [
        lead.format(index) + ",".join(map(repr, row)) for index, row in enumerate(CLEAN.tolist())
    ]
    np.testing.assert_array_equal(table_of(write([header, *rows], "\n")), CLEAN)


def test_the_numbered_header_decides_the_columns():
    names = [line[6:] for line in (MESSY / "clean.txt").read_text().splitlines()[:6]]
    order = [0, 4, 1, 2, 3, 5]
    np.savetxt(
        "fx.txt",
        CLEAN[:, order],
        header="\n".join(f"${n}: {names[i]}" for n, i in enumerate(order, 1)),
    )
    np.testing.assert_array_equal(table_of("fx.txt"), CLEAN)


@pytest.mark.parametrize(
    ("name", "line", "damaged"),
    [
        ("clean.txt", 7, "######## 3.4 0.2 40 0.0 0.8"),
        ("clean.txt", 7, "??? ??? ??? 40 ??? ???"),
        ("five_columns.txt", 4, "3.0 1.3 0.05 40 -5.#963"),
        ("chain_clean.txt", 2, "\t".join(["NA"] * 6)),
        ("chain_clean.txt", 2, "\t".join(["#VALUE!"] * 6)),
    ],
)
def test_rows_of_junk_are_not_titles_or_comments(name, line, damaged):
    lines = (MESSY / name).read_text().splitlines()
    lines[line - 1] = damaged
    with pytest.raises(mevid.MevidError, match=rf"line {line}\b"):
        mevid.ingest(write(lines, "\n"))


def test_names_that_do_not_fit_the_columns():
    names, *rows = (MESSY / "chain_clean.txt").read_text().splitlines()
    with pytest.raises(mevid.MevidError, match="not a name for each"):
        mevid.ingest(write([names.rpartition("\t")[0], *rows], "\n"))
    with_empty_column = write([names + "\tnote", *(row + "\t" for row in rows)], "\n")
    np.testing.assert_array_equal(mevid.ingest(with_empty_column).log_likelihood[0], CHAIN[:, 4])
    np.savetxt("indexed.txt", np.column_stack([np.arange(11), CLEAN[:, :5]]))
    with pytest.raises(mevid.MevidError, match="counts, not log Z"):
        mevid.ingest("indexed.txt")


@pytest.mark.parametrize(
    "title", ["# log likelihood scan using PAMC solver", "Sample A run one PAMC output"]
)
def test_six_words_above_plain_rows_of_fx_txt_are_a_title(title):
    rows = (MESSY / "clean.txt").read_text().splitlines()[6:]
    np.testing.assert_array_equal(table_of(write([title, *rows], "\n")), CLEAN)
    for names in ("beta f err n log10Z acc", "T f err n logZ acc"):
        with pytest.raises(mevid.MevidError, match="is no fx"):
            mevid.ingest(write([names, *rows], "\n"))


@pytest.mark.parametrize(
    "row",
    [
        "   {}     NA   {}   x",
        '{}  NA  {}  "a b "',
        "{}\t  NA\t{}\t",
        '{}, NA, "{}", "a, b"',
        '{},,{},"a, b",,,',
        '"{}","","{}","",""',
    ],
)
def test_missing_values_and_quotes_among_padding_and_empty_cells(row):
    separator = next((sign for sign in ",\t" if sign in row), " ")
    above = [["a", "b", "log.likelihood", "note"], *([f"{n}.5", "1", "-2.5", "x"] for n in "123")]
    path = write([*map(separator.join, above), row.format(4.5, -3.5)], "\n")
    runs = mevid.ingest(path)
    np.testing.assert_array_equal(runs["sample"][0, -1], [4.5, np.nan])
    np.testing.assert_array_equal(runs.log_likelihood[0], [-2.5, -2.5, -2.5, -3.5])
