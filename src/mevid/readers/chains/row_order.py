"""Which rows of a log belong to which chain, and in which order.

A column's name only nominates it. A parameter can be called `run` or `state` too, so the column
must also behave as a chain's number or a count of steps does.
"""

from typing import NamedTuple

import numpy as np

from mevid.readers.chains.column_roles import COUNTER, ROW_INDEX, matching
from mevid.readers.chains.columns import Columns
from mevid.support.arrays import Array
from mevid.support.errors import MevidError

_COUNTER = f"{COUNTER}|{ROW_INDEX}"
_CHAIN_NUMBER = "replicate(id)?|chain(id)?|runid|walker"
_PERHAPS_CHAIN_NUMBER = "run"
# A convention: a counter rises this many times for each time that it stalls or falls back.
_RISES_PER_FALL = 10


class RowOrder(NamedTuple):
    chains: list[Array | slice]
    """The rows of each chain."""
    columns: list[int]
    """Those that number the chains or count the steps."""


def find_order(columns: Columns) -> RowOrder:
    groups, used = _by_chain_number(columns)
    is_split = len(groups) > 1
    counters = [index for index in matching(columns.names, _COUNTER) if index in columns.numeric]
    # An index that a spreadsheet or pandas added says least about the sampler's order.
    counters.sort(key=lambda index: not columns.names[index])
    is_ordered = False
    for index in counters:
        values, name = columns[index], columns.names[index]
        if not _are_whole(values):
            continue
        if all(_counts_steps(values[rows]) for rows in groups):
            if not (is_split or is_ordered):
                groups = _at_fresh_starts(values)
                is_split = len(groups) > 1
        elif not is_ordered and all(_are_distinct(values[rows]) for rows in groups):
            everything = np.arange(len(values))
            groups = [everything[rows][np.argsort(values[rows])] for rows in groups]
            columns.notes.append(
                f"the column {name or index + 1} is out of order, so the rows are sorted by it. If "
                "it is a parameter, rename it."
            )
        elif name:
            columns.notes.append(
                f"the column {name} counts no steps, so it is kept as a parameter."
            )
            continue
        used.append(index)
        is_ordered = is_ordered or bool(name)
    return RowOrder(groups, used)


def _by_chain_number(columns: Columns) -> tuple[list[Array | slice], list[int]]:
    sure, unsure = (matching(columns.names, p) for p in (_CHAIN_NUMBER, _PERHAPS_CHAIN_NUMBER))
    for index in sure + unsure:
        name = columns.names[index]
        if index not in columns.numeric:
            raise MevidError(
                f"{columns.path}: the column {name} holds text. Number the chains in it, or give "
                "each its own file."
            )
        values = columns[index]
        if not _are_whole(values[~np.isnan(values)]):
            continue
        columns.checked([index], "chain's number", np.isfinite)
        count = len(np.unique(values))
        if count == 1:
            return [slice(None)], [index]
        in_blocks = np.count_nonzero(np.diff(values)) == count - 1
        is_regular = in_blocks or bool((values[count:] == values[:-count]).all())
        if count == len(values) or not (is_regular or index in sure):
            columns.notes.append(
                f"the column {name} does not number chains, so it is kept as a parameter."
            )
            continue
        if index in unsure or not is_regular:
            columns.notes.append(
                f"the column {name} splits the rows into {count} chains. If it is a parameter, "
                "rename it."
            )
        order = np.argsort(values, kind="stable")
        return list(np.split(order, np.flatnonzero(np.diff(values[order])) + 1)), [index]
    return [slice(None)], []


def _are_whole(values: Array) -> bool:
    return bool(np.isfinite(values).all() and (values == values.round()).all())


def _are_distinct(values: Array) -> bool:
    return len(np.unique(values)) == len(values)


def _counts_steps(values: Array) -> bool:
    """Whether the values rise, apart from the falls of a chain that starts again or is resumed."""
    moves = np.diff(values)
    rises, falls = moves > 0, moves < 0
    starts_again = falls & (values[1:] == values[0])
    return bool(
        not falls.any()
        or (rises | starts_again).all()
        or _RISES_PER_FALL * np.count_nonzero(~rises) <= np.count_nonzero(rises)
    )


def _at_fresh_starts(counter: Array) -> list[Array | slice]:
    starts = np.flatnonzero((counter[1:] <= counter[0]) & (counter[:-1] > counter[0])) + 1
    return [slice(start, stop) for start, stop in zip([0, *starts], [*starts, None], strict=True)]
