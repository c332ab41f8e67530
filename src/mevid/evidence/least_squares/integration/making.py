"""One call of `integrate` on ODAT-SE runs: from the runs and a request to a new integration."""

import numpy as np

from mevid.estimators.integration.integrator import Evaluated, Integral, Integrator, Problem
from mevid.evidence.least_squares import objective
from mevid.evidence.least_squares.integration import GOOD_ENOUGH, checks
from mevid.evidence.least_squares.integration.space import Space
from mevid.evidence.request import FEWEST_EVALUATIONS, Request
from mevid.model.groups import format_groups, parse_groups
from mevid.model.integrations import Evaluations, Integration, Record, stored_integrations
from mevid.model.runs import Runs
from mevid.readers.odatse.settings import Settings
from mevid.readers.odatse.solvers import objective_in
from mevid.support import limits
from mevid.support.arrays import Array
from mevid.support.errors import MevidError, warn
from mevid.support.spelling import argument, step


class _Meter:
    """Evaluates a batch, and keeps the count."""

    def __init__(self, request: Request, budget: int) -> None:
        self._request, self._budget = request, budget
        self.spent, self.batches, self.least_f = 0, 0, np.inf

    def __call__(self, positions: Array, purpose: str) -> Array:
        self.batches += 1
        self._request.report(
            f"batch {self.batches}, {purpose}: {len(positions):,} evaluations, with "
            f"{self.spent:,} of {self._budget:,} spent"
        )
        f = self._request.evaluate(positions)
        self.spent += len(f)
        self.least_f = np.fmin.reduce(f, initial=self.least_f)
        return f


@np.errstate(all="ignore")
def make_integration(runs: Runs, settings: Settings, request: Request) -> Integration:
    """`runs` have been computed, so they state their number of data points and the form of f."""
    _check_form(runs, settings)
    space, likelihood = Space.of(runs, settings), objective.likelihood(runs)
    earlier = stored_integrations(runs)
    budget = request.evaluations or _evaluations_of_one_run(runs, settings)
    meter, known = _Meter(request, budget), _known_points(runs, earlier, space)
    if len(chosen := checks.points_to_check(known.f)):
        positions = known.points[chosen]
        checks.check_values(positions, meter(positions, "checking"), known.f[chosen])

    prior_f = np.empty(0)

    def evaluate(points: Array, purpose: str) -> Array:
        f = meter(space.from_cube(points), purpose)
        checks.check_is_likelihood(f, likelihood, prior_f)
        return f

    given = known._replace(points=space.to_cube(known.points))
    problem = Problem(space.cube, space.ranges, likelihood, given, _declared_groups(runs, space))
    # The same seed given again must not give the same points again.
    repeats = sum(one.record.seed == request.seed for one in earlier)
    rng = np.random.default_rng([request.seed, repeats])
    integrator = Integrator(problem, evaluate, budget - meter.spent, rng)
    prior = integrator.survey()
    prior_f = prior.f
    if not len(chosen):
        how = (
            "be checked only by its mean" if checks.check_mean(runs, prior_f) else "not be checked"
        )
        warn([f"The runs hold no logged points, so f could {how}."])
    integral = integrator.integrate(prior, None if request.evaluations else GOOD_ENOUGH)
    return _integration(runs, request, space, meter, prior, integral)


def _check_form(runs: Runs, settings: Settings) -> None:
    """The settings may say more of f than the runs did, if those were only fx.txt."""
    stated = next(filter(None, objective.why_no_likelihood(runs)), objective_in(settings.text))
    if stated in ("", runs["objective"]) or runs["objective_option"].item():
        return
    remedy = f"run {step('compute')} with {argument('objective')}"
    if stated in objective.FORMS:
        raise MevidError(
            f"{settings.path}: gives f the form {stated}, and the runs were computed with "
            f"{runs['objective']}. First {remedy} {stated}."
        )
    raise MevidError(
        f"the solver is {stated}, so f is no likelihood that mevid knows. If it is the sum of "
        f"squares, its root, or minus a log likelihood, first {remedy}."
    )


def _evaluations_of_one_run(runs: Runs, settings: Settings) -> int:
    """An exchange run has one replica at each temperature. In PAMC, all pass through each."""
    temperatures, options = runs.row_counts()[0], settings.options
    if settings.algorithm == "exchange":
        count = temperatures * options.get("numsteps", 0)
    else:
        steps = options.get("numsteps") or temperatures * options.get("numsteps_annealing", 0)
        count = runs["nreplica"][0, 0] * steps
    if not count > 0:
        raise MevidError(
            f"{settings.path}: does not show how many evaluations a run made. Give "
            f"{argument('evaluations')}."
        )
    return int(np.clip(count, FEWEST_EVALUATIONS, limits.EVALUATIONS))


def _known_points(runs: Runs, earlier: list[Integration], space: Space) -> Evaluated:
    """The runs' weighted samples and earlier integrations' points, in the user's units."""
    parts = [Evaluated(np.empty((0, len(space.labels))), np.empty(0), np.empty(0))]
    if "point_f" in runs:
        # The runs' weights are volumes, and those of an integration are shares of the prior.
        log_weight = runs["point_log_weight"] - np.log(space.region.volume())
        parts += map(Evaluated, runs["point_position"], runs["point_f"], log_weight, strict=True)
    parts += [
        Evaluated(e.position, e.f, e.log_weight) for e in (one.evaluations for one in earlier)
    ]
    known = Evaluated(*map(np.concatenate, zip(*parts, strict=True)))
    position = space.region.wrapped(known.points, space.region.lower)
    is_finite = np.isfinite(known.f) & np.isfinite(known.log_volume)
    if not space.region.contains(position[is_finite]).all():
        raise MevidError(
            f"the runs went outside the ranges {space.description}, so those are not their "
            f"settings. Name the runs' own with {argument('input')}."
        )
    return Evaluated(position[is_finite], known.f[is_finite], known.log_volume[is_finite])


def _declared_groups(runs: Runs, space: Space) -> list[Array]:
    groups, labels = parse_groups(runs["exchangeable"].item()), space.free_labels
    if not groups or not all(name in labels for group in groups for name in group):
        return []
    indices = np.array([[labels.index(name) for name in group] for group in groups])
    return [indices] if (space.ranges[indices] == space.ranges[indices[0]]).all() else []


def _unstated_share(runs: Runs, space: Space, prior: Evaluated) -> tuple[float, float]:
    """The log of the share of the region that constraints set from Python leave, and its error.

    Both they and a solver can make f infinite. The reader gives no volume to a run that met an
    infinite f but had no walker start at one, which shows a constraint. fx.txt shows nothing,
    and nor does a run with a fixed parameter, which never has a volume.
    """
    if np.isfinite(runs.optional("prior_volume")).any() or not len(prior.f):
        return 0.0, 0.0
    allowed = max(int(np.count_nonzero(prior.f != np.inf)), 1)
    share = allowed / len(prior.f)
    if not any(runs.optional("region")) or len(space.free_labels) < len(space.labels):
        return 0.0, -np.log(share)
    return np.log(share), np.sqrt((1 - share) / allowed)


def _integration(
    runs: Runs, request: Request, space: Space, meter: _Meter, prior: Evaluated, integral: Integral
) -> Integration:
    log_share, volume_error = _unstated_share(runs, space, prior)
    labels = np.array(space.free_labels)
    record = Record(
        command=request.command,
        seed=request.seed,
        evaluations=meter.spent,
        batches=meter.batches,
        points=len(integral.f),
        region=space.description,
        ndata=int(runs["ndata"].sum()),
        objective=runs["objective"].item(),
        groups=" ".join(format_groups(labels[g[:, g[0].argsort()]]) for g in integral.families),
        least_f=meter.least_f,
        descents=integral.coverage.descents,
        arrivals=integral.coverage.arrivals,
        unseen_share=integral.coverage.unseen_share,
        volume_error=volume_error,
        hottest=integral.reach[0],
        coldest=integral.reach[1],
    )
    log_weight = integral.total.log_weight - space.log_allowed_share - log_share
    positions = space.from_cube(integral.points)
    evaluations = Evaluations(integral.total.batch, integral.f, log_weight, positions)
    return Integration(record, evaluations, space.labels)
