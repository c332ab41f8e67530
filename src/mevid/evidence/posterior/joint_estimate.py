"""The Gelfand-Dey estimate from the joined chains, and what is found wrong with them."""

import re
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import burn_in, consistency, gelfand_dey, reference_density
from mevid.estimators.chains.consistency import Fault
from mevid.estimators.chains.convergence import SHORTEST_CHAIN
from mevid.estimators.chains.reference_density import Fold
from mevid.estimators.chains.sample import Sample
from mevid.estimators.common.logspace import kish_size
from mevid.evidence.posterior import chain_parameters
from mevid.evidence.posterior.draws import LOG_PREFIX
from mevid.evidence.posterior.joined import Convergence, Joined, diagnose, named_parameters
from mevid.evidence.posterior.normalisation import sign_of_dropped_constants
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.text import listing
from mevid.support.threads import Workers

# A convention: with fewer effective draws than this, the error of the error passes a tenth.
FEWEST_EFFECTIVE_DRAWS = 40
# A convention: each half of the draws needs a few rows, and a few moves, for every parameter before
# a covariance can be fitted to it.
_ROWS_PER_PARAMETER, _MOVES_PER_PARAMETER = 6, 5
# From Gelman et al., Bayesian Data Analysis (3rd edition, section 11.5). Stan's limit of 1.01 would
# refuse walkers that are 50 autocorrelation times long, whose errors hold.
_LARGEST_R_HAT = 1.1
# A convention: rows in no order are fitted again if they are worth this many times fewer draws.
_REFIT_EXCESS = 4
# A convention: for each stray draw, as many again lie between it and the posterior.
_BIAS_PER_STRAY = 2

_LONGER = "Run the chains longer."
_DIVERGED = (
    "The cause is the divergent transitions. Raise adapt_delta or target_accept, or write the "
    "model in a non-centred form."
)
_FINDING_OF = {
    Fault.SIGN: Finding.WRONG_SIGN,
    Fault.SCALE: Finding.WRONG_SCALE,
    Fault.SHAPE: Finding.WRONG_SHAPE,
}


class Fit(NamedTuple):
    sample: Sample
    folds: list[Fold]
    result: gelfand_dey.Result
    """On the scale of the logged density."""
    verdict: consistency.Verdict
    stray_share: float
    divergent_share: float

    @property
    def noise(self) -> float:
        return float(self.result.noise * np.sqrt(self.verdict.excess_variance))

    @property
    def bias_of_draws(self) -> float:
        """What any estimate from them shares. Stray draws raise it by their share."""
        return _BIAS_PER_STRAY * self.stray_share + self.verdict.leak + self.missed_share

    @property
    def missed_share(self) -> float:
        """The mass that a Hamiltonian sampler could not enter, roughly. The rule is mevid's own.

        A region's mass is the rate at which a chain enters it times the length of a stay. Each
        divergence is taken for a failed entry, and the autocorrelation time for that length.
        """
        return min(self.divergent_share * len(self.sample.weight) / self.sample.effective, 1)

    @property
    def bias(self) -> float:
        return self.result.bias + self.bias_of_draws

    @property
    def error(self) -> float:
        return float(np.hypot(self.noise, self.bias))


class JointEstimate(NamedTuple):
    joined: Joined
    convergence: Convergence
    fit: Fit | None
    """None where Gelfand-Dey is not possible."""

    @property
    def effective(self) -> float:
        return self.fit.sample.effective if self.fit else self.convergence.effective

    @property
    def apart(self) -> list[int]:
        """The runs with a chain that lies far from the rest."""
        chains = [chain for one in self.convergence.diagnoses for chain in one.apart]
        return sorted(set(self.joined.run_of_chain[chains].tolist()))

    @property
    def disagrees(self) -> bool:
        return self.convergence.r_hat > _LARGEST_R_HAT or bool(self.apart)


def estimate(runs: Runs, joined: Joined, workers: Workers) -> JointEstimate:
    points = joined.draws.points(joined.parameters)
    found = diagnose(joined, points, workers)
    is_short = len(points) < _fewest_rows(joined) or joined.lengths.max() < SHORTEST_CHAIN
    if is_short or not joined.parameters:
        return JointEstimate(joined, found, None)
    draws = joined.draws
    sample = Sample(points, draws.log_posterior, draws.weight, joined.lengths, found.effective)
    try:
        fit = _fit(sample, joined, workers)
        if fit and not joined.is_ordered and fit.verdict.excess_variance > _REFIT_EXCESS:
            worth = sample.effective / fit.verdict.excess_variance
            fit = _fit(sample._replace(effective=worth), joined, workers)
    except np.linalg.LinAlgError:
        if named_parameters(runs) and _moves_enough(sample):
            raise MevidError(
                f"{draws.label}: the parameters do not vary independently. Leave fixed and derived "
                f"columns out of {argument('parameters')}."
            ) from None
        fit = None
    return JointEstimate(joined, found, fit)


def _fewest_rows(joined: Joined) -> int:
    return max(FEWEST_EFFECTIVE_DRAWS, _ROWS_PER_PARAMETER * len(joined.parameters))


def _fit(sample: Sample, joined: Joined, workers: Workers) -> Fit | None:
    folds = reference_density.cross_fit(sample, workers)
    ratios = gelfand_dey.ratios(sample, folds, workers)
    if not np.isfinite(ratios.log_ratio.max()):
        return None
    result = gelfand_dey.estimate(sample, folds, ratios)
    are_logarithms = [name not in joined.draws.names for name in joined.parameters]
    verdict = consistency.check(
        sample, folds, ratios, are_logarithms, result.is_dominated, joined.is_ordered
    )
    log_density = sample.log_posterior - result.log_evidence
    strays = burn_in.stray_share(sample.points, log_density, sample.weight)
    return Fit(sample, folds, result, verdict, strays, joined.divergent_share)


def _moves_enough(sample: Sample) -> bool:
    """Chains that hardly move look flat too, and are reported for their few draws.

    So do those whose weight lies on a few rows.
    """
    if kish_size(sample.weight) < FEWEST_EFFECTIVE_DRAWS:
        return False
    has_moved = np.diff(sample.points, axis=0).any(axis=1)
    moves: Array = np.bincount(sample.folds(2)[1:], has_moved)
    return bool(moves.min() >= _MOVES_PER_PARAMETER * sample.points.shape[1])


def shared_findings(runs: Runs, joint: JointEstimate) -> dict[Finding, str]:
    """What is wrong with the joined sample, and so with each of its runs; with any details."""
    joined, fit = joint.joined, joint.fit
    draws, named = joined.draws, named_parameters(runs)
    if fit is None:
        return _findings_without_fit(joined)
    fault = fit.verdict.fault
    # Chains that have not converged cannot follow their density, and that is then the cause.
    if fault == Fault.SHAPE and (joint.disagrees or joint.effective < FEWEST_EFFECTIVE_DRAWS):
        fault = None
    found = {
        Finding.HEAVY_TAIL: fit.result.is_dominated and not fault,
        Finding.UNSETTLED: fit.stray_share > burn_in.MOST_START_UP_SHARE and not fault,
        Finding.WRONG_PARAMETERS: bool(named)
        and chain_parameters.contradicts(draws, joined.stated, named),
        Finding.TREE_LEFT_OUT: any(
            re.match(r"(bl|br_?lens?|branch_?lengths?)\[", name) for name in draws.names
        ),
    }
    findings = {finding: "" for finding, holds in found.items() if holds}
    # So large an error rests on rough rules, and the miss can be many times larger.
    if fit.error > gelfand_dey.LARGEST_NOISE:
        if fit.missed_share > fit.error / 2:
            findings[Finding.IMPRECISE] = _DIVERGED
        elif not (fault or fit.result.is_dominated):
            findings[Finding.IMPRECISE] = _LONGER
    if named and (sign := sign_of_dropped_constants(runs, joined)):
        findings[Finding.NOT_NORMALISED] = sign
    return findings | {_FINDING_OF[fault]: _describe(fit, joined)} if fault else findings


def _findings_without_fit(joined: Joined) -> dict[Finding, str]:
    draws, findings = joined.draws, {}
    if consistency.looks_negated(draws.traces[0], draws.weight):
        findings[Finding.WRONG_SIGN] = ""
    if joined.parameters:
        findings[Finding.FEW_DRAWS] = (
            f"Gelfand-Dey needs at least {_fewest_rows(joined):,} distinct draws past the burn-in "
            f"for these parameters, in chains of {SHORTEST_CHAIN} or more."
        )
    return findings


def _describe(fit: Fit, joined: Joined) -> str:
    if fit.verdict.fault == Fault.SCALE:
        return f"It is about {fit.verdict.steepness:.2g} times as steep as the draws' own."
    names = [joined.parameters[index] for index in fit.verdict.lacking_jacobian]
    if fit.verdict.fault == Fault.SHAPE and names:
        return f"Look first at {listing(name.removeprefix(LOG_PREFIX) for name in names)}."
    return ""
