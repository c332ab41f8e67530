"""One call of `integrate` on ODAT-SE runs: from the runs and a request to a new integration."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.integration.integrator import Evaluated, Integral, Integrator, Problem
from mevid.estimators.integration.likelihood import Likelihood
from mevid.evidence.least_squares import objective
from mevid.evidence.least_squares.integration import GOOD_ENOUGH, checks
from mevid.evidence.least_squares.integration.space import Space, load_settings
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

# Numerical: a sum of squares this far below the prior's median is 0 but for rounding.
_EXACT_FIT = 1e-22


class _Known(NamedTuple):
    """Points at which f is known, in the user's units."""

    position: Array
    f: Array
    log_weight: Array


class _Meter:
    """Evaluates a batch, and keeps the count."""

    def __init__(self, request: Request, budget: int, likelihood: Likelihood) -> None:
        self._request, self._budget, self._likelihood = request, budget, likelihood
        self.spent = self.batches = 0
        self.least_f, self.zero = np.inf, 0.0
        """A misfit below `zero` is an exact fit."""

    def __call__(self, positions: Array, purpose: str) -> Array:
        self.batches += 1
        self._request.report(
            f"batch {self.batches}, {purpose}: {len(positions):,} evaluations, with "
            f"{self.spent:,} of {self._budget:,} spent"
        )
        f = self._request.evaluate(positions)
        self.spent += len(f)
        self.least_f = np.fmin.reduce(f, initial=self.least_f)
        self._check_is_likelihood(f)
        return f

    def _check_is_likelihood(self, f: Array) -> None:
        if (f == -np.inf).any():
            raise MevidError("f is -inf at some points, so its likelihood has no finite integral.")
        if not self._likelihood.has_peak:
            return
        if (f < 0).any():
            raise MevidError(
                f"f falls to {np.nanmin(f):.6g}, so it is no sum of squares. If it is minus a log "
                f"likelihood, run {step('compute')} with {argument('objective')} nll first."
            )
        if (self._likelihood.misfit(f) < self.zero).any():
            raise MevidError(
                "f falls to 0: the model fits the data exactly, so the noise level is 0 and the "
                "evidence has no peak."
            )


@np.errstate(all="ignore")
def make_integration(runs: Runs, request: Request) -> Integration:
    """`runs` have been computed, so they state their number of data points and the form of f."""
    settings = load_settings(runs, request.settings)
    _check_form(runs, settings)
    space, likelihood = Space.of(runs, settings), objective.likelihood(runs)
    earlier = stored_integrations(runs)
    budget = request.evaluations or _evaluations_of_one_run(runs, settings)
    meter, known = _Meter(request, budget, likelihood), _known_points(runs, earlier, space)
    if len(chosen := checks.points_to_check(known.f)):
        positions = known.position[chosen]
        checks.check_values(positions, meter(positions, "checking"), known.f[chosen])

    given = Evaluated(space.to_cube(known.position), known.f, known.log_weight)
    problem = Problem(space.cube, space.ranges, likelihood, given, _declared_groups(runs, space))
    # The same seed given again must not give the same points again.
    repeats = sum(one.record.seed == request.seed for one in earlier)
    integrator = Integrator(
        problem,
        lambda points, purpose: meter(space.from_cube(points), purpose),
        budget - meter.spent,
        np.random.default_rng([request.seed, repeats]),
    )
    prior = integrator.survey()
    if not len(chosen):
        checks.check_mean(runs, prior.f)
        warn(["The runs hold no logged points, so f could be checked only by its mean."])
    if np.isfinite(prior.f).any():
        meter.zero = _EXACT_FIT * np.median(likelihood.misfit(prior.f[np.isfinite(prior.f)]))
    integral = integrator.integrate(prior, None if request.evaluations else GOOD_ENOUGH)
    return _integration(runs, request, space, meter, prior, integral)


def _check_form(runs: Runs, settings: Settings) -> None:
    """The settings may say more of f than the runs did, if those were only fx.txt."""
    stated = max(objective.why_no_likelihood(runs)) or objective_in(settings.text)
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


def _known_points(runs: Runs, earlier: list[Integration], space: Space) -> _Known:
    """The runs' weighted samples and the points of earlier integrations, each with an equal say."""
    parts = [_Known(np.empty((0, len(space.labels))), np.empty(0), np.empty(0))]
    if "point_f" in runs:
        # The runs' weights are volumes, and those of an integration are shares of the prior.
        log_weight = runs["point_log_weight"] - np.log(space.region.volume())
        parts += map(_Known, runs["point_position"], runs["point_f"], log_weight)
    parts += [_Known(e.position, e.f, e.log_weight) for e in (one.evaluations for one in earlier)]
    known = _Known(*map(np.concatenate, zip(*parts, strict=True)))
    position = space.region.wrapped(known.position, space.region.lower)
    is_finite = np.isfinite(known.f) & np.isfinite(known.log_weight)
    if not space.region.contains(position[is_finite]).all():
        raise MevidError(
            f"the runs went outside the ranges {space.description}, so those are not their "
            f"settings. Name the runs' own with {argument('input')}."
        )
    return _Known(position[is_finite], known.f[is_finite], known.log_weight[is_finite])


def _declared_groups(runs: Runs, space: Space) -> list[Array]:
    groups, labels = parse_groups(runs["exchangeable"].item()), space.free_labels
    if not groups or not all(name in labels for group in groups for name in group):
        return []
    indices = np.array([[labels.index(name) for name in group] for group in groups])
    return [indices] if (space.ranges[indices] == space.ranges[indices[0]]).all() else []


def _unstated_share(runs: Runs, prior: Evaluated) -> tuple[float, float]:
    """The log of the share of the region that constraints set from Python leave, and its error.

    The reader gives no volume to a run that met an infinite f but had no walker start at one.
    """
    has_region = runs.optional("region") != ""
    if not has_region.any() or np.isfinite(runs.optional("prior_volume")).any():
        return 0.0, 0.0
    allowed = max(int(np.count_nonzero(prior.f != np.inf)), 1)
    share = allowed / len(prior.f)
    return np.log(share), np.sqrt((1 - share) / allowed)


def _integration(
    runs: Runs, request: Request, space: Space, meter: _Meter, prior: Evaluated, integral: Integral
) -> Integration:
    log_share, volume_error = _unstated_share(runs, prior)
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
        unseen_modes=integral.coverage.unseen_twins,
        volume_error=volume_error,
    )
    log_weight = integral.total.log_weight - space.log_allowed_share - log_share
    positions = space.from_cube(integral.points)
    evaluations = Evaluations(integral.total.batch, integral.f, log_weight, positions)
    return Integration(record, evaluations, space.labels)
