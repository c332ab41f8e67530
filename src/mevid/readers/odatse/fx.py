"""ODAT-SE's fx.txt: a row for each temperature."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from mevid.model.kinds import LEAST_SQUARES
from mevid.model.runs import Ladder, Runs
from mevid.readers.odatse import fx_columns
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_TEXT, Answer, Claim, Likeness, Objection, Together
from mevid.readers.source import Source
from mevid.readers.table import Table
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.threads import Workers

FORMAT = "odatse-fx"
_NO_ACCEPTANCE = "With no column of acceptance, the error assumes well-mixed walkers."


class _Rows(NamedTuple):
    table: Table
    columns: Mapping[str, int]
    values: Array
    """(row, column), in the order of `columns`."""
    lines: Array


class SwappedLadderError(MevidError):
    """Exchange output with T in column 1. The run's folder can still be read."""

    ladder: Ladder


def examine(source: Source, options: ReadOptions) -> Answer:
    return examine_table(source.table, options) if source.is_text else NOT_TEXT


def examine_table(table: Table, options: ReadOptions) -> Answer:
    if options.likelihood_column:
        reason = f"is no fx.txt, as {argument('likelihood_column')} was given"
        return Objection(Likeness.CONTAINER, reason)
    found = fx_columns.assess(table)
    if isinstance(found, Objection):
        return found
    return Claim(found, partial(read, table), Together(_read_together, table))


def read(table: Table, workers: Workers) -> Runs:
    return read_many([table], workers)


def _read_together(tables: Sequence[Table]) -> list[Runs]:
    return [read_many(tables, Workers())]


def read_many(tables: Sequence[Table], workers: Workers) -> Runs:
    """A run for each table, whatever their layouts. Raises the error of one that is bad."""
    files = [_read_rows(table, workers) for table in tables]
    counts = np.array([len(file.lines) for file in files])
    grid = np.full((len(Ladder._fields), len(files), counts.max()), np.nan)
    for run, file in enumerate(files):
        grid[_fields(*file.columns), run, : len(file.lines)] = file.values.T
    ladder = Ladder(*grid)
    preambles = [table.layout.preamble.lower() for table in tables]
    are_exchange = ["not used for exchange" in preamble for preamble in preambles]
    for run in np.flatnonzero(are_exchange).tolist():
        _check_exchange(tables[run], Ladder(*grid[:, run, : counts[run]]))
    _check_rows(files, ladder, counts)
    for run in np.flatnonzero((ladder.beta[:, 1:2] < ladder.beta[:, :1]).any(axis=1)).tolist():
        rows = grid[:, run, : counts[run]]
        rows[:] = rows[:, ::-1]
    _check_meaning(tables, ladder, counts, are_exchange)
    where_known = {
        "algorithm": ["exchange" * is_exchange for is_exchange in are_exchange],
        "source_notes": [_NO_ACCEPTANCE * ("acceptance" not in file.columns) for file in files],
    }
    return Runs(LEAST_SQUARES, ladder._asdict()).updated(
        relative_log_z=["z/z0" in preamble.replace(" ", "") for preamble in preambles],
        source_format=[FORMAT] * len(files),
        **{name: texts for name, texts in where_known.items() if any(texts)},
    )


def _read_rows(table: Table, workers: Workers) -> _Rows:
    columns = fx_columns.find_columns(table.layout)
    chunks = table.read(list(columns.values()), workers, vital=columns["log_z"])
    if table.unfinished:
        raise table.error(
            table.unfinished, " is cut short", "Copy the file again, or delete the line"
        )
    values, lines = (
        chunks[0] if len(chunks) == 1 else map(np.concatenate, zip(*chunks, strict=True))
    )
    return _Rows(table, columns, values, lines)


@cache
def _fields(*names: str) -> slice | list[int]:
    """Where these fields are in a `Ladder`."""
    if names == Ladder._fields[: len(names)]:
        return slice(len(names))
    return [Ladder._fields.index(name) for name in names]


def _check_exchange(table: Table, ladder: Ladder) -> None:
    """Refuse the files in which the trend of mean f cannot show whether column 1 is T."""
    if len(ladder.beta) == 1:
        fault = (
            "has one row, from an exchange run of one replica. That gives no evidence, and with "
            "bmin and bmax its column 1 is T, not beta. Ingest the run's folder, or run again "
            "with more replicas (nreplica_per_proc, or MPI)."
        )
    elif np.isposinf(ladder.beta).any():
        fault = (
            "column 1 is T, not beta, and column 5 is wrong, as in exchange runs with bmin = 0. "
            "Ingest the run's folder, from which mevid rebuilds the ladder."
        )
    else:
        return
    error = SwappedLadderError(f"{table.path}: {fault}")
    error.ladder = ladder
    raise error


def _check_rows(files: list[_Rows], ladder: Ladder, counts: Array) -> None:
    beta = ladder.beta
    present = np.arange(beta.shape[1]) < counts[:, None]
    with np.errstate(invalid="ignore"):
        rise = np.diff(beta, axis=1, prepend=np.nan)
        turned = rise * np.sign(rise[:, 1:2]) <= 0
    mend = "Mend the line"
    if_nan = f"{mend}; or, if the solver returned NaN, have it return inf there and run again"
    checks = [
        (~np.isfinite(beta), ", column {beta}: beta is not a finite number", mend),
        (beta < 0, ", column {beta}: beta is below 0", mend),
        (np.isnan(ladder.log_z), ", column {log_z}: log Z is missing or not a number", if_nan),
        (rise == 0, " repeats the beta above it", mend),
    ]
    for is_faulty, fault, remedy in checks:
        if (is_faulty & present).any():
            run, row = np.argwhere(is_faulty & present)[0]
            table, columns, _, lines = files[run]
            numbers = {name: index + 1 for name, index in columns.items()}
            raise table.error(lines[row], fault.format(**numbers), remedy)
    if turned.any():
        run, row = np.argwhere(turned)[0]
        raise MevidError(
            f"{files[run].table.path}: the ladder starts again at line {files[run].lines[row]}. "
            "Keep each run in a file of its own, with its rows in order."
        )


def _check_meaning(
    tables: Sequence[Table], ladder: Ladder, counts: Array, are_exchange: list[bool]
) -> None:
    """Refuse tables whose columns hold something other than what fx.txt's do."""
    last_three = np.maximum(counts[:, None] - [1, 2, 3], 0)
    coldest = np.fmax.reduce(np.take_along_axis(ladder.fx_mean, last_three, axis=1), axis=1)
    for run in np.flatnonzero(coldest > ladder.fx_mean[:, 0]).tolist():
        one = Ladder(*(column[run, : counts[run]] for column in ladder))
        if _is_swapped(one, are_exchange[run]):
            error = SwappedLadderError(
                f"{tables[run].path}: mean f rises with column 1, so that column is T, not beta, "
                "and column 5 is wrong, as in exchange runs with bmin and bmax. Ingest the run's "
                "folder, from which mevid rebuilds the ladder, or run again with Tmin and Tmax."
            )
            error.ladder = one
            raise error
    # Without names, a column too few or too many would put another quantity in column 5.
    count, log_z = ladder.nreplica, ladder.log_z
    lacks_column = (count[:, 0] == 0) & (count[:, 1:3] < 0).all(axis=1)
    has_extra_column = (log_z[:, :3] == log_z[:, :1].round()).all(axis=1) & (log_z[:, 0] >= 1)
    for is_faulty, fault in [
        (lacks_column, "log Z seems to be in column 4, not 5. Restore the columns"),
        (has_extra_column, "column 5 holds counts, not log Z. Delete the extra column"),
    ]:
        if faulty := np.flatnonzero(is_faulty & (counts >= 3)).tolist():
            raise MevidError(f"{tables[faulty[0]].path}: {fault}.")


def _is_swapped(ladder: Ladder, is_exchange: bool) -> bool:
    """Whether mean f rises along the ladder beyond its noise, which no true ladder does."""
    known = np.isfinite(ladder.fx_mean + ladder.fx_error + ladder.log_z)
    beta, f, error, _, log_z, _ = (column[known] for column in ladder)
    if len(f) < 2:
        return False
    significance = (f[-1] - f[0]) / (np.hypot(error[0], error[-1]) + 1e-300)
    if is_exchange:
        # Its errors ignore autocorrelation, so a true ladder's ends can differ by many of them.
        return bool(significance > 3 and np.corrcoef(np.arange(len(f)), f)[0, 1] > 0.3)
    slope = -np.diff(log_z) / np.diff(beta)
    follows = np.allclose(slope, f[:-1], rtol=0.5) and slope[-1] > slope[0]
    return bool(significance > 5 and follows and (np.diff(f) > 0).mean() > 0.7)
