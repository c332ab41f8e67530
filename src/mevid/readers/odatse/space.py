"""The space that a run searched: what its settings say, as far as its logs bear them out."""

from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.points import point_hashes
from mevid.estimators.common.region import Region
from mevid.estimators.recycling.importance_sampling import Proposals
from mevid.estimators.recycling.proposal_density import matches_gaussian_step
from mevid.readers.odatse.log_files import POINT, F
from mevid.readers.odatse.mesh import MeshFile
from mevid.readers.odatse.settings import Settings
from mevid.readers.odatse.walk import Walk
from mevid.support.arrays import Array
from mevid.support.errors import MevidError

_MOVES_TO_TEST = 20_000


class LoggedSpace(NamedTuple):
    """What the logs show of the space. `f`, `points` and `parents` are a fair sample."""

    is_pamc: bool
    f: Array
    points: Array
    parents: Array
    starts: Array
    """Step 0, where it should be a draw from the prior."""
    explored: Region
    has_infinite_start: bool
    widths: Array | None
    """If the step changed during the run, that of each proposal in the sample."""

    @classmethod
    def in_logs(
        cls, walks: list[Walk], proposals: Proposals | None, resampled_at_start: bool
    ) -> LoggedSpace:
        dimension = len(walks[0].header.labels)
        sample = proposals.batch(0) if proposals else np.empty((0, 3 + 2 * dimension))
        thinned = slice(None, None, 1 + len(sample) // _MOVES_TO_TEST)
        sample = np.asfortranarray(sample[thinned])
        starts = [
            w.start[:, POINT : POINT + dimension].reshape(len(w.start), dimension) for w in walks
        ]
        lower = np.min([np.broadcast_to(walk.lower, dimension) for walk in walks], axis=0)
        upper = np.max([np.broadcast_to(walk.upper, dimension) for walk in walks], axis=0)
        return cls(
            walks[0].header.is_pamc,
            sample[:, 0],
            sample[:, 1 : 1 + dimension],
            sample[:, 1 + dimension : -2],
            np.empty((0, dimension)) if resampled_at_start else np.concatenate(starts),
            Region.box(lower, upper),
            any(np.isinf(walk.start[:, F]).any() for walk in walks),
            proposals.widths(0)[thinned] if proposals and proposals.widths else None,
        )

    def is_continuous(self) -> bool:
        """Whether no point is proposed twice, as it would be on a mesh."""
        return len(np.unique(point_hashes(self.points))) == len(self.points)

    def fixed_parameters(self) -> Array:
        """(parameter): whether its step is 0, in the whole run or a stage of it."""
        if self.widths is not None:
            return np.asarray((self.widths == 0).any(axis=0))
        is_still = (self.points == self.parents).all(axis=0)
        return np.asarray(is_still & (is_still.any() and self.is_continuous()))

    def gaussian_step(self) -> Array | None:
        """The proposals' widths, if they are Gaussian. If they changed, those at the end."""
        moves, flat = self.points - self.parents, np.zeros(self.points.shape[1])
        if len(moves) < 100 or not self.is_continuous():
            return None
        step = np.sqrt(np.mean(moves**2, axis=0)) if self.widths is None else self.widths[-1]
        return step if self.matches_step(step, flat) else None

    def matches_step(self, step: Array, period: Array) -> bool:
        """If the step changed, every stage must be Gaussian, and one must have this step."""
        moves = self.points - self.parents
        if self.widths is None:
            return matches_gaussian_step(moves, step, period)
        stages = [
            (moves[(self.widths == own).all(axis=1)], own) for own in np.unique(self.widths, axis=0)
        ]
        return all(matches_gaussian_step(some, own, period) for some, own in stages) and any(
            matches_gaussian_step(some, step, period) for some, _ in stages
        )

    def has_chosen_start(self) -> bool:
        """Whether step 0 repeats a point, has a typed one, or huddles in a corner of the space."""
        if len(self.starts) < 2 or not len(self.points) or self.gaussian_step() is None:
            return False
        is_repeat = len(np.unique(point_hashes(self.starts))) < len(self.starts)
        typed = _are_round(self.starts).any() and not _are_round(self.points).any()
        return bool(is_repeat or typed or self._starts_huddle(self.explored, 0.3))

    def _starts_huddle(self, region: Region, most_span: float) -> bool:
        """Whether uniform draws would hardly ever span so little of some axis."""
        count = len(self.starts)
        span = (np.ptp(self.starts, axis=0) / (region.upper - region.lower)).min() if count else 1
        return bool(span < most_span and count * span ** (count - 1) < 1e-7)

    def first_fitting(self, candidates: list[Settings]) -> Settings | None:
        return next((one for one in candidates if not self.objection(one)), None)

    def objection(self, settings: Settings) -> str:
        """Why these cannot be the settings of the logged run, or ''."""
        if (settings.algorithm == "pamc") != self.is_pamc:
            return f"it is for the algorithm {settings.algorithm}"
        region, step = settings.region, settings.step
        if region is None or step is None:
            return "" if self.gaussian_step() is None else "it has a mesh, and the logs have none"
        if len(step) != self.points.shape[1]:
            return f"it has {len(step)} parameters, and the logs have {self.points.shape[1]}"
        explored = self.explored
        if (
            (explored.lower < region.lower).any()
            or (explored.upper > region.upper).any()
            or (not region.contains(self.points[np.isfinite(self.f)]).all())
        ):
            return "the walkers went outside its ranges or constraints"
        if not (len(region.matrix) or settings.chosen_start) and self._starts_huddle(region, 1):
            return "the walkers' starts do not fill its ranges"
        if len(self.points) and not self.matches_step(step, region.period):
            return "the logged proposals are not spread as its step_list says"
        return ""

    def has_unstated_boundary(self, region: Region) -> bool:
        """Whether f is infinite in part of the region, as with constraints set from Python.

        Walkers never start beyond those. If one started at an infinite f, that is the solver's, and
        the prior is the stated region.
        """
        if self.has_infinite_start:
            return False
        return bool(region.contains(self.points[np.isinf(self.f)]).sum() > 1e-4 * len(self.f))


def check_mesh(settings: Settings, logged: LoggedSpace, proposals: Proposals | None) -> None:
    """Raise if the settings have a mesh that the logs contradict."""
    if not (settings.mesh and proposals):
        return
    # Importing this would slow every run that has no mesh.
    from mevid.readers.odatse import mesh_check

    mesh, dimension = settings.mesh, logged.points.shape[1]
    batches = map(proposals.batch, range(proposals.batches))
    tables = (rows[:, 1:-2].reshape(-1, dimension) for rows in batches)
    visited = mesh_check.distinct(chain([logged.starts], tables), dimension)
    moves = proposals.batch(0)[: None if mesh.by_radius else 0]
    points, parents = moves[:, 1 : 1 + dimension], moves[:, 1 + dimension : -2]
    has_seed = 0 <= settings.seed < 2**32
    seeded = partial(mesh.starts, int(settings.seed), proposals.walkers) if has_seed else None
    if reason := mesh_check.objection(
        mesh.points({}), visited, logged.starts, parents, points, seeded
    ):
        grid = f"the grid in {settings.path}"
        name = mesh.nodes.path if isinstance(mesh.nodes, MeshFile) else grid
        raise MevidError(f"{name} is not this run's: {reason}.")


def _are_round(points: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        digits = points * 10 ** (5 - np.floor(np.log10(np.abs(points))))
    return np.asarray(((points == 0) | (np.abs(digits - digits.round()) < 1e-9)).all(axis=1))
