"""The importance sampling estimate of Z, with no control variate, and its errors."""

from dataclasses import dataclass

import numpy as np

from mevid.estimators.common.estimate import Estimate
from mevid.estimators.recycling.density_of_states import PRECISION, Transform, transform
from mevid.support.arrays import Array

# Tuned on benchmarks/odatse_problems.py: the mass beyond the explored space is taken as this many
# times the mass at its edge, or as the posterior's width over this many steps if that is more.
_LEAST_UNSEEN_PER_ISOLATED = 12
_EDGE_THICKNESS = 4


@dataclass(frozen=True)
class Plain:
    """Sums over the proposals of t = w exp(-beta (f - lowest f)), as logs. Arrays are (beta)."""

    beta: Array
    total: Transform
    """The sum of t."""
    squares: Array
    """The sum of t^2."""
    isolated: Array
    """The sum of t * `proposal_density.Density.isolated`."""
    count: int
    """N, which includes the proposals that fell outside the region."""
    dimension: int

    @classmethod
    def of(cls, histograms: list[Array], beta: Array, count: int, dimension: int) -> Plain:
        """`histograms` are those of f, weighted by w, w^2 and w * isolated."""
        total, squares, isolated = histograms
        log_squares, log_isolated = transform(squares, 2 * beta)[0], transform(isolated, beta)[0]
        return cls(beta, transform(total, beta), log_squares, log_isolated, count, dimension)

    @property
    def effective(self) -> Array:
        """Kish's effective sample size, (sum t)^2 / sum t^2."""
        return np.asarray(np.exp(2 * self.total.log_sum - self.squares))

    @property
    def unseen(self) -> Array:
        """The share of Z that may lie beyond the explored space. The rule is mevid's own:

            unseen = (the isolated proposals' share of sum t) * max(12, exp(H / d) / 4)

        The isolated proposals mark the edge of the explored space, and what lies past it can be
        as thick as the posterior is wide. That width, in steps, is exp(H / d), where
        H = log Z + beta <f> is the posterior's entropy.
        """
        width = np.exp((self.total.log_sum + self.beta * self.total.mean) / self.dimension)
        multiple = np.maximum(_LEAST_UNSEEN_PER_ISOLATED, width / _EDGE_THICKNESS)
        return np.asarray(np.exp(self.isolated - self.total.log_sum) * multiple)

    def estimate(self) -> Estimate:
        """log Z = log sum t, with variance 1 / effective - 1 / N, and `unseen` as its bias.

        The variance is the delta method's for independent draws.
        """
        noise = np.sqrt(np.maximum(1 / self.effective - 1 / self.count, PRECISION**2))
        return Estimate(self.total.log_sum, noise, self.unseen, self.total.mean)
