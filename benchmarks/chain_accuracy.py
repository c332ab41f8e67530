"""The evidence of chains against exact answers: exact draws, Metropolis, emcee and NUTS."""

from pathlib import Path

import numpy as np

from benchmarks import chain_problems
from benchmarks.chain_models import HELD_OUT_MODELS, MODELS
from benchmarks.chain_problems import (
    EXACT,
    HARD_POSTERIORS,
    HELD_OUT_POSTERIORS,
    POSTERIORS,
    as_runs,
)
from mevid.evidence import computing
from mevid.evidence.options import Options
from mevid.evidence.posterior import integrate
from mevid.evidence.request import Request
from mevid.support.threads import Workers

DRAWS, SEEDS, METROPOLIS_CHAINS = 20_000, range(1, 6), 20
# Bridge sampling and the other arrangements take only the first seeds, for the sake of time.
FEWER_SEEDS = 3
EXACT_CASES = POSTERIORS | HARD_POSTERIORS | HELD_OUT_POSTERIORS
SAMPLER_CASES = MODELS | HELD_OUT_MODELS
HEADINGS = "true error|reported|called reliable|reliable within 3"


def _flat(chains):
    return chains.reshape(-1, chains.shape[-1])


def _settled(chains):
    """Rows in no order cannot show their burn-in, so a user must have discarded it."""
    return _flat(chains[:, chains.shape[1] // 4 :])


# From (chain, draw, parameter) and their posterior to the tables that a user might hold.
ARRANGEMENTS = {
    "apart": lambda x, _: list(x),
    "interleaved": lambda x, _: [_flat(x.swapaxes(0, 1))],
    "concatenated": lambda x, _: [_flat(x)],
    "unequal": lambda x, _: [one[: len(one) // (1 + i % 3)] for i, one in enumerate(x)],
    "shuffled": lambda x, _: [np.random.default_rng(0).permutation(_settled(x))],
    "sorted": lambda x, p: [_settled(x)[np.argsort(p.log_density(_settled(x)))]],
}


def computed_runs(posterior, tables):
    runs = as_runs(posterior.log_density, tables)
    return computing.compute(runs, Options(parameters=runs["parameter"]), Workers())[0]


def bridged(posterior, runs, seed=0):
    """With the default number of evaluations."""
    request = Request(lambda x: posterior.log_density(x) + EXACT, "the density", None, seed)
    runs = integrate(runs, request, Workers())
    return computing.compute(runs, Options(), Workers())[0]


def outcome(runs):
    """The miss, the reported error, and whether the result is called reliable."""
    return runs["pooled_log_evidence"] - EXACT, runs["pooled_error"], runs["pooled_reliable"]


def _tally(results):
    """The cells of HEADINGS. The errors count unreliable results too."""
    miss, error, reliable = np.transpose([outcome(runs) for runs in results])
    within = (np.abs(miss) < 3 * error)[reliable > 0]
    errors = np.sqrt(np.nanmean(np.square([miss, error]), axis=1))
    return [*errors, f"{len(within)}/{len(miss)}", f"{within.sum()}/{len(within)}"]


def _label(name):
    return ["held out" if name in HELD_OUT_POSTERIORS | HELD_OUT_MODELS else "tuned", f"`{name}`"]


def _with_bridge(name, posterior, samples):
    results = [computed_runs(posterior, tables) for tables in samples]
    bridges = [bridged(posterior, runs, seed) for seed, runs in enumerate(results[:FEWER_SEEDS])]
    return [*_label(name), *_tally(results), *_tally(bridges)]


def exact_row(_, name):
    posterior = EXACT_CASES[name]
    samples = ([posterior.draw(np.random.default_rng(seed), DRAWS)] for seed in SEEDS)
    return _with_bridge(name, posterior, samples)


# A random walk cannot cross between the two modes.
METROPOLIS_CASES = [name for name in POSTERIORS if name != "two_modes"]


def metropolis_row(_, name):
    posterior, rng = POSTERIORS[name], np.random.default_rng(1)
    chains = chain_problems.metropolis(posterior, rng, DRAWS, METROPOLIS_CHAINS)
    return [f"`{name}`", *_tally([computed_runs(posterior, [chain]) for chain in chains])]


def _sampled(root, name):
    """The posterior, and for each seed the sampler's (chain, draw, parameter)."""
    make, sampler, options = SAMPLER_CASES[name]
    posterior, paths = make(), {seed: Path(root, f"{name}{seed}.npy") for seed in SEEDS}
    for seed, path in paths.items():
        if not path.exists():
            np.save(path, sampler(posterior, seed, **options))
    return posterior, [np.load(path) for path in paths.values()]


def sampler_row(root, name):
    posterior, samples = _sampled(root, name)
    return _with_bridge(name, posterior, map(list, samples))


def arrangement_row(root, name):
    """For each arrangement but the first: the true error, and reliable within 3 of reliable."""
    posterior, samples = _sampled(root, name)
    samples = samples[:FEWER_SEEDS]
    tallies = (
        _tally([computed_runs(posterior, arrange(chains, posterior)) for chains in samples])
        for arrange in list(ARRANGEMENTS.values())[1:]
    )
    return [*_label(name), *(f"{error:.2g} ({within})" for error, _, _, within in tallies)]


TABLES = {
    "chains": (exact_row, EXACT_CASES, f"half|posterior|{HEADINGS}|bridge: {HEADINGS}"),
    "metropolis": (metropolis_row, METROPOLIS_CASES, f"posterior|{HEADINGS}"),
    "samplers": (sampler_row, SAMPLER_CASES, f"half|model|{HEADINGS}|bridge: {HEADINGS}"),
    "arrangements": (
        arrangement_row,
        SAMPLER_CASES,
        "|".join(["half", "model", *list(ARRANGEMENTS)[1:]]),
    ),
}
