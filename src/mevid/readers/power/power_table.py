"""Any table with a power and a log likelihood.

A parameter can be called beta or power too, so the column must also behave as a ladder does.
"""

from functools import partial

import numpy as np

from mevid.model.runs import Runs
from mevid.readers.chains import column_roles, log_table
from mevid.readers.chains.column_roles import COUNTER, LOG_WEIGHT, ROW_INDEX, WEIGHT, matching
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
_COUNTER = f"{COUNTER}|sweep"
_NO_PARAMETER = "|".join([_COUNTER, ROW_INDEX, *column_roles.LIKELIHOOD, *column_roles.PRIOR])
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
    for index in candidates:
        if _holds_powers(columns, names[index], power := columns[index]):
            break
    else:
        return as_chain.read(workers)
    terms = column_roles.find_densities(table.path, names, given).likelihood
    if (log_likelihood := columns.density(terms, "likelihood")) is None:
        raise MevidError(
            f"{table.path}: the column {names[index]} holds the powers of a power posterior, "
            f"whose evidence needs the log likelihood. Name it with "
            f"{argument('likelihood_column')}."
        )
    if weights := matching(names, f"{WEIGHT}|{LOG_WEIGHT}|wt"):
        raise MevidError(
            f"{table.path}: has powers in the column {names[index]} and weights in "
            f"{names[weights[0]]}, but mevid needs draws of equal weight at each power. For SMC, "
            "use mevid.from_smc. If either column is a parameter, rename it."
        )
    order, walkers = _order_of_time(columns, power)
    note = f"the column {names[index]} is taken as the power. If it is a parameter, rename it."
    note *= plain_name(names[index]) == _PERHAPS_POWER and _has_parameters(columns)
    rows = Rows(power[order], log_likelihood[order], columns.lines[order])
    return table_run(table, [rows], note, source_format="power-table", walkers=walkers)


def _has_parameters(columns: Columns) -> bool:
    """Whether there is a column besides the power, the log densities and the counters."""
    return len(columns.others(matching(columns.names, _NO_PARAMETER))) > 1


def _holds_powers(columns: Columns, name: str, values: Array) -> bool:
    values = values if np.isfinite(values).all() else values[np.isfinite(values)]
    if not len(values) or values.min() < 0:
        return False
    is_well_named = plain_name(name) != _PERHAPS_POWER
    if values.min() == values.max():
        is_tempered = is_well_named and values[0] < 1
        return bool(is_tempered or (values[0] <= 1 and not _has_parameters(columns)))
    levels, counts = np.unique(values, return_counts=True)
    are_held = np.median(counts) >= _FEWEST_DRAWS
    are_shared_out = are_held and np.ptp(counts) <= 1
    # A stuck chain can pass through a few values in order, but they seldom include 0 or 1.
    has_an_end = levels[-1] <= 1 and (levels[0] == 0 or levels[-1] == 1)
    if not (has_an_end or (are_shared_out and levels[0] < 1)):
        return False
    # An indicator, or a parameter on a grid, visits its values in no order and unequally often.
    starts = first_rows_of_visits(values)
    if len(levels) == 2:
        return bool(are_held and (len(starts) == 2 or np.ptp(np.diff(starts)) == 0))
    if are_shared_out or (is_well_named and are_held) or _come_in_turn(values[starts], len(levels)):
        return True
    # Simulated tempering wanders too, but over powers that are unevenly spaced, as no grid is.
    gaps = np.diff(levels)
    are_revisited = min(int(counts.min()), len(starts) / len(levels)) >= _FEWEST_DRAWS
    return bool(are_revisited and gaps.max() > 2 * gaps.min())


def _come_in_turn(visits: Array, count: int) -> bool:
    """Whether `count` values rise or fall in one sweep, or in the same sweep again and again."""
    # An adaptive ladder moves its other powers, but returns to 1 just as regularly.
    returns = np.diff(np.flatnonzero(visits == 1))
    if len(returns) >= _FEWEST_DRAWS and np.ptp(returns) == 0:
        return True
    sweep = np.diff(visits[:count])
    is_monotonic = (sweep > 0).all() or (sweep < 0).all()
    return bool(is_monotonic and (visits[count:] == visits[:-count]).all())


def _order_of_time(columns: Columns, power: Array) -> tuple[Array | slice, int]:
    """The rows by the sampler's own count of steps, and the number of walkers at a power."""
    counters = [index for index in matching(columns.names, _COUNTER) if index in columns.numeric]
    for counter in (columns[index] for index in counters):
        steps = counter[power == power[0]]
        distinct = len(np.unique(steps))
        # A column that numbers the powers can be named step too.
        if distinct >= _FEWEST_DRAWS and (steps == steps.round()).all():
            falls = (counter[1:] < counter[:-1]) & (power[1:] == power[:-1])
            is_sorted = not (falls.any() or (steps[1:] < steps[:-1]).any())
            order = slice(None) if is_sorted else np.argsort(counter, kind="stable")
            return order, round(len(steps) / distinct)
    return slice(None), 1
