"""The evidence of chains against exact answers: exact draws, Metropolis, emcee and NUTS."""

from pathlib import Path

import numpy as np

from benchmarks import chain_problems
from benchmarks.chain_models import HELD_OUT_MODELS, MODELS
from benchmarks.chain_problems import (
    EXACT,
    HARD_POSTERIORS,
    HELD_OUT_POSTERIORS,
    LOG_VOLUME,
    OFFSET,
    POSTERIORS,
)
from mevid.evidence import computing
from mevid.evidence.options import Options
from mevid.evidence.posterior import integrate
from mevid.model.stacking import stack
from mevid.readers.chains.chain import Chain, chain_run
from mevid.readers.collection.merge import merge
from mevid.support.threads import Workers

DRAWS, SEEDS, SAMPLER_SEEDS = 20_000, range(1, 11), range(1, 6)
EXACT_CASES = POSTERIORS | HARD_POSTERIORS | HELD_OUT_POSTERIORS
SAMPLER_CASES = MODELS | HELD_OUT_MODELS


def _flat(chains):
    return chains.reshape(-1, chains.shape[-1])


def _settled(chains):
    """Rows in no order cannot show their burn-in, so a user must have discarded it."""
    return _flat(chains[:, chains.shape[1] // 4 :])


# From (chain, draw, parameter) to the tables that a user might hold.
ARRANGEMENTS = {
    "apart": lambda x, _: list(x),
    "interleaved": lambda x, _: [_flat(x.swapaxes(0, 1))],
    "concatenated": lambda x, _: [_flat(x)],
    "unequal": lambda x, _: [one[: len(one) // (1 + i % 3)] for i, one in enumerate(x)],
    "shuffled": lambda x, _: [np.random.default_rng(0).permutation(_settled(x))],
    "sorted": lambda x, p: [_settled(x)[np.argsort(p.log_density(_settled(x)))]],
}


def computed_runs(posterior, tables):
    names = [f"x{index + 1}" for index in range(tables[0].shape[1])]
    parts = [
        chain_run(
            Chain(x, posterior.log_density(x) + OFFSET, np.full(len(x), -LOG_VOLUME)),
            names,
            source_format="chain-arrays",
            source_path="",
            source_sha256="",
        )
        for x in tables
    ]
    runs = stack(parts).updated(run=[f"chain{index}" for index in range(len(tables))])
    return computing.compute(runs, Options(parameters=names), Workers())[0]


def bridged(posterior, runs):
    runs = integrate(runs, lambda x: posterior.log_density(x) + EXACT, None, 0, Workers())
    return computing.compute(runs, Options(), Workers())[0]


def outcome(runs):
    """The miss, the reported error, and whether the result is called reliable."""
    return runs["pooled_log_evidence"] - EXACT, runs["pooled_error"], runs["pooled_reliable"]
