"""A curve of log Z with its errors, and the choice between several."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

# Tuned on benchmarks/odatse_problems.py: a gap of more standard errors than this is not chance.
_SIGNIFICANT_ERRORS = 4


class Estimate(NamedTuple):
    """Four arrays of one shape, (tstep) or (run, tstep)."""

    log_z: Array
    noise: Array
    """The standard error that averages out over runs. NaN where the estimate does not hold."""
    bias: Array
    """The likely size, without a sign, of a systematic error that other runs would share."""
    fx_mean: Array
    """The mean of f, which is -d log Z / d beta."""

    @classmethod
    def unknown(cls, shape: tuple[int, ...]) -> Estimate:
        return cls(*np.full((4, *shape), np.nan))

    @property
    def error(self) -> Array:
        """The root-mean-square error, sqrt(noise^2 + bias^2)."""
        return np.asarray(np.sqrt(self.noise**2 + self.bias**2))

    def where(self, holds: Array) -> Estimate:
        """The same estimate, with NaN for its noise wherever `holds` is false."""
        return self._replace(noise=np.where(holds, self.noise, np.nan))


def best_of(candidates: Sequence[Estimate]) -> tuple[Estimate, Array]:
    """At each beta, the candidate with the least mean squared error, and its index.

    A sampler that fails misses mass, and so comes out low. The bias of candidate j is therefore
    first raised to its largest significant gap below any other candidate i:

        gap[i, j] = log_z[i] - log_z[j]
        bias[j] = max(bias[j], gap[i, j])   if gap[i, j] > c * sqrt(error[i]^2 + error[j]^2)
        choice = argmin_j (noise[j]^2 + bias[j]^2)

    with c = _SIGNIFICANT_ERRORS. The candidates and the results all have one shape. A candidate
    whose error is NaN takes no part, and where all are so, the first is returned. The rule is
    mevid's own.
    """
    log_z, noise, bias, fx_mean = (np.array(field) for field in zip(*candidates, strict=True))
    variance = noise**2 + bias**2
    with np.errstate(invalid="ignore"):
        excess = log_z[:, None] - log_z
        significant = excess > _SIGNIFICANT_ERRORS * np.sqrt(variance[:, None] + variance)
    bias = np.maximum(bias, np.where(significant, excess, 0).max(axis=0))
    choice = np.nan_to_num(noise**2 + bias**2, nan=np.inf, posinf=np.inf).argmin(axis=0)
    chosen = (np.take_along_axis(x, choice[None], 0)[0] for x in (log_z, noise, bias, fx_mean))
    return Estimate(*chosen), choice
