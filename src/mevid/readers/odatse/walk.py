"""What one rank's logs hold, gathered in a single pass and set aside in a spool."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.points import point_hashes
from mevid.readers.odatse.log_files import (
    POINT,
    STEP,
    TEMPERATURE,
    F,
    Header,
    RankFiles,
    Restart,
    ResumedError,
    Stretch,
)
from mevid.readers.odatse.presence import has_file
from mevid.readers.table import Table, TextFile
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spool import Piece, Spool
from mevid.support.threads import Workers

_OPENING_STEPS = 3


class RankPopulation(NamedTuple):
    """A rank's share of the population at the end of one temperature of PAMC."""

    beta: float
    resampled: bool
    steps: int
    accepted: float
    walkers: Piece
    """Rows of (f, f after the first move, place, family)."""


@dataclass
class Walk:
    header: Header
    digests: dict[str, str] = field(default_factory=dict)
    start: Array = field(default_factory=lambda: np.empty((0, POINT)))
    """The rows of step 0."""
    steps: int = 0
    lower: Array = field(default_factory=lambda: np.array(np.inf))
    upper: Array = field(default_factory=lambda: np.array(-np.inf))
    """The box around all proposals at which f is finite."""
    opening_sha256: str = ""
    lacks_proposals: bool = False
    was_resumed: bool = False
    proposals: list[Piece] = field(default_factory=list)
    """Rows of (f, point, parent, beta, family)."""
    proposal_steps: list[range] = field(default_factory=list)
    """The Monte Carlo steps in each piece of `proposals`."""
    populations: list[RankPopulation] = field(default_factory=list)
    states: list[Piece] = field(default_factory=list)
    """Of exchange runs, rows of (step, beta, f, moved)."""
    logged_states: int = 0
    failed_states: int = 0
    """Those whose f is NaN."""
    has_non_finite_state: bool = False
    has_failed_weight: bool = False
    """Whether a temperature of PAMC ended with an f of NaN, which turns every weight into NaN."""

    def count_states(self, f: Array) -> None:
        self.logged_states += f.size
        if not np.isfinite(f).all():
            self.failed_states += int(np.isnan(f).sum())
            self.has_non_finite_state = True


def read(folder: Path, spool: Spool, workers: Workers, prefer_combined: bool) -> Walk:
    if not (has_file(folder / "result.txt") or has_file(folder / "combined.txt")):
        return _read_weights(folder / "weight.txt", spool, workers)
    opened = partial(RankFiles, folder, workers, prefer_combined)
    try:
        return _read_steps(opened(), [[], []], spool)
    except ResumedError:
        restarts = opened().restarts()
    try:
        return _read_steps(opened(), restarts, spool)
    except ResumedError:
        raise MevidError(f"{folder}: the run was resumed while its logs were read.") from None


def _read_steps(files: RankFiles, restarts: list[list[Restart]], spool: Spool) -> Walk:
    walk = Walk(files.header, was_resumed=any(restarts))
    # Resampling comes between temperatures, so only within one is a proposal's parent known.
    for _, stretches in groupby(
        files.stretches(restarts),
        lambda stretch: files.header.is_pamc and stretch.result[0, 0, TEMPERATURE],
    ):
        _follow(walk, stretches, spool, files.files[-1].path)
    if walk.steps < 2:
        raise MevidError(f"{files.files[0].path}: holds no whole Monte Carlo step yet.")
    walk.digests = {file.path: file.sha256() for file in files.files}
    return walk


def _follow(walk: Walk, stretches: Iterator[Stretch], spool: Spool, path: str) -> None:
    """Go through the steps between two resamplings."""
    header = walk.header
    state = slice(F, POINT + len(header.labels))
    last, first_f, accepted, steps = None, np.empty(0), 0.0, 0
    for result, trial in stretches:
        if last is not None and len(last) != result.shape[1]:
            raise MevidError(f"{path}: the number of walkers changes at step {walk.steps}.")
        is_start = not walk.steps
        if is_start:
            walk.start = result[0].copy()
            opening = np.ascontiguousarray(result[:_OPENING_STEPS])
            walk.opening_sha256 = hashlib.sha256(opening.data).hexdigest()
        if last is None:
            first_f = result[0, :, F].copy()
        after = result[:, :, state]
        before = np.concatenate([after[:1] if last is None else last[None, :, state], after[:-1]])
        moved = ~_are_same(after, before)
        walk.count_states(after[:, :, 0])
        walk.lacks_proposals |= trial is None
        if trial is not None:
            taken = _are_same(after, trial)
            known = slice(last is None, None)
            if (moved & ~taken)[known].any():
                raise MevidError(f"{path}: its points are not those that result.txt accepted.")
            _keep_proposals(walk, trial[known], before[known], result[known], spool)
            moved = taken
        if not header.is_pamc:
            columns = (
                result[:, :, STEP],
                header.beta(result[:, :, TEMPERATURE]),
                after[:, :, 0],
                moved,
            )
            walk.states.append(spool.put(np.stack(columns, axis=2).reshape(-1, 4)))
        accepted += moved[is_start:].sum()
        steps += len(result) - is_start
        walk.steps += len(result)
        last = result[-1]
    if header.is_pamc and last is not None:
        walk.has_failed_weight |= bool(np.isnan(last[:, F]).any())
        place = point_hashes(last[:, state][:, 1:])
        walkers = spool.put(np.column_stack([last[:, F], first_f, place, last[:, -1]]))
        resampled = bool(walk.populations) and bool((last[:, -2] == 1).all())
        walk.populations.append(
            RankPopulation(
                float(header.beta(last[0, TEMPERATURE])), resampled, steps, accepted, walkers
            )
        )


def _are_same(states: Array, others: Array) -> Array:
    """Compared by their bits, so that an f of NaN equals itself."""
    return np.asarray((states.view(np.int64) == others.view(np.int64)).all(axis=2))


def _keep_proposals(walk: Walk, trial: Array, parents: Array, result: Array, spool: Spool) -> None:
    if not len(trial):
        return
    beta = walk.header.beta(result[:, :, TEMPERATURE, None])
    # An exchange run's walker is its own family, and its f at the start is unique across the ranks.
    family = result[:, :, -1] if walk.header.is_pamc else walk.start[:, F]
    family = np.broadcast_to(family[..., None], beta.shape)
    rows = np.concatenate([trial, parents[:, :, 1:], beta, family], axis=2)
    walk.proposals.append(spool.put(rows.reshape(-1, rows.shape[2])))
    walk.proposal_steps.append(range(int(result[0, 0, STEP]), int(result[-1, 0, STEP]) + 1))
    finite = np.isfinite(trial[:, :, 0])
    coordinates = [axis[finite] for axis in np.moveaxis(trial[:, :, 1:], 2, 0)]
    walk.lower = np.minimum(walk.lower, [axis.min(initial=np.inf) for axis in coordinates])
    walk.upper = np.maximum(walk.upper, [axis.max(initial=-np.inf) for axis in coordinates])


def _populations(chunks: Iterator[Array]) -> Iterator[Array]:
    """The rows of weight.txt, cut before each walker 0."""
    parts: list[Array] = []
    for rows in chunks:
        for part in filter(len, np.split(rows, np.flatnonzero(rows[:, 2] == 0))):
            if parts and part[0, 2] == 0:
                yield np.concatenate(parts)
                parts = []
            parts.append(part)
    if parts:
        yield np.concatenate(parts)


def _read_weights(path: Path, spool: Spool, workers: Workers) -> Walk:
    """The populations alone, for a folder from which the larger logs were deleted."""
    file = TextFile(str(path))
    table = Table(file.path, file.blocks(workers))
    names = next((names for names in table.layout.headings if names[0] == "Tindex"), [])
    if len(names) < 7:
        raise MevidError(f"{path}: lacks the header `# Tindex beta walker ...`.")
    walk = Walk(Header(is_pamc=True, is_beta=True, labels=tuple(names[6:])))
    chunks = (chunk.values for chunk in table.chunks(range(len(names)), workers, whole=True))
    for rows in _populations(chunks):
        # A resumed run logs temperatures again, and the later rows hold.
        walk.populations = [one for one in walk.populations if one.beta < rows[0, 1]]
        walk.count_states(rows[:, 4])
        walk.has_failed_weight = walk.failed_states > 0
        unknown = np.full(len(rows), np.nan)
        walkers = spool.put(
            np.column_stack([rows[:, 4], unknown, point_hashes(rows[:, 6:]), unknown])
        )
        resampled = bool(walk.populations) and not rows[:, 5].any()
        walk.populations.append(RankPopulation(rows[0, 1], resampled, 1, np.nan, walkers))
    walk.digests = {file.path: file.sha256()}
    return walk
