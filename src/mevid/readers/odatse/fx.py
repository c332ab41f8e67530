"""ODAT-SE's fx.txt: a row for each temperature."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mevid.model.kinds import LEAST_SQUARES
from mevid.model.runs import Ladder, Runs
from mevid.readers.odatse import fx_columns
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_TEXT, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import Layout, Table
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.threads import Workers

FORMAT = "odatse-fx"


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
    return found if isinstance(found, Objection) else Claim(found, partial(read, table))


def read(table: Table, workers: Workers, counts: Sequence[int] | None = None) -> Runs:
    """One run, or, given the number of rows of each, the runs of files that were joined."""
    layout = table.layout
    columns = fx_columns.find_columns(layout)
    chunks = table.read(list(columns.values()), workers, vital=columns["log_z"])
    values, lines = (
        chunks[0] if len(chunks) == 1 else map(np.concatenate, zip(*chunks, strict=True))
    )
    if table.unfinished:
        raise table.error(
            table.unfinished, " is cut short", "Copy the file again, or delete the line"
        )
    counts = counts or [len(values)]
    if sum(counts) != len(values):
        raise MevidError(f"{table.path}: the files that follow it have blank rows or comments.")
    present = np.arange(max(counts)) < np.array(counts)[:, None]

    def by_run(name: str) -> Array:
        if name in columns and present.all():
            return values[:, list(columns).index(name)].reshape(present.shape)
        padded = np.full(present.shape, np.nan)
        if name in columns:
            padded[present] = values[:, list(columns).index(name)]
        return padded

    ladder = Ladder(*map(by_run, Ladder._fields))
    if _is_exchange(layout):
        _check_exchange(table, ladder, present)
    _check_rows(table, ladder, present, lines, columns)
    for run in np.flatnonzero((ladder.beta[:, 1:2] < ladder.beta[:, :1]).any(axis=1)).tolist():
        for column in ladder:
            column[run, : counts[run]] = column[run, : counts[run]][::-1]
    _check_meaning(table, ladder)
    facts = {
        "relative_log_z": "z/z0" in layout.preamble.lower().replace(" ", ""),
        "source_format": FORMAT,
    } | ({"algorithm": "exchange"} if _is_exchange(layout) else {})
    if "acceptance" not in columns:
        facts["source_notes"] = (
            "With no column of acceptance, the error assumes well-mixed walkers."
        )
    each = {name: [value] * len(counts) for name, value in facts.items()}
    return Runs(LEAST_SQUARES, ladder._asdict()).updated(**each)


def _is_exchange(layout: Layout) -> bool:
    return "not used for exchange" in layout.preamble.lower()


def _check_exchange(table: Table, ladder: Ladder, present: Array) -> None:
    """Refuse the files in which the trend of mean f cannot show whether column 1 is T."""
    for run in np.flatnonzero((present.sum(axis=1) == 1) | np.isposinf(ladder.beta).any(axis=1)):
        error = SwappedLadderError(
            f"{table.path}: has one row, from an exchange run of one replica. That gives no "
            "evidence, and with bmin and bmax its column 1 is T, not beta. Ingest the run's "
            "folder, or run again with more replicas (nreplica_per_proc, or MPI)."
            if present[run].sum() == 1
            else f"{table.path}: column 1 is T, not beta, and column 5 is wrong, as in exchange "
            "runs with bmin = 0. Ingest the run's folder, from which mevid rebuilds the ladder."
        )
        error.ladder = Ladder(*(column[run] for column in ladder))
        raise error


def _check_rows(
    table: Table, ladder: Ladder, present: Array, lines: Array, columns: dict[str, int]
) -> None:
    beta = ladder.beta
    with np.errstate(invalid="ignore"):
        rise = np.diff(beta, axis=1, prepend=np.nan)
        turned = rise * np.sign(rise[:, 1:2]) <= 0
    in_beta, in_log_z = (f", column {columns[name] + 1}:" for name in ("beta", "log_z"))
    mend = "Mend the line"
    if_nan = f"{mend}; or, if the solver returned NaN, have it return inf there and run again"
    checks = [
        (~np.isfinite(beta), f"{in_beta} beta is not a finite number", mend),
        (beta < 0, f"{in_beta} beta is below 0", mend),
        (np.isnan(ladder.log_z), f"{in_log_z} log Z is missing or not a number", if_nan),
        (rise == 0, " repeats the beta above it", mend),
    ]
    for is_faulty, fault, remedy in checks:
        if (is_faulty & present).any():
            raise table.error(lines[is_faulty[present].argmax()], fault, remedy)
    if turned.any():
        raise MevidError(
            f"{table.path}: the ladder starts again at line {lines[turned[present].argmax()]}. "
            "Keep each run in a file of its own, with its rows in order."
        )


def _check_meaning(table: Table, ladder: Ladder) -> None:
    """Refuse tables whose columns hold something other than what fx.txt's do."""
    for run in np.flatnonzero(
        np.fmax.reduce(ladder.fx_mean[:, -3:], axis=1) > ladder.fx_mean[:, 0]
    ):
        one = Ladder(*(column[run] for column in ladder))
        if _is_swapped(one, _is_exchange(table.layout)):
            error = SwappedLadderError(
                f"{table.path}: mean f rises with column 1, so that column is T, not beta, and "
                "column 5 is wrong, as in exchange runs with bmin and bmax. Ingest the run's "
                "folder, from which mevid rebuilds the ladder, or run again with Tmin and Tmax."
            )
            error.ladder = one
            raise error
    # Without names, a column too few or too many would put another quantity in column 5.
    count, log_z = ladder.nreplica, ladder.log_z
    if count.shape[1] < 3:
        return
    if ((count[:, 0] == 0) & (count[:, 1:3] < 0).all(axis=1)).any():
        raise MevidError(
            f"{table.path}: log Z seems to be in column 4, not 5. Restore the columns."
        )
    if ((log_z[:, :3] == log_z[:, :1].round()).all(axis=1) & (log_z[:, 0] >= 1)).any():
        raise MevidError(
            f"{table.path}: column 5 holds counts, not log Z. Delete the extra column."
        )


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
