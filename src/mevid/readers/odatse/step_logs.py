"""Following a rank's walkers through result.txt and trial.txt, step by step."""

import hashlib
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.points import point_hashes
from mevid.readers.odatse.log_files import (
    POINT,
    STEP,
    TEMPERATURE,
    F,
    RankFiles,
    Restart,
    ResumedError,
    Stretch,
)
from mevid.readers.odatse.walk import RankPopulation, Walk
from mevid.support.arrays import Array, spans
from mevid.support.errors import MevidError
from mevid.support.spool import Spool
from mevid.support.threads import Workers

_OPENING_STEPS = 3


class _Leg(NamedTuple):
    """The steps at one temperature of PAMC, or all those of an exchange run."""

    first_f: Array
    last: Array
    """The rows of its last step."""
    steps: int = 0
    accepted: int = 0


def read(folder: Path, spool: Spool, workers: Workers, prefer_combined: bool) -> Walk:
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
    latest: _Leg | None = None
    for stretch in files.stretches(restarts):
        *finished, latest = _follow(walk, latest, stretch, spool, files.files[-1].path)
        _keep_populations(walk, finished, spool)
    if not latest or walk.steps < 2:
        raise MevidError(f"{files.files[0].path}: holds no whole Monte Carlo step yet.")
    _keep_populations(walk, [latest], spool)
    walk.digests = {file.path: file.sha256() for file in files.files}
    return walk


def _follow(
    walk: Walk, latest: _Leg | None, stretch: Stretch, spool: Spool, path: str
) -> list[_Leg]:
    """Go through a stretch. Returns `latest` and the legs that begin here, as far as they got."""
    result, trial = stretch
    state = slice(F, POINT + len(walk.header.labels))
    # Resampling comes between legs, so only within one is a proposal's parent known.
    has_parent = _continues_leg(result, latest, walk.header.is_pamc)
    previous = latest.last if latest and has_parent[0] else result[0]
    if len(previous) != result.shape[1]:
        raise MevidError(f"{path}: the number of walkers changes at step {walk.steps}.")
    if not latest:
        walk.start = result[0].copy()
        opening = np.ascontiguousarray(result[:_OPENING_STEPS])
        walk.opening_sha256 = hashlib.sha256(opening.data).hexdigest()
    after = result[:, :, state]
    before = np.concatenate([previous[None, :, state], after[:-1]])
    moved = ~_are_same(after, before) & has_parent[:, None]
    walk.count_states(after[:, :, 0])
    walk.lacks_proposals |= trial is None
    if trial is not None:
        taken = _are_same(after, trial)
        if (moved & ~taken).any():
            raise MevidError(f"{path}: its points are not those that result.txt accepted.")
        _keep_proposals(walk, stretch, before, has_parent, spool)
        moved = taken
    if not walk.header.is_pamc:
        beta = walk.header.beta(result[:, :, TEMPERATURE])
        states = np.stack([result[:, :, STEP], beta, result[:, :, F], moved], axis=2)
        walk.states.append(spool.put(states.reshape(-1, 4)))
    walk.steps += len(result)
    return _extended_legs(latest, result, has_parent, moved)


def _continues_leg(result: Array, latest: _Leg | None, is_pamc: bool) -> Array:
    """(step): whether it belongs to the same leg as the step before it."""
    if not is_pamc:
        return np.asarray(result[:, 0, STEP] > 0)
    temperature = result[:, 0, TEMPERATURE]
    earlier = np.append(latest.last[0, TEMPERATURE] if latest else np.nan, temperature[:-1])
    return np.asarray(temperature == earlier)


def _extended_legs(
    latest: _Leg | None, result: Array, has_parent: Array, moved: Array
) -> list[_Leg]:
    legs, accepted = [latest] if latest else [], moved.sum(axis=1).tolist()
    later_starts = np.flatnonzero(~has_parent[1:]) + 1
    for start, stop in pairwise([0, *later_starts.tolist(), len(result)]):
        # Step 0 holds the starting points, and is no move.
        moves = accepted[start if legs else 1 : stop]
        leg = legs.pop() if has_parent[start] else _Leg(result[start, :, F].copy(), result[start])
        legs.append(
            _Leg(leg.first_f, result[stop - 1], leg.steps + len(moves), leg.accepted + sum(moves))
        )
    return legs


def _are_same(states: Array, others: Array) -> Array:
    """Compared by their bits, so that an f of NaN equals itself."""
    return np.asarray((states.view(np.int64) == others.view(np.int64)).all(axis=2))


def _keep_proposals(
    walk: Walk, stretch: Stretch, parents: Array, has_parent: Array, spool: Spool
) -> None:
    """A piece for each leg. The steps between the pieces are spooled too, and never read."""
    result, trial = stretch
    assert trial is not None
    beta = walk.header.beta(result[:, :, TEMPERATURE, None])
    # An exchange run's walker is its own family, and its f at the start is unique across the ranks.
    family = result[:, :, -1] if walk.header.is_pamc else walk.start[:, F]
    family = np.broadcast_to(family[..., None], beta.shape)
    rows = np.concatenate([trial, parents[:, :, 1:], beta, family], axis=2)
    _, walkers, columns = rows.shape
    whole = spool.put(rows.reshape(-1, columns))
    for start, stop in spans(has_parent).tolist():
        walk.proposals.append(whole.between(start * walkers, stop * walkers))
        walk.proposal_steps.append(range(walk.steps + start, walk.steps + stop))
    finite = np.isfinite(trial[:, :, 0]) & has_parent[:, None]
    coordinates = [trial[:, :, axis][finite] for axis in range(1, trial.shape[2])]
    walk.lower = np.minimum(walk.lower, [axis.min(initial=np.inf) for axis in coordinates])
    walk.upper = np.maximum(walk.upper, [axis.max(initial=-np.inf) for axis in coordinates])


def _keep_populations(walk: Walk, legs: list[_Leg], spool: Spool) -> None:
    if not (legs and walk.header.is_pamc):
        return
    last, first_f = np.concatenate([leg.last for leg in legs]), [leg.first_f for leg in legs]
    walk.has_failed_weight |= bool(np.isnan(last[:, F]).any())
    place = point_hashes(last[:, POINT : POINT + len(walk.header.labels)])
    whole = spool.put(np.column_stack([last[:, F], np.concatenate(first_f), place, last[:, -1]]))
    edges = list(accumulate(map(len, first_f), initial=0))
    have_equal_weights = np.logical_and.reduceat(last[:, -2] == 1, edges[:-1]).tolist()
    for leg, rows, are_equal in zip(legs, pairwise(edges), have_equal_weights, strict=True):
        beta = float(walk.header.beta(leg.last[0, TEMPERATURE]))
        resampled = bool(walk.populations) and are_equal
        walk.populations.append(
            RankPopulation(beta, resampled, leg.steps, leg.accepted, whole.between(*rows))
        )
