"""What `show` prints, and the paragraph on the methods."""

import re

import numpy as np
import pytest
from helpers import cli

import mevid
from mevid.model.schema import Method
from mevid.output.text import formatting, methods, report
from mevid.output.text.formatting import quantity


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (1.23456, 0.01, "1.235 +/- 0.010"),
        (-1234.56, 25, "-1235 +/- 25"),
        (3.14159e-9, 2e-12, "3.1416e-09 +/- 2.0e-12"),
        (2.5, 0.0, "2.5 +/- 0"),
        (2.5, None, "2.5 +/- unknown"),
    ],
)
def test_a_parameter_is_rounded_to_its_error(value, error, text):
    assert formatting.quantity(value, error) == text


def test_many_runs_with_a_long_history_fit_two_screens(poly3):
    many = poly3.isel(run=np.arange(500) % 4).assign_coords(run=list(map(str, range(500))))
    many["log_z"] += np.random.default_rng(0).normal(0, 0.01, (500, 1)) * (many.beta > 0).values
    many["source_sha256"] = many.run.astype(object)
    many["source_notes"] = "a note on " + many.run.astype(object)
    many["fx_error"] *= np.linspace(1, 2, 500)[:, None]
    text = str(mevid.summarize(many.assign_attrs(history="\n".join(["appended"] * 500))))
    assert "492 more runs" in text and text.count("\n") < 70


def test_an_estimate_that_was_rejected_is_not_shown(every_kind):
    folder = every_kind["folder"]
    wild = folder.assign(
        surface_log_z=folder.surface_log_z + 700, surface_bias=folder.beta * 0 + 400
    )
    shown = mevid.summarize(wild.assign(surface_bias=wild.surface_bias.expand_dims(run=1)))
    assert [one["method"] for one in shown["estimates"]] == ["ladder", "recycled"]
    assert f"Each run alone at the pooled beta = {shown['beta']:.5g}" in str(shown)
    assert "harmonic" not in str(mevid.summarize(every_kind["chain"]))


def test_the_methods_give_the_result_and_a_reference_for_each_citation(any_kind):
    text, references = mevid.methods(any_kind).split("\n\nReferences\n")
    text = text.replace("\n", " ")
    value = float(re.search(r"evidence is (\S+) ±", text)[1])
    assert value == pytest.approx(any_kind.pooled_log_evidence.item(), abs=0.006)
    years = re.findall(r"(\d{4})\)", text)
    assert years and sorted(years) == sorted(re.findall(r"\((\d{4})\)", references))


def test_the_methods_of_an_unreliable_result(poly3):
    mevid.save(poly3.isel(run=[0]), "one.nc")
    text = cli("show", "one.nc", "--methods").stdout.replace("\n", " ")
    assert "one run" in text and "40 data points" in text and "UNRELIABLE" in text


def test_every_method_has_its_words():
    labels = {method.label for method in Method} - {"none"}
    assert methods._ESTIMATORS.keys() >= labels
    assert report._WHY_TRUST.keys() >= labels - {"harmonic_mean"}


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (-0.0, 1.0, "0.0 +/- 1.0"),
        (-0.014, 1.0, "0.0 +/- 1.0"),
        (0.0007, 0.023, "0.001 +/- 0.023"),
        (0.5123, 0.0999, "0.51 +/- 0.10"),
        (3e6, 1e9, "0 +/- 1.0e+09"),
        (2459000.5, 0.0, "2459000.5 +/- 0"),
    ],
)
def test_a_value_has_no_digit_past_its_error(value, error, text):
    assert quantity(value, error) == text
