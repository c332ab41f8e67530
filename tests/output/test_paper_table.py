"""Comparisons from sources, their tables, and outputs that are true to their extension."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import EXAMPLES, cli, cli_json
from sampler_files import SAMPLERS

import mevid

NAMES = ["a_1 & 50% {x} \\input", "=1+1", "[b]|*c* <i>\n$2"]


@pytest.fixture(scope="module")
def compared():
    folders = (EXAMPLES / model for model in ("poly3", "poly4", "poly2"))
    return mevid.compare(dict(zip(NAMES, folders, strict=True)), ndata=40)


def test_folders_compare_as_their_archives_do(poly3):
    best, _ = cli_json("compare", f"three={EXAMPLES}/poly3/", EXAMPLES / "poly4", "-n", 40)[
        "models"
    ]
    assert (best["name"], best["log_evidence"]) == ("three", poly3.pooled_log_evidence)
    assert best["noise_sigma"] == [pytest.approx((2 * best["beta"]) ** -0.5)]
    assert "need -n" in cli("compare", EXAMPLES / "poly3", EXAMPLES / "poly4", status=1).stderr


def test_the_number_of_parameters_is_given_where_it_is_known(every_kind):
    models = mevid.compare({name: every_kind[name] for name in ("folder", "chain", "nested")})
    counts = {model["name"]: model["parameter_count"] for model in models["models"]}
    assert counts == {"folder": 2, "chain": 2, "nested": None}


def test_csv(compared):
    mevid.export(compared, "table.CSV")
    table = pd.read_csv("table.CSV", float_precision="round_trip")
    assert table.model.tolist() == [NAMES[0], "'=1+1", NAMES[2]]
    assert table.log_evidence_error.tolist() == [model["error"] for model in compared["models"]]
    np.testing.assert_allclose(table.noise, (2 * table.beta) ** -0.5)


def test_markdown_and_latex_escape_the_names(compared):
    mevid.export(compared, "table.md")
    assert [row.split(" | ")[0] for row in Path("table.md").read_text().splitlines()[2:]] == [
        r"| a\_1 \& 50% {x} \\input",
        "| =1+1",
        r"| \[b\]\|\*c\* \<i\>\\n\$2",
    ]
    mevid.export(compared, "table.tex")
    rows = Path("table.tex").read_text().splitlines()[4:7]
    assert [row.split(" & ")[0] for row in rows] == [
        r"a\_1 \& 50\% \{x\} \textbackslash{}input",
        "=1+1",
        r"{[}b{]}\textbar{}{*}c{*} \textless{}i\textgreater{}\textbackslash{}n\$2",
    ]
    assert r"\pm" in rows[0] and r"\times 10^{-20}$" in rows[2]


def test_curves_peak_at_the_compared_values(compared):
    ax = mevid.plot(compared, "curves.png", kind="curves")
    peaks = [np.nanmax(line.get_ydata()) for line in ax.lines if len(line.get_xdata()) > 1]
    assert peaks == pytest.approx([model["log_evidence"] for model in compared["models"]], abs=0.01)


def test_the_command_writes_what_the_extension_says(archive):
    for name, start in {"t.tex": b"\\begin", "t.md": b"| model", "t.pdf": b"%PDF"}.items():
        cli("compare", f"a={archive}", f"b={archive}", "-o", name)
        assert Path(name).read_bytes().startswith(start)
    assert "is a plot" in cli("compare", archive, archive, "--kind", "curves", status=1).stderr


@pytest.mark.parametrize(
    ("write", "name"),
    [(mevid.export, "out.nc"), (mevid.export, "t.xlsx"), (mevid.save, "runs.csv")],
)
def test_no_extension_is_ignored(poly3, write, name):
    with pytest.raises(mevid.MevidError, match="cannot be written as"):
        write(poly3, name)
    assert not Path(name).exists()


@pytest.mark.parametrize("name", ["table.md", "table.tex", "table.csv"])
def test_a_table_can_be_written_again_and_is_no_source(name):
    runs = mevid.compute(mevid.ingest(SAMPLERS / "ultranest"))
    for result in (runs, runs, mevid.compare(runs, runs), mevid.compare(runs, runs)):
        mevid.export(result, name)
        with pytest.raises(mevid.MevidError, match=r"that mevid (wrote|exported)"):
            mevid.ingest(name)


def test_a_derived_variable_is_not_counted_as_a_parameter():
    """The file has mu and rate, and also 1 / rate."""
    models = mevid.compare(SAMPLERS / "pymc_smc_two_parts.nc", SAMPLERS / "ultranest")["models"]
    assert [model["parameter_count"] for model in models] == [None, None]
