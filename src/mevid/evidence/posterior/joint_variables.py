"""What is stored of a model's chains as a whole. Pooling them is then only a matter of reading."""

from typing import Any

import numpy as np

from mevid.estimators.chains import harmonic_mean
from mevid.evidence.posterior import bridging
from mevid.evidence.posterior.chains import Chains
from mevid.evidence.posterior.joined import log_shift
from mevid.evidence.posterior.joint_estimate import FEWEST_EFFECTIVE_DRAWS, JointEstimate
from mevid.evidence.result import details_as_text
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.text import listing


def joint_variables(
    runs: Runs, joint: JointEstimate, distinct: list[Chains], findings: dict[Finding, str]
) -> dict[str, Any]:
    """`distinct` are the runs that repeat no other, and `findings` are those made so far."""
    findings = dict(findings)
    fit, diagnoses = joint.fit, joint.convergence.diagnoses
    if joint.disagrees:
        are_few = 0 < len(joint.apart) < len(joint.joined.runs) / 2
        apart = f" Far from the rest: {listing(runs['run'][joint.apart])}." * are_few
        findings[Finding.CHAINS_DISAGREE] = f"R-hat is {joint.convergence.r_hat:.2f}.{apart}"
    if joint.effective < FEWEST_EFFECTIVE_DRAWS:
        findings.setdefault(Finding.FEW_DRAWS, "")
    bridge = bridging.stored_estimate(runs, joint)
    findings = bridging.revised(findings, runs, joint, bridge)
    details = dict(findings)
    lost = [f"{row + 1} of {one.draws.label}" for one in distinct for row in one.impossible]
    if lost:
        details[Finding.IMPOSSIBLE_ROWS] = f"See row {listing(lost)}."
    variables = {
        "joint_findings": sum(map(int, findings)),
        "joint_details": details_as_text(details),
        "joint_log_evidence_harmonic": _harmonic_mean_of_all(distinct),
        "joint_log_evidence": fit.result.log_evidence + log_shift(runs) if fit else np.nan,
        "joint_error": fit.error if fit else np.nan,
        "joint_bias": fit.bias if fit else np.nan,
        "joint_share": _shares(len(runs), joint),
        "r_hat": joint.convergence.r_hat,
        "ess_bulk": np.fmin.reduce([one.bulk_size for one in diagnoses]),
        "ess_folded": np.fmin.reduce([one.folded_size for one in diagnoses]),
    }
    if fit and not joint.joined.is_ordered:
        for name in ("ess_bulk", "ess_folded"):
            variables[name] *= joint.effective / joint.convergence.effective
    return variables | bridge


def _shares(run_count: int, joint: JointEstimate) -> Array:
    run_of_draw = np.repeat(joint.joined.run_of_chain, joint.joined.lengths)
    weight = joint.joined.draws.weight
    return np.asarray(np.bincount(run_of_draw, weight, run_count) / weight.sum())


def _harmonic_mean_of_all(chains: list[Chains]) -> float:
    likelihood = np.concatenate([one.draws.log_likelihood[one.rows] for one in chains])
    weight = np.concatenate([one.draws.weight[one.rows] for one in chains])
    return harmonic_mean.log_evidence(likelihood, weight)
