"""The evidence of MCMC chains: Gelfand-Dey where it is possible, else the harmonic mean."""

import re
from typing import Any

import numpy as np

from mevid.estimators.chains import autocorrelation, burn_in, gelfand_dey, harmonic_mean
from mevid.estimators.common import pooling
from mevid.estimators.common.logspace import logsumexp
from mevid.evidence.posterior import chain_parameters
from mevid.evidence.posterior.chain_parameters import Draws
from mevid.evidence.result import Result, flags, is_repeat, judge_pooled
from mevid.model.findings import GRAVE_BITS, Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers, one_blas_thread

_FEWEST_ROWS = 40
_FEWEST_EFFECTIVE = 40
_LARGEST_R_HAT = 1.1


def estimate_each_run(runs: Runs, workers: Workers) -> Runs:
    lengths = runs.lengths("draw")
    with one_blas_thread():
        rows = list(workers.map(lambda run: _one(runs, run, lengths[run]), range(len(runs))))
    return runs.updated(**{name: [row[name] for row in rows] for name in rows[0]})


def _one(runs: Runs, run: int, length: int) -> dict[str, Any]:
    discarded = _burn_in(runs, run, length)
    draws = after_burn_in(runs, run, discarded, length)
    harmonic = harmonic_mean.log_evidence(draws.log_likelihood, draws.weight)
    named = [name for name in runs["parameters_option"].item().split("\n") if name]
    parameters = chain_parameters.choose(draws, named)
    traces = (draws.log_likelihood, draws.log_likelihood + np.nan_to_num(draws.log_prior))
    is_unsettled = any(burn_in.is_unsettled(trace, draws.weight) for trace in traces)
    effective = autocorrelation.effective_size(draws.log_likelihood, draws.weight)
    refined = _gelfand_dey(draws, parameters, bool(named))
    if refined:
        effective = min(effective, refined.effective) if np.ptp(traces[0]) else refined.effective
    has_branches = any(re.match(r"(bl|br_?lens?|branch_?lengths?)\[", name) for name in draws.names)
    findings = {
        Finding.UNSETTLED: is_unsettled,
        Finding.HARMONIC_MEAN: refined is None,
        Finding.FEW_DRAWS: effective < _FEWEST_EFFECTIVE,
        Finding.HEAVY_TAIL: bool(refined and refined.is_dominated),
        Finding.WRONG_PARAMETERS: bool(
            refined and named and chain_parameters.contradicts(draws, named)
        ),
        Finding.TREE_LEFT_OUT: bool(refined and has_branches),
    }
    return {
        "burn_in": discarded,
        "effective_draws": effective,
        "log_evidence_harmonic": harmonic,
        "log_evidence_refined": refined.log_evidence if refined else harmonic,
        "log_evidence_refined_error": np.hypot(refined.noise, refined.bias) if refined else np.nan,
        "refined_bias": refined.bias if refined else np.nan,
        "refined_method": Method.GELFAND_DEY if refined else Method.HARMONIC_MEAN,
        "refined_parameters": "\n".join(parameters) if refined else "",
        "findings": flags(findings),
    }


def _burn_in(runs: Runs, run: int, length: int) -> int:
    option = runs["burn_in_option"].item()
    if not option:
        likelihood, prior = runs["log_likelihood"][run, :length], runs["log_prior"][run, :length]
        return max(
            burn_in.mser(likelihood), burn_in.mser(likelihood + np.where(np.isnan(prior), 0, prior))
        )
    rows = int(length * float(option[:-1]) / 100) if option.endswith("%") else int(option)
    if rows >= length:
        raise MevidError(
            f"{runs['run'][run]}: a burn-in of {option} leaves none of its {length} rows."
        )
    return rows


def after_burn_in(runs: Runs, run: int, discarded: int, length: int) -> Draws:
    weight = np.nan_to_num(runs["draw_weight"][run, discarded:length], nan=1.0)
    if not weight.any():
        raise MevidError(f"{runs['run'][run]}: every row after the burn-in has weight 0.")
    kept = slice(None) if weight.all() else weight > 0
    likelihood, prior, sample = (
        runs[name][run, discarded:length][kept]
        for name in ("log_likelihood", "log_prior", "sample")
    )
    label, format_ = runs["run"][run], runs["source_format"][run]
    return Draws(
        label, format_, likelihood, prior, weight[kept], sample, runs["parameter"].tolist()
    )


def _gelfand_dey(
    draws: Draws, parameters: list[str], is_asked_for: bool
) -> gelfand_dey.Result | None:
    points = draws.points(parameters)
    if not parameters or len(points) < max(_FEWEST_ROWS, 6 * len(parameters)):
        return None
    try:
        result = gelfand_dey.estimate(points, draws.log_likelihood + draws.log_prior, draws.weight)
    except np.linalg.LinAlgError:
        # A chain that hardly moves looks flat too, and is reported for its few draws.
        moves = np.diff(points, axis=0).any(axis=1)
        if not is_asked_for or min(map(np.sum, np.array_split(moves, 2))) < 5 * len(parameters):
            return None
        raise MevidError(
            f"{draws.label}: the parameters do not vary independently. Leave fixed and derived "
            "columns out of --parameters."
        ) from None
    return result if np.isfinite(result.log_evidence) else None


def pool(runs: Runs) -> Result:
    repeated, methods = is_repeat(runs), runs["refined_method"]
    value, error, bias = (
        runs[name]
        for name in ("log_evidence_refined", "log_evidence_refined_error", "refined_bias")
    )
    noise = np.sqrt(error**2 - bias**2)
    pooled = pooling.pool(
        np.where(repeated, np.nan, value), noise, bias, methods.astype(int), power=-1
    )
    if (methods == Method.HARMONIC_MEAN).all():
        pooled = pooled._replace(value=pooled_harmonic(runs))
    findings = runs["findings"] | flags({Finding.REPEATED_RUN: repeated})
    method, found = judge_pooled(pooled, methods, findings)
    # One chain that is not a sample of the posterior puts the others in doubt too.
    found |= int(np.bitwise_or.reduce(findings[pooled.shares > 0])) & GRAVE_BITS
    found |= int(np.bitwise_or.reduce(findings)) & Finding.UNSETTLED
    found |= Finding.CHAINS_DISAGREE * _disagree(runs)
    return Result(pooled, np.nan, method, found, findings, value, error)


def pooled_harmonic(runs: Runs) -> float:
    """The harmonic mean over the draws of all chains."""
    weights = np.array([chain.weight.sum() for chain in _chains(runs)])
    terms = np.log(weights / weights.sum()) - runs["log_evidence_harmonic"]
    return -float(logsumexp(terms))


def _chains(runs: Runs) -> list[Draws]:
    lengths = runs.lengths("draw")
    return [
        after_burn_in(runs, run, runs["burn_in"][run], lengths[run]) for run in range(len(runs))
    ]


def _disagree(runs: Runs) -> bool:
    """By R-hat, on the likelihood and on the parameters in use."""
    if len(runs) < 2:
        return False
    chains = _chains(runs)
    used = {
        name.removeprefix("log:")
        for names in runs["refined_parameters"]
        for name in names.split("\n")
    }
    columns = [index for index, name in enumerate(chains[0].names) if name in used]
    traces: list[list[Array]] = [[chain.log_likelihood for chain in chains]]
    traces += [[chain.sample[:, index] for chain in chains] for index in columns]
    weights = [chain.weight for chain in chains]
    return any(autocorrelation.r_hat(trace, weights) > _LARGEST_R_HAT for trace in traces)
