"""ODAT-SE's fx.txt: a row for each temperature."""

import re
from collections.abc import Sequence

import numpy as np

from mevid.model.runs import Ladder, Runs
from mevid.readers.table import Layout, Table, plain_name
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

FORMAT = "odatse-fx"

_NAMES = {
    "beta": "beta|betavalue|1t|invt|inversetemperature|β",
    "fx_mean": "fxmean|meanfx?|meanoffx|fmean|fx?",
    "fx_error": "fxvar|fxerr(or)?|errf|ferr(or)?|standarderror(offx)?|stderr",
    "nreplica": "n?replicas?|numberofreplicas.*",
    "log_z": "l(og|n)z(value|z0)?",
    "acceptance": "accept.*",
}
_NOT_BETA = "iter(ation)?|step|sample|state|gen|draw|index|chain|x\\d*"
_IF_NAN = "; or, if the solver returned NaN, have it return inf there and run again"
_NOT_LOG_Z = "z|zz0|(log10|log2|lg|(minus|neg)l(og|n))z.*"


class SwappedLadderError(MevidError):
    """Exchange output with T in column 1. The run's folder can still be read."""

    ladder: Ladder


def objection(layout: Layout) -> str:
    """Why this table is no fx.txt, or ''."""
    names = _heading(layout)
    if _named_columns(names) or has_only_a_title(layout):
        return ""
    if other := next((name for name in names if re.fullmatch(_NOT_LOG_Z, name)), ""):
        return f"it has the column {other} in place of the natural logarithm of Z"
    if names and names[0] in ("t", "temp", "temperature"):
        return "its first column is T, where fx.txt has beta = 1/T"
    columns = _columns(layout)
    if "log_z" not in columns:
        return f"it has {layout.width} columns, where fx.txt has log Z in column 5"
    names = names[columns["beta"] :]
    # The words of a comment may happen to be as many as the columns.
    is_named = names and not layout.preamble.strip().rpartition("\n")[2].startswith("#")
    if is_named and (len(names) > len(_NAMES) or re.fullmatch(_NOT_BETA, names[0])):
        return "its columns are not named as those of fx.txt"
    return ""


def has_only_a_title(layout: Layout) -> bool:
    """Whether the rows are plainly fx.txt's, under words that merely number as its columns do."""
    known = "|".join([*_NAMES.values(), _NOT_LOG_Z])
    is_named = any(re.fullmatch(known, name) for name in _heading(layout))
    if is_named or layout.width != len(_NAMES) or len(layout.first_row) != len(_NAMES):
        return False
    replicas, log_z = layout.first_row[3:5]
    return layout.whole[3] and not layout.whole[4] and replicas != "0" and log_z == "0.0"


def _columns(layout: Layout) -> dict[str, int]:
    """By name; or else in the usual order, past any empty column or unnamed index."""
    names = _heading(layout)
    first = max(layout.numeric.index(True), int(names[:1] == [""]))
    return _named_columns(names) or dict(zip(_NAMES, range(first, layout.width), strict=False))


def read(table: Table, workers: Workers, counts: Sequence[int] | None = None) -> Runs:
    """One run, or, given the number of rows of each, the runs of files that were joined."""
    layout = table.layout
    columns = _columns(layout)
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
    return Runs("least_squares", ladder._asdict()).updated(**each)


def _is_exchange(layout: Layout) -> bool:
    return "not used for exchange" in layout.preamble.lower()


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


def _check_rows(
    table: Table, ladder: Ladder, present: Array, lines: Array, columns: dict[str, int]
) -> None:
    beta = ladder.beta
    with np.errstate(invalid="ignore"):
        rise = np.diff(beta, axis=1, prepend=np.nan)
        turned = rise * np.sign(rise[:, 1:2]) <= 0
    faults = {
        f", column {columns['beta'] + 1}: beta is not a finite number": ~np.isfinite(beta),
        f", column {columns['beta'] + 1}: beta is below 0": beta < 0,
        f", column {columns['log_z'] + 1}: log Z is missing or not a number": np.isnan(
            ladder.log_z
        ),
        " repeats the beta above it": rise == 0,
    }
    for fault, found in faults.items():
        if (found := found & present).any():
            remedy = "Mend the line" + _IF_NAN * ("log Z" in fault)
            raise table.error(lines[found[present].argmax()], fault, remedy)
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
