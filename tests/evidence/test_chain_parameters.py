"""Which columns of a chain are used, for models whose evidence is known."""

import numpy as np
import pytest
from helpers import cli, cli_json, gaussian_chain, write_chain
from sampler_files import is_right
from scipy import stats

import mevid


def migration_model():
    """Gaussian priors over four logarithms, and an exponential one over a rate, as IMCoalHMM's."""
    rng, centres = np.random.default_rng(0), np.log([1e-3, 1e-3, 2e-3, 0.4])
    logs, rate = rng.normal(centres + 0.25, np.sqrt(0.5), (3000, 4)), rng.gamma(7, 25, 3000)
    prior = stats.norm.logpdf(logs, centres).sum(axis=1) + stats.expon.logpdf(rate, scale=250)
    exposure = 1 / 25 - 1 / 250
    likelihood = stats.norm.logpdf(centres + 0.5, logs).sum(axis=1)
    likelihood += stats.poisson.logpmf(6, exposure * rate)
    exact = 4 * stats.norm.logpdf(0.5, 0, np.sqrt(2)) + stats.nbinom.logpmf(6, 1, 25 / 250)
    samples = dict(zip("abcd", np.exp(logs.T), strict=True)) | {"rate": rate}
    return mevid.from_chain(likelihood, prior, samples), exact


def test_each_parameter_gets_the_scale_on_which_its_prior_is_normalised():
    runs, exact = migration_model()
    result = mevid.compute(runs)
    assert result.refined_parameters.item().split() == ["log:a", "log:b", "log:c", "log:d", "rate"]
    assert is_right(result, exact)
    assert not mevid.compute(runs, parameters="log:*").pooled_reliable
    assert not mevid.compute(runs, parameters="all").pooled_reliable
    assert is_right(mevid.compute(runs, parameters="log:?,rate"), exact)


def test_a_curved_parameter_with_a_prior_of_width_one_is_not_overlooked():
    x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    share = 0.5 + 0.3 * np.sin(3 * x) + 0.005 * noise
    likelihood = stats.norm.logpdf(noise) - np.log(0.005)
    runs = mevid.from_chain(likelihood, stats.norm.logpdf(x), {"x": x, "share": share})
    assert mevid.compute(runs).pooled_method == "harmonic_mean"


@pytest.mark.parametrize("parameters", ["all", "b,s", "b*,s", "b[?],s", "b[0],b,s", "*"])
def test_patterns_and_the_names_of_arrays(parameters):
    *x, prior, likelihood = gaussian_chain(axes=3).values()
    runs = mevid.from_chain(likelihood, prior, {"b": np.transpose(x[:2]), "s": x[2]})
    result = mevid.compute(runs, parameters=parameters)
    assert result.refined_parameters.item().split() == ["b[0]", "b[1]", "s"]
    with pytest.raises(mevid.MevidError, match=r"no column is named c\*"):
        mevid.compute(runs, parameters="c*")


def test_compare_takes_the_options_of_chains_for_all_models_or_for_one():
    for name, axes in {"small": 1, "large": 2}.items():
        *x, _, likelihood = gaussian_chain(axes=axes).items()
        write_chain(f"{name}.txt", dict(x) | {"total": likelihood[1]})
    shared = "compare small.txt large.txt --posterior-column total --normalised -V 20 -V large=400"
    for parameters in ("all", "x1,x2", "x1 --parameters large=x*"):
        models = cli_json(*shared.split(), "--parameters", *parameters.split())["models"]
        assert models[1]["log_bayes_factor"] == pytest.approx(-np.log(20), abs=0.03)
        assert all(model["reliable"] for model in models)
    for wrong, words in {"x3": "no model has a column", "tiny=x1": "no model is named"}.items():
        assert words in cli(*shared.split(), "--parameters", wrong, status=1).stderr


def test_imcoalhmms_scales_are_known_where_it_logs_only_the_posterior():
    runs, exact = migration_model()
    names = ["isolation.period", "migration.period", "theta", "rho", "migration"]
    columns = dict(zip(names, runs["sample"].values[0, :300].T, strict=True))
    columns["posterior"] = (runs.log_likelihood + runs.log_prior).values[0, :300]
    result = mevid.compute(mevid.ingest(write_chain("chain.txt", columns)), normalised=True)
    assert is_right(result, exact)
    assert not mevid.compute(result, parameters="log:*").pooled_reliable
