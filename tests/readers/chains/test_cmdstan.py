"""What the real CmdStan wrote, for a model whose evidence is known."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conjugate_model import exact
from helpers import gaussian_chain, warnings_of, write_chain
from sampler_files import SAMPLERS, is_right

import mevid

TWO_PARTS = sorted(SAMPLERS.glob("stan_two_parts_?.csv"))
FOUR_PARTS = SAMPLERS / "stan_four_parts.csv"


def computed(paths, **options):
    return mevid.compute(mevid.ingest(paths), **options)


@pytest.mark.parametrize("path", [FOUR_PARTS, SAMPLERS / "stan_diagnostic.csv"])
def test_a_file_that_shows_its_space_needs_only_the_word_on_constants(path):
    unvouched = computed(path)
    assert not unvouched.pooled_reliable
    assert "target +=" in warnings_of(unvouched)
    result = mevid.compute(unvouched, normalised=True)
    assert is_right(result, exact())
    assert result.refined_parameters.item().split() == ["mu", "rate", "shift", "share.1", "share.2"]
    assert "target +=" not in warnings_of(result)


def test_the_warm_up_is_left_out_and_the_terms_are_summed():
    own = pd.read_csv(TWO_PARTS[1], comment="#")
    np.testing.assert_allclose(mevid.ingest(TWO_PARTS[1]).log_posterior[0], own.lp__[-200:])
    own = pd.read_csv(FOUR_PARTS, comment="#").filter(like="log_lik").sum(axis=1)
    np.testing.assert_allclose(mevid.ingest(FOUR_PARTS).log_likelihood[0], own)


@pytest.mark.parametrize("path", TWO_PARTS)
def test_the_mass_matrix_suggests_the_scales_and_checks_them(path):
    unnamed = computed(path, normalised=True)
    assert not unnamed.pooled_reliable
    assert "suggests mu,log:rate;" in warnings_of(unnamed)
    assert is_right(mevid.compute(unnamed, parameters="mu,log:rate"), exact("mu", "rate"))
    for wrong in ("mu,rate", "log:rate", "mu,log:rate,forecast"):
        assert not mevid.compute(unnamed, parameters=wrong).pooled_reliable


def test_parameters_without_bounds_need_not_be_listed():
    x1, x2, prior, likelihood = gaussian_chain().values()
    columns = {"lp__": prior + likelihood, "a": 20 + x1, "b": x2, "derived": x1 * x2}
    settings = "# model = mine\n# engaged = 1\n"
    path = Path(write_chain("draws.csv", columns, ",", settings))
    metric = "# Diagonal elements of inverse mass matrix:\n# 1.1, 0.9\n"
    path.write_text(path.read_text().replace("derived\n", f"derived\n{metric}"))
    assert is_right(computed(path, normalised=True), -5)


def test_a_table_of_several_chains_from_r_or_python():
    tables = [pd.read_csv(path, comment="#")[-200:] for path in TWO_PARTS]
    joined = pd.concat(table.assign(chain__=n, iter__=range(200)) for n, table in enumerate(tables))
    joined.to_csv("draws.csv")
    runs = mevid.ingest("draws.csv")
    np.testing.assert_allclose(runs.log_posterior, [table.lp__ for table in tables])
    assert runs.parameter.values.tolist() == ["mu", "rate", "forecast"]


def test_a_log_posterior_of_the_users_own_is_over_the_columns():
    table = pd.read_csv(TWO_PARTS[0], comment="#")
    table.assign(joint=table.lp__ - np.log(table.rate)).to_csv("draws.csv", index=False)
    runs = mevid.ingest("draws.csv", posterior_column="joint")
    assert runs.density_space == ""
    assert is_right(mevid.compute(runs, parameters="mu,rate", normalised=True), exact("mu", "rate"))


def test_a_prior_that_lacks_a_term_is_not_used():
    table = pd.read_csv(FOUR_PARTS, comment="#")
    table.assign(lprior=table.lprior + table.mu**2 / 8).to_csv("draws.csv", index=False)
    with pytest.warns(mevid.MevidWarning, match="may lack a term"):
        assert not computed("draws.csv", normalised=True).pooled_reliable


def test_the_mass_matrix_is_not_used_once_the_columns_have_been_moved():
    lines = FOUR_PARTS.read_text().splitlines()
    moved = [line if line[0] == "#" else ",".join(line.upper().split(",")[::-1]) for line in lines]
    Path("moved.csv").write_text("\n".join(moved) + "\n")
    runs = mevid.ingest("moved.csv")
    assert runs.sampled_parameters == ""
    result = mevid.compute(runs, parameters="MU,RATE,SHIFT,SHARE.1,SHARE.2", normalised=True)
    assert is_right(result, exact())


@pytest.mark.parametrize("method", ["optimize", "variational", "pathfinder", "laplace"])
def test_other_methods_are_refused(method):
    Path("out.csv").write_text(
        re.sub("method = sample", f"method = {method}", FOUR_PARTS.read_text())
    )
    with pytest.raises(mevid.MevidError, match=f"method {method}, which draws no sample"):
        mevid.ingest("out.csv")
