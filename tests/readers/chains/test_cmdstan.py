"""What the real CmdStan wrote, for a model whose evidence is known."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conjugate_model import exact
from helpers import autoregressive, gaussian_chain, warnings_of, write_chain
from sampler_files import SAMPLERS, is_right
from scipy import stats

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


def write_draws(path, columns, variances):
    write_chain(path, columns, ",", "# model = mine\n# engaged = 1\n")
    header = ",".join(columns) + "\n"
    metric = f"# Diagonal elements of inverse mass matrix:\n# {', '.join(map(str, variances))}\n"
    Path(path).write_text(Path(path).read_text().replace(header, header + metric))
    return path


def test_parameters_without_bounds_need_not_be_listed():
    x1, x2, prior, likelihood = gaussian_chain().values()
    columns = {"lp__": prior + likelihood, "a": 20 + x1, "b": x2, "derived": x1 * x2}
    assert is_right(computed(write_draws("draws.csv", columns, [1.1, 0.9]), normalised=True), -5)


def test_an_array_of_simplexes_after_a_warm_up_too_short_to_adapt():
    counts, rng = np.array([[3, 0, 1], [2, 2, 5]]), np.random.default_rng(0)
    p = np.stack([rng.dirichlet(2 + row, 1000) for row in counts], axis=1)
    prior = sum(stats.dirichlet.logpdf(p[:, k].T, [2] * 3) for k in (0, 1))
    likelihood = (counts * np.log(p)).sum(axis=(1, 2))
    columns = {"lp__": prior + likelihood + np.log(p).sum(axis=(1, 2))}
    # Stan's first index varies fastest.
    columns |= {f"p.{k + 1}.{j + 1}": p[:, k, j] for j in range(3) for k in (0, 1)}
    path = write_draws("draws.csv", columns | {"lprior": prior, "log_lik": likelihood}, [1] * 4)
    centre = np.full(3, 1 / 3)
    truth = sum(
        row @ np.log(centre) + stats.dirichlet.logpdf(centre, [2] * 3) - posterior.logpdf(centre)
        for row, posterior in ((row, stats.dirichlet(2 + row)) for row in counts)
    )
    assert is_right(computed(path, normalised=True), truth)


def test_a_stuck_chain_in_a_file_of_its_own_is_not_left_out():
    chains = np.random.default_rng(0).normal(size=(4, 500))
    chains[3] = 3
    for number, x in enumerate(chains):
        half = stats.norm.logpdf(x) / 2
        columns = {"lp__": 2 * half, "x": x, "lprior": half, "log_lik": half}
        write_draws(f"draws_{number}.csv", columns, [0.9])
    result = computed(sorted(Path().glob("*.csv")), normalised=True)
    assert not result.pooled_reliable
    assert "Far from the rest: draws_3" in warnings_of(result)


def test_the_error_covers_the_part_that_divergences_kept_a_chain_from():
    x = autoregressive(np.random.default_rng(0), (1, 5000), 0.9)[0]
    # The chain turns back from a tail that holds a tenth of the mass.
    is_reached = x > stats.norm.ppf(0.1)
    has_diverged = np.append(~is_reached[1:], False)[is_reached]
    x = x[is_reached]
    columns = {"lp__": stats.norm.logpdf(x), "divergent__": 1 * has_diverged, "x": x}
    with pytest.warns(mevid.MevidWarning, match="of its transitions diverged"):
        result = computed(write_draws("draws.csv", columns, [1]), parameters="x", normalised=True)
    assert result.pooled_log_evidence == pytest.approx(np.log(0.9), abs=0.03)
    assert abs(result.pooled_log_evidence) < 2 * result.pooled_error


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


def test_a_prior_that_lacks_a_constant_is_named_whatever_the_user_promises():
    x = np.random.default_rng(0).normal(size=500)
    half = stats.norm.logpdf(x) / 2
    write_draws("draws.csv", {"lp__": 2 * half - 5, "x": x, "lprior": half, "log_lik": half}, [1])
    with pytest.warns(mevid.MevidWarning, match="by a constant"):
        assert "by a constant" in warnings_of(computed("draws.csv", normalised=True))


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
