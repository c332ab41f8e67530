"""Run folders whose logs were not kept. Thousands of them can share the reading of fx.txt."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from mevid.model.runs import Runs
from mevid.readers.odatse import fx
from mevid.readers.odatse.found import Found
from mevid.readers.odatse.locate import Located
from mevid.readers.table import parse_ahead
from mevid.support.errors import MevidError
from mevid.support.threads import Workers


def read(located: Located, workers: Workers) -> Runs:
    workers.advance(1)
    return read_many([located])[0]


def read_many(folders: Sequence[Located]) -> list[Runs]:
    """The runs in order, joined wherever neighbours are of one model. Raises if one is bad."""
    founds = [Found(list(located.notes)) for located in folders]
    tables = list(map(Found.open_fx, founds, folders, strict=True))
    parse_ahead(tables)
    try:
        ladders = fx.read_many(tables, Workers())
    except fx.SwappedLadderError as error:
        raise MevidError(f"{error} This folder lacks the logs that a rebuild needs.") from error
    for run, (located, found) in enumerate(zip(folders, founds, strict=True)):
        found.add_header(ladders, run)
        if located.settings:
            found.add_settings(located.settings[0])
    parts, start = [], 0
    for _, group in groupby(map(Found.all_variables, founds), _model_of):
        alike = list(group)
        some = ladders.select("run", slice(start, start + len(alike))).trimmed()
        parts.append(some.updated(**_joined(alike)))
        start += len(alike)
    return parts


def _model_of(variables: dict[str, Any]) -> tuple[object, ...]:
    """Runs that differ in this stay apart, so that merging can check or pad them."""
    return variables.keys(), variables.get("region"), variables.get("parameter")


def _joined(runs: list[dict[str, Any]]) -> dict[str, Any]:
    """The names of the parameters are the only variable that has no run dimension."""
    return {
        name: first if name == "parameter" else [run[name] for run in runs]
        for name, first in runs[0].items()
    }
