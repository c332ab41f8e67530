"""Files that the real emcee writes, for a model whose evidence is known."""

import hashlib

import emcee
import h5py
import numpy as np
import pytest
from helpers import cli, cli_json, warnings_of

import mevid

WALKERS, STEPS, VOLUME = 8, 1500, 400.0


def log_prob(x):
    """A normalised likelihood deep inside a flat prior, which is logged as 0."""
    return -np.square(x).sum(axis=1) / 2 - np.log(2 * np.pi)


def sampled(path, steps, name="mcmc"):
    backend = emcee.backends.HDFBackend(path, name)
    sampler = emcee.EnsembleSampler(WALKERS, 2, log_prob, vectorize=True, backend=backend)
    sampler.random_state = np.random.RandomState(1).get_state()
    if steps:
        sampler.run_mcmc(np.random.default_rng(1).normal(size=(WALKERS, 2)), steps)
    return backend


@pytest.fixture(scope="module")
def backend(tmp_path_factory):
    return sampled(tmp_path_factory.mktemp("emcee") / "chain.h5", STEPS)


def test_each_walker_is_a_run_with_emcees_own_numbers(backend):
    runs = mevid.ingest(backend.filename).transpose("draw", "run", ...)
    np.testing.assert_array_equal(runs["sample"], backend.get_chain())
    np.testing.assert_array_equal(runs.log_posterior, backend.get_log_prob())
    assert "log_likelihood" not in runs


def test_the_evidence_is_unreliable_until_the_user_vouches_for_the_constants(backend):
    unvouched = mevid.compute(mevid.ingest(backend.filename))
    assert "--normalised" in warnings_of(unvouched)
    assert not unvouched.reliable.any()
    result = mevid.compute(unvouched, volume=VOLUME, normalised=True)
    assert "--normalised" not in warnings_of(result)
    assert abs(result.pooled_log_evidence + np.log(VOLUME)) < 3 * result.pooled_error < 0.05
    with pytest.raises(mevid.MevidError, match="needs normalised=True"):
        mevid.compute(unvouched, volume=VOLUME)


def test_every_command_works(backend):
    cli("ingest", backend.filename)
    cli("compute", "runs.nc", "--normalised", "-V", VOLUME)
    assert cli_json("show", "runs.nc")["log_evidence"] == pytest.approx(-np.log(VOLUME), abs=0.05)
    assert "harmonic" not in cli("show", "runs.nc").stdout.partition("Trust")[0]
    cli("plot", "runs.nc")
    cli("export", "runs.nc", "-o", "table.csv")
    cli("verify", "runs.nc", "--sources")


def test_steps_that_were_planned_but_not_taken_are_left_out():
    backend = sampled("chain.h5", 20, name="my fit")
    backend.grow(100, None)
    runs = mevid.ingest("chain.h5")
    np.testing.assert_array_equal(runs.log_posterior.T, backend.get_log_prob())
    assert not mevid.compute(runs, normalised=True).pooled_reliable


def test_files_that_cannot_be_used_are_refused_with_their_cause():
    sampled("empty.h5", 0)
    for name in ("a", "b"):
        sampled("two.h5", 5, name)
    sampled("damaged.h5", 5)
    with h5py.File("damaged.h5", "a") as file:
        file["mcmc/log_prob"][2, 1] = np.nan
    causes = {"empty.h5": "not stored a step", "two.h5": r"several.*\(a, b\)", "damaged.h5": "NaN"}
    for path, words in causes.items():
        with pytest.raises(mevid.MevidError, match=words):
            mevid.ingest(path)


def with_blobs(blobs, dtype=None):
    def function(x):
        likelihood, prior = log_prob(x[np.newaxis])[0], -np.abs(x).sum()
        if x[0] > 1:
            return -np.inf, *blobs(np.nan, -np.inf)
        return likelihood + prior, *blobs(likelihood, prior)

    backend = emcee.backends.HDFBackend("blobs.h5")
    sampler = emcee.EnsembleSampler(WALKERS, 2, function, backend=backend, blobs_dtype=dtype)
    sampler.random_state = np.random.RandomState(1).get_state()
    sampler.run_mcmc(np.random.default_rng(1).normal(0, 0.8, (WALKERS, 2)), 20)
    return backend


@pytest.mark.parametrize(
    ("blobs", "dtype", "options"),
    [
        (lambda like, prior: (7, prior), [("mean", int), ("log_prior", float)], {}),
        (lambda like, prior: (b"text", like), [("note", "S4"), ("lnlike", float)], {}),
        (lambda like, prior: (0, [like - 1, 1]), [("a", float), ("log_lik", float, 2)], {}),
        (lambda like, prior: (prior,), None, {"prior_column": "blob"}),
    ],
)
def test_a_blob_gives_the_likelihood_and_the_prior_apart(blobs, dtype, options):
    backend = with_blobs(blobs, dtype)
    runs = mevid.ingest("blobs.h5", **options).transpose("draw", "run", ...)
    inside = backend.get_log_prob() > -np.inf
    points = backend.get_chain()[inside]
    np.testing.assert_allclose(runs.log_likelihood.values[inside], log_prob(points))
    np.testing.assert_allclose(runs.log_prior.values[inside], -np.abs(points).sum(axis=1))
    assert "--normalised" in warnings_of(mevid.compute(runs))


@pytest.mark.parametrize("blobs", [lambda like, prior: (prior,), lambda like, prior: (prior, like)])
def test_blobs_without_names_are_left_alone(blobs):
    backend = with_blobs(blobs)
    np.testing.assert_array_equal(mevid.ingest("blobs.h5").log_posterior.T, backend.get_log_prob())


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_digest_is_that_of_the_whole_file(backend, jobs):
    with open(backend.filename, "rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    assert set(mevid.ingest(backend.filename, jobs=jobs).source_sha256.values) == {digest}
