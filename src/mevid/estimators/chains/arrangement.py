"""How the rows of one table are arranged: as one chain, as several, or in no order of time.

Every error of a chain's mean rests on which rows follow each other, so that is found from the
numbers themselves. All of these rules are mevid's own.
"""

from typing import NamedTuple

import numpy as np

from mevid.estimators.chains.autocorrelation import lagged_products
from mevid.estimators.common.points import point_hashes
from mevid.support.arrays import Array

# Numerical: these bound the cost.
_MOST_ROWS = 1 << 16
_MOST_COLUMNS = 8
_MOST_WALKERS = 4096
# A convention: a table is taken as it stands if it has fewer rows than this, and a chain within
# it has at least this many.
_FEWEST_ROWS = 100
_SHORTEST_CHAIN = 20
# Derived: the correlation of n independent rows has a standard error of 1 / sqrt(n), and among
# thousands of lags none reaches this many of those.
_SIGNIFICANT = 6
# Derived: the size of such a correlation has a median absolute deviation of 0.4 standard errors.
_PEAK_PER_SCATTER = _SIGNIFICANT / 0.4
# A convention: a Hamiltonian sampler's own swings can raise the correlation at lags up to this.
_LONGEST_SWING = 8
# A convention: the number of walkers is the first lag that comes this close to the highest peak,
# since its multiples can be as high.
_NEAR_PEAK = 0.8
# Derived: the steps between sorted random numbers have a standard deviation of at least their
# mean, whereas those of a counter or a clock have much less.
_LEAST_UNEVENNESS = 0.8
# A convention: rows are shuffled if this share of them repeat a row that is not their neighbour.
_LEAST_REPEATED = 0.05
# A convention: a column with more rows than this for each value is a label, and not a quantity.
_MOST_ROWS_PER_VALUE = 50
# A convention: minus the log of the chance below which evenly spaced jumps mark joined chains.
_LEAST_SURPRISE = 15
# Derived: Metropolis accepts a fall of this size in the log density once in 20,000 tries. Thinned
# chains take larger steps, so a restart must also be this many times their upper decile.
_LEAST_FALL = 10
_FALL_PER_STEP = 5


class Arrangement(NamedTuple):
    chains: list[Array]
    """The rows of each chain, in order."""
    is_ordered: bool = True
    """If not, the one chain has an arbitrary order, in which equal rows are neighbours."""


def find(trace: Array, columns: Array) -> Arrangement:
    """`trace` is a log density, (row), and `columns` is (row, column)."""
    rows = np.arange(len(trace))
    if len(rows) < _FEWEST_ROWS:
        return Arrangement([rows])
    # The last rows are the least affected by a start-up.
    last = slice(-min(len(rows) * 3 // 4, _MOST_ROWS), None)
    quantities = [one for one in (trace, *columns.T) if _is_quantity(one[last][-_MOST_WALKERS:])]
    # A counter or a clock says nothing of the draws.
    some = [one for one in quantities if not _is_monotonic(one) or _is_uneven(one)]
    if not some:
        return Arrangement([rows])
    is_sorted, some = any(map(_is_monotonic, some)), some[:_MOST_COLUMNS]
    if is_sorted:
        return Arrangement(
            [np.argsort(point_hashes(np.transpose(some)), kind="stable")], is_ordered=False
        )
    likeness = _likeness_by_lag(np.array([one[last] for one in some]))
    rise, chance = likeness[1:] - likeness[1], _SIGNIFICANT / np.sqrt(len(rows[last]))
    if rise.max() > chance or _has_late_peak(rise):
        walkers = 1 + int(np.argmax(rise >= _NEAR_PEAK * rise.max()))
        return Arrangement([rows[walker::walkers] for walker in range(walkers)])
    if (
        likeness[1] < chance
        and len(some) > 1
        and _has_scattered_repeats(hashes := point_hashes(np.transpose(some)))
    ):
        return Arrangement([np.argsort(hashes, kind="stable")], is_ordered=False)
    return Arrangement(np.split(rows, _even_joints(some) or _restarts(trace)))


def _is_quantity(values: Array) -> bool:
    return len(np.unique(values[np.isfinite(values)])) > 1 + len(values) / _MOST_ROWS_PER_VALUE


def _is_monotonic(values: Array) -> bool:
    # The first rows settle it for nearly every column, at little cost.
    return all(
        (some[1:] >= some[:-1]).all() or (some[1:] <= some[:-1]).all()
        for some in (values[:_FEWEST_ROWS], values)
    )


def _is_uneven(values: Array) -> bool:
    steps = np.diff(values[np.isfinite(values)])
    steps = steps[steps != 0]
    return bool(steps.std() > _LEAST_UNEVENNESS * abs(steps.mean()))


def _likeness_by_lag(series: Array) -> Array:
    """The mean size of the autocorrelations of (quantity, row), and of their folded forms.

    Hamiltonian samplers can alternate about the mean, and the sizes then still fall with the lag.
    """
    low, middle, high = np.nanquantile(
        series, [0.05, 0.5, 0.95], axis=1, keepdims=True, method="lower"
    )
    bounded = np.nan_to_num((series.clip(low, high) - middle) / (high - low))
    # A thinned ensemble may have kept only three steps.
    lags = min(_MOST_WALKERS, series.shape[1] // 2) + 1
    products = lagged_products(np.vstack([bounded, np.abs(bounded)]))[:, :lags]
    return np.asarray(np.abs(np.nan_to_num(products / products[:, :1])).mean(axis=0))


def _has_late_peak(rise: Array) -> bool:
    """A mean over several quantities is less noisy than one, which matters in a short table."""
    late = rise[_LONGEST_SWING:]
    return bool(late.max() > _PEAK_PER_SCATTER * np.median(np.abs(late - np.median(late))) > 0)


def _has_scattered_repeats(hashes: Array) -> bool:
    """A rejected proposal repeats the row before it, and only shuffling moves the two apart."""
    stays = 1 + np.count_nonzero(np.diff(hashes))
    distinct = 1 + np.count_nonzero(np.diff(np.sort(hashes)))
    return bool(stays - distinct > _LEAST_REPEATED * len(hashes))


def _even_joints(quantities: list[Array]) -> list[int]:
    """The rows at which chains of one length begin, if the steps into them are all unusually long.

    If a share u of all steps are at least as long as a given one, -log u is exponential. By
    Chernoff's bound, m of those have a mean of s with a chance below exp(-m (s - 1 - log s)).
    """
    count = len(quantities[0])
    steps = np.zeros(count - 1)
    for values in quantities:
        step = np.nan_to_num(np.diff(values), posinf=0, neginf=0) ** 2
        steps += np.nan_to_num(step / step.mean())
    ordered = np.sort(steps)
    best, joints = float(_LEAST_SURPRISE), []
    for chains in range(2, min(_MOST_WALKERS, count // _SHORTEST_CHAIN) + 1):
        if count % chains == 0:
            starts = np.arange(1, chains) * (count // chains)
            longer = 1 - np.searchsorted(ordered, steps[starts - 1]) / len(steps)
            mean = max(-np.log(longer).mean(), 1)
            if (surprise := len(starts) * (mean - 1 - np.log(mean))) > best:
                best, joints = surprise, starts.tolist()
    return joints


def _restarts(trace: Array) -> list[int]:
    """The rows at which the log density falls from its usual level to that of a new start-up."""
    rows = np.flatnonzero(np.isfinite(trace))
    steps = np.diff(trace[rows])
    if not steps.any():
        return []
    fall = max(_LEAST_FALL, _FALL_PER_STEP * np.quantile(np.abs(steps[steps != 0]), 0.9))
    was_usual = trace[rows[:-1]] >= np.median(trace[rows]) - fall
    # Among independent draws one can lie that low by chance, but not the next one too.
    stays_low = np.append(steps[:-1] + steps[1:], 0) < -fall / 2
    starts = [0]
    for row in rows[1:][was_usual & stays_low & (steps < -fall)]:
        if starts[-1] + _SHORTEST_CHAIN <= row <= len(trace) - _SHORTEST_CHAIN:
            starts.append(row)
    return starts[1:]
