"""Recycled sums turned into estimates, plain or with a fitted surface g as control variate:

    Z = sum w exp(-beta f)  -  sum w exp(-beta g)  +  integral of exp(-beta g)

This is unbiased whatever g is, and its noise is that of the difference between f and g. Where
few proposals count, only the integral is left, and its bias depends on how well g fits.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mevid.estimators.common.estimate import Estimate
from mevid.estimators.recycling import surface_integral
from mevid.estimators.recycling.density_of_states import PRECISION, Bins, Transform, transform
from mevid.estimators.recycling.surface import Surface
from mevid.support.arrays import Array

# An estimate whose possible bias passes this says nothing about its own error.
_MOST_BIAS = 0.3
# The bottom of a peak can miss the fit by more than the points around it do.
_EXTRAPOLATION = 3
_POINTS_THAT_CORRECT = 10
# Mass that ample proposals never met may be a basin that they left, or a dip of the fit alone.
_BIAS_PER_UNSEEN_SHARE = 0.2


@dataclass(frozen=True)
class Plain:
    """The importance sample alone. Sums are logs, with f measured from its lowest value."""

    beta: Array
    total: Transform
    squares: Array
    isolated: Array
    count: int
    dimension: int

    @classmethod
    def of(cls, histograms: Array, beta: Array, count: int, dimension: int) -> "Plain":
        total, squares, isolated = histograms
        log_squares, log_isolated = transform(squares, 2 * beta)[0], transform(isolated, beta)[0]
        return cls(beta, transform(total, beta), log_squares, log_isolated, count, dimension)

    @property
    def effective(self) -> Array:
        return np.asarray(np.exp(2 * self.total.log_sum - self.squares))

    @property
    def unseen(self) -> Array:
        """The share of the mass that may lie beyond the explored space.

        The isolated points make an edge about a step thick, and what lies past it can be as thick
        as the posterior is wide. That width, in steps, follows from the entropy. The constants
        are calibrated on runs with exact answers.
        """
        width = np.exp((self.total.log_sum + self.beta * self.total.mean) / self.dimension)
        return np.asarray(np.exp(self.isolated - self.total.log_sum) * np.maximum(12, width / 4))

    def estimate(self) -> Estimate:
        noise = np.sqrt(np.maximum(1 / self.effective - 1 / self.count, PRECISION**2))
        return Estimate(self.total.log_sum, noise, self.unseen, self.total.mean)


@dataclass(frozen=True)
class Correction:
    """A surface, and its integral as histograms: one for each replicate, then its uncertainty."""

    surface: Surface
    bins: Bins
    depth: float
    """How far the surface's lowest value lies below that of f."""
    integral: Array

    def histograms(self, points: Array, f: Array, weight: Array) -> Array:
        """The sums over proposals that `estimate` needs."""
        g = self.surface.evaluate(points)[0]
        covered = np.isfinite(g)
        g, w, bins = g[covered], weight[covered], self.bins
        halfway = (f[covered] + g) / 2
        return np.concatenate([bins.histograms(g, w, w**2), bins.histograms(halfway, w**2)])

    def estimate(self, histograms: Array, plain: Plain) -> Estimate:
        beta, shift = plain.beta, plain.beta * self.depth
        replicates = np.array([transform(h, beta).log_sum for h in self.integral[:-1]]) + shift
        integral = transform(self.integral[:-1].mean(axis=0), beta)
        sampled = transform(histograms[0], beta)
        unit = np.maximum(plain.total.log_sum, integral.log_sum + shift)

        def relative(log_sum: Array, power: int = 1) -> Array:
            return np.asarray(np.exp(np.minimum(log_sum - power * unit, 300)))

        z_f, z_g = relative(plain.total.log_sum), relative(sampled.log_sum + shift)
        z_exact = relative(integral.log_sum + shift)
        z = z_f - z_g + z_exact
        z = np.where(z > 0.1, z, np.nan)
        g_squares, cross = (
            relative(transform(h, 2 * beta).log_sum + 2 * shift, 2) for h in histograms[1:3]
        )
        variance = np.maximum(relative(plain.squares, 2) - 2 * cross + g_squares, 0)
        # Doubled, as it comes from few replicates and the least of several such errors is chosen.
        variance += 2 * relative(replicates).var(axis=0, ddof=1) / len(replicates)

        # Proposals correct the fit only where there are enough, and they saw all of the surface.
        unseen = np.maximum(np.abs(z_exact - z_g) - 3 * np.sqrt(g_squares), 0) / z
        too_few = 1 / (1 + (plain.effective / _POINTS_THAT_CORRECT) ** 2)
        uncertainty = relative(transform(self.integral[-1], beta).log_sum + shift) / z
        bias = np.minimum(unseen + too_few, 1) * _EXTRAPOLATION * beta * uncertainty
        bias += plain.unseen + _BIAS_PER_UNSEEN_SHARE * unseen * (too_few < 0.01)

        moment = z_f * plain.total.mean - z_g * (sampled.mean - self.depth)
        moment += z_exact * (integral.mean - self.depth)
        noise = np.sqrt(variance / z**2 + PRECISION**2)
        holds = (bias < _MOST_BIAS) & (noise < _MOST_BIAS) & (z_exact / z > 0.3)
        return Estimate(np.log(z) + unit, noise, bias, moment / z).where(holds)


def prepare(
    surface: Surface,
    allowed: Callable[[Array], Array],
    bins: Bins,
    proposals: int,
    rng: "np.random.Generator",
) -> Correction | None:
    """Integrate the surface, the more finely the larger the run, so that errors keep falling."""
    dimension = len(surface.basins[0].frame.mean)
    size = int(np.sqrt(min(dimension, 6)) * proposals**0.6 / 4)
    drawn = surface_integral.sample(surface, allowed, bins.coldest_beta, size, rng)
    if not len(drawn.value):
        return None
    lowest = min(bins.origin, float(drawn.value.min()))
    # With so many points, f cannot reach much lower than they do: such a dip is the fit's own.
    if bins.origin - lowest > (0.05 + 2 / (100 ** (1 / dimension) - 1)) * (
        surface.ceiling - bins.origin
    ):
        return None
    own_bins = Bins(lowest, bins.coldest_beta)
    count = surface_integral.REPLICATES
    members = [drawn.replicate == index for index in range(count)]
    integral = [own_bins.histograms(drawn.value[m], drawn.weight[m]) for m in members]
    integral.append(own_bins.histograms(drawn.value, drawn.weight * drawn.uncertainty / count))
    return Correction(surface, own_bins, bins.origin - lowest, np.concatenate(integral))
