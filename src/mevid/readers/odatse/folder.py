"""Putting a run folder's logs, fx.txt and settings together into one run."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mevid.estimators.recycling.importance_sampling import Proposals
from mevid.model.kinds import LEAST_SQUARES
from mevid.model.runs import Ladder, Runs
from mevid.readers.odatse import fx as fx_reader
from mevid.readers.odatse import (
    ladders,
    non_finite,
    proposals,
    space,
    step_changes,
    step_logs,
    walk,
    weight_log,
)
from mevid.readers.odatse.found import Found
from mevid.readers.odatse.locate import Located
from mevid.readers.odatse.log_files import log_paths
from mevid.readers.odatse.mesh import Mesh
from mevid.readers.odatse.presence import file_status, has_file
from mevid.readers.odatse.settings import Settings
from mevid.support.errors import MevidError, OperatingSystemError
from mevid.support.spool import Spool
from mevid.support.text import listing
from mevid.support.threads import Workers

_READING_SHARE = 0.6
_COPYING_SECONDS = 60


def read(located: Located, workers: Workers) -> Runs:
    """Logs that cannot be used are named in the notes, and fx.txt then stands alone.

    That holds only for what the logs say. A file that cannot be read at all is an error.
    """
    found = Found(located.notes)
    if has_file(fx_path := located.output / "fx.txt"):
        _read_fx(located, found)
    with Spool() as spool, np.errstate(all="ignore"):
        try:
            walks = _read_logs(located, spool, workers)
            rebuilt = _rebuild(walks, spool, found, located)
        except OperatingSystemError:
            raise
        except MevidError as error:
            if found.refusal:
                if error is found.refusal:
                    raise
                raise MevidError(
                    f"{found.refusal} Here its logs cannot be used: {error}"
                ) from error
            if found.ladder is None:
                raise MevidError(f"{located.output}: its logs cannot be used: {error}") from error
            found.variables["logs_are_newer"] = _are_newer(located, fx_path)
            found.notes.append(
                f"The logs in {listing(located.ranks, 4)} do not match fx.txt and are not "
                f"used (is a rank missing, or is either left from an earlier run?): {error}"
            )
            if located.settings:
                found.add_settings(located.settings[0])
        else:
            _use_logs(walks, rebuilt, located, found, spool, workers)
    assert found.ladder
    return Runs.one(LEAST_SQUARES, found.ladder, **found.all_variables())


def _are_newer(located: Located, fx_path: Path) -> bool:
    """ODAT-SE writes fx.txt last. The margin is for folders copied without their times."""
    times = [log.st_mtime for log in map(file_status, log_paths(located.ranks[0], False)) if log]
    fx = file_status(fx_path)
    return bool(times and fx and min(times) > fx.st_mtime + _COPYING_SECONDS)


def _read_fx(located: Located, found: Found) -> None:
    table = found.open_fx(located)
    try:
        runs = fx_reader.read(table, Workers())
        found.ladder = Ladder(*(runs[name][0] for name in Ladder._fields))
        found.add_header(runs, 0)
    except fx_reader.SwappedLadderError as error:
        found.ladder, found.refusal = error.ladder, error
    except MevidError as error:
        found.refusal = error


def _options(located: Located) -> dict[str, Any]:
    return located.settings[0].options if located.settings else {}


def _read_logs(located: Located, spool: Spool, workers: Workers) -> list[walk.Walk]:
    numbers = [int(rank.name) for rank in located.ranks]
    if numbers != list(range(len(numbers))):
        missing = min(set(range(len(numbers) + 1)) - set(numbers))
        raise MevidError(f"the folder of rank {missing} is missing.")
    combined = bool(_options(located).get("export_combined_files"))
    paths = [path for rank in located.ranks for path in log_paths(rank, combined)]
    readers = workers.part(
        _READING_SHARE, sum(log.st_size for log in map(file_status, paths) if log)
    )
    # Threads go to the ranks if there are enough of them, and otherwise to each file's blocks.
    across, within = (
        (readers, readers.alone()) if len(numbers) >= workers.jobs else (Workers(), readers)
    )

    def read_rank(folder: Path) -> walk.Walk:
        if has_file(folder / "result.txt") or has_file(folder / "combined.txt"):
            return step_logs.read(folder, spool, within, combined)
        return weight_log.read(folder / "weight.txt", spool, within)

    walks = list(across.map(read_rank, located.ranks))
    if len({one.header for one in walks}) > 1:
        raise MevidError("the ranks have different columns.")
    return walks


def _rebuild(
    walks: list[walk.Walk], spool: Spool, found: Found, located: Located
) -> ladders.Rebuilt:
    # An f that is not finite explains a NaN in fx.txt. Any other fault there is damage.
    if found.refusal and not (found.ladder or any(one.has_non_finite_state for one in walks)):
        raise found.refusal
    is_pamc, is_finished = walks[0].header.is_pamc, bool(found.ladder or found.refusal)
    rebuild = ladders.pamc if is_pamc else ladders.exchange
    rebuilt = rebuild(walks, spool, found.ladder, _options(located), is_finished)
    if not (is_pamc or is_finished or located.settings):
        rebuilt.variables["unfinished"] = not has_file(located.output / "best_result.txt")
    return non_finite.with_failures(rebuilt, walks)


def _read_proposals(
    walks: list[walk.Walk], spool: Spool, candidates: list[Settings], from_beta0: bool
) -> tuple[Proposals | None, space.LoggedSpace, Settings | None]:
    """The proposals, what they show of the space, and the first settings that agree with it.

    Looking for changes of the step costs a pass, so it is done only if one step does not fit.
    """
    proposed = proposals.in_batches(walks, spool)
    logged = space.LoggedSpace.in_logs(walks, proposed, from_beta0)
    settings = logged.first_fitting(candidates)
    if not proposed or settings or logged.gaussian_step() is not None or not logged.is_continuous():
        return proposed, logged, settings
    stated = (one.region for one in candidates if one.region)
    dimension = len(walks[0].header.labels)
    region = next((one for one in stated if len(one.lower) == dimension), logged.explored)
    stages = step_changes.in_logs(walks, spool, region)
    if len(stages.widths) == 1:
        return proposed, logged, None
    proposed = proposals.in_batches(walks, spool, stages)
    logged = space.LoggedSpace.in_logs(walks, proposed, from_beta0)
    return proposed, logged, logged.first_fitting(candidates)


def _over_allowed_nodes(
    rebuilt: ladders.Rebuilt, mesh: Mesh, from_beta0: bool, found: Found
) -> Ladder:
    """The walkers on forbidden nodes drop out at the first reweighting, which lowers the rest."""
    cause = "ODAT-SE starts walkers on forbidden nodes too, which lowers column 5."
    log_z = rebuilt.ladder.log_z.copy()
    if not from_beta0:
        log_z[1:] -= np.log(rebuilt.finite_share)
    elif "mesh_nodes" in found.variables:
        log_z -= np.log(found.variables["mesh_nodes"] / mesh.node_count())
    else:
        found.notes.append(f"{cause} Only the mesh could show by how much.")
    if not np.array_equal(log_z, rebuilt.ladder.log_z):
        found.notes.append(f"{cause} log_z is corrected to a prior on the allowed nodes.")
    return rebuilt.ladder._replace(log_z=log_z)


def _use_logs(
    walks: list[walk.Walk],
    rebuilt: ladders.Rebuilt,
    located: Located,
    found: Found,
    spool: Spool,
    workers: Workers,
) -> None:
    header = walks[0].header
    found.ladder = ladder = rebuilt.ladder
    found.note_on_fx = ""
    found.notes += rebuilt.notes
    short = [rank for rank, one in zip(located.ranks, walks, strict=True) if one.lacks_proposals]
    if short and not rebuilt.variables["unfinished"]:
        found.notes.append(
            f"trial.txt is missing or cut short in {listing(short, 4)}, which costs accuracy."
        )
    found.digests |= {path: digest for one in walks for path, digest in one.digests.items()}
    found.variables |= rebuilt.variables
    found.variables["algorithm"] = "pamc" if header.is_pamc else "exchange"
    found.variables["parameter"] = header.labels

    from_beta0 = ladders.was_resampled_at_start(walks, ladder, _options(located))
    proposed, logged, settings = _read_proposals(walks, spool, located.settings, from_beta0)
    if settings:
        found.add_settings(settings, partial(space.check_mesh, settings, logged, proposed))
    else:
        found.variables["chosen_start"] = logged.has_chosen_start()
        for one in located.settings[:1]:
            found.notes.append(
                f"{one.path} is not this run's, and is not used: {logged.objection(one)}."
            )
    mesh = settings.mesh if settings else None
    has_forbidden_nodes = bool(mesh and len(mesh.offset))
    if mesh and has_forbidden_nodes:
        found.ladder = _over_allowed_nodes(rebuilt, mesh, from_beta0, found)
    if len(logged.starts) and not found.variables["chosen_start"]:
        found.variables |= non_finite.start_variables(walks, ladder.beta[0], has_forbidden_nodes)
    if not (proposed and np.isfinite(logged.f).any()):
        return
    if "mesh_nodes" in found.variables:
        found.variables |= proposals.on_mesh(proposed, found.variables["mesh_nodes"], ladder.beta)
        return
    if mesh:
        return
    workers = workers.part(1 - _READING_SHARE, proposed.batches)
    variables, notes = proposals.recycled(
        proposed, logged, settings, header.labels, ladder, workers
    )
    found.variables |= variables
    found.notes += notes
