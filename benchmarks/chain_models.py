"""Statistical models whose evidence is known, and real samplers to run on them.

As in chain_problems, each density is the normalised posterior. `draw` gives rough draws only, which
serve as the samplers' starts. The estimators were never tuned on HELD_OUT_MODELS.
"""

from itertools import product

import numpy as np
from scipy import optimize, special

from benchmarks.chain_problems import Posterior, banded, eight_schools, log_normal


def _design(rng, rows, columns, correlation):
    covariates = rng.multivariate_normal(
        np.zeros(columns - 1), banded(columns - 1, correlation), rows
    )
    return np.column_stack([np.ones(rows), covariates])


def generalised_linear(log_likelihood, simulate, rows, truth, nodes):
    """With priors Normal(0, 10). The evidence is a Gauss-Hermite sum about the peak."""
    rng, dimension = np.random.default_rng(rows), len(truth)
    design = _design(rng, rows, dimension, 0.4)
    y = simulate(rng, design @ truth)

    def log_joint(x):
        return log_likelihood(y, x @ design.T).sum(1) + log_normal(x, 0, 10).sum(1)

    peak = optimize.minimize(lambda x: -log_joint(x[None])[0], truth).x
    steps = 1e-3 * np.eye(dimension)
    corners = [[(a + b, a - b, b - a, -a - b) for a in steps] for b in steps]
    values = log_joint(peak + np.reshape(corners, (-1, dimension))).reshape(dimension, -1, 4)
    factor = np.linalg.cholesky(np.linalg.inv(values @ [-1, 1, 1, -1] / 4e-6))
    abscissae, weights = (
        np.array(list(product(one, repeat=dimension))) for one in special.roots_hermitenorm(nodes)
    )
    terms = [log_joint(peak + some @ factor.T) for some in np.array_split(abscissae, 20)]
    terms = np.concatenate(terms) + (np.log(weights) + abscissae**2 / 2).sum(1)
    log_evidence = special.logsumexp(terms) + np.log(np.diag(factor)).sum()
    return Posterior(
        lambda rng, n: peak + 3 * rng.standard_normal((n, dimension)) @ factor.T,
        lambda x: log_joint(x) - log_evidence,
    )


def linear(rows, columns, correlation=0.0, noise=1.0, log_scale=False):
    """A regression with the conjugate prior. The last parameter is the precision, or its log."""
    rng = np.random.default_rng(rows)
    design = _design(rng, rows, columns, correlation) if columns > 1 else np.ones((rows, 1))
    y = design @ rng.normal(0, noise, columns) + rng.normal(0, noise, rows)
    information = design.T @ design + 0.1 * np.eye(columns)
    centre, factor = np.linalg.solve(information, design.T @ y), np.linalg.cholesky(information)
    shape, rate = 3 + rows / 2, 2 * noise**2 + (y @ y - centre @ information @ centre) / 2
    constant = np.log(np.diag(factor)).sum() + shape * np.log(rate) - special.gammaln(shape)

    def draw(rng, n):
        precision = rng.gamma(shape, 1 / rate, (n, 1))
        slopes = 3 * rng.standard_normal((n, columns)) @ np.linalg.inv(factor) / np.sqrt(precision)
        return np.hstack([centre + slopes, np.log(precision) if log_scale else precision])

    def log_density(x):
        precision = np.exp(x[:, -1]) if log_scale else np.abs(x[:, -1])
        slopes = log_normal((x[:, :-1] - centre) @ factor, 0, precision[:, None] ** -0.5).sum(1)
        density = slopes + (shape - 1 + log_scale) * np.log(precision) - rate * precision + constant
        return np.where(log_scale | (x[:, -1] > 0), density, -np.inf)

    return Posterior(draw, log_density)


def three_means():
    """A mixture of three Gaussians with unknown means, which has six modes."""
    truth = np.array([-2.0, 0, 2])
    y = np.random.default_rng(3).normal(np.repeat(truth, 10))

    def log_joint(x):
        each = np.exp(log_normal(y[:, None], x[:, None])).mean(2)
        return np.log(each + 1e-300).sum(1) + log_normal(x, 0, 5).sum(1)

    axis = np.arange(-12, 12, 0.3)
    grid = np.array_split(np.array(list(product(axis, repeat=3))), 50)
    log_evidence = special.logsumexp(np.concatenate(list(map(log_joint, grid)))) + 3 * np.log(0.3)
    return Posterior(lambda rng, n: rng.normal(0, 3, (n, 3)), lambda x: log_joint(x) - log_evidence)


def _logistic():
    return generalised_linear(
        lambda y, z: y * z - np.logaddexp(0, z),
        lambda rng, z: rng.random(len(z)) < special.expit(z),
        532,
        np.array([-1.0, 0.6, 1.1, 0.6, 0.5]),
        7,
    )


def _probit():
    return generalised_linear(
        lambda y, z: special.log_ndtr(y * z),
        lambda rng, z: np.sign(rng.normal(z)),
        60,
        np.array([0.3, 1.0, -0.7, 0.2]),
        15,
    )


def _poisson():
    return generalised_linear(
        lambda y, z: y * z - np.exp(z) - special.gammaln(y + 1),
        lambda rng, z: rng.poisson(np.exp(z)),
        25,
        np.array([0.2, 0.7, -0.4]),
        25,
    )


def with_emcee(posterior, seed, walkers=32, steps=4000):
    """(chain, draw, parameter), with the start-up."""
    import emcee

    starts = posterior.draw(np.random.default_rng(seed), walkers)
    sampler = emcee.EnsembleSampler(*starts.shape, posterior.log_density, vectorize=True)
    sampler.run_mcmc(
        emcee.State(starts, random_state=np.random.RandomState(seed).get_state()), steps
    )
    return sampler.get_chain().swapaxes(0, 1)


def with_nuts(posterior, seed, chains=4, draws=1000):
    """(chain, draw, parameter), after warm-up, by mici's multinomial NUTS."""
    import mici

    rng = np.random.default_rng(seed)
    starts = posterior.draw(rng, chains)
    steps = 1e-5 * np.vstack([np.zeros(starts.shape[1]), np.eye(starts.shape[1])])

    def gradient_and_value(x):
        # An inexact gradient can lower the acceptance, but leaves the target as it is.
        values = -posterior.log_density(x + steps)
        return (values[1:] - values[0]) / 1e-5, values[0]

    adapters = (
        mici.adapters.DualAveragingStepSizeAdapter(0.9),
        mici.adapters.OnlineVarianceMetricAdapter(),
    )
    result = mici.sample_hmc_chains(
        300,
        draws,
        list(starts),
        lambda x: -posterior.log_density(x[None])[0],
        seed=rng,
        grad_neg_log_dens=gradient_and_value,
        adapters=adapters,
        display_progress=False,
    )
    return np.array(result.traces["pos"])


# Each is a function that makes the posterior, a sampler, and the sampler's options.
MODELS = {
    "pima_like": (_logistic, with_emcee, {}),
    "radiata_like": (lambda: linear(42, 2, noise=300), with_emcee, {}),
    "normal": (lambda: linear(20, 1), with_emcee, {}),
    "three_means": (three_means, with_emcee, {}),
    "schools_nuts": (lambda: eight_schools(log_scale=True), with_nuts, {"draws": 5000}),
    "regression80": (lambda: linear(200, 79, log_scale=True), with_nuts, {}),
}
HELD_OUT_MODELS = {
    "probit": (_probit, with_emcee, {}),
    "poisson": (_poisson, with_emcee, {"walkers": 100, "steps": 1000}),
    "regression12": (lambda: linear(30, 11, 0.8), with_emcee, {"steps": 8000}),
    "probit_nuts": (_probit, with_nuts, {}),
    "regression30": (lambda: linear(50, 29, 0.6, log_scale=True), with_nuts, {}),
}
