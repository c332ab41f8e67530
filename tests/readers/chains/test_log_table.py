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
        ({"a": X1, "lp": LIKELIHOOD}, "a, lp.*likelihood_column.*posterior_column"),
        ({"a": X1, "posterior": np.exp(LIKELIHOOD)}, "not to be a logarithm"),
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


def evidence(path, read=None, **options):
    result = mevid.compute(mevid.ingest(path, **read or {}), **options)
    return result.pooled_log_evidence.item(), result.pooled_reliable.item()


@pytest.mark.parametrize(
    "name", ["run", "state", "lp", "L_p", "chain", "walker", "draw", "Sample", "gen", "post"]
)
@pytest.mark.parametrize("is_first", [True, False])
def test_a_parameter_may_have_the_name_of_another_role(name, is_first):
    pair = {name: X1, "b": X2} if is_first else {"b": X2, name: X1}
    path = write_chain("chain.txt", pair | {"prior": PRIOR, "likelihood": LIKELIHOOD})
    assert evidence(path, parameters="all") == (pytest.approx(-5, abs=0.02), True)


@pytest.mark.parametrize("name", ["run", "state", "draw"])
def test_a_discrete_parameter_does_not_split_the_chain(name):
    path = write_chain("chain.txt", {name: (X1 > 0) + (X2 > 1) * 1} | COLUMNS)
    with pytest.warns(mevid.MevidWarning, match=f"{name} .* kept as a parameter"):
        runs = mevid.ingest(path)
    assert runs["sample"].shape == (1, 2000, 3)


def test_a_column_called_run_that_splits_the_rows_is_mentioned():
    path = write_chain("chain.txt", {"run": np.arange(2000) % 4, "draw": STEPS // 40} | COLUMNS)
    with pytest.warns(mevid.MevidWarning, match="run splits the rows into 4 chains"):
        runs = mevid.ingest(path)
    np.testing.assert_array_equal(runs.log_likelihood.T, LIKELIHOOD.reshape(-1, 4))
    assert runs.parameter.values.tolist() == ["x1", "x2"]


def test_shuffled_rows_are_put_back_in_order():
    order = np.random.default_rng(0).permutation(2000)
    path = write_chain("chain.txt", {"Gen": STEPS[order], "lnL": LIKELIHOOD[order]})
    with pytest.warns(mevid.MevidWarning, match="Gen is out of order"):
        np.testing.assert_array_equal(mevid.ingest(path).log_likelihood, [LIKELIHOOD])


def test_a_posterior_beside_its_parts_is_no_parameter():
    path = write_chain("chain.txt", COLUMNS | {"lp": PRIOR + LIKELIHOOD})
    assert mevid.ingest(path).parameter.values.tolist() == ["x1", "x2"]
    path = write_chain("other.txt", COLUMNS | {"log_prob": PRIOR + LIKELIHOOD + X1})
    with pytest.warns(mevid.MevidWarning, match="log_prob is not the log likelihood plus"):
        mevid.ingest(path)


@pytest.mark.parametrize(
    ("densities", "read"),
    [
        ({"log_prob": PRIOR + LIKELIHOOD}, {}),
        ({"minuslogpost": -PRIOR - LIKELIHOOD}, {}),
        ({"log_prob": PRIOR + LIKELIHOOD, "log_prior": PRIOR}, {}),
        ({"lp": PRIOR + LIKELIHOOD}, {"posterior_column": "lp"}),
        ({"total": PRIOR + LIKELIHOOD, "loglike": LIKELIHOOD}, {"posterior_column": "total"}),
    ],
)
def test_a_log_posterior_is_reliable_only_once_it_is_vouched_for(densities, read):
    path = write_chain("chain.txt", {"a": X1, "b": X2} | densities)
    exact = pytest.approx(-5, abs=0.02)
    assert evidence(path, read, parameters="all") == (exact, False)
    assert evidence(path, read, parameters="all", normalised=True) == (exact, True)


def test_a_table_with_only_a_posterior_is_told_what_it_needs():
    path = write_chain("chain.txt", {"a": X1, "b": X2, "log_prob": LIKELIHOOD})
    assert "--parameters" in warnings_of(computed(path))
    with pytest.raises(mevid.MevidError, match=r"no likelihood\. Name it with posterior_column"):
        mevid.ingest(path, likelihood_column="log_prob")


@pytest.mark.parametrize("names", [("log_lik.1", "log_lik.2"), ("log_lik[0]", "log_lik[1]")])
def test_the_terms_of_the_observations_are_summed(names):
    terms = dict(zip(names, (LIKELIHOOD - X2, X2), strict=True))
    runs = mevid.ingest(write_chain("chain.txt", {"x1": X1} | terms))
    np.testing.assert_allclose(runs.log_likelihood[0], LIKELIHOOD)
    assert runs.parameter.values.tolist() == ["x1"]


@pytest.mark.filterwarnings("ignore:.*taken to weigh")
def test_log_weights_weigh_the_rows():
    """The draws are 1.5 times too wide, and their weights undo that."""
    squares = 1.5**2 * (X1**2 + X2**2)
    columns = {"a": 1.5 * X1, "b": 1.5 * X2, "log_weight": 900 - squares / 2 * (1 - 1.5**-2)}
    columns |= {"log_prior": PRIOR, "log_likelihood": -squares / 2 - np.log(2 * np.pi)}
    path = write_chain("chain.txt", columns)
    weight = mevid.ingest(path).draw_weight[0]
    np.testing.assert_allclose(np.diff(np.log(weight)), np.diff(columns["log_weight"]), atol=1e-9)
    assert evidence(path, parameters="all")[0] == pytest.approx(-5, abs=0.03)
    with pytest.raises(mevid.MevidError, match="weigh the rows differently"):
        mevid.ingest(write_chain("both.txt", columns | {"weight": np.ones(2000)}))


def test_anesthetics_weights_are_named_in_a_line_of_their_own():
    rows = zip(range(2000), 1 + STEPS % 3, X1, LIKELIHOOD, strict=True)
    lines = [",,a,logL", "labels,,$a$,$L$", ",weights,,", *(",".join(map(str, r)) for r in rows)]
    Path("chain.csv").write_text("\n".join(lines) + "\n")
    runs = mevid.ingest("chain.csv")
    np.testing.assert_array_equal(runs.draw_weight[0], 1 + STEPS % 3)
    assert runs.parameter.values.tolist() == ["a"]


def test_a_density_of_zero_is_a_start_but_later_a_fault():
    def with_zero_at(row):
        likelihood = np.where(np.arange(2000) == row, -np.inf, LIKELIHOOD)
        return write_chain("chain.txt", COLUMNS | {"log.likelihood": likelihood})

    assert evidence(with_zero_at(0), parameters="all") == (pytest.approx(-5, abs=0.02), True)
    with pytest.raises(mevid.MevidError, match="line 1992 has a log density of -inf"):
        mevid.ingest(with_zero_at(1990))


def test_the_commas_in_beasts_vectors_separate_no_columns():
    vectors = ["{" + ",".join(["0.25"] * (3 + 7 * (row % 5))) + "}" for row in range(2000)]
    runs = mevid.ingest(write_chain("chain.log", {"state": STEPS, "times": vectors, **BEAST}))
    np.testing.assert_array_equal(runs.log_likelihood, [LIKELIHOOD])
