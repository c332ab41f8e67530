"""The regular schedule of powers, (k / K)^(1 / alpha) for k = 0..K, that the programs use.

These are the quantiles of a Beta(alpha, 1) distribution (Xie et al. 2011, Systematic Biology 60,
150). Knowing the schedule shows which steps a run lacks.
"""

import numpy as np

from mevid.support.arrays import Array

# A convention: fewer powers between 0 and 1 could fit a schedule by chance.
_FEWEST_POWERS = 3
# A convention: a run that lacks more than this share of a schedule never meant to follow it.
_MOST_MISSING = 0.25
# Numerical: how far from a whole number printing a power with six digits can move its k, over K.
_ROUNDING = 1e-5
# A convention: a quarter of the least default among the programs.
_LEAST_ALPHA = 0.05
# Numerical: this bounds the cost.
_MOST_TRIES = 50


def missing_powers(power: Array) -> Array:
    """Those that would complete a regular schedule, if `power`, from 0 to 1, is most of one."""
    inner = power[1:-1]
    if len(inner) < _FEWEST_POWERS:
        return np.empty(0)
    most = min(int(_MOST_MISSING * (len(power) + 1)), _MOST_TRIES)
    for lost in range(most + 1):
        steps = len(power) - 1 + lost
        for first in range(1, lost + 2):
            alpha = np.log(first / steps) / np.log(inner[0])
            places = steps * inner**alpha
            missing = np.setdiff1d(np.arange(1, steps), places.round(), assume_unique=True)
            if len(missing) == lost and np.abs(places - places.round()).max() < _ROUNDING * steps:
                # Round numbers that were chosen by hand also lie on an even schedule.
                is_by_hand = lost > 1 and np.isclose(alpha, 1)
                return np.empty(0) if is_by_hand else (missing / steps) ** (1 / alpha)
    return np.empty(0)


def whole_schedule(printed: Array, rounding: float) -> Array | None:
    """The K + 1 powers of the schedule whose first K are `printed`, or None if there is none.

    Each printed power limits 1 / alpha to an interval, and these must have a value in common.
    """
    steps = len(printed)
    if steps < _FEWEST_POWERS or printed[0] > rounding:
        return None
    log_places = np.log(np.arange(1, steps) / steps)
    least = (np.log(printed[1:] + rounding) / log_places).max(initial=0)
    with np.errstate(divide="ignore"):
        most = (np.log((printed[1:] - rounding).clip(0)) / log_places).min(initial=1 / _LEAST_ALPHA)
    if not least <= most:
        return None
    return np.asarray((np.arange(steps + 1) / steps) ** ((least + most) / 2))
