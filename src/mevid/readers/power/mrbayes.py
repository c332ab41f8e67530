"""MrBayes's `ss`: the file .ss, with each step's contribution to the log evidence of each run."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from mevid.model.kinds import POWER_POSTERIOR
from mevid.model.runs import Runs
from mevid.readers.chains.chain import notes_on
from mevid.readers.chains.column_roles import matching
from mevid.readers.chains.columns import Columns
from mevid.readers.chains.side_files import read_side_file
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_TEXT, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import Table, plain_name
from mevid.support.errors import MevidError
from mevid.support.paths import recorded_paths
from mevid.support.threads import Workers

_ID = re.compile(r"\[ID: *\d+\]")
_RUN = r"run\d+"


def examine(source: Source, options: ReadOptions) -> Answer:
    if not source.is_text:
        return NOT_TEXT
    if names := _names(source.table):
        return Claim(Likeness.CERTAIN, partial(_read, source.table, names))
    # The .p files of such a run look like a posterior's, and only the .ss beside them tells.
    if run_id := _ID.search(source.table.layout.preamble):
        for steps in sorted(Path(source.path).parent.glob("*.ss")):
            if run_id[0] in (read_side_file(steps) or ""):
                return Claim(Likeness.CERTAIN, partial(_read_in_place_of, source.path, str(steps)))
    return Objection(Likeness.NONE, "is not of MrBayes's stepping stones")


def _names(table: Table) -> list[str]:
    for names in table.layout.headings:
        if {"step", "power"} <= set(map(plain_name, names)) and matching(names, _RUN):
            return names
    return []


def _read_in_place_of(named: str, path: str, workers: Workers) -> Runs:
    try:
        with Source(path, workers) as source:
            if not (names := _names(source.table)):
                raise MevidError(f"{path}: lacks the columns Step, Power and run1.")
            runs = _read(source.table, names, workers)
            assert source.file
            digest = source.file.sha256()
    except MevidError as error:
        raise MevidError(
            f"{named}: is of a stepping-stone run, whose result is in another file. {error}"
        ) from None
    return runs.updated(
        source_path=recorded_paths([path]) * len(runs), source_sha256=[digest] * len(runs)
    )


def _read(table: Table, names: list[str], workers: Workers) -> Runs:
    """A run for each column. A row has the lower power of its step, so none has the power 1."""
    columns = Columns(table, names, workers)
    step = columns.checked(matching(names, "step")[:1], "step", np.isfinite)[:, 0]
    power = columns.checked(matching(names, "power")[:1], "power", lambda v: (v >= 0) & (v <= 1))
    sums = columns.checked(matching(names, _RUN), "contribution", np.isfinite)
    order = np.argsort(step)
    if (is_off := step[order] != np.arange(1, len(step) + 1)).any():
        raise MevidError(
            f"{table.path}: step {is_off.argmax() + 1} is missing or out of place, so the sums are "
            "no evidence. The file must hold each step once."
        )
    # With FromPrior=yes, the powers rise.
    order = order[::-1] if power[order[0], 0] < power[order[-1], 0] else order
    count = sums.shape[1]
    return Runs(POWER_POSTERIOR, {}).updated(
        power=[power[order, 0]] * count,
        stone_contribution=sums[order].T,
        source_format=["mrbayes-ss"] * count,
        source_notes=[notes_on(table.path, columns.notes)] * count,
        unfinished=[bool(table.unfinished)] * count,
    )
