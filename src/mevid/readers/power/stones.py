"""The run that every reader of power posteriors makes: draws of the log likelihood, by power."""

from collections.abc import Mapping, Sequence

import numpy as np

from mevid.model.kinds import POWER_POSTERIOR
from mevid.model.runs import Runs
from mevid.readers.chains.chain import notes_on
from mevid.readers.table import Table
from mevid.support import limits
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

Stones = Mapping[float, Array]
"""For each power, the log likelihoods in the order of time."""


def stones_run(stones: Stones, **more: object) -> Runs:
    """One run, with `more` variables such as its `source_format`."""
    powers = sorted(stones, reverse=True)
    lengths = [len(stones[power]) for power in powers]
    padded = len(powers) * max(lengths)
    if padded > max(limits.PADDING * sum(lengths), limits.PADDING_FREE_BYTES // 8):
        raise MevidError(
            f"the powers differ too much in length, from {min(lengths):,} to {max(lengths):,} "
            f"draws. Padded to one length they would pass the limit of {limits.PADDING} times "
            "their data. Thin the longest."
        )
    grid = np.empty((len(powers), max(lengths)))
    for row, power, length in zip(grid, powers, lengths, strict=True):
        row[:length], row[length:] = stones[power], np.nan
    return Runs.one(POWER_POSTERIOR, power=powers, stone_log_likelihood=grid, **more)


def by_power(power: Array, values: Array) -> dict[float, Array]:
    """The values of each power, in the order that they have."""
    starts = first_rows_of_visits(power)
    levels = np.unique(power[starts])
    if len(levels) > limits.POWERS:
        raise MevidError(
            f"there are {len(levels):,} different powers, past the limit of {limits.POWERS:,}. "
            "Each power needs many draws."
        )
    if len(starts) > len(levels):
        # Small integers are sorted in linear time.
        order = np.argsort(levels.searchsorted(power).astype(np.int16), kind="stable")
        power, values = power[order], values[order]
        starts = first_rows_of_visits(power)
    return dict(zip(power[starts].tolist(), np.split(values, starts[1:]), strict=True))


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


def check_rows(table: Table, power: Array, log_likelihood: Array, lines: Array) -> None:
    if fault := first_fault(power, log_likelihood):
        raise table.error(lines[fault[0]], f": {fault[1]}", "Mend the line, or delete it")


def table_run(
    table: Table, power: Array, log_likelihood: Array, notes: Sequence[str] = (), **more: object
) -> Runs:
    """From the checked columns of a table."""
    cut = [f"line {table.unfinished} is unfinished, and is left out."] * bool(table.unfinished)
    stated = {"unfinished": bool(cut), "source_notes": notes_on(table.path, [*cut, *notes])}
    try:
        return stones_run(by_power(power, log_likelihood), **stated, **more)
    except MevidError as error:
        raise MevidError(f"{table.path}: {error}") from None


def read_columns(
    table: Table, power: int, likelihood: int, source_format: str, workers: Workers
) -> Runs:
    """From the two columns with these indices. No other is parsed."""
    chunks = table.read([power, likelihood], workers, vital=likelihood)
    for (powers, values), lines in ((chunk.values.T, chunk.lines) for chunk in chunks):
        check_rows(table, powers, values, lines)
    powers, values = np.concatenate([chunk.values.T for chunk in chunks], axis=1)
    return table_run(table, powers, values, source_format=source_format)
