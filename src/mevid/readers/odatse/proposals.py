"""The variables that a run's proposals give."""

import math
from typing import Any, NamedTuple

import numpy as np

from mevid.estimators.common.estimate import Estimate
from mevid.estimators.recycling import importance_sampling
from mevid.estimators.recycling.importance_sampling import Proposals
from mevid.estimators.recycling.mesh_sum import mesh_sum
from mevid.estimators.recycling.stages import Stages
from mevid.model.runs import Ladder
from mevid.readers.odatse import coverage, non_finite
from mevid.readers.odatse.settings import Settings
from mevid.readers.odatse.space import LoggedSpace
from mevid.readers.odatse.walk import Walk
from mevid.support.arrays import Array
from mevid.support.spool import Piece, Spool
from mevid.support.text import listing
from mevid.support.threads import Workers

_BATCH_POINTS = 1 << 17
_FRAGMENT_ROWS = 256
_FEWEST_POINTS = 100


class _Fragment(NamedTuple):
    """One of several equal parts of a piece of the logs."""

    whole: Piece
    steps: range
    part: int
    parts: int

    def piece(self) -> Piece:
        return self.whole.share(self.part, self.parts)

    def step_of_each_row(self) -> Array:
        first_row = self.whole.rows * self.part // self.parts
        rows = first_row + np.arange(self.piece().rows)
        return self.steps.start + rows * len(self.steps) // self.whole.rows


def in_batches(walks: list[Walk], spool: Spool, stages: Stages | None = None) -> Proposals | None:
    """Fragments of the logs are dealt out in order of time, so that each batch spans the run."""
    timed = [
        (i / len(walk.proposals), piece, walk.proposal_steps[i])
        for walk in walks
        for i, piece in enumerate(walk.proposals)
    ]
    count = sum(piece.rows for _, piece, _ in timed)
    if count < _FEWEST_POINTS:
        return None
    batches, fragments = math.ceil(count / _BATCH_POINTS), []
    for _, piece, steps in sorted(timed, key=lambda entry: entry[0]):
        parts = min(batches, 1 + piece.rows // _FRAGMENT_ROWS)
        fragments += [_Fragment(piece, steps, part, parts) for part in range(parts)]

    def fetch(index: int) -> Array:
        return spool.get([one.piece() for one in fragments[index::batches]])

    # The first batch is the fair sample that many steps look at.
    first = fetch(0)
    first.flags.writeable = False

    def batch(index: int) -> Array:
        return fetch(index) if index else first

    def widths(index: int) -> Array:
        assert stages
        steps = np.concatenate([one.step_of_each_row() for one in fragments[index::batches]])
        return np.asarray(stages.widths[stages.of(steps)])

    return Proposals(batch, batches, len(walks[0].start), widths if stages else None)


def on_mesh(proposals: Proposals, nodes: float, beta: Array) -> dict[str, Any]:
    batches = map(proposals.batch, range(proposals.batches))
    evaluated = (rows[~np.isnan(rows[:, 0])] for rows in batches)
    visits = ((rows[:, 0], rows[:, 1 : rows.shape[1] // 2]) for rows in evaluated)
    failed = non_finite.failed_share(proposals.batch(0), beta)
    return _named("recycled", mesh_sum(visits, nodes, beta), failed)


def recycled(
    proposals: Proposals,
    logged: LoggedSpace,
    settings: Settings | None,
    labels: tuple[str, ...],
    ladder: Ladder,
    workers: Workers,
) -> tuple[dict[str, Any], list[str]]:
    """The variables, and notes on what stood in their way."""
    if fixed := [labels[axis] for axis in np.flatnonzero(logged.fixed_parameters())]:
        reason = f"The step of {listing(fixed)} is 0, so no walker can move along it"
        return {}, [f"{reason}, and only the ladder is used. Move a fixed value into the solver."]
    step = settings.step if settings else logged.gaussian_step()
    if logged.widths is not None:
        step = logged.widths[-1]
    if step is None:
        reason = "The proposals are not plain Gaussians (a mesh, or periodic axes)"
        return {}, [f"{reason}, so they can be used only with the run's input.toml."]
    if len(step) > importance_sampling.MOST_PARAMETERS:
        most = importance_sampling.MOST_PARAMETERS
        return {}, [f"With more than {most} parameters, only the ladder is used."]
    region = settings.region if settings and settings.region else logged.explored
    result = importance_sampling.recycle(proposals, step, region, ladder.beta, workers)
    sample = proposals.batch(0)
    failed = non_finite.failed_share(sample, ladder.beta)
    variables = _named("recycled", result.plain, failed)
    variables |= _named("surface", result.with_surface, failed)
    # One walker whose f is not finite leaves the ladder without a mean.
    means = np.where(np.isfinite(ladder.fx_mean), ladder.fx_mean, result.plain.fx_mean)
    ladder = ladder._replace(fx_mean=means)
    variables |= {
        "step": step,
        "effective_points": result.effective_points,
        "pareto_k": result.pareto_k,
        "hidden_share": result.hidden_share,
        "sample_coordinates": np.isfinite(result.sample.position).sum(),
        **{f"point_{name}": values for name, values in result.sample._asdict().items()},
        **coverage.assess(sample, labels, ladder, step, logged, settings),
    }
    if settings and logged.has_unstated_boundary(region):
        reason = f"f is infinite in part of the region that {settings.path} allows"
        return variables | {"prior_volume": math.nan}, [
            f"{reason}, so the ladder gives its volume."
        ]
    return variables, []


def _named(prefix: str, estimate: Estimate, failed_share: Array) -> dict[str, Any]:
    estimate = estimate._replace(bias=estimate.bias - np.log1p(-failed_share))
    return {f"{prefix}_{name}": values for name, values in estimate._asdict().items()}
