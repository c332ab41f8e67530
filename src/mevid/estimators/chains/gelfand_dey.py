"""The evidence from posterior draws and their logged density, by Gelfand and Dey's identity."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import autocorrelation, reference_density
from mevid.estimators.common import pareto
from mevid.support.arrays import Array

# Tuned on benchmarks/chain_problems.py: the error model in `estimate`.
# Each half's reference carries that half's accidents, so the halves' errors are correlated.
_CROSS_FIT_VARIANCE_FACTOR = 1.5
# The variance is at least the squared gap between the halves over this. If they were independent,
# the squared gap over 4 would estimate it, but with one degree of freedom.
_HALVES_GAP_DIVISOR = 8
# The reference spills if its inner part's mean is higher by this many standard errors, after
# their variance is raised by this factor. This share of that difference is then the bias.
_SIGNIFICANT = 3.5
_SPILL_VARIANCE_FACTOR = 1.2
_BIAS_PER_SPILL = 0.5

# A convention: the reference is normalised with this many points for each effective draw, within
# these limits. The noise that this leaves is part of the error.
_MASS_POINTS_PER_DRAW = 10
_FEWEST_MASS_POINTS, _MOST_MASS_POINTS = 30_000, 2e6

# A convention: the ratios are uneven if Kish's effective sample size is below this share of them.
_EVEN_ENOUGH = 0.2
# A convention: with this many times d^2 effective draws the reference fits well, so a variance of
# the log ratios above the limit suggests a missing parameter. A Gaussian one would add 0.5.
_AMPLE_DRAWS = 100
_MOST_LOG_RATIO_VARIANCE = 0.4
# Derived: a Pareto tail with an index above this has no finite variance.
_INFINITE_VARIANCE = 0.5
# From Vehtari et al. (2024), JMLR 25(72): the tail of n ratios is the largest min(n / 5, 3 sqrt n).
_TAIL_DIVISOR = 5
_TAIL_PER_ROOT = 3


class Result(NamedTuple):
    log_evidence: float
    noise: float
    bias: float
    is_dominated: bool
    """Whether a heavy tail of a few draws carries the mean."""
    effective: float
    """The effective number of draws in the slowest parameter."""


def estimate(points: Array, log_posterior: Array, weight: Array) -> Result:
    """Gelfand and Dey's estimate of log Z (1994, J. R. Stat. Soc. B 56, 501).

        1 / Z = weighted mean over draws x of r(x),    r = h(x) / (likelihood(x) prior(x))

    This holds for any normalised density h inside the posterior's support. `points` is
    (draw, parameter), and the others are (draw). `log_posterior` is log likelihood + log prior,
    with a normalised prior over the parameters. Raises LinAlgError if they do not vary
    independently.

    The rest is mevid's own. h (`reference_density`) is fitted on one contiguous half of the chain
    and evaluated on the other, and then they swap. With m the mean of r, m1 and m2 its means in the
    halves, and C1 and C2 the Monte Carlo normalisers of the two h:

        noise^2 = max(1.5 Var(m), (m1 - m2)^2 / 8) / m^2 + (Var(log C1) + Var(log C2)) / 4

    Var(m) allows for autocorrelation. Where h spills over a curved boundary, m is too low. So h is
    cut to its inner part if that raises m significantly, and half of the relative rise is the bias.
    A spill that the inner part shares goes unseen, and the errors then leave it out.
    """
    rng = np.random.default_rng(len(points))
    effective = min(
        autocorrelation.effective_size(autocorrelation.ranks(column), weight) for column in points.T
    )
    mass_points = np.clip(_MASS_POINTS_PER_DRAW * effective, _FEWEST_MASS_POINTS, _MOST_MASS_POINTS)
    halves = slice(len(points) // 2), slice(len(points) // 2, None)
    log_ratio, inner_factor, mass_variance = np.empty(len(points)), np.empty(len(points)), 0.0
    for fitted, held_out in (halves, halves[::-1]):
        density = reference_density.fit(
            points[fitted], log_posterior[fitted], weight[fitted], effective / 2, rng
        )
        mass = density.mass(int(mass_points), rng)
        log_density, is_inner = density.log_density(points[held_out])
        log_ratio[held_out] = log_density - np.log(mass.total) - log_posterior[held_out]
        inner_factor[held_out] = is_inner / mass.inner_share
        mass_variance += mass.variance / 4
    top = log_ratio.max()
    if not np.isfinite(top):
        return Result(np.nan, np.nan, np.nan, True, effective)
    ratio = np.exp(log_ratio - top)

    gap, gap_variance = autocorrelation.weighted_mean(ratio * (inner_factor - 1), weight)
    spills = gap > _SIGNIFICANT * np.sqrt(_SPILL_VARIANCE_FACTOR * gap_variance)
    ratio = ratio * inner_factor if spills else ratio
    mean, variance = autocorrelation.weighted_mean(ratio, weight)
    first, second = (np.average(ratio[half], weights=weight[half]) / mean for half in halves)
    within = _CROSS_FIT_VARIANCE_FACTOR * variance / mean**2
    between = (first - second) ** 2 / _HALVES_GAP_DIVISOR
    noise = np.sqrt(max(within, between) + mass_variance)
    bias = spills * gap / mean * _BIAS_PER_SPILL

    evenness = mean**2 / np.average(ratio**2, weights=weight)
    has_ample_draws = effective > _AMPLE_DRAWS * points.shape[1] ** 2
    is_dominated = _is_dominated(log_ratio, evenness, has_ample_draws)
    return Result(-(np.log(mean) + top), noise, bias, is_dominated, effective)


def _is_dominated(log_ratio: Array, evenness: float, has_ample_draws: bool) -> bool:
    """Whether the ratios vary much, and have a heavy tail too. The rule is mevid's own.

    Ratios that are all alike can have a large Pareto index and do no harm, so it is not used alone.
    """
    distinct = log_ratio[np.append(True, np.diff(log_ratio) != 0)]
    length = min(len(distinct) / _TAIL_DIVISOR, _TAIL_PER_ROOT * np.sqrt(len(distinct)))
    tail = pareto.largest(distinct, int(length))
    if has_ample_draws and log_ratio[np.isfinite(log_ratio)].var() > _MOST_LOG_RATIO_VARIANCE:
        return pareto.tail_index(tail) > _INFINITE_VARIANCE
    return bool(evenness < _EVEN_ENOUGH and pareto.tail_index(tail) > pareto.TOO_HEAVY)
