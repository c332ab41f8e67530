"""How a value of f becomes a likelihood, and at which noise level the evidence peaks."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array

# Numerical: the peak is sought on a grid, which then closes in on its best point this many times.
_GRID_POINTS, _ZOOMS = 9, 9
_SMALLEST_MISFIT = 1e-300


class Likelihood(NamedTuple):
    """The likelihood is beta^half_ndata exp(-beta misfit), up to a constant.

    The misfit is f to the `power`: the sum of squares S. If `half_ndata` is infinite, the noise is
    known: f is then minus the log likelihood, and beta is 1.
    """

    power: int
    half_ndata: float

    @property
    def has_peak(self) -> bool:
        return bool(np.isfinite(self.half_ndata))

    def misfit(self, f: Array) -> Array:
        """A failed evaluation counts as infinite."""
        with np.errstate(over="ignore"):
            misfit = np.where(np.isnan(f), np.inf, f) ** self.power
        return np.asarray(misfit.clip(_SMALLEST_MISFIT) if self.has_peak else misfit)

    def energy(self, misfit: Array) -> Array:
        """Minus the log likelihood at each point's own best noise level, up to a constant."""
        return np.asarray(self.half_ndata * np.log(misfit)) if self.has_peak else misfit

    def peak_beta(self, misfit: Array, log_weight: Array) -> float:
        """Where beta^half_ndata * sum(exp(log_weight - beta misfit)) is greatest.

        There beta times the mean misfit is half_ndata, which bounds the search.
        """
        is_finite = np.isfinite(misfit)
        if not (self.has_peak and is_finite.any()):
            return 1.0
        misfit, log_weight = misfit[is_finite], log_weight[is_finite]
        hottest, coldest = np.log(self.half_ndata) - np.log([misfit.max(), misfit.min()])
        # The curve can have several peaks, so the first grid has a point for each factor of 2.
        grid = np.linspace(hottest, coldest, _GRID_POINTS + int((coldest - hottest) / np.log(2)))
        for _ in range(_ZOOMS):
            with np.errstate(over="ignore"):
                log_z = [logsumexp(log_weight - beta * misfit) for beta in np.exp(grid)]
            best = int(np.argmax(self.half_ndata * grid + log_z))
            peak, (lower, upper) = grid[best], grid.take([best - 1, best + 1], mode="clip")
            grid = np.linspace(lower, upper, _GRID_POINTS)
        return float(np.exp(peak))
