"""The bridge-sampling estimate from what `integrate` stored, for as long as that holds."""

import numpy as np

from mevid.estimators.chains import bridge
from mevid.estimators.chains.gelfand_dey import LARGEST_NOISE
from mevid.estimators.chains.reference_density import CROSS_FIT_VARIANCE_FACTOR
from mevid.evidence.posterior.joined import log_shift
from mevid.evidence.posterior.joint_estimate import Fit, JointEstimate
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.support.arrays import Array

# A convention: Gelfand-Dey does not err low, so a bridge that is higher by this many errors has
# found mass that the chains do not have. It must also be higher by this much, to matter.
_SIGNIFICANT = 5
_LEAST_EXCESS = 0.02


def is_current(runs: Runs, joint: JointEstimate) -> bool:
    """Whether the stored evaluations are whole, and were made for just these draws."""
    if joint.fit is None or "bridge_digest" not in runs:
        return False
    return bool(
        runs["bridge_digest"].item() == joint.joined.digest()
        and len(runs["bridge_draw_log_ratio"]) == len(joint.fit.sample.weight)
        and len(runs["bridge_point_log_ratio"]) == runs["bridge_points"]
    )


def estimate(fit: Fit, at_draws: Array, at_points: Array) -> bridge.Result:
    """The mean over the folds, whose references the points were drawn from in turn."""
    count, sample = len(fit.folds), fit.sample
    values, of_draws, of_points = np.transpose(
        [
            bridge.estimate(
                at_draws[rows],
                sample.weight[rows],
                sample.effective / count,
                at_points[fold::count],
            )
            for fold, (rows, _) in enumerate(fit.folds)
        ]
    )
    inflation = CROSS_FIT_VARIANCE_FACTOR * fit.verdict.excess_variance
    return bridge.Result(
        values.mean(), inflation * of_draws.mean() / count, of_points.mean() / count
    )


def stored_estimate(runs: Runs, joint: JointEstimate) -> dict[str, float]:
    """The variables of the estimate, or none."""
    if joint.fit is None or not is_current(runs, joint):
        return {}
    found = estimate(joint.fit, runs["bridge_draw_log_ratio"], runs["bridge_point_log_ratio"])
    variance = found.variance_of_draws + found.variance_of_points + runs["bridge_mass_variance"]
    error = float(np.sqrt(variance + joint.fit.bias_of_draws**2))
    if not np.isfinite(found.log_evidence + error):
        return {}
    return {"bridge_log_evidence": found.log_evidence + log_shift(runs), "bridge_error": error}


def revised(
    findings: dict[Finding, str], runs: Runs, joint: JointEstimate, stored: dict[str, float]
) -> dict[Finding, str]:
    """The findings about the joined sample, once the `stored_estimate` has had its say."""
    if joint.fit is None or not stored:
        return findings | {Finding.UNUSED_EVALUATIONS: ""} if "bridge_digest" in runs else findings
    error = stored["bridge_error"]
    # The terms of a bridge are bounded, so Gelfand-Dey's heavy tail and noise are no concern of it.
    are_draws_at_fault = joint.fit.bias_of_draws > LARGEST_NOISE and Finding.IMPRECISE in findings
    cured = {Finding.HEAVY_TAIL} if are_draws_at_fault else {Finding.HEAVY_TAIL, Finding.IMPRECISE}
    findings = {finding: text for finding, text in findings.items() if finding not in cured}
    excess = stored["bridge_log_evidence"] - joint.fit.result.log_evidence - log_shift(runs)
    if error > LARGEST_NOISE and not are_draws_at_fault:
        findings[Finding.FEW_DRAWS] = "Or give integrate more evaluations."
    elif excess > max(_SIGNIFICANT * np.hypot(error, joint.fit.noise), _LEAST_EXCESS):
        findings[Finding.UNVISITED_MASS] = ""
    if runs["bridge_missed_image"]:
        findings[Finding.UNVISITED_MASS] = (
            "It is as high at a mirror image of their mode, with parameters swapped or negated."
        )
    return findings
