"""Which column of a table is which of fx.txt's, and whether the table is an fx.txt at all."""

import re

import numpy as np

from mevid.model.runs import Ladder
from mevid.readers.recognition import Likeness, Objection
from mevid.readers.table import Layout, Table, plain_name
from mevid.support.arrays import Array

_NAMES = {
    "beta": "beta|betavalue|1t|invt|inversetemperature|β",
    "fx_mean": "fxmean|meanfx?|meanoffx|fmean|fx?",
    "fx_error": "fxvar|fxerr(or)?|errf|ferr(or)?|standarderror(offx)?|stderr",
    "nreplica": "n?replicas?|numberofreplicas.*",
    "log_z": "l(og|n)z(value|z0)?",
    "acceptance": "accept.*",
}
_NOT_BETA = "iter(ation)?|step|sample|state|gen|draw|index|chain|x\\d*"
_NOT_LOG_Z = "z|zz0|(log10|log2|lg|(minus|neg)l(og|n))z.*"


def find_columns(layout: Layout) -> dict[str, int]:
    """By name; or else in the usual order, past any empty column or unnamed index."""
    names = _heading(layout)
    first = max(layout.numeric.index(True), int(names[:1] == [""]))
    return _named_columns(names) or dict(zip(_NAMES, range(first, layout.width), strict=False))


def assess(table: Table) -> Likeness | Objection:
    """How surely the table is an fx.txt, or why it is none."""
    layout, names = table.layout, _heading(table.layout)
    if _named_columns(names):
        return Likeness.CERTAIN
    if other := next((name for name in names if re.fullmatch(_NOT_LOG_Z, name)), ""):
        return _objection(f"it has the column {other} in place of the natural logarithm of Z")
    if names and names[0] in ("t", "temp", "temperature"):
        return _objection("its first column is T, where fx.txt has beta = 1/T")
    columns = find_columns(layout)
    if "log_z" not in columns:
        return _objection(f"it has {layout.width} columns, where fx.txt has log Z in column 5")
    if not (layout.numeric[columns["beta"]] and layout.numeric[columns["log_z"]]):
        return _objection("it has text where fx.txt has beta or log Z")
    # The words of a comment may happen to be as many as the columns.
    names = [] if layout.line_above.startswith("#") else names[columns["beta"] :]
    has_other_names = len(names) > len(_NAMES) or bool(names and re.fullmatch(_NOT_BETA, names[0]))
    return _assess_numbers(table, columns, has_other_names)


def _assess_numbers(
    table: Table, columns: dict[str, int], has_other_names: bool
) -> Likeness | Objection:
    """Without names, the first rows decide. Two of three signs leave room for a damaged row."""
    beta, count, log_z = table.first_rows([columns[n] for n in ("beta", "nreplica", "log_z")]).T
    are_counts = bool(((count >= 1) & (count == count.round())).all())
    starts_at_zero = bool((log_z[:1] == 0).all())
    is_plain = are_counts and starts_at_zero and table.layout.width == len(_NAMES)
    if is_plain and _is_ordered(beta) and _is_ordered(log_z) and (log_z <= 0).all():
        return Likeness.CERTAIN
    if has_other_names:
        return _objection("its columns are not named as those of fx.txt")
    # A ladder whose columns are shifted by one is taken too, so that reading it can say so.
    has_log_z = starts_at_zero or _is_ordered(log_z) or bool((count[:1] == 0).all())
    has_counts = are_counts or (len(log_z) > 2 and np.ptp(log_z) == 0)
    if np.count_nonzero([_is_ordered(beta), has_counts, has_log_z]) >= 2:
        return Likeness.NUMBERS
    return _objection("its first rows are no ladder, with betas in order and log Z in column 5")


def _is_ordered(values: Array) -> bool:
    """Whether the values rise or fall, allowing for one step in six that does not."""
    with np.errstate(invalid="ignore"):
        steps = np.diff(values[np.isfinite(values)])
    return bool(max((steps > 0).sum(), (steps < 0).sum()) >= len(steps) - len(steps) // 6)


def _objection(reason: str) -> Objection:
    return Objection(Likeness.CONTAINER, f"is no fx.txt, as {reason}")


def _heading(layout: Layout) -> list[str]:
    headings = [[plain_name(name) for name in heading] for heading in layout.headings]
    return next(filter(_named_columns, headings), headings[0] if headings else [])


def _named_columns(names: list[str]) -> dict[str, int]:
    """Where each column is, if the names show at least beta and log Z. Otherwise nothing."""
    found = {
        field: index
        for field, pattern in _NAMES.items()
        for index, name in enumerate(names)
        if re.fullmatch(pattern, name)
    }
    if not {"beta", "log_z"} <= found.keys():
        return {}
    # Columns in their usual order need no name that mevid knows.
    shift = found["beta"]
    usual = dict(zip(Ladder._fields, range(shift, len(names)), strict=False))
    if found.items() <= usual.items():
        return usual
    return found if 2 * len(found) >= len(list(filter(None, names))) or len(found) > 3 else {}
