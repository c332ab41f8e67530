"""The run that every reader of power posteriors makes: draws of the log likelihood, by power."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from mevid.model.kinds import POWER_POSTERIOR
from mevid.model.runs import Runs
from mevid.support import limits
from mevid.support.arrays import Array
from mevid.support.errors import MevidError

Stones = Mapping[float, Sequence[Array]]
"""For each power, the log likelihoods in the order of time, in one part or in several."""


class TooLargeError(MevidError):
    """The run is past a limit. The message does not name its source."""


def stones_run(stones: Stones, **more: object) -> Runs:
    """One run, with `more` variables such as its `source_format`."""
    powers = sorted(stones, reverse=True)
    lengths = [sum(map(len, stones[power])) for power in powers]
    padded = len(powers) * max(lengths)
    if padded > max(limits.PADDING * sum(lengths), limits.PADDING_FREE_BYTES // 8):
        raise TooLargeError(
            f"the powers differ too much in length, from {min(lengths):,} to {max(lengths):,} "
            f"draws. Padded to one length they would pass the limit of {limits.PADDING} times "
            "their data. Thin the longest."
        )
    grid = np.empty((len(powers), max(lengths)))
    for row, power, length in zip(grid, powers, lengths, strict=True):
        np.concatenate(stones[power], out=row[:length])
        row[length:] = np.nan
    return Runs.one(POWER_POSTERIOR, power=powers, stone_log_likelihood=grid, **more)


def by_power(blocks: Iterable[tuple[Array, Array]]) -> Stones:
    """From blocks of rows, each given as its powers and its log likelihoods."""
    stones: dict[float, list[Array]] = defaultdict(list)
    for power, values in blocks:
        starts = first_rows_of_visits(power)
        levels = np.unique(power[starts])
        if len(stones.keys() | set(levels[: limits.POWERS + 1].tolist())) > limits.POWERS:
            raise TooLargeError(
                f"there are more different powers than the limit of {limits.POWERS:,}. Each power "
                "needs many draws."
            )
        if len(starts) > len(levels):
            # Small integers are sorted in linear time.
            order = np.argsort(levels.searchsorted(power).astype(np.int16), kind="stable")
            power, values = power[order], values[order]
            starts = first_rows_of_visits(power)
        for level, part in zip(power[starts].tolist(), np.split(values, starts[1:]), strict=True):
            stones[level].append(part)
    return stones


def first_rows_of_visits(power: Array) -> Array:
    """The first row, and each row whose power is not that of the row before."""
    return np.append(0, np.flatnonzero(power[1:] != power[:-1]) + 1)


def first_fault(power: Array, log_likelihood: Array) -> tuple[int, str] | None:
    """The first row that no sampler could have written, and what is wrong with it."""
    if not 0 <= power.min(initial=0) <= power.max(initial=0) <= 1:
        row = int(np.argmin((power >= 0) & (power <= 1)))
        return row, f"{power[row]} is no power between 0 and 1"
    if np.isfinite(log_likelihood).all():
        return None
    # Only the prior has draws that the data rule out.
    is_valid = np.isfinite(log_likelihood) | ((log_likelihood == -np.inf) & (power == 0))
    row = int(is_valid.argmin())
    fault = f"{log_likelihood[row]} is no valid log likelihood at the power {power[row]:g}"
    return None if is_valid[row] else (row, fault)
