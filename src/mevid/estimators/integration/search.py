"""The search for minima: many descents side by side, one step of each in every batch.

Descents start in turn from new draws of the prior, from earlier samples, and from the dips of scans
through the best minima so far. A descent that has ended, or is hopeless, makes room for the next.
"""

import heapq
from collections.abc import Callable
from itertools import cycle

import numpy as np

from mevid.estimators.integration import descent, starts
from mevid.estimators.integration.descent import Descent, Waypoint
from mevid.estimators.integration.domain import Domain
from mevid.estimators.integration.starts import Sample, Scan
from mevid.estimators.integration.walls import Walls
from mevid.support.arrays import Array

# These are conventions, which share out the effort. Those of the scans were tuned on `layers2` of
# benchmarks/fit_problems.py.
_ROUNDS, _STEPS_TO_FINISH, _USUAL_STEPS = 24, 6, 8
_SHARE_FOR_SCANS, _DIPS_PER_SCAN = 1 / 3, 2
_SHARE_OF_STARTS_FROM_EARLIER = 1 / 4
_SHARE_OF_PRIOR_THAT_IS_LOW, _LOW_STARTS_PER_OTHER = 1 / 5, 2
# Hopeless descents end early, so this many times the usual number of starts is kept ready.
_SPARE_STARTS = 3
# The first round gets this much more than an even share, so that more descents have time to end.
_HEAD_START = 0.5
# A descent is hopeless if this many steps like its next would leave it this far above the best.
_OPTIMISTIC_STEPS, _HOPELESS_GAP, _STEPS_BEFORE_JUDGING = 10, 15, 3
# A descent has all but found its minimum when its next step would gain less than this.
_NEARLY_THERE = 1.0


class Search:
    def __init__(
        self, domain: Domain, half_ndata: float, prior: Sample, earlier: Sample, budget: int
    ) -> None:
        """`budget` is that of the first run, and sets how many starts are chosen."""
        self._domain, self._walls, self._half_ndata = domain, Walls.of(domain.cube), half_ndata
        self._budget, self._step_cost = 0, descent.cost(domain.dimension)
        count = 1 + budget // (self._step_cost * _USUAL_STEPS)
        from_earlier = 1 + int(_SHARE_OF_STARTS_FROM_EARLIER * count)
        low = prior.lowest(1 + int(_SHARE_OF_PRIOR_THAT_IS_LOW * len(prior.energy)))
        # Low draws are near their minima, but only a high one may lie in a steep basin.
        near = self._isolated(low, _SPARE_STARTS * count).lowest(_SPARE_STARTS * count).points
        anywhere = self._isolated(prior, 1 + count).points[1:]
        drawn = list(enumerate(near.tolist()))
        drawn += [(_LOW_STARTS_PER_OTHER * n, one) for n, one in enumerate(anywhere.tolist(), 1)]
        given = self._isolated(earlier, from_earlier).lowest(from_earlier).points
        # Each queue is a heap of (rank, start).
        self._queues: dict[str, list[tuple[float, list[float]]]] = {
            "earlier": list(enumerate(given.tolist())),
            "prior": sorted(drawn),
            "scan": [],
        }
        self._turns = cycle(self._queues)
        self._active: list[Descent] = []
        self._scanned: list[Descent] = []
        self._scan_credit = 0.0
        self.descents: list[Descent] = []
        self.independent: list[Descent] = []
        """The descents that owe nothing to earlier samples."""

    def _isolated(self, sample: Sample, count: int) -> Sample:
        folded = sample._replace(points=self._domain.fold(sample.points))
        return starts.isolated_low_points(folded, count)

    def minima(self) -> list[Waypoint]:
        """Where those descents ended that had settled, or had come lowest."""
        lowest = min((one.height for one in self.descents), default=np.inf)
        ended = (d for d in self.descents if d.gain < _NEARLY_THERE or d.height == lowest)
        return [one.trail[-1] for one in ended if one.trail]

    def run(
        self, budget: int, energy_at: Callable[[Array], Array], rng: np.random.Generator
    ) -> None:
        """A second run goes on where the first ended."""
        self._budget = budget
        for rounds_left in range(_ROUNDS, 0, -1):
            allowance = self._budget / rounds_left * (1 + _HEAD_START * (rounds_left - 1) / _ROUNDS)
            is_early = rounds_left > _STEPS_TO_FINISH
            scans = self._new_scans(allowance, rng) if is_early else []
            scan_cost = sum(len(scan.next_points()) for scan in scans)
            allowance -= min(scan_cost, _SHARE_FOR_SCANS * allowance)
            affordable = (self._budget - scan_cost) // self._step_cost
            self._fill(min(max(int(allowance / self._step_cost), 1), affordable), is_early)
            blocks = [one.next_points() for one in self._active]
            blocks += [scan.next_points() for scan in scans]
            if not blocks:
                return
            ends = np.cumsum([len(block) for block in blocks])
            self._budget -= int(ends[-1])
            self._advance(scans, np.split(energy_at(np.vstack(blocks)), ends[:-1]))

    def _new_scans(self, allowance: float, rng: np.random.Generator) -> list[Scan]:
        """Through the lowest minima that have not been scanned, as far as the credit goes."""
        self._scan_credit = min(self._scan_credit + _SHARE_FOR_SCANS * allowance, self._budget)
        cost, scans = self._domain.dimension * starts.POINTS_PER_AXIS, []
        settled = (d for d in self.descents if d.gain < _NEARLY_THERE and d not in self._active)
        for one in sorted(settled, key=lambda one: one.height):
            if self._scan_credit < cost:
                break
            if not any(is_same_minimum(one, other, self._domain) for other in self._scanned):
                self._scan_credit -= cost
                self._scanned.append(one)
                scans.append(Scan(one.position, rng))
        return scans

    def _fill(self, places: int, may_start: bool) -> None:
        self._active = sorted(self._active, key=lambda one: one.height - one.gain)[:places]
        while may_start and len(self._active) < places and any(self._queues.values()):
            if queue := self._queues[origin := next(self._turns)]:
                one = Descent(np.array(heapq.heappop(queue)[1]), self._walls, self._half_ndata)
                self._active.append(one)
                self.descents.append(one)
                if origin != "earlier":
                    self.independent.append(one)

    def _advance(self, scans: list[Scan], energies: list[Array]) -> None:
        for one, energy in zip(self._active, energies, strict=False):
            one.advance(energy)
        for scan, energy in zip(scans, energies[len(self._active) :], strict=True):
            dips = scan.dips(energy).lowest(_DIPS_PER_SCAN)
            for entry in zip(dips.energy.tolist(), dips.points.tolist(), strict=True):
                heapq.heappush(self._queues["scan"], entry)
        best = min(one.height for one in self.descents)
        self._active = [d for d in self._active if not (d.has_ended or _is_hopeless(d, best))]


def _is_hopeless(one: Descent, best: float) -> bool:
    reachable = one.height - _OPTIMISTIC_STEPS * one.gain
    return one.steps >= _STEPS_BEFORE_JUDGING and reachable > best + _HOPELESS_GAP


def is_same_minimum(one: Descent, other: Descent, domain: Domain) -> bool:
    """Whether the first ended about as high as the second, and within the bulk of its mode."""
    if not abs(one.height - other.height) < _NEARLY_THERE:
        return False
    ours, theirs = domain.fold(np.array([one.position, other.position]))
    order = domain.folding(other.position[None])[1][0]
    gap = ours - theirs
    gap -= np.round(gap) * domain.cube.periodic
    return bool(gap @ other.precision[np.ix_(order, order)] @ gap < domain.dimension)
