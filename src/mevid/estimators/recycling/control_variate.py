"""The importance sampling estimate of Z, with a fitted surface g as control variate:

    Z = sum w exp(-beta f)  -  sum w exp(-beta g)  +  integral of exp(-beta g)

This is the difference estimator: a control variate whose coefficient is fixed at 1. It is unbiased
for any g that is chosen beforehand, and its noise is that of the difference between f and g. Here
g is fitted to some of the same proposals. Where few proposals count, only the integral is left,
and its bias depends on how well g fits.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mevid.estimators.common.estimate import Estimate
from mevid.estimators.recycling import surface_integral
from mevid.estimators.recycling.density_of_states import PRECISION, Bins, log_sums, transform
from mevid.estimators.recycling.plain_sum import Plain
from mevid.estimators.recycling.surface import Surface
from mevid.support.arrays import Array

# Tuned on benchmarks/odatse_problems.py: the error model in `Correction.estimate`.
# The integral's variance comes from few replicates, and the least of several errors is chosen.
_REPLICATE_VARIANCE_FACTOR = 2
# The bottom of a peak can miss the fit by more than the points around it do.
_EXTRAPOLATION = 3
# This many effective proposals correct half of the fit's error.
_POINTS_THAT_CORRECT = 10
# Proposals are ample where they leave less than this share of the fit's error uncorrected.
_AMPLE_BELOW = 0.01
# Mass that ample proposals never met may be a basin that they left, or a dip of the fit alone.
_BIAS_PER_UNSEEN_SHARE = 0.2
# An estimate whose noise or possible bias passes this says nothing about its own error.
_MOST_ERROR = 0.3
# The surface must account for this share of Z.
_LEAST_SURFACE_SHARE = 0.3
# Z is lost to cancellation if it is below this share of the larger of its positive terms.
_LEAST_REMAINDER = 0.1

# Tuned on benchmarks/odatse_problems.py: how far g may dip below f, in `_deepest_dip`.
_DIP_FLOOR = 0.05
_DIP_SCALE = 2
_DIP_POINTS = 100

# A convention: the sum and the integral of exp(-beta g) may differ by this many standard errors.
_SIGNIFICANT = 3
# A convention: the integral's cost, in `_integration_points`. Its noise is measured in any case.
_SIZE_EXPONENT = 0.6
_SIZE_DIVISOR = 4
_MOST_SIZE_DIMENSION = 6
# Numerical: exp of this can be squared without overflow.
_MOST_EXPONENT = 300


@dataclass(frozen=True)
class Correction:
    """A surface g, and its integral for any beta."""

    surface: Surface
    bins: Bins
    depth: float
    """How far the surface's lowest value lies below that of f."""
    integral: Array
    """(replicate, 2, bin): a histogram of g for each replicate."""
    misfit: Array
    """(2, bin): their mean, weighted by the uncertainty of g."""

    def histograms(self, points: Array, f: Array, weight: Array) -> list[Array]:
        """The histograms of g weighted by w and w^2, and of (f + g) / 2 by w^2.

        `points` is (proposal, parameter), and `f` and `weight` are (proposal).
        """
        g = self.surface.evaluate(points)[0]
        covered = np.isfinite(g)
        g, w, bins = g[covered], weight[covered], self.bins
        halfway = (f[covered] + g) / 2
        return bins.histograms(g, w, w**2) + bins.histograms(halfway, w**2)

    def estimate(self, histograms: list[Array], plain: Plain) -> Estimate:
        """log Z at each beta of `plain`, from the sum of `histograms` over all proposals.

        With S and I the sum and the integral of exp(-beta g), and s^2 = sum w^2 exp(-2 beta g):

            noise^2 = (sum w^2 (exp(-beta f) - exp(-beta g))^2 + 2 Var(I)) / Z^2

        The factor of 2 and the model of the bias are mevid's own:

            unseen  = max(|I - S| - 3 s, 0) / Z
            too_few = 1 / (1 + (effective sample size / 10)^2)
            misfit  = integral of uncertainty(g) exp(-beta g) / Z
            bias    = min(unseen + too_few, 1) * 3 beta misfit + plain.unseen
                      + 0.2 unseen, this last only where too_few < 0.01

        An error of delta in g changes log Z by beta delta. The proposals correct that only where
        there are enough of them, and they saw all of the surface.
        """
        beta, shift = plain.beta, plain.beta * self.depth
        replicates = log_sums(self.integral, beta) + shift
        integral = transform(self.integral.mean(axis=0), beta)
        sampled = transform(histograms[0], beta)
        unit = np.maximum(plain.total.log_sum, integral.log_sum + shift)

        def relative(log_sum: Array, power: int = 1) -> Array:
            return np.asarray(np.exp(np.minimum(log_sum - power * unit, _MOST_EXPONENT)))

        z_f, z_g = relative(plain.total.log_sum), relative(sampled.log_sum + shift)
        z_exact = relative(integral.log_sum + shift)
        z = z_f - z_g + z_exact
        z = np.where(z > _LEAST_REMAINDER, z, np.nan)
        g_squares, cross = (
            relative(transform(h, 2 * beta).log_sum + 2 * shift, 2) for h in histograms[1:3]
        )
        variance = np.maximum(relative(plain.squares, 2) - 2 * cross + g_squares, 0)
        between_replicates = relative(replicates).var(axis=0, ddof=1)
        variance += _REPLICATE_VARIANCE_FACTOR * between_replicates / len(replicates)

        unseen = np.maximum(np.abs(z_exact - z_g) - _SIGNIFICANT * np.sqrt(g_squares), 0) / z
        too_few = 1 / (1 + (plain.effective / _POINTS_THAT_CORRECT) ** 2)
        misfit = relative(transform(self.misfit, beta).log_sum + shift) / z
        bias = np.minimum(unseen + too_few, 1) * _EXTRAPOLATION * beta * misfit
        bias += plain.unseen + _BIAS_PER_UNSEEN_SHARE * unseen * (too_few < _AMPLE_BELOW)

        moment = z_f * plain.total.mean - z_g * (sampled.mean - self.depth)
        moment += z_exact * (integral.mean - self.depth)
        noise = np.sqrt(variance / z**2 + PRECISION**2)
        holds = (bias < _MOST_ERROR) & (noise < _MOST_ERROR) & (z_exact / z > _LEAST_SURFACE_SHARE)
        return Estimate(np.log(z) + unit, noise, bias, moment / z).where(holds)


def prepare(
    surface: Surface,
    allowed: Callable[[Array], Array],
    bins: Bins,
    proposals: int,
    rng: np.random.Generator,
) -> Correction | None:
    """Integrate the surface over the points that `allowed` accepts.

    `bins` are those of f, and `proposals` is N. The result is None if no allowed point lies under
    the surface's ceiling, or if the surface dips implausibly far below the lowest f.
    """
    dimension = len(surface.basins[0].frame.mean)
    size = _integration_points(proposals, dimension)
    drawn = surface_integral.sample(surface, allowed, bins.coldest_beta, size, rng)
    if not len(drawn.value):
        return None
    lowest = min(bins.origin, float(drawn.value.min()))
    if bins.origin - lowest > _deepest_dip(dimension) * (surface.ceiling - bins.origin):
        return None
    own_bins = Bins(lowest, bins.coldest_beta)
    count = surface_integral.REPLICATES
    integral = own_bins.histograms_by_group(drawn.value, drawn.weight, drawn.replicate, count)
    (misfit,) = own_bins.histograms(drawn.value, drawn.weight * drawn.uncertainty / count)
    return Correction(surface, own_bins, bins.origin - lowest, integral, misfit)


def _integration_points(proposals: int, dimension: int) -> int:
    """More for a larger run, so that the integral's error falls along with the proposals'."""
    by_dimension = np.sqrt(min(dimension, _MOST_SIZE_DIMENSION))
    return int(by_dimension * proposals**_SIZE_EXPONENT / _SIZE_DIVISOR)


def _deepest_dip(dimension: int) -> float:
    """How far g may lie below the lowest f, as a share of the height from there to the ceiling.

    The lowest of many points is near the minimum, though less so in more dimensions. A deeper dip
    is the fit's own. The rule is mevid's own.
    """
    return float(_DIP_FLOOR + _DIP_SCALE / (_DIP_POINTS ** (1 / dimension) - 1))
