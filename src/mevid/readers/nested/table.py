"""A table with a log likelihood, and its births or numbers of live points.

anesthetic's CSV is one, and so is UltraNest's run.txt.
"""

from functools import partial

import numpy as np

from mevid.model.runs import Runs
from mevid.readers.nested.files import whole_table
from mevid.readers.nested.run import GivenPoints, nested_run
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_TEXT, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import Table, plain_name
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

_LIKELIHOOD = {"logl", "lnl", "loglike", "loglikelihood"}
_BIRTH = {f"{name}birth" for name in _LIKELIHOOD}
_LIVE = {"nlive", "samplesn"}
_RANK = {"insertorder"}
# What follows from the rest, and the columns of an index, which have no name.
_NO_PARAMETER = {"", "logz", "logzerr", "logvol", "logwt", "weight", "weights", "insertion"}
_NOT_NESTED = Objection(Likeness.NONE, "has no births or numbers of live points")


def examine(source: Source, options: ReadOptions) -> Answer:
    if not source.is_text:
        return NOT_TEXT
    for names in source.table.layout.headings:
        if _find(names, _BIRTH | _LIVE) is not None:
            return Claim(Likeness.CERTAIN, partial(_read, source.table, names))
    return _NOT_NESTED


def _read(table: Table, names: list[str], workers: Workers) -> Runs:
    # anesthetic leaves the births from the prior empty, so that column begins with no number.
    is_read = [*table.layout.numeric]
    if (birth := _find(names, _BIRTH)) is not None:
        is_read[birth] = True
    columns = np.flatnonzero(is_read).tolist()
    rows = whole_table(table, columns, workers)
    points, parameters = points_in(table.path, rows, [names[column] for column in columns])
    source_format = "nested-table" if points.rank is None else "ultranest"
    try:
        run = nested_run(table.path, points, parameters, [])
    except MevidError as error:
        sign = names[max(_find(names, role) or 0 for role in (_BIRTH, _LIVE))]
        raise MevidError(f"{error} If this is an MCMC chain, rename its column {sign}.") from None
    return run.updated(source_format=[source_format])


def points_in(path: str, rows: Array, names: list[str]) -> tuple[GivenPoints, list[str]]:
    """The points, and the names of their parameters."""
    roles = [_find(names, role) for role in (_LIKELIHOOD, _BIRTH, _LIVE, _RANK)]
    likelihood, birth, live, order = (None if one is None else rows[:, one] for one in roles)
    if likelihood is None or (birth is None and live is None):
        raise MevidError(
            f"{path}: a table of nested sampling needs the column logL, with logL_birth or nlive."
        )
    others = [
        column
        for column, name in enumerate(names)
        if column not in roles and plain_name(name) not in _NO_PARAMETER
    ]
    # UltraNest writes 2 (rank + 1) / nlive.
    rank = None if order is None or live is None else np.round(order * live / 2 - 1)
    points = GivenPoints(likelihood, rows[:, others], birth, live, rank)
    return points, [names[column] for column in others]


def _find(names: list[str], role: set[str]) -> int | None:
    return next((column for column, name in enumerate(names) if plain_name(name) in role), None)
