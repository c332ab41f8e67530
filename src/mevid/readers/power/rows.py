"""From the rows of a table to a run of power posteriors."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mevid.model.runs import Runs
from mevid.readers.chains.chain import notes_on
from mevid.readers.power.stones import TooLargeError, by_power, first_fault, stones_run
from mevid.readers.table import Table
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers


class Rows(NamedTuple):
    power: Array
    log_likelihood: Array
    lines: Array


def read_columns(
    table: Table, power: int, likelihood: int, source_format: str, workers: Workers
) -> Runs:
    """From the two columns with these indices. No other is parsed."""
    chunks = table.chunks([power, likelihood], workers, vital=likelihood)
    # With a copy, the rest of each chunk is freed for the next.
    blocks = (Rows(values[:, 0], values[:, 1].copy(), lines) for values, lines in chunks)
    return table_run(table, blocks, source_format=source_format)


def table_run(table: Table, blocks: Iterable[Rows], note: str = "", **more: object) -> Runs:
    """One run, with `more` variables such as its `source_format`."""
    try:
        if not (stones := by_power(_checked(table, blocks))):
            raise table.error(table.layout.first_line, " is cut short, and there are no other rows")
        notes = notes_on(table.path, filter(None, [*table.notes, note]))
        return stones_run(stones, unfinished=bool(table.unfinished), source_notes=notes, **more)
    except TooLargeError as error:
        raise MevidError(f"{table.path}: {error}") from None


def _checked(table: Table, blocks: Iterable[Rows]) -> Iterator[tuple[Array, Array]]:
    for power, log_likelihood, lines in blocks:
        if fault := first_fault(power, log_likelihood):
            raise table.error(lines[fault[0]], f": {fault[1]}", "Mend the line, or delete it")
        if len(lines):
            yield power, log_likelihood
