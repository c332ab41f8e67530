"""Pooling chains, and checking that they sample one posterior."""

import numpy as np

from mevid.estimators.chains import autocorrelation, pooling
from mevid.estimators.common.logspace import logsumexp
from mevid.evidence.posterior.draws import LOG_PREFIX, Draws
from mevid.evidence.result import Result, in_any_run, judge_pooled, noise_part
from mevid.model.findings import GRAVE_BITS, Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method

# From Gelman et al., Bayesian Data Analysis (3rd edition, section 11.5).
_LARGEST_R_HAT = 1.1


def pool(runs: Runs, beta: float | None) -> Result:
    """Gelfand-Dey is unbiased in 1/Z, so that is the scale on which chains are averaged."""
    chains = [
        Draws.of(runs, run, slice(length)).after(runs["burn_in"][run])
        for run, length in enumerate(runs.row_counts())
    ]
    methods, bias, findings = runs["refined_method"], runs["refined_bias"], runs["findings"]
    noise = noise_part(runs["log_evidence_refined_error"], bias)
    pooled = pooling.pool(runs["log_evidence_refined"], noise, bias, methods.astype(int), power=-1)
    harmonic = _harmonic_mean_of_all(runs, chains)
    if (methods == Method.HARMONIC_MEAN).all():
        pooled = pooled._replace(value=harmonic)
    method, found = judge_pooled(pooled, methods, findings)
    # One chain that is not a sample of the posterior puts the others in doubt too.
    found |= in_any_run(findings[pooled.shares > 0]) & GRAVE_BITS
    found |= in_any_run(findings) & Finding.UNSETTLED
    found |= Finding.CHAINS_DISAGREE * _disagree(runs, chains)
    return Result(runs, pooled, method, found, findings, harmonic_mean=harmonic)


def _harmonic_mean_of_all(runs: Runs, chains: list[Draws]) -> float:
    """-log of the mean of 1/likelihood over the draws of all chains."""
    weights = np.array([chain.weight.sum() for chain in chains])
    return -float(logsumexp(np.log(weights / weights.sum()) - runs["log_evidence_harmonic"]))


def _disagree(runs: Runs, chains: list[Draws]) -> bool:
    """By R-hat, on the likelihood and on the parameters in use."""
    if len(runs) < 2:
        return False
    used = {
        name.removeprefix(LOG_PREFIX)
        for names in runs["refined_parameters"]
        for name in names.split("\n")
    }
    columns = [index for index, name in enumerate(chains[0].names) if name in used]
    traces = [[chain.traces[0] for chain in chains]]
    traces += [[chain.sample[:, index] for chain in chains] for index in columns]
    weights = [chain.weight for chain in chains]
    return any(autocorrelation.rank_r_hat(trace, weights) > _LARGEST_R_HAT for trace in traces)
