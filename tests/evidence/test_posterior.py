"""The evidence of chains, against exact answers."""

from pathlib import Path

import numpy as np
import pytest
from helpers import gaussian_chain, warnings_of, write_chain
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mevid
from benchmarks import chain_problems

COLUMNS = gaussian_chain()
X1, X2, PRIOR, LIKELIHOOD = COLUMNS.values()


def computed(paths, **options):
    return mevid.compute(mevid.ingest(paths), **options)


def test_parameters_are_refused_where_the_tree_is_hidden():
    logged = {"posterior": PRIOR + LIKELIHOOD, "likelihood": LIKELIHOOD, "prior": PRIOR, "x1": X1}
    path = write_chain("chain.log", {"state": np.arange(len(X1)), **logged})
    with pytest.raises(mevid.MevidError, match="leaves the tree out"):
        computed(path, parameters="x1")


def test_cobaya_needs_no_option_and_its_weights_count():
    states = chain_problems.metropolis(
        chain_problems.POSTERIORS["gauss3"], np.random.default_rng(0), 8000, 1
    )[0]
    first = np.flatnonzero(np.diff(states[:, 0], prepend=np.nan))
    x, weight = states[first].T, np.diff(first, append=len(states))
    chi2 = -2 * stats.norm.logpdf(x).sum(axis=0)
    columns = {
        "weight": weight,
        "minuslogpost": chi2 / 2 + 6,
        "a": x[0],
        "b": x[1],
        "c": x[2],
        "radius": np.hypot(x[0], x[1]),
        "total": x.sum(axis=0),
        "minuslogprior": 0 * chi2 + 6,
        "minuslogprior__0": 0 * chi2 + 6,
        "chi2": chi2,
        "chi2__data": chi2,
    }
    path = write_chain("chain.1.txt", columns, "    ", above="# ")
    Path("chain.updated.yaml").write_text("params: {a: &p {prior: [-9, 9]}, b: *p, c: *p}")
    result = computed(path)
    assert result.refined_parameters.item().split() == ["a", "b", "c"]
    assert result.pooled_log_evidence == pytest.approx(-6, abs=0.02)
    harmonic = -np.log(np.average(np.exp(chi2 / 2), weights=weight))
    assert computed(path, burn_in=0).log_evidence_harmonic.item() == pytest.approx(harmonic)


def lognormal_model(scale=1.0):
    """A Gaussian prior in log a and in b, and one Gaussian datum for each."""
    log_a, b = np.random.default_rng(1).normal([[-3], [1]], np.sqrt(0.5), (2, 3000))
    prior = stats.norm.logpdf(log_a, -4) + stats.norm.logpdf(b) + np.log(scale)
    likelihood = stats.norm.logpdf(-2, log_a) + stats.norm.logpdf(2, b)
    columns = {
        "a": np.exp(log_a),
        "b": b,
        "ab": np.exp(log_a) * b,
        "log.prior": prior,
        "log.likelihood": likelihood,
    }
    return columns, 2 * stats.norm.logpdf(2, 0, np.sqrt(2))


def test_a_normalised_gaussian_prior_is_recognised():
    columns, exact = lognormal_model()
    result = computed(write_chain("chain.txt", columns))
    assert result.refined_parameters.item().split() == ["log:a", "b"]
    assert result.pooled_log_evidence == pytest.approx(exact, abs=0.01)


def test_a_prior_that_is_not_normalised_or_not_complete_is_not_used():
    assert (
        computed(write_chain("scaled.txt", lognormal_model(1.1)[0])).pooled_method
        == "harmonic_mean"
    )
    columns, _ = lognormal_model()
    share = np.random.default_rng(2).beta(20, 30, 3000)
    columns |= {
        "share": share,
        "log.likelihood": columns["log.likelihood"] + stats.beta.logpdf(share, 20, 30),
    }
    assert computed(write_chain("more.txt", columns)).pooled_method == "harmonic_mean"


@given(st.lists(st.floats(-300, 300), min_size=3, max_size=30), st.integers(0, 2))
def test_harmonic_mean_follows_its_definition(values, burn_in):
    result = mevid.compute(mevid.from_chain(np.array(values) - 37_000), burn_in=burn_in)
    expected = -37_000 - np.log(np.mean(np.exp(-np.array(values[burn_in:]))))
    assert result.log_evidence_harmonic.item() == pytest.approx(expected, abs=1e-9)


def test_harmonic_mean_does_not_overflow():
    result = mevid.compute(mevid.from_chain([-5000.0, 0, 0, 0]), burn_in=0)
    assert result.log_evidence_harmonic.item() == pytest.approx(np.log(4) - 5000)


@pytest.mark.parametrize("name", chain_problems.POSTERIORS)
def test_gelfand_dey_on_independent_draws(name):
    posterior = chain_problems.POSTERIORS[name]
    result = chain_problems.computed(posterior, posterior.draw(np.random.default_rng(7), 20_000))
    assert abs(result.pooled_log_evidence - chain_problems.EXACT) < 3.5 * result.pooled_error < 0.02
    assert result.pooled_reliable


@pytest.mark.parametrize("name", ["funnel10", "shells5", "eggbox", "schools", "disc"])
def test_gelfand_dey_on_hard_shapes(name):
    posterior = chain_problems.HARD_POSTERIORS[name]
    result = chain_problems.computed(posterior, posterior.draw(np.random.default_rng(7), 5000))
    assert abs(result.pooled_log_evidence - chain_problems.EXACT) < 3.5 * result.pooled_error < 0.05
    assert (result.pooled_reliable, warnings_of(result)) == (True, "")


@pytest.mark.parametrize("name", ["gauss3", "skewed", "heavy_tails", "scales"])
def test_errors_hold_on_metropolis_chains(name):
    posterior = chain_problems.POSTERIORS[name]
    chains = chain_problems.metropolis(posterior, np.random.default_rng(7), 6000, 10)
    results = [chain_problems.computed(posterior, chain) for chain in chains]
    assert (
        sum(abs(r.pooled_log_evidence - chain_problems.EXACT) < 3 * r.pooled_error for r in results)
        >= 9
    )


def test_a_forgotten_parameter_is_unreliable_and_a_derived_one_refused():
    path = write_chain("chain.txt", COLUMNS | {"sum": X1 + X2})
    assert not computed(path, parameters="x1").pooled_reliable
    with pytest.raises(mevid.MevidError, match="independently"):
        computed(path, parameters="x1,x2,sum")
    with pytest.raises(mevid.MevidError, match="positive"):
        computed(path, parameters="x1,log:x2")


def test_burn_in_is_found_for_each_chain_or_given():
    late = COLUMNS | {"log.likelihood": LIKELIHOOD - np.maximum(300 - np.arange(2000), 0)}
    paths = [write_chain("late.txt", late), write_chain("prompt.txt", gaussian_chain(1, 1000))]
    found = computed(paths).burn_in.values
    assert 290 <= found[0] < 400
    assert found[1] < 100
    assert computed(paths, burn_in="25%").burn_in.values.tolist() == [500, 250]
    assert "not settled" in warnings_of(computed(paths, burn_in=0))
    for bad in (1000, -1, "100%", 0.1):
        with pytest.raises(mevid.MevidError, match=r"burn.in"):
            computed(paths, burn_in=bad)


def test_chains_that_drift_or_disagree_are_unreliable():
    drifting = COLUMNS | {"log.likelihood": LIKELIHOOD + np.linspace(0, 20, 2000)}
    assert "not settled" in warnings_of(
        computed(write_chain("drift.txt", drifting), parameters="x1,x2")
    )
    elsewhere = gaussian_chain(1)
    elsewhere["x1"] += 10
    paths = [write_chain("here.txt", COLUMNS), write_chain("there.txt", elsewhere)]
    result = computed(paths, parameters="x1,x2")
    assert result.reliable.all()
    assert not result.pooled_reliable


@pytest.mark.parametrize("parameters", ["a,b", "log:a,b,ab", "log:a,b,k"])
def test_parameters_that_the_log_contradicts_are_unreliable(parameters):
    columns, _ = lognormal_model()
    columns |= {
        "ab": np.log(columns["a"]) * columns["b"],
        "k": np.random.default_rng(0).integers(2, size=3000),
    }
    assert not computed(write_chain("chain.txt", columns), parameters=parameters).pooled_reliable
