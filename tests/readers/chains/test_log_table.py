"""MCMC logs in each program's layout."""

from pathlib import Path

import numpy as np
import pytest
from helpers import gaussian_chain, warnings_of, write_chain

import mevid

COLUMNS = gaussian_chain()
X1, X2, PRIOR, LIKELIHOOD = COLUMNS.values()
STEPS = 10 * np.arange(len(X1))
BEAST = {"posterior": PRIOR + LIKELIHOOD, "likelihood": LIKELIHOOD, "prior": PRIOR, "x1": X1}
LAYOUTS = {
    "beast": (
        {"Sample": STEPS, **BEAST, "sizes": ["{1.0,2.0}"] * len(X1), "": [""] * len(X1)},
        "#\n#model:\n",
    ),
    "beast 1": ({"state": STEPS, **BEAST}, "# BEAST v1.10\n"),
    "mrbayes": ({"Gen": STEPS, "LnL": LIKELIHOOD, "LnPr": PRIOR, "x1": X1}, "[ID: 9409050143]\n"),
    "revbayes": (
        {"Iteration": STEPS} | {name.replace("p", "P"): v for name, v in BEAST.items()},
        "",
    ),
    "table": ({"x1": X1, "lnlike": LIKELIHOOD, "lnprior": PRIOR}, ""),
}


def computed(paths, **options):
    return mevid.compute(mevid.ingest(paths), **options)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_programs_layout(layout):
    columns, above = LAYOUTS[layout]
    result = computed(write_chain("chain.log", columns, above=above)).isel(run=0)
    assert result.source_format == layout.split()[0]
    np.testing.assert_array_equal([result.log_likelihood, result.log_prior], [LIKELIHOOD, PRIOR])
    assert result.parameter.values.tolist() == ["x1"]
    assert result.pooled_log_evidence == pytest.approx(result.log_evidence_harmonic)
    assert not result.pooled_reliable
    assert "--parameters" in warnings_of(result)


def test_columns_can_be_named():
    path = write_chain("chain.csv", {"a": X1, "fit": LIKELIHOOD, "belief": PRIOR}, ",")
    with pytest.raises(mevid.MevidError, match="a, fit, belief"):
        mevid.ingest(path)
    runs = mevid.ingest(path, likelihood_column="FIT", prior_column="belief")
    np.testing.assert_array_equal(runs.log_likelihood[0], LIKELIHOOD)


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        (
            {"a": X1, "b": X2, "c": X1, "d": X2, "e": X1, "posterior": LIKELIHOOD},
            "a, b, c, d, e, posterior",
        ),
        ({"lp__": LIKELIHOOD, "accept_stat__": X1, "theta": X2}, "lp__, accept_stat__, theta"),
        (
            {"state": STEPS, "power": np.repeat([1, 0.5, 0.1, 0], 500), "likelihood": LIKELIHOOD},
            "power-posterior",
        ),
        ({"x1": X1, "likelihood": np.exp(LIKELIHOOD)}, "not to be a logarithm"),
        ({"x1": X1, "loglike": LIKELIHOOD, "prior": np.exp(PRIOR)}, "not to be a logarithm"),
    ],
)
def test_what_is_no_sample_of_log_likelihoods_is_refused(columns, words):
    with pytest.raises(mevid.MevidError, match=words):
        mevid.ingest(write_chain("chain.txt", columns))


@pytest.mark.parametrize(
    "marker", [{"Replicate_ID": np.arange(2000) // 1000}, {"Iteration": STEPS % 10_000}]
)
def test_replicates_are_separate_runs(marker):
    runs = mevid.ingest(write_chain("chain.txt", marker | COLUMNS))
    np.testing.assert_array_equal(runs.log_likelihood, LIKELIHOOD.reshape(2, -1))
    assert runs.run.values.tolist() == ["chain", "chain-2"]


def test_a_chain_that_grew_replaces_its_beginning():
    early = mevid.ingest(
        write_chain("chain.txt", {name: values[:500] for name, values in COLUMNS.items()})
    )
    with pytest.warns(mevid.MevidWarning, match="counts once"):
        runs = mevid.ingest(write_chain("chain.txt", COLUMNS), append_to=early)
    assert dict(runs.log_likelihood.sizes) == {"run": 1, "draw": 2000}
    assert Path(runs.source_path.item()).name == "chain.txt"


@pytest.mark.parametrize(
    ("name", "factor"),
    [
        ("-lnL", -1),
        (r"$-\ln L$", -1),
        ("(–lnL)", -1),
        ("neg_log_likelihood", -1),
        ("NLL", -1),
        ("-2logL", -2),
    ],
)
def test_a_negated_likelihood_keeps_its_sign(name, factor):
    runs = mevid.ingest(write_chain("chain.txt", {"x1": X1, name: factor * LIKELIHOOD}))
    np.testing.assert_array_equal(runs.log_likelihood[0], LIKELIHOOD)


def test_parameters_with_telling_names_stay_parameters():
    runs = mevid.ingest(write_chain("chain.txt", {"step": X1, "prob": X2, "loglike": LIKELIHOOD}))
    assert runs["sample"].shape == (1, 2000, 2)
