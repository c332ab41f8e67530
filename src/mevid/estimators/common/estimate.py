"""A curve of log Z with its errors, and the choice between several."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

_SIGNIFICANT = 4


class Estimate(NamedTuple):
    log_z: Array
    noise: Array
    """The standard error that averages out over runs. NaN where the estimate does not hold."""
    bias: Array
    """The likely size of an error that other runs would share."""
    fx_mean: Array
    """-d log Z / d beta"""

    @classmethod
    def unknown(cls, shape: tuple[int, ...]) -> "Estimate":
        return cls(*np.full((4, *shape), np.nan))

    @property
    def error(self) -> Array:
        return np.asarray(np.sqrt(self.noise**2 + self.bias**2))

    def where(self, holds: Array) -> "Estimate":
        return self._replace(noise=np.where(holds, self.noise, np.nan))


def best_of(candidates: Sequence[Estimate]) -> tuple[Estimate, Array]:
    """At each beta, the candidate with the least error, and its index; the first if none holds.

    A sampler that fails misses mass, and so comes out low. A candidate is therefore charged with
    whatever another has found beyond it, if their errors cannot explain that.
    """
    log_z, noise, bias, fx_mean = (np.array(field) for field in zip(*candidates, strict=True))
    variance = noise**2 + bias**2
    with np.errstate(invalid="ignore"):
        excess = log_z[:, None] - log_z
        significant = excess > _SIGNIFICANT * np.sqrt(variance[:, None] + variance)
    bias = np.maximum(bias, np.where(significant, excess, 0).max(axis=0))
    choice = np.nan_to_num(noise**2 + bias**2, nan=np.inf, posinf=np.inf).argmin(axis=0)
    chosen = (np.take_along_axis(x, choice[None], 0)[0] for x in (log_z, noise, bias, fx_mean))
    return Estimate(*chosen), choice
