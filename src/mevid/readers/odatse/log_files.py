"""One rank's result.txt and trial.txt, separate or combined, as aligned stretches of steps."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, tee, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mevid.readers.odatse.presence import file_status, has_file
from mevid.readers.table import Table, TextFile
from mevid.support.arrays import Array, spans
from mevid.support.errors import MevidError
from mevid.support.text import numbered_names
from mevid.support.threads import Workers

STEP, WALKER, TEMPERATURE, F, POINT = range(5)
"""The columns of result.txt."""

_HEADER = re.compile(r"^# *step walker (beta|T) fx (.*?)( weight ancestor)? *$", re.MULTILINE)


class Header(NamedTuple):
    is_pamc: bool
    is_beta: bool
    labels: tuple[str, ...]

    def beta(self, temperature: Array) -> Array:
        return temperature if self.is_beta else 1 / temperature


class Stretch(NamedTuple):
    """Whole steps with one number of walkers, as (step, walker, column)."""

    result: Array
    trial: Array | None
    """Columns f and point. None where trial.txt has no rows for these steps."""


class Restart(NamedTuple):
    """Where a resumed run began to log again what it had done since its checkpoint."""

    row: int
    place: float
    """The step and walker of that row, as `_places` gives them."""


class ResumedError(Exception):
    """The rows read so far may be replaced by later ones, so the restarts must be found first."""


class RankFiles:
    """Can be read once, either for its `restarts` or for its `stretches`."""

    def __init__(self, folder: Path, workers: Workers, prefer_combined: bool) -> None:
        self._work = workers
        self.files = [TextFile(str(path)) for path in log_paths(folder, prefer_combined)]
        streams = [file.blocks(workers) for file in self.files]
        names = [file.path for file in self.files]
        if names[0].endswith("combined.txt"):
            tags = ("<result.txt> ", "<trial.txt> ")
            streams = [
                _tagged(b, tag.encode()) for b, tag in zip(tee(streams[0]), tags, strict=True)
            ]
            names = [f"{names[0]} (counting its {tag}lines)" for tag in tags]
        self._result, *trial = map(Table, names, streams, strict=True)
        self.header = _header(self._result)
        self._trial = trial[0] if trial else None
        if self._trial and _header(self._trial) != self.header:
            raise MevidError(f"{names[1]}: has other columns than result.txt beside it.")

    def restarts(self) -> list[list[Restart]]:
        """Those of result.txt, and those of trial.txt."""
        found: list[list[Restart]] = [[], []]
        tables = [self._result, self._trial] if self._trial else [self._result]
        # In step, since the two share one stream when they are combined.
        for chunks in zip_longest(*map(self._restarts_by_chunk, tables), fillvalue=()):
            for restarts, more in zip(found, chunks, strict=False):
                restarts.extend(more)
        return found

    def _restarts_by_chunk(self, table: Table) -> Iterator[list[Restart]]:
        count, latest = 0, -1.0
        for rows, _ in table.chunks([STEP, WALKER], self._work, whole=True):
            places = np.append(latest, _places(rows))
            back = np.flatnonzero(np.diff(places) <= 0).tolist()
            yield [Restart(count + row, places[row + 1]) for row in back]
            count, latest = count + len(rows), places[-1]

    def stretches(self, restarts: Sequence[Sequence[Restart]] = ((), ())) -> Iterator[Stretch]:
        """A last step that was cut short is left out."""
        table = self._result
        results = self._rows(table, range(table.layout.width), restarts[0])
        wanted = [STEP, WALKER, *range(F, POINT + len(self.header.labels))]
        trials = _Cursor(self._rows(self._trial, wanted, restarts[1]) if self._trial else ())
        expected_step = 0
        for result in _whole_steps(results):
            steps, walkers, _ = result.shape
            in_order = result[:, :, STEP] == expected_step + np.arange(steps)[:, None]
            if not (in_order & (result[:, :, WALKER] == np.arange(walkers))).all():
                raise MevidError(f"{table.path}: rows are missing after step {expected_step}.")
            expected_step += steps
            trial = trials.take(steps * walkers)
            # trial.txt can end sooner than result.txt.
            both = len(trial) // walkers
            if both:
                trial = trial[: both * walkers].reshape(both, walkers, -1)
                if (trial[:, :, STEP] != result[:both, :, STEP]).any():
                    path = self.files[-1].path
                    raise MevidError(f"{path}: its steps are not those of result.txt.")
                yield Stretch(result[:both], trial[:, :, 2:])
            if both < steps:
                yield Stretch(result[both:], None)

    def _rows(
        self, table: Table, columns: Sequence[int], restarts: Sequence[Restart]
    ) -> Iterator[Array]:
        """Of steps that were logged again the last rows hold, as --reset_rand changes them."""
        starts, targets = np.reshape(restarts, (-1, 2)).T
        # A row holds if it comes before the earliest place that any later restart goes back to.
        limits = np.minimum.accumulate(np.append(targets, np.inf)[::-1])[::-1]
        count, latest = 0, -1.0
        for logged, _ in table.chunks(columns, self._work, whole=True):
            rows = logged
            if restarts:
                following = np.searchsorted(starts, count + np.arange(len(logged)), "right")
                rows = logged[_places(logged) < limits[following]]
            places = np.append(latest, _places(rows))
            if not restarts and (np.diff(places) <= 0).any():
                raise ResumedError
            count, latest = count + len(logged), places[-1]
            yield rows


def _places(rows: Array) -> Array:
    """A number for each row that rises with its step, and within a step with its walker."""
    step, walker = rows[:, STEP], rows[:, WALKER]
    return np.asarray(step * 2**24 + walker)


def log_paths(folder: Path, prefer_combined: bool) -> list[Path]:
    result, trial, combined = (folder / f"{name}.txt" for name in ("result", "trial", "combined"))
    if (prefer_combined or not has_file(result)) and has_file(combined):
        return [combined]
    found = file_status(trial)
    return [result, trial] if found and found.st_size else [result]


def _header(table: Table) -> Header:
    match = _HEADER.search(table.layout.preamble)
    if not match:
        raise MevidError(f"{table.path}: lacks the header `# step walker beta fx ...`.")
    dimension = table.layout.width - POINT - (2 if match[3] else 0)
    if dimension < 1:
        raise MevidError(f"{table.path}: has fewer columns than its header.")
    labels = match[2].split()
    # A label with a space in it cannot be told from two labels.
    labels = labels if len(labels) == dimension else numbered_names(dimension)
    return Header(bool(match[3]), match[1] == "beta", tuple(labels))


def _tagged(blocks: Iterable[bytes], tag: bytes) -> Iterator[bytes]:
    """The lines of combined.txt that bear the tag, without it. They come many in a row."""
    for block in blocks:
        codes = np.frombuffer(block, np.uint8)
        starts = np.append(0, np.flatnonzero(codes[:-2] == ord("\n")) + 1)
        wanted = codes[np.minimum(starts + 1, len(codes) - 1)] == tag[1]
        edges = np.append(starts, len(block))[spans(wanted)]
        view = memoryview(block)
        yield b"".join(view[start:stop] for start, stop in edges.tolist()).replace(tag, b"")


def _whole_steps(chunks: Iterable[Array]) -> Iterator[Array]:
    """Regroup rows into (step, walker, column), breaking wherever the number of walkers changes."""
    rest, walkers = None, 0
    for chunk in chunks:
        rows = chunk if rest is None else np.concatenate([rest, chunk])
        if not len(rows):
            continue
        starts = np.flatnonzero(np.diff(rows[:, STEP], prepend=np.nan))
        sizes = np.diff(starts)
        change = np.diff(sizes, prepend=0) != 0
        for first, stop in pairwise([*np.flatnonzero(change), len(sizes)]):
            walkers, alike = int(sizes[first]), rows[starts[first] : starts[stop]]
            yield alike.reshape(stop - first, walkers, -1)
        rest = rows[starts[-1] :]
    if rest is not None and len(rest) == walkers:
        yield rest[np.newaxis]


class _Cursor:
    """Hands out the rows of chunks in whatever numbers they are asked for."""

    def __init__(self, chunks: Iterable[Array]) -> None:
        self._chunks = iter(chunks)
        self._rest: Array | None = None

    def take(self, count: int) -> Array:
        """Fewer rows only if no more are left."""
        pieces = []
        while count:
            rows = self._rest if self._rest is not None else next(self._chunks, None)
            if rows is None:
                break
            pieces.append(rows[:count])
            self._rest = rows[count:] if len(rows) > count else None
            count -= len(pieces[-1])
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces or [np.empty((0, 0))])
