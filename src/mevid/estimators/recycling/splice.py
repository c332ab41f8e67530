"""One curve of log(Z/V) from a run's ladder and recycled estimates. Arrays are (tstep)."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common.estimate import Estimate, best_of
from mevid.support.arrays import Array

LADDER, PLAIN, SURFACE, ANCHORED = range(4)
_BELIEVABLE = 1.0
_MOST_UNSEEN = 0.3
_MARKOV_MARGIN = 3.0


class Volume(NamedTuple):
    log: float
    noise: float = 0.0
    bias: float = 0.0


def if_covered(plain: Estimate, volume_bias: float = 0) -> Estimate:
    """Where much of the mass may be unseen, there is no telling how much."""
    return plain.where(plain.bias < np.hypot(_MOST_UNSEEN, volume_bias))


def volume_from_ladder(ladder: Estimate, integral: Estimate) -> Volume:
    """log V, as the integral over log(Z/V) at the beta where the two are known best."""
    variance = ladder.error**2 + integral.error**2
    if np.isnan(variance).all():
        return Volume(np.nan, np.nan, np.nan)
    at = np.nanargmin(variance)
    return Volume(
        integral.log_z[at] - ladder.log_z[at],
        np.hypot(ladder.noise[at], integral.noise[at]),
        np.hypot(ladder.bias[at], integral.bias[at]),
    )


def splice(
    ladder: Estimate, step_variance: Array, plain: Estimate, surface: Estimate, volume: Volume
) -> tuple[Estimate, Array]:
    """The best estimate at each beta, and which it is.

    `step_variance` is the ladder's, summed from its first beta, and without that of its start.
    """
    direct = [
        e._replace(
            log_z=e.log_z - volume.log,
            noise=np.hypot(e.noise, volume.noise),
            bias=np.hypot(e.bias, volume.bias),
        )
        for e in (plain, surface)
    ]
    # Where recycling knows the first beta better than the ladder's start does, it replaces that.
    first = Estimate(*(field[0] for field in if_covered(direct[0], volume.bias)))
    if first.error < ladder.error[0] / 2:
        ladder = ladder._replace(
            log_z=ladder.log_z - ladder.log_z[0] + first.log_z,
            noise=np.sqrt(step_variance + first.noise**2),
            bias=ladder.bias - ladder.bias[0] + first.bias,
        )
    # Where recycling finds more than the ladder's error allows, that error is too small all along.
    # The plain sum's bias only ever lowers it, and so does not count here.
    margins = np.hypot(direct[0].noise, volume.bias), direct[1].error
    shortfalls = [
        (e.log_z - ladder.log_z) / np.hypot(ladder.error, m)
        for e, m in zip(direct, margins, strict=True)
    ]
    inflation = np.fmax.reduce(np.ravel(shortfalls) / 2, initial=1)
    ladder = ladder._replace(noise=ladder.noise * inflation)
    best, choice = best_of([ladder, if_covered(direct[0], volume.bias), direct[1]])

    anchored = _anchored(ladder, step_variance * inflation**2, best.where(choice != LADDER))
    better = (anchored.error < best.error / 2) | (np.isnan(best.error) & (anchored.error > 0))
    best = Estimate(*np.where(better, anchored, best))
    # However poor its weights, an unbiased estimate seldom comes out many times too high.
    refuted = direct[0].log_z - best.log_z > _MARKOV_MARGIN
    return best.where((best.error < _BELIEVABLE) & ~refuted), np.where(better, ANCHORED, choice)


def _anchored(ladder: Estimate, step_variance: Array, anchors: Estimate) -> Estimate:
    """The ladder's steps, taken from whichever hotter recycled point leaves the least error."""
    cost = np.nan_to_num(anchors.error**2 - step_variance, nan=np.inf, posinf=np.inf)
    is_record = cost == np.minimum.accumulate(cost)
    anchor = np.maximum.accumulate(np.where(is_record, np.arange(len(cost)), 0))
    return Estimate(
        ladder.log_z + (anchors.log_z - ladder.log_z)[anchor],
        np.sqrt(anchors.noise[anchor] ** 2 + step_variance - step_variance[anchor]),
        anchors.bias[anchor] + ladder.bias - ladder.bias[anchor],
        ladder.fx_mean,
    )
