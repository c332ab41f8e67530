"""The evidence from posterior draws and their logged density, by Gelfand and Dey's identity."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.chains.autocorrelation import variance_of_mean, weighted_mean
from mevid.estimators.chains.mode_density import Zone
from mevid.estimators.chains.reference_density import CROSS_FIT_VARIANCE_FACTOR, Fold
from mevid.estimators.chains.sample import Sample
from mevid.estimators.common import pareto
from mevid.support.arrays import Array
from mevid.support.threads import Workers

# Tuned on benchmarks/chain_problems.py: the error model in `estimate`.
# The variance is at least this share of what the spread between the folds gives. That spread alone
# would estimate it, but with few degrees of freedom.
_SHARE_OF_FOLDS_SPREAD = 0.5
# The reference spills if its core's mean is higher by this many standard errors, after their
# variance is raised by this factor. This share of that difference is then the bias.
_SIGNIFICANT = 3.5
_SPILL_VARIANCE_FACTOR = 1.2
_BIAS_PER_SPILL = 0.5

# A convention: each reference is normalised until its variance is this share of that of its draws.
_MASS_VARIANCE_SHARE = 0.15

# A convention: the ratios are uneven if Kish's effective sample size is below this share of them.
_EVEN_ENOUGH = 0.2
# A convention: with this many times d^2 effective draws the reference fits well, so a variance of
# the log ratios above the limit suggests a missing parameter. A Gaussian one would add 0.5.
_AMPLE_DRAWS = 100
_MOST_LOG_RATIO_VARIANCE = 0.4
# Derived: a Pareto tail with an index above this has no finite variance.
_INFINITE_VARIANCE = 0.5
# Derived: a relative error above this means that fewer than about 15 draws carry the mean.
LARGEST_NOISE = 0.25
# From Vehtari et al. (2024), JMLR 25(72): the tail of n ratios is the largest min(n / 5, 3 sqrt n).
_TAIL_DIVISOR = 5
_TAIL_PER_ROOT = 3


class Ratios(NamedTuple):
    """r = h / (likelihood prior) at each draw, for the normalised h of the draw's fold."""

    log_ratio: Array
    """-inf in the fringe, which h leaves out."""
    zone: Array
    core_factor: Array
    """What turns r into the ratio for h's core alone."""
    mass_variance: float
    """What the Monte Carlo normalisers add to the variance of log Z."""
    core_variance: float
    """What they add besides, if only the cores are used."""


class Result(NamedTuple):
    log_evidence: float
    noise: float
    mass_noise: float
    """The part of the noise that comes from the normalisers, which all the draws share."""
    bias: float
    is_dominated: bool
    """Whether a heavy tail of a few draws carries the mean, or the reference fits too badly."""
    terms: Array
    """(draw): the ratios that were averaged, over their mean."""


def ratios(sample: Sample, folds: list[Fold], workers: Workers) -> Ratios:
    log_ratio, core_factor = np.empty((2, len(sample.points)))
    zones = np.empty(len(sample.points), int)

    def fill(fold: Fold) -> tuple[float, float]:
        rows, rng = fold.rows, np.random.default_rng(fold.rows[0])
        log_density, zone = fold.reference.evaluate(sample.points[rows])
        own = np.where(zone > Zone.FRINGE, log_density - sample.log_posterior[rows], -np.inf)
        mean, variance = weighted_mean(np.exp(own - own.max()), sample.weight[rows])
        masses = fold.reference.masses(Zone.BODY, _MASS_VARIANCE_SHARE * variance / mean**2, rng)
        body, core = masses[Zone.BODY], masses[Zone.CORE]
        log_ratio[rows], zones[rows] = own - body.log_value, zone
        core_factor[rows] = (zone == Zone.CORE) * np.exp(body.log_value - core.log_value)
        return body.variance, max(core.variance - body.variance, 0)

    of_body, of_core = np.sum(list(workers.map(fill, folds)), axis=0) / len(folds) ** 2
    return Ratios(log_ratio, zones, core_factor, of_body, of_core)


def estimate(sample: Sample, folds: list[Fold], at_draws: Ratios) -> Result:
    """Gelfand and Dey's estimate of log Z (1994, J. R. Stat. Soc. B 56, 501).

        1 / Z = weighted mean over draws x of r(x),    r = h(x) / (likelihood(x) prior(x))

    This holds for any normalised density h inside the posterior's support.

    The rest is mevid's own. Each draw is given an h (`reference_density`) that was fitted to the
    other folds. With m the mean of r, and s^2 the variance of its means in the K folds:

        noise^2 = max(1.5 Var(m), 0.5 s^2 / K) / m^2 + the variance of the normalisers

    Var(m) is that of the joined chains as one series, so it allows for autocorrelation and for
    differences between chains. Where h spills over a boundary, m is too low. So h is cut to its
    core if that raises m significantly, and half of the relative rise is the bias. A spill that
    the core shares goes unseen, and the errors then leave it out.
    """
    log_ratio, weight, top = at_draws.log_ratio, sample.weight, at_draws.log_ratio.max()
    ratio = np.exp(log_ratio - top)
    gap, gap_variance = weighted_mean(ratio * (at_draws.core_factor - 1), weight)
    core_variance = np.square(np.average(ratio, weights=weight)) * at_draws.core_variance
    spills = gap > _SIGNIFICANT * np.sqrt(_SPILL_VARIANCE_FACTOR * gap_variance + core_variance)
    ratio = ratio * at_draws.core_factor if spills else ratio
    mean = np.average(ratio, weights=weight)
    terms = ratio / mean
    within = CROSS_FIT_VARIANCE_FACTOR * variance_of_mean(weight * (terms - 1) / weight.mean())
    by_fold = [np.average(terms[rows], weights=weight[rows]) for rows, _ in folds]
    between = _SHARE_OF_FOLDS_SPREAD * np.var(by_fold, ddof=1) / len(folds)
    mass_variance = at_draws.mass_variance + spills * at_draws.core_variance
    noise = np.sqrt(max(within, between) + mass_variance)
    bias = gap / mean * _BIAS_PER_SPILL if spills else 0.0

    evenness = 1 / np.average(terms**2, weights=weight)
    has_ample_draws = sample.effective > _AMPLE_DRAWS * sample.points.shape[1] ** 2
    # Where so much has spilled, the core cannot be trusted either.
    is_poor = np.hypot(noise, bias / _BIAS_PER_SPILL) > LARGEST_NOISE
    is_dominated = is_poor or _is_dominated(log_ratio, evenness, has_ample_draws)
    return Result(-(np.log(mean) + top), noise, np.sqrt(mass_variance), bias, is_dominated, terms)


def _is_dominated(log_ratio: Array, evenness: float, has_ample_draws: bool) -> bool:
    """Whether the ratios vary much, and have a heavy tail too. The rule is mevid's own.

    Ratios that are all alike can have a large Pareto index and do no harm, so it is not used alone.
    Tied ratios count once, wherever they stand, since many of them would hide any tail.
    """
    is_ragged = (
        has_ample_draws and log_ratio[np.isfinite(log_ratio)].var() > _MOST_LOG_RATIO_VARIANCE
    )
    if evenness >= _EVEN_ENOUGH and not is_ragged:
        return False
    distinct = np.unique(log_ratio)
    length = min(len(distinct) / _TAIL_DIVISOR, _TAIL_PER_ROOT * np.sqrt(len(distinct)))
    index = pareto.tail_index(distinct[len(distinct) - int(length) :])
    return not index <= (_INFINITE_VARIANCE if is_ragged else pareto.TOO_HEAVY)
