"""The variables that a run's proposals give."""

import math
from typing import Any

from mevid.estimators.common.estimate import Estimate
from mevid.estimators.recycling import importance_sampling
from mevid.estimators.recycling.importance_sampling import Proposals
from mevid.estimators.recycling.mesh_sum import mesh_sum
from mevid.model.runs import Ladder
from mevid.readers.odatse import coverage
from mevid.readers.odatse.settings import Settings
from mevid.readers.odatse.space import LoggedSpace
from mevid.readers.odatse.walk import Walk
from mevid.support.arrays import Array
from mevid.support.spool import Spool
from mevid.support.threads import Workers

_BATCH_POINTS = 1 << 17
_FRAGMENT_ROWS = 256
_FEWEST_POINTS = 100


def in_batches(walks: list[Walk], spool: Spool) -> Proposals | None:
    """Fragments of the logs are dealt out in order of time, so that each batch spans the run."""
    timed = [
        (i / len(walk.proposals), piece) for walk in walks for i, piece in enumerate(walk.proposals)
    ]
    count = sum(piece.rows for _, piece in timed)
    if count < _FEWEST_POINTS:
        return None
    batches, fragments = math.ceil(count / _BATCH_POINTS), []
    for _, piece in sorted(timed, key=lambda pair: pair[0]):
        parts = min(batches, 1 + piece.rows // _FRAGMENT_ROWS)
        fragments += [piece.share(index, parts) for index in range(parts)]
    return Proposals(lambda i: spool.get(fragments[i::batches]), batches, len(walks[0].start))


def on_mesh(proposals: Proposals, nodes: float, beta: Array) -> dict[str, Any]:
    batches = map(proposals.batch, range(proposals.batches))
    visits = ((rows[:, 0], rows[:, 1 : rows.shape[1] // 2]) for rows in batches)
    return _named("recycled", mesh_sum(visits, nodes, beta))


def recycled(
    proposals: Proposals,
    logged: LoggedSpace,
    settings: Settings | None,
    labels: tuple[str, ...],
    ladder: Ladder,
    workers: Workers,
) -> tuple[dict[str, Any], list[str]]:
    """The variables, and notes on what stood in their way."""
    step = settings.step if settings else logged.gaussian_step()
    if step is None:
        reason = "The proposals are not plain Gaussians (a mesh, or periodic axes)"
        return {}, [f"{reason}, so they can be used only with the run's input.toml."]
    if len(step) > importance_sampling.MOST_PARAMETERS:
        return {}, []
    region = settings.region if settings and settings.region else logged.explored
    result = importance_sampling.recycle(proposals, step, region, ladder.beta, workers)
    variables = _named("recycled", result.plain) | _named("surface", result.with_surface)
    variables |= {
        "step": step,
        "effective_points": result.effective_points,
        "pareto_k": result.pareto_k,
        **{f"point_{name}": values for name, values in result.sample._asdict().items()},
        **coverage.assess(proposals.batch(0), labels, ladder, step, logged, settings),
    }
    if settings and logged.has_unstated_boundary(region):
        reason = f"f is infinite in part of the region that {settings.path} allows"
        return variables | {"prior_volume": math.nan}, [
            f"{reason}, so the ladder gives its volume."
        ]
    return variables, []


def _named(prefix: str, estimate: Estimate) -> dict[str, Any]:
    return {f"{prefix}_{name}": values for name, values in estimate._asdict().items()}
