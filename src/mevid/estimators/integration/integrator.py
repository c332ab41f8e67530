"""The steps of one integration, and how they share its budget."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import kish_size, normalised
from mevid.estimators.common.region import Region
from mevid.estimators.integration import descent, exchange, fitting
from mevid.estimators.integration.coverage import Coverage, Posterior
from mevid.estimators.integration.curved_mixture import CurvedMixture
from mevid.estimators.integration.domain import Domain
from mevid.estimators.integration.likelihood import Likelihood
from mevid.estimators.integration.proposal import Training
from mevid.estimators.integration.sampling import Sampler, batch_sizes
from mevid.estimators.integration.scaffold import Scaffold, reach
from mevid.estimators.integration.search import Search
from mevid.estimators.integration.starts import Sample
from mevid.estimators.integration.weighted_sum import WeightedSum
from mevid.support.arrays import Array
from mevid.support.errors import MevidError

# Conventions: the search gets this share of the budget. Past this many steps of a descent it gets
# the smaller share, and a tenth of what it gets goes to draws from the prior.
_SHARE_FOR_SEARCH, _AMPLE_STEPS, _SMALLER_SHARE, _SHARE_FOR_PRIOR = 0.45, 1000, 0.1, 0.1
# A convention: if the integral can spare it, a search that has not been thorough goes on with this
# share of what is left.
_SHARE_TO_GO_ON = 0.5
# A convention: symmetry is not looked for if that would take more than this share of the budget.
_MOST_FOR_SYMMETRY = 0.1
# Conventions: a symmetry is proved at this many low points of each sample, and then at this many
# draws around the best fits.
_POINTS_OF_PROOF, _DRAWS_OF_PROOF = 2, 30
# Conventions: how fast the batches grow. They start smaller if the work may end early.
_GROWTH, _GROWTH_IF_STOPPING = 1.2, 1.3
# A convention: an earlier sample is fitted at the coldest of these shares of the best point's beta
# that leaves it this many effective points for each parameter.
_SHARES_OF_BETA, _POINTS_PER_PARAMETER = 0.5 * 0.7 ** np.arange(80), 10
# Derived: a uniform distribution on the unit interval has this variance.
_VARIANCE_OF_UNIFORM = 1 / 12
# A convention: the share of the scaffold that follows the descents. The rest fits a known sample.
_SHARE_OF_TRAILS = 0.8
_ROUGH_DRAWS = 1000

Evaluate = Callable[[Array, str], Array]
"""Gives f at (point, parameter) positions of the unit cube, and is told what they are for."""


class Evaluated(NamedTuple):
    """Points, with f at each, and the log of the volume that it stands for."""

    points: Array
    f: Array
    log_volume: Array


class Problem(NamedTuple):
    cube: Region
    ranges: Array
    """A row for each parameter, which is equal for those that might swap places."""
    likelihood: Likelihood
    earlier: Evaluated
    declared: Sequence[Array] = ()
    """Families of groups that the user takes to be exchangeable. They are proved like any other."""


class Integral(NamedTuple):
    points: Array
    f: Array
    total: WeightedSum
    families: tuple[Array, ...]
    coverage: Coverage
    reach: tuple[float, float]
    """The multiples of the peak's beta between which the points lack no known mode."""


class Integrator:
    """`survey` is called first, so that its draws can be checked before `integrate` spends more."""

    def __init__(
        self, problem: Problem, evaluate: Evaluate, budget: int, rng: np.random.Generator
    ) -> None:
        self._problem, self._evaluate, self._budget, self._rng = problem, evaluate, budget, rng
        self._domain, self._likelihood = Domain(problem.cube), problem.likelihood
        self._spent = 0
        ample = max(_AMPLE_STEPS * descent.cost(self._domain.dimension), _SMALLER_SHARE * budget)
        self._search_budget = int(min(_SHARE_FOR_SEARCH * budget, ample))
        self._suggested: list[Array] = []

    def _f_at(self, points: Array, purpose: str) -> Array:
        """Points that the constraints forbid are infinite, and cost nothing."""
        cube, f = self._problem.cube, np.full(len(points), np.inf)
        if (is_allowed := cube.contains(points)).any():
            f[is_allowed] = self._evaluate(cube.wrapped(points[is_allowed], cube.lower), purpose)
        self._spent += int(is_allowed.sum())
        return f

    def _energy(self, f: Array) -> Array:
        return self._likelihood.energy(self._likelihood.misfit(f))

    def survey(self) -> Evaluated:
        """Draws from the prior. The probes for a symmetry go into the same batch."""
        problem, dimension = self._problem, self._domain.dimension
        points, log_share = self._domain.draw_inside(
            lambda count: self._rng.random((count, dimension)),
            1 + int(_SHARE_FOR_PRIOR * self._search_budget),
        )
        if not len(allowed := np.vstack([points, problem.earlier.points])):
            raise MevidError("the constraints leave too little of the ranges to draw from.")
        probes = exchange.Probes(problem.cube, problem.ranges, allowed[0])
        if len(probes.points) > _MOST_FOR_SYMMETRY * self._budget:
            f = self._f_at(points, "surveying")
        else:
            f = self._f_at(np.vstack([points, probes.points]), "surveying")
            found = probes.suggested_families(self._energy(f[len(points) :]))
            for groups in sorted([*found, *problem.declared], key=lambda groups: -groups.size):
                if exchange.keeps_region(groups, problem.cube, allowed):
                    self._suggested.append(groups)
        log_volume = np.full(len(points), log_share - np.log(max(len(points), 1)))
        return Evaluated(points, f[: len(points)], log_volume)

    def integrate(self, prior: Evaluated, good_enough: float | None) -> Integral:
        """Spend the rest of the budget, or stop once the error is `good_enough`."""
        earlier = self._problem.earlier
        has_spare = self._search_budget < int(_SHARE_FOR_SEARCH * self._budget)
        search = self._search(prior, earlier, may_go_on=has_spare or good_enough is not None)
        waypoints = [waypoint for one in search.descents for waypoint in one.trail]
        parts = [(_SHARE_OF_TRAILS, self._along_trails(waypoints))] if waypoints else []
        parts.append((1 - _SHARE_OF_TRAILS, self._fit(earlier if len(earlier.f) else prior)))
        sampler = self._sample(CurvedMixture.blend(parts), good_enough)
        total = sampler.weighted_sum()
        posterior = Posterior(sampler.points, total.at(sampler.beta).weights)
        return Integral(
            sampler.points,
            sampler.f,
            total,
            self._domain.families,
            Coverage.of(search, self._domain, posterior),
            reach(search.minima()),
        )

    def _search(self, prior: Evaluated, earlier: Evaluated, may_go_on: bool) -> Search:
        drawn, given = (Sample(one.points, self._energy(one.f)) for one in (prior, earlier))
        lowest = [sample.lowest(_POINTS_OF_PROOF).points for sample in (drawn, given)]
        self._prove(self._suggested, np.vstack(lowest))
        budget = max(self._search_budget - self._spent, 0)
        search = Search(self._domain, self._likelihood.half_ndata, drawn, given, budget)

        def energy_at(points: Array) -> Array:
            return self._energy(self._f_at(points, "searching"))

        search.run(budget, energy_at, self._rng)
        if may_go_on and not Coverage.of(search, self._domain).is_thorough:
            search.run(int(_SHARE_TO_GO_ON * (self._budget - self._spent)), energy_at, self._rng)
        return search

    def _prove(self, families: Sequence[Array], points: Array) -> None:
        def energy_at(images: Array) -> Array:
            return self._energy(self._f_at(images, "proving symmetry"))

        self._domain = Domain(self._problem.cube, exchange.prove(families, points, energy_at))

    def _along_trails(self, waypoints: Sequence[descent.Waypoint]) -> CurvedMixture:
        scaffold, cube = Scaffold(waypoints), self._problem.cube
        draws = cube.wrapped(scaffold.rough_draws(_ROUGH_DRAWS, self._rng), cube.lower)
        # A weak or local asymmetry shows only where the fit is good, so it is tested there too.
        cost = 1 + sum(len(groups) - 1 for groups in self._domain.families)
        count = min(_DRAWS_OF_PROOF, 1 + int(_MOST_FOR_SYMMETRY * self._budget / cost))
        self._prove(self._domain.families, draws[cube.contains(draws)][:count])
        self._domain = self._domain.ordered_to_suit(draws)
        return scaffold.mixture(self._domain, self._rng)

    def _fit(self, sample: Evaluated) -> CurvedMixture:
        """This keeps a sample's modes, even where f is too rough for a descent to follow."""
        dimension, misfit = self._domain.dimension, self._likelihood.misfit(sample.f)
        if np.isfinite(misfit).any():
            for beta in _SHARES_OF_BETA * self._likelihood.peak_beta(misfit, sample.log_volume):
                size = kish_size(normalised(sample.log_volume - beta * misfit))
                if size >= _POINTS_PER_PARAMETER * dimension:
                    break
            points = self._domain.fold(sample.points)
            data = Training.of(points, sample.log_volume, -beta * misfit, self._rng)
            if counts := data.component_counts(share=1):
                return fitting.fit(data.points, data.weights, counts[-1], self._rng)
        centre, covariance = np.full(dimension, 0.5), _VARIANCE_OF_UNIFORM * np.eye(dimension)
        return CurvedMixture.straight(np.ones(1), centre[None], covariance[None])

    def _sample(self, scaffold: CurvedMixture, good_enough: float | None) -> Sampler:
        sampler = Sampler(self._domain, self._likelihood, scaffold)
        growth = _GROWTH if good_enough is None else _GROWTH_IF_STOPPING
        for size in batch_sizes(self._budget - self._spent, growth):
            sampler.add_batch(size, lambda points: self._f_at(points, "integrating"), self._rng)
            if good_enough is not None and sampler.has_cooled and np.isfinite(sampler.f).any():
                total = sampler.weighted_sum().at(sampler.beta)
                if total.is_sound and total.error <= good_enough:
                    break
        if not np.isfinite(sampler.f).any():
            raise MevidError(
                "f was infinite or NaN at every point that could be integrated. Narrow the ranges "
                "to where the solver works, or give more evaluations."
            )
        return sampler
