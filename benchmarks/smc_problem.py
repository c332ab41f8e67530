"""The real sequince on a Gaussian likelihood, deep inside a uniform prior."""

import numpy as np
from sequince import ParticleState, make_standard_bayesian_smc

WIDTH, BOX = 0.4, 5.0


def exact(axes=2):
    return -axes * np.log(2 * BOX)


def run(seed, particles, axes=2, resampling="multinomial", **options):
    def log_prior(x):
        return np.where(np.abs(x).max(axis=-1) <= BOX, exact(axes), -np.inf)

    def log_likelihood(x):
        return -np.square(x / WIDTH).sum(axis=-1) / 2 - axes * np.log(WIDTH * np.sqrt(2 * np.pi))

    sampler, _, metadata = make_standard_bayesian_smc(
        log_prior, log_likelihood, resampling=resampling, logging_frequency=0, **options
    )
    rng = np.random.default_rng(seed)
    start = ParticleState(particles=rng.uniform(-BOX, BOX, (particles, axes)))
    return sampler.run(start, rng=rng, metadata=metadata)
