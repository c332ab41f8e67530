"""The two estimates that the programs print, for powers that rise from 0 to 1."""

from collections.abc import Sequence

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array


def stepping_stones(power: Array, stones: Sequence[Array]) -> float:
    """Stepping-stone estimate of log Z (Xie et al. 2011, Systematic Biology 60, 150).

        log Z = sum_k log mean_i exp((power[k+1] - power[k]) * stones[k][i])

    The draws at the highest power are not used.
    """
    pairs = zip(np.diff(power), stones, strict=False)
    return float(sum(logsumexp(rise * stone) - np.log(len(stone)) for rise, stone in pairs))


def path_sampling(power: Array, stones: Sequence[Array]) -> float:
    """Thermodynamic integration (Lartillot and Philippe 2006, Systematic Biology 55, 195).

        log Z = sum_k (power[k+1] - power[k]) * (mean(stones[k]) + mean(stones[k+1])) / 2

    This trapezoid rule is biased, usually downwards, however many draws there are.
    """
    return float(np.trapezoid([stone.mean() for stone in stones], power))
