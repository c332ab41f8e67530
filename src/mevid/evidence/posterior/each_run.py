"""Each run's own burn-in and findings, and its part in the estimate from all of them."""

from typing import Any

import numpy as np

from mevid.estimators.chains import autocorrelation, burn_in, harmonic_mean
from mevid.estimators.chains.reference_density import CROSS_FIT_VARIANCE_FACTOR
from mevid.evidence.posterior import joint_estimate
from mevid.evidence.posterior.chain_parameters import Stated
from mevid.evidence.posterior.chains import Chains, chains_of, median_traces
from mevid.evidence.posterior.joined import join, join_usable, log_shift
from mevid.evidence.posterior.joint_estimate import FEWEST_EFFECTIVE_DRAWS, JointEstimate
from mevid.evidence.posterior.joint_variables import joint_variables
from mevid.evidence.posterior.normalisation import is_taken_as_normalised
from mevid.evidence.result import flags
from mevid.model.findings import Finding
from mevid.model.identity import find_representatives
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.threads import Workers, one_blas_thread

# A convention: among many chains one can seem to drift by chance. The sample is unsettled if those
# that drift hold this share of it, which one of Stan's usual four does.
_MOST_UNSETTLED_SHARE = 0.15
# Numerical: this bounds the time. So many runs that disagree are each estimated alone as well.
_MOST_RUNS_ALONE = 8


def estimate_each_run(runs: Runs, workers: Workers) -> Runs:
    with one_blas_thread():
        chains = chains_of(runs, workers)
        joint = joint_estimate.estimate(runs, join_usable(runs, chains), workers)
        shared = joint_estimate.shared_findings(runs, joint)
        parts = _parts_of(runs, joint, sum(map(int, shared)))
        if joint.disagrees and joint.joined.parameters and 1 < len(parts) <= _MOST_RUNS_ALONE:
            parts = {run: _alone(runs, chains, joint, run, workers) for run in parts}
    representatives = find_representatives(runs)
    unsettled = [_unsettled_weight(one) for one in chains]
    rows = [
        _row(runs, run, one, parts.get(representatives[run], {}), unsettled[run])
        for run, one in enumerate(chains)
    ]
    runs = runs.updated(**{name: [row[name] for row in rows] for name in rows[0]})
    is_distinct = representatives == np.arange(len(runs))
    distinct = [one for one, counts in zip(chains, is_distinct, strict=True) if counts]
    if _is_unsettled(distinct, np.sum(unsettled, where=is_distinct)):
        shared[Finding.UNSETTLED] = ""
    return runs.updated(**joint_variables(runs, joint, distinct, shared))


def _parts_of(runs: Runs, joint: JointEstimate, findings: int) -> dict[int, dict[str, Any]]:
    """Each run's estimate from its own draws, against the references that all of them share."""
    joined, fit = joint.joined, joint.fit
    if fit is None:
        return {run: {"findings": findings} for run in joined.runs}
    terms, weight = fit.result.terms, fit.sample.weight
    slowest = fit.sample.points[:, np.nan_to_num(joint.convergence.sizes[1:], nan=np.inf).argmin()]
    ranks = np.searchsorted(np.sort(slowest[:: 1 + len(slowest) // 1000]), slowest)
    run_of_draw = np.repeat(joined.run_of_chain, joined.lengths)
    ends = np.cumsum(np.bincount(run_of_draw)[sorted(joined.runs)])
    rows = np.split(np.argsort(run_of_draw, kind="stable"), ends[:-1])
    mean, variance = np.transpose(
        [autocorrelation.weighted_mean(terms[r], weight[r]) for r in rows]
    )
    share = np.array([weight[some].sum() for some in rows]) / weight.sum()
    own = CROSS_FIT_VARIANCE_FACTOR * variance / mean**2
    # A short run can miss the rare draws that make the noise, so it gets at least the usual one.
    usual = np.nansum(share**2 * np.nan_to_num(own)) / share
    noise = np.sqrt(np.fmax(own, usual) * fit.verdict.excess_variance)
    noise = (
        np.maximum(noise, fit.noise) if len(rows) == 1 else np.hypot(noise, fit.result.mass_noise)
    )
    value = fit.result.log_evidence - np.log(np.where(mean > 0, mean, np.nan)) + log_shift(runs)
    return {
        run: {
            "log_evidence_refined": value[index],
            "log_evidence_refined_error": np.hypot(noise[index], fit.bias),
            "refined_bias": fit.bias,
            "refined_method": Method.GELFAND_DEY,
            "refined_parameters": "\n".join(joined.parameters),
            "effective_draws": autocorrelation.effective_size(ranks[some], weight[some])
            * (fit.sample.effective / joint.convergence.effective),
            "findings": findings | Finding.CHAINS_DISAGREE * joint.disagrees,
        }
        for index, (run, some) in enumerate(zip(sorted(joined.runs), rows, strict=True))
    }


def _alone(
    runs: Runs, chains: list[Chains], joint: JointEstimate, run: int, workers: Workers
) -> dict[str, Any]:
    """No shared reference suits chains that disagree, and the user must see which is off."""
    own = joint_estimate.estimate(runs, join(runs, chains, [run], joint.joined.parameters), workers)
    return _parts_of(runs, own, sum(map(int, joint_estimate.shared_findings(runs, own))))[run]


def _row(
    runs: Runs, run: int, chains: Chains, part: dict[str, Any], unsettled_weight: float
) -> dict[str, Any]:
    """A run's variables. `part` has those that Gelfand-Dey gives, if it applies."""
    draws, rows = chains.draws, chains.rows
    weight, trace = draws.weight[rows], draws.traces[0][rows]
    harmonic = harmonic_mean.log_evidence(draws.log_likelihood[rows], weight)
    has_likelihood = not np.isnan(draws.log_likelihood[0])
    row: dict[str, Any] = {
        "burn_in": chains.burn_in,
        "log_evidence_harmonic": harmonic,
        "log_evidence_refined": harmonic,
        "log_evidence_refined_error": np.nan,
        "refined_bias": np.nan,
        "refined_method": Method.HARMONIC_MEAN if has_likelihood else Method.NONE,
        "refined_parameters": "",
    } | part
    of_trace = autocorrelation.effective_size(trace, weight) if np.ptp(trace) else np.nan
    effective = np.nan_to_num(np.fmin(of_trace, part.get("effective_draws", np.nan)), nan=1.0)
    findings = {
        Finding.UNSETTLED: unsettled_weight > _MOST_UNSETTLED_SHARE * weight.sum(),
        Finding.HARMONIC_MEAN: row["refined_method"] == Method.HARMONIC_MEAN,
        Finding.ERROR_UNKNOWN: row["refined_method"] != Method.HARMONIC_MEAN
        and np.isnan(row["log_evidence_refined"] + row["log_evidence_refined_error"]),
        Finding.NOT_NORMALISED: not is_taken_as_normalised(runs, draws, Stated.of(runs, run)),
        Finding.FEW_DRAWS: effective < FEWEST_EFFECTIVE_DRAWS,
        Finding.IMPOSSIBLE_ROWS: len(chains.impossible) > 0,
        Finding.UNORDERED_ROWS: not chains.is_ordered,
    }
    return row | {
        "effective_draws": effective,
        "findings": flags(findings) | part.get("findings", 0),
    }


def _unsettled_weight(chains: Chains) -> float:
    """The weight of those of a run's chains that still drift.

    It is infinite if the density is often 0, which no other run makes up for.
    """
    weight, traces = chains.draws.weight, chains.draws.traces
    is_often = len(chains.impossible) > max(burn_in.MOST_START_UP_SHARE * len(weight), 1)
    if is_often or traces[-1][chains.kept[0][0]] == -np.inf:
        return np.inf
    return sum(
        float(weight[rows].sum())
        for rows in (chains.kept if chains.is_ordered else [])
        if any(burn_in.is_unsettled(trace[rows], weight[rows]) for trace in traces)
    )


def _is_unsettled(chains: list[Chains], unsettled_weight: float) -> bool:
    """By the chains one by one, or by a drift that the walkers of an ensemble share."""
    total = sum(one.draws.weight[one.rows].sum() for one in chains)
    ordered = [(one.draws, rows) for one in chains if one.is_ordered for rows in one.kept]
    medians = median_traces(ordered, from_end=True)
    return unsettled_weight > _MOST_UNSETTLED_SHARE * total or any(
        burn_in.is_unsettled(trace, np.ones(len(trace))) for trace in medians
    )
