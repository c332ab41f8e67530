"""What the real PyMC, NumPyro and ArviZ wrote, for a model whose evidence is known."""

import numpy as np
import pytest
import xarray as xr
from conjugate_model import COUNTS, Y, exact
from helpers import warnings_of
from sampler_files import SAMPLERS, is_right
from scipy import stats

import mevid

FULL = SAMPLERS / "pymc_four_parts.nc"
FREE = ["mu", "rate", "shift", "share[0]", "share[1]"]


def tree(path=FULL):
    with xr.open_datatree(path, engine="netcdf4") as opened:
        return opened.load()


def test_pymc_with_its_prior_and_likelihood_needs_no_option():
    result = mevid.compute(mevid.ingest(FULL))
    assert is_right(result, exact())
    assert result.refined_parameters.values[0].split() == FREE


def test_the_object_gives_what_its_file_gives():
    data = tree()
    data["posterior"] = data["posterior"].to_dataset().transpose("share_dim_0", "draw", "chain")
    # An InferenceData is a mapping of Datasets.
    for given in (data, {name: node.to_dataset() for name, node in data.children.items()}):
        runs = mevid.from_arviz(given, label="nuts")
        assert runs.run.values.tolist() == ["nuts-0", "nuts-1"]
        for name in ("sample", "log_likelihood", "log_prior", "sampled_parameters"):
            np.testing.assert_array_equal(runs[name], mevid.ingest(FULL)[name])


@pytest.mark.parametrize("name", ["pymc_two_parts.nc", "numpyro_two_parts.nc"])
def test_lp_is_over_the_unbounded_space_and_needs_the_users_word(name):
    runs = mevid.ingest(SAMPLERS / name)
    unvouched = mevid.compute(runs, parameters="mu,log:rate")
    assert not unvouched.pooled_reliable
    assert "keeps all constants" in warnings_of(unvouched)
    result = mevid.compute(unvouched, normalised=True)
    assert is_right(result, exact("mu", "rate"))
    assert "keeps all constants" not in warnings_of(result)
    with pytest.raises(mevid.MevidError, match=r"whether these have a bound: .*rate"):
        mevid.compute(runs, parameters="all", normalised=True)


def test_the_terms_of_the_observations_are_summed():
    runs = mevid.ingest(SAMPLERS / "numpyro_two_parts.nc")
    mu, rate = (runs["sample"].sel(parameter=[name]).values for name in ("mu", "rate"))
    terms = stats.norm.logpdf(Y, mu) + stats.poisson.logpmf(COUNTS, rate)
    np.testing.assert_allclose(runs.log_likelihood, terms.sum(axis=-1), rtol=1e-5)


def test_stan_through_arviz_is_used_on_the_models_own_scale():
    runs = mevid.ingest(SAMPLERS / "stan_four_parts.nc")
    assert not mevid.compute(runs, parameters=FREE).pooled_reliable
    assert is_right(mevid.compute(runs, parameters=FREE, normalised=True), exact())


@pytest.mark.parametrize(("group", "name"), [("log_prior", "mu"), ("log_likelihood", "z")])
def test_a_missing_term_is_noticed(group, name):
    data = tree()
    del data[group][name]
    with pytest.warns(mevid.MevidWarning, match="may lack a term"):
        runs = mevid.from_arviz(data)
    assert not mevid.compute(runs, normalised=True).pooled_reliable


@pytest.mark.parametrize("potential", [lambda mu: -(mu**2) / 1000, lambda mu: 0 * mu + np.log(2)])
@pytest.mark.filterwarnings("ignore:.*may lack a term")
def test_a_potential_is_noticed(potential):
    data = tree()
    data["sample_stats/lp"] = data["sample_stats/lp"] + potential(data["posterior/mu"])
    assert not mevid.compute(mevid.from_arviz(data)).pooled_reliable


def test_without_lp_nothing_shows_that_the_terms_are_all():
    data = tree()
    del data["sample_stats"]
    result = mevid.compute(mevid.from_arviz(data))
    assert not result.pooled_reliable
    assert is_right(mevid.compute(result, normalised=True), exact())


def test_a_discrete_parameter_has_no_density():
    data = tree()
    data["posterior/k"] = (data["posterior/mu"] > 1).astype(int)
    data["log_prior/k"] = 0 * data["posterior/mu"]
    result = mevid.compute(mevid.from_arviz(data), normalised=True)
    assert not result.pooled_reliable
    assert "discrete parameters (k)" in warnings_of(result)


def test_what_cannot_be_used_is_refused_with_its_cause():
    bare, cut, damaged = tree(), tree(), tree()
    del bare["sample_stats"], bare["log_likelihood"]
    cut["posterior"] = cut["posterior"].to_dataset().isel(draw=slice(100))
    damaged["log_likelihood/z"][0, 3] = np.nan
    causes = {
        "compute_log_likelihood": bare,
        "same draws from every group": cut,
        "z holds NaN": damaged,
        "InferenceData or a DataTree": bare["posterior"].to_dataset(),
    }
    for words, data in causes.items():
        with pytest.raises(mevid.MevidError, match=words):
            mevid.from_arviz(data)


def pymc_output(free, likelihood, log_jacobian=0.0, library="pymc", **derived):
    """`free` gives each variable's draws and its log prior, both on (chain, draw, ...)."""

    def group(variables):
        dims = {name: ("chain", "draw", f"{name}_dim")[: v.ndim] for name, v in variables.items()}
        variables = {name: (dims[name], values) for name, values in variables.items()}
        return xr.Dataset(variables, attrs={"inference_library": library})

    lp = likelihood + sum(prior for _, prior in free.values()) + log_jacobian
    return {
        "posterior": group({name: draws for name, (draws, _) in free.items()} | derived),
        "log_prior": group({name: prior for name, (_, prior) in free.items()}),
        "log_likelihood": group({"y": likelihood}),
        "sample_stats": group({"lp": lp}),
    }


def computed(data, **options):
    return mevid.compute(mevid.from_arviz(data), **options)


def test_the_potential_energy_that_pymc_stores_as_lp_is_negated():
    data = tree()
    potential = -data["sample_stats/lp"]
    kinetic = np.random.default_rng(0).chisquare(5, potential.shape) / 2
    data["sample_stats/lp"], data["sample_stats/energy"] = potential, potential + kinetic
    assert is_right(computed(data), exact())


def test_nutpies_name_for_lp():
    data = tree()
    data["sample_stats"] = data["sample_stats"].to_dataset().rename(lp="logp")
    data["posterior"].attrs["inference_library"] = "nutpie"
    assert is_right(computed(data), exact())


def test_a_vector_that_sums_to_zero_has_its_density_over_that_plane():
    # a ~ ZeroSumNormal(1), and each element is observed as 0 with a noise of 1.
    noise = np.random.default_rng(0).normal(0, np.sqrt(0.5), (2, 500, 4))
    a = noise - noise.mean(axis=-1, keepdims=True)
    likelihood = stats.norm.logpdf(a).sum(axis=-1)
    data = pymc_output({"a": (a, likelihood + np.log(2 * np.pi) / 2)}, likelihood)
    truth = stats.multivariate_normal(cov=2 * np.eye(4) - 1 / 4).logpdf(np.zeros(4))
    for parameters in ("auto", "a[0],a[1],a[2]"):
        assert is_right(computed(data, parameters=parameters), truth)


def test_other_ties_leave_the_scale_of_the_prior_in_doubt():
    x = np.random.default_rng(0).normal(size=(2, 500))
    free = {"pair": (np.stack([x, x], axis=-1), stats.norm.logpdf(x))}
    result = computed(pymc_output(free, 0 * x - 1), parameters="pair[0]")
    assert not result.pooled_reliable
    assert "determine others" in warnings_of(result)


@pytest.mark.parametrize("prior", ["Flat", "HalfFlat", "Uniform"])
def test_an_improper_prior_has_no_evidence_and_a_uniform_one_has(prior):
    p = np.random.default_rng(0).beta(4, 98, (2, 500))
    jacobian = {"Flat": 0, "HalfFlat": np.log(p), "Uniform": np.log(p * (1 - p))}[prior]
    result = computed(pymc_output({"p": (p, 0 * p)}, stats.binom.logpmf(3, 100, p), jacobian))
    assert is_right(result, -np.log(101)) == (prior == "Uniform")
    assert ("improper prior" in warnings_of(result)) == (prior != "Uniform")


def test_an_lkj_prior_is_not_taken_as_normalised():
    data = tree()
    data["posterior/rate_stds"] = data["posterior/rate_corr"] = data["posterior/rate"] ** 2
    result = computed(data)
    assert not result.pooled_reliable
    assert "LKJCholeskyCov" in warnings_of(result)


@pytest.mark.parametrize(("every", "is_reliable"), [(400, True), (2, False)])
def test_divergences_raise_the_error(every, is_reliable):
    data = tree()
    data["sample_stats/diverging"] = (data["sample_stats/lp"] < np.inf) & (
        data["sample_stats/draw"] % every == 0
    )
    with pytest.warns(mevid.MevidWarning, match="of its transitions diverged"):
        result = computed(data)
    assert result.pooled_error > computed(tree()).pooled_error
    assert result.pooled_reliable == is_reliable
    assert ("non-centred form" in warnings_of(result)) != is_reliable
