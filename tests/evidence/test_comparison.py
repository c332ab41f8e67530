"""Bayes factors and verdicts."""

from pathlib import Path

import numpy as np
import pytest
from helpers import cli, cli_json, gaussian_chain, seeds, write_chain

import mevid
from benchmarks.odatse_problems import PROBLEMS


def chain(offset, seed=0):
    columns = gaussian_chain(seed, offset=offset)
    runs = mevid.from_chain(columns.pop("log.likelihood"), columns.pop("log.prior"), columns)
    return mevid.compute(runs, parameters="x1,x2")


def polynomials(volume=False):
    return {
        f"poly{terms}": mevid.compute(
            mevid.ingest(seeds(f"poly{terms}")), 40, volume=4**terms if volume else None
        )
        for terms in (2, 3, 4)
    }


@pytest.mark.parametrize("volume", [False, True])
def test_the_true_polynomial_wins(volume):
    comparison = mevid.compare(polynomials(volume))
    assert [model["name"] for model in comparison["models"]] == ["poly3", "poly4", "poly2"]
    assert "poly3 over poly4" in comparison["verdict"]


def test_at_a_given_beta():
    second = mevid.compare(polynomials(), beta=20)["models"][1]
    exact = (PROBLEMS["poly4"].log_z(20) - PROBLEMS["poly3"].log_z(20))[0]
    assert abs(second["log_bayes_factor"] - exact) < 3 * second["log_bayes_factor_error"]
    with pytest.raises(mevid.MevidError, match="does not reach"):
        mevid.compare(polynomials(), beta=1e6)


def test_other_data_are_refused(poly3):
    with pytest.raises(mevid.MevidError, match="different numbers of data points"):
        mevid.compare(poly3, mevid.compute(poly3, 41))


@pytest.mark.parametrize(
    ("gap", "verdict"),
    [
        (0.001, "undecided"),
        (0.5, "bare mention"),
        (2, "is positive"),
        (4, "is strong"),
        (5000, "very strong"),
    ],
)
def test_verdicts_follow_kass_and_raftery(gap, verdict):
    a, b = chain(gap), chain(0)
    comparison = mevid.compare({"b": b, "a": a})
    assert verdict in comparison["verdict"] in str(comparison)
    assert comparison["models"][0]["probability"] == pytest.approx(1 / (1 + np.exp(-gap)))
    assert mevid.bayes_factor(a, b, log=True) == pytest.approx(gap)
    assert mevid.bayes_factor(b, a) == pytest.approx(np.exp(-gap))


def test_prior_odds_and_errors():
    best, other = mevid.compare({"a": chain(1), "b": chain(0, seed=1)}, prior={"a": 1, "b": 10})[
        "models"
    ]
    assert best["name"] == "b"
    assert best["probability"] == pytest.approx(10 / (10 + np.e), abs=0.01)
    assert other["log_bayes_factor_error"] == pytest.approx(np.hypot(best["error"], other["error"]))
    slope = best["probability"] * other["probability"]
    assert best["probability_error"] == pytest.approx(slope * other["log_bayes_factor_error"])


def test_the_command_takes_chain_files_and_gives_the_harmonic_factor():
    chains = {
        name: gaussian_chain(seed, offset=offset)
        for seed, (name, offset) in enumerate(zip("abc", (9, 0, 0), strict=True))
    }
    for name, columns in chains.items():
        write_chain(f"{name}.txt", columns)
    arguments = ["compare", "a.txt", "null=b.txt,c.txt", "--burn-in", "0"]
    comparison = cli_json(*arguments, "-o", "ranking.svg")
    inverse = {name: np.exp(-columns["log.likelihood"]).mean() for name, columns in chains.items()}
    expected = np.log(inverse["a"] / np.mean([inverse["b"], inverse["c"]]))
    assert comparison["models"][1]["log_bayes_factor_harmonic"] == pytest.approx(expected)
    assert "undecided" in comparison["verdict"]
    assert "harmonic mean" in cli(*arguments).stdout
    assert Path("ranking.svg").exists()


def test_kinds_can_be_mixed(every_kind):
    factor = mevid.bayes_factor(every_kind["smc"], every_kind["chain"], log=True)
    assert factor == pytest.approx(5 - 2 * np.log(10), abs=0.5)
