"""Which column of a table is which of fx.txt's, and whether the table is an fx.txt at all."""

import math
import operator
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from mevid.model.runs import Ladder
from mevid.readers.recognition import Likeness, Objection
from mevid.readers.table import Layout, Table, plain_name

_NAMES = {
    "beta": "beta|betavalue|1t|invt|inversetemperature|β",
    "fx_mean": "fxmean|meanfx?|meanoffx|fmean|fx?",
    "fx_error": "fxvar|fxerr(or)?|errf|ferr(or)?|standarderror(offx)?|stderr",
    "nreplica": "n?replicas?|numberofreplicas.*",
    "log_z": "l(og|n)z(value|z0)?",
    "acceptance": "accept.*",
}
_FIELD = re.compile("|".join(f"(?P<{field}>{pattern})" for field, pattern in _NAMES.items()))
_NOT_BETA = "iter(ation)?|step|sample|state|gen|draw|index|chain|x\\d*"
_NOT_LOG_Z = "z|zz0|(log10|log2|lg|(minus|neg)l(og|n))z.*"


class _Heading(NamedTuple):
    names: list[str]
    columns: Mapping[str, int]
    are_named: bool
    """Whether the names gave the columns."""


def find_columns(layout: Layout) -> Mapping[str, int]:
    """By name; or else in the usual order, past any empty column or unnamed index."""
    return _heading(layout).columns


def assess(table: Table) -> Likeness | Objection:
    """How surely the table is an fx.txt, or why it is none."""
    layout = table.layout
    names, columns, are_named = _heading(layout)
    if are_named:
        return Likeness.CERTAIN
    if other := next((name for name in names if re.fullmatch(_NOT_LOG_Z, name)), ""):
        return _objection(f"it has the column {other} in place of the natural logarithm of Z")
    if names and names[0] in ("t", "temp", "temperature"):
        return _objection("its first column is T, where fx.txt has beta = 1/T")
    if "log_z" not in columns:
        return _objection(f"it has {layout.width} columns, where fx.txt has log Z in column 5")
    if not (layout.numeric[columns["beta"]] and layout.numeric[columns["log_z"]]):
        return _objection("it has text where fx.txt has beta or log Z")
    # The words of a comment may happen to be as many as the columns.
    names = [] if layout.line_above.startswith("#") else names[columns["beta"] :]
    has_other_names = len(names) > len(_NAMES) or bool(names and re.fullmatch(_NOT_BETA, names[0]))
    return _assess_numbers(table, columns, has_other_names)


def _assess_numbers(
    table: Table, columns: Mapping[str, int], has_other_names: bool
) -> Likeness | Objection:
    """Without names, the first rows decide. Two of three signs leave room for a damaged row."""
    # For so few numbers, lists are several times faster than arrays.
    rows = table.first_rows([columns["beta"], columns["nreplica"], columns["log_z"]])
    beta, count, log_z = rows.T.tolist()
    are_counts = all(value >= 1 and value.is_integer() for value in set(count))
    starts_at_zero = not any(log_z[:1])
    is_plain = are_counts and starts_at_zero and table.layout.width == len(_NAMES)
    is_ladder = _is_ordered(beta)
    if is_plain and is_ladder and _is_ordered(log_z) and all(value <= 0 for value in log_z):
        return Likeness.CERTAIN
    if has_other_names:
        return _objection("its columns are not named as those of fx.txt")
    # A ladder whose columns are shifted by one is taken too, so that reading it can say so.
    has_log_z = starts_at_zero or _is_ordered(log_z) or not any(count[:1])
    has_counts = are_counts or (len(log_z) > 2 and len(set(log_z)) == 1)
    if is_ladder + has_counts + has_log_z >= 2:
        return Likeness.NUMBERS
    return _objection("its first rows are no ladder, with betas in order and log Z in column 5")


def _is_ordered(values: list[float]) -> bool:
    """Whether the values rise or fall, allowing for one step in six that does not."""
    finite = list(filter(math.isfinite, values))
    steps = max(len(finite) - 1, 0)
    enough = steps - steps // 6
    return any(
        sum(map(order, finite, finite[1:], strict=False)) >= enough
        for order in (operator.gt, operator.lt)
    )


def _objection(reason: str) -> Objection:
    return Objection(Likeness.CONTAINER, f"is no fx.txt, as {reason}")


def _heading(layout: Layout) -> _Heading:
    return _best_heading(tuple(map(tuple, layout.headings)), layout.numeric)


@lru_cache(256)
def _best_heading(headings: tuple[tuple[str, ...], ...], numeric: tuple[bool, ...]) -> _Heading:
    plain = [list(map(plain_name, heading)) for heading in headings]
    for names in plain:
        if columns := _named_columns(names):
            return _Heading(names, columns, are_named=True)
    names = plain[0] if plain else []
    first = max(numeric.index(True), int(names[:1] == [""]))
    return _Heading(names, dict(zip(_NAMES, range(first, len(numeric)), strict=False)), False)


def _named_columns(names: list[str]) -> dict[str, int]:
    """Where each column is, if the names show at least beta and log Z. Otherwise nothing."""
    matches = enumerate(map(_FIELD.fullmatch, names))
    found = {str(match.lastgroup): index for index, match in matches if match}
    if not {"beta", "log_z"} <= found.keys():
        return {}
    # Columns in their usual order need no name that mevid knows.
    shift = found["beta"]
    usual = dict(zip(Ladder._fields, range(shift, len(names)), strict=False))
    if found.items() <= usual.items():
        return usual
    return found if 2 * len(found) >= len(list(filter(None, names))) or len(found) > 3 else {}
