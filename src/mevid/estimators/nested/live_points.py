"""Counting live points. `log_likelihood` rises, and a birth from the prior is at -inf."""

from collections.abc import Iterable

import numpy as np

from mevid.support.arrays import Array

# Derived: if only the dead points of n live ones are kept, more than sqrt(28 n) of them outlive the
# last birth with a probability of exp(-14).
_OUTLIVING_BY_CHANCE = 28
# Derived: their count of live points then falls to 0 in a straight line, where a whole run's is
# level. Four times as far from the end as the last birth, it is well above 1.5 times as high.
_DISTANCE, _RISE = 4, 1.5


def count_live(log_likelihood: Array, births: Array) -> Array:
    """live[i] = (births below log_likelihood[i]) - i.

    Points of equal likelihood thus die without replacement, which gives a plateau its right mass
    (Fowlie, Handley and Su 2021, MNRAS 503, 1199).
    """
    born = np.sort(births).searchsorted(log_likelihood)
    # The points that replaced those of likelihood 0 were born at -inf too, but not from the prior.
    impossible = np.count_nonzero(log_likelihood == -np.inf)
    born[:impossible] = np.count_nonzero(births == -np.inf) - impossible
    return np.asarray(born - np.arange(len(born)))


def replacements(live: Array) -> Array:
    """How many points were born as each died. The last death is followed by none."""
    return np.append(np.diff(live) + 1, 0).astype(int)


def join(runs: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """The log likelihoods and live counts of one run with the points of all.

    At any likelihood, its live points are those that each run had when it got there.
    """
    parts = list(runs)
    log_likelihood = np.concatenate([values for values, _ in parts])
    order = log_likelihood.argsort(kind="stable")
    # A run's last death ends its part, even if it was cut off with more points live.
    born = np.concatenate([np.diff(live, append=0) + 1 for _, live in parts])[order]
    log_likelihood = log_likelihood[order]
    first = sum(live[0] for _, live in parts)
    # The births on a plateau wait until all of its points have died.
    born_below = np.append(0, born.cumsum())[log_likelihood.searchsorted(log_likelihood)]
    return log_likelihood, np.maximum(first + born_below - np.arange(len(born)), 1)


def count_last_live(live: Array) -> int:
    """The number of points that were live when the sampler stopped."""
    births = np.flatnonzero(replacements(live))
    return len(live) - 1 - int(births[-1]) if len(births) else len(live)


def lacks_last_live(live: Array) -> bool:
    """Whether the points that were live when the sampler stopped seem to have been left out."""
    last = count_last_live(live)
    is_tapered = live[-_DISTANCE * last :].max() > _RISE * last
    return bool(live[-1] > 1 or (is_tapered and last**2 < _OUTLIVING_BY_CHANCE * live.max()))
