"""Any table with a power and a log likelihood.

A parameter can be called beta or power too, so the column must also behave as a ladder does.
"""

from functools import partial

import numpy as np

from mevid.model.runs import Runs
from mevid.readers.chains import column_roles, log_table
from mevid.readers.chains.column_roles import matching
from mevid.readers.chains.columns import Columns
from mevid.readers.options import ReadOptions
from mevid.readers.power.rows import Rows, table_run
from mevid.readers.power.stones import first_rows_of_visits
from mevid.readers.recognition import NOT_TEXT, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import Table, plain_name
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.threads import Workers

# Models often have a parameter named beta, and seldom one with the other names.
_POWER, _PERHAPS_POWER = "power|heat|inv(erse)?temp(erature)?", "beta"
_COUNTER = "sample|state|gen|generation|iter|iteration|step|sweep|draw"
_NO_PARAMETER = "|".join(
    [_COUNTER, "index|unnamed0|", *column_roles.LIKELIHOOD, *column_roles.PRIOR]
)
# A convention: a sampler holds each power for at least this many draws.
_FEWEST_DRAWS = 10
_NO_POWER = Objection(Likeness.NONE, "has no column of powers")


def examine(source: Source, options: ReadOptions) -> Answer:
    if not source.is_text:
        return NOT_TEXT
    table = source.table
    for names in table.layout.headings:
        named = matching(names, _POWER) + matching(names, _PERHAPS_POWER)
        if candidates := [index for index in named if table.layout.numeric[index]]:
            as_chain = log_table.examine(source, options)
            if isinstance(as_chain, Claim):
                read = partial(_read, table, names, candidates, options, as_chain)
                return Claim(as_chain.likeness, read)
    return _NO_POWER


def _read(
    table: Table,
    names: list[str],
    candidates: list[int],
    given: ReadOptions,
    as_chain: Claim,
    workers: Workers,
) -> Runs:
    columns = Columns(table, names, workers)
    index = next((index for index in candidates if _holds_powers(columns, index)), None)
    if index is None:
        return as_chain.read(workers)
    terms = column_roles.find_densities(table.path, names, given).likelihood
    if (log_likelihood := columns.density(terms, "likelihood")) is None:
        raise MevidError(
            f"{table.path}: the column {names[index]} holds the powers of a power posterior, "
            f"whose evidence needs the log likelihood. Name it with "
            f"{argument('likelihood_column')}."
        )
    power = columns[index]
    order, walkers = _order_of_time(columns, power)
    note = f"the column {names[index]} is taken as the power. If it is a parameter, rename it."
    note *= plain_name(names[index]) == _PERHAPS_POWER and _has_parameters(columns)
    rows = Rows(power[order], log_likelihood[order], columns.lines[order])
    return table_run(table, [rows], note, source_format="power-table", walkers=walkers)


def _has_parameters(columns: Columns) -> bool:
    """Whether there is a column besides the power, the log densities and the counters."""
    return len(columns.others(matching(columns.names, _NO_PARAMETER))) > 1


def _holds_powers(columns: Columns, index: int) -> bool:
    values = columns[index]
    values = values[~np.isnan(values)]
    if not len(values) or values.min() < 0:
        return False
    is_well_named = plain_name(columns.names[index]) != _PERHAPS_POWER
    if values.min() == values.max():
        is_tempered = is_well_named and values[0] < 1
        return bool(is_tempered or (values[0] <= 1 and not _has_parameters(columns)))
    starts = first_rows_of_visits(values)
    visits = values[starts]
    levels, counts = np.unique(values, return_counts=True)
    are_held = np.median(counts) >= _FEWEST_DRAWS
    has_an_end = levels[0] == 0 or 1 in levels
    # A stuck chain can pass through a few values in order, but they seldom include 0 or 1.
    if not (has_an_end or (are_held and levels[-1] < 1 and _are_equal(counts))):
        return False
    if is_well_named and are_held:
        return True
    # An indicator, or a parameter on a grid, visits its values in no order and unequally often.
    if len(levels) == 2:
        return bool(are_held and (len(visits) == 2 or np.ptp(np.diff(starts)) == 0))
    sweep = np.diff(visits[: len(levels)])
    is_in_turn = (sweep > 0).all() or (sweep < 0).all()
    is_periodic = (visits[len(levels) :] == visits[: -len(levels)]).all()
    return bool((is_in_turn and is_periodic) or (are_held and _are_equal(counts)))


def _are_equal(counts: Array) -> bool:
    """But for a last sweep that was cut short."""
    return bool(np.ptp(counts) <= 1)


def _order_of_time(columns: Columns, power: Array) -> tuple[Array | slice, int]:
    """The rows by the sampler's own count of steps, and the number of walkers at a power."""
    counters = [index for index in matching(columns.names, _COUNTER) if index in columns.numeric]
    for counter in (columns[index] for index in counters):
        steps = counter[power == power[0]]
        distinct = len(np.unique(steps))
        # A column that numbers the powers can be named step too.
        if distinct >= _FEWEST_DRAWS and not (counter % 1).any():
            falls = (counter[1:] < counter[:-1]) & (power[1:] == power[:-1])
            is_sorted = not (falls.any() or (steps[1:] < steps[:-1]).any())
            order = slice(None) if is_sorted else np.argsort(counter, kind="stable")
            return order, round(len(steps) / distinct)
    return slice(None), 1
