"""One curve of log(Z/V) from a run's ladder and recycled estimates. Arrays are (tstep)."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common.estimate import Estimate, best_of
from mevid.estimators.common.pooling import MARKOV_MARGIN
from mevid.support.arrays import Array

LADDER, PLAIN, SURFACE, ANCHORED = range(4)

# A convention: an error above this, a factor of e in Z, is reported as unknown.
_BELIEVABLE = 1.0
# A convention: recycling replaces the ladder's start, and the anchored ladder replaces the best
# other estimate, only if that divides the error by this.
_WORTHWHILE_GAIN = 2
# Tuned on benchmarks/odatse_problems.py: the plain sum is not used past this unseen share of Z.
_MOST_UNSEEN = 0.3
# Tuned on benchmarks/odatse_problems.py: the ladder's noise is scaled up if it lies more than this
# many errors below a recycled estimate.
_MOST_SHORTFALL = 2


class Volume(NamedTuple):
    """log V and its errors, which are 0 if V is known."""

    log: float
    noise: float = 0.0
    bias: float = 0.0


def where_explored(plain: Estimate, volume_bias: float = 0) -> Estimate:
    """The plain sum, holding only where little of the mass may be unseen.

    `volume_bias` is the part of `plain.bias` that came from V, and it does not count.
    """
    return plain.where(plain.bias < np.hypot(_MOST_UNSEEN, volume_bias))


def volume_from_ladder(ladder: Estimate, integral: Estimate) -> Volume:
    """log V = log Z - log(Z/V), at the beta where the sum of their variances is least.

    `integral` estimates log Z, and `ladder` log(Z/V). Their errors add in quadrature.
    """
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
    """The best estimate of log(Z/V) at each beta, and which of LADDER to ANCHORED it is.

    `ladder` estimates log(Z/V), and `plain` and `surface` estimate log Z. `step_variance` is the
    ladder's, summed from its first beta, and without that of its start. The rules are mevid's own:

    1. The plain sum replaces the ladder's start if it halves the error there.
    2. If the ladder lies at worst z > 2 errors below a recycled estimate, all its noise is
       multiplied by z / 2.
    3. At each beta, `best_of` chooses among the three.
    4. The ladder's steps from a hotter recycled value replace that choice if they halve its error.
    5. The noise is NaN where the error reaches 1, or the plain sum lies more than 3 higher.
    6. Where the noise is NaN, the plain sum is taken if it is higher, since all of these err low.
    """
    direct = [
        e._replace(
            log_z=e.log_z - volume.log,
            noise=np.hypot(e.noise, volume.noise),
            bias=np.hypot(e.bias, volume.bias),
        )
        for e in (plain, surface)
    ]
    first = Estimate(*(field[0] for field in where_explored(direct[0], volume.bias)))
    if first.error < ladder.error[0] / _WORTHWHILE_GAIN:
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
    inflation = np.fmax.reduce(np.ravel(shortfalls) / _MOST_SHORTFALL, initial=1)
    ladder = ladder._replace(noise=ladder.noise * inflation)
    best, choice = best_of([ladder, where_explored(direct[0], volume.bias), direct[1]])

    anchored = _anchored(ladder, step_variance * inflation**2, best.where(choice != LADDER))
    better = anchored.error < best.error / _WORTHWHILE_GAIN
    better |= np.isnan(best.error) & (anchored.error > 0)
    best = Estimate(*np.where(better, anchored, best))
    refuted = direct[0].log_z - best.log_z > MARKOV_MARGIN
    best = best.where((best.error < _BELIEVABLE) & ~refuted)
    is_raised = np.isnan(best.error) & (direct[0].log_z > best.log_z)
    best = Estimate(*np.where(is_raised, direct[0].where(np.array(False)), best))
    return best, np.select([is_raised, better], [PLAIN, ANCHORED], choice)


def _anchored(ladder: Estimate, step_variance: Array, anchors: Estimate) -> Estimate:
    """The ladder's steps, taken from whichever hotter recycled point leaves the least error.

    For an anchor a at or before step k:

        log_z[k]   = anchors.log_z[a] + ladder.log_z[k] - ladder.log_z[a]
        noise[k]^2 = anchors.noise[a]^2 + step_variance[k] - step_variance[a]
    """
    cost = np.nan_to_num(anchors.error**2 - step_variance, nan=np.inf, posinf=np.inf)
    is_record = cost == np.minimum.accumulate(cost)
    anchor = np.maximum.accumulate(np.where(is_record, np.arange(len(cost)), 0))
    return Estimate(
        ladder.log_z + (anchors.log_z - ladder.log_z)[anchor],
        np.sqrt(anchors.noise[anchor] ** 2 + step_variance - step_variance[anchor]),
        anchors.bias[anchor] + ladder.bias - ladder.bias[anchor],
        ladder.fx_mean,
    )
