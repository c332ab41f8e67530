"""New evaluations of the posterior, at draws of the references that the chains were fitted with."""

import numpy as np

from mevid.estimators.chains.mode_density import Zone
from mevid.evidence.options import Options
from mevid.evidence.posterior import bridging, joint_estimate, missed_modes
from mevid.evidence.posterior.chains import chains_of
from mevid.evidence.posterior.function_check import checked_offset
from mevid.evidence.posterior.joined import Joined, join_usable
from mevid.evidence.posterior.joint_estimate import Fit
from mevid.evidence.posterior.options import option_variables
from mevid.evidence.request import Request
from mevid.model.runs import Runs
from mevid.model.schema import DERIVED
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument, step
from mevid.support.threads import Workers, one_blas_thread

# A convention: by default the evaluations come in this many batches, up to one for each draw, and
# end at this error, which is below any difference that matters and most printed digits.
_BATCHES = 8
_SMALL_ENOUGH = 2e-4
_FEWEST_BY_DEFAULT, _MOST_BY_DEFAULT = 800, 200_000
# Numerical: this bounds the memory of a batch.
_VALUES_AT_ONCE = 1 << 23
# A convention: the references are normalised to this share of the variance that one evaluation for
# each draw would leave.
_MASS_VARIANCE_SHARE = 0.25
# A convention: mirror images get this share of the evaluations.
_SHARE_FOR_IMAGES = 0.05


def integrate(runs: Runs, request: Request, workers: Workers) -> Runs:
    """The runs with the variables of the stage "integrate", and without what `compute` derived.

    The request's function gives log likelihood + log prior. Its parameters are the sampled columns,
    in the chains' order and units. -inf and NaN stand for a point outside the support. The
    evaluations are added to those that were made for the same draws, and replace any others.
    """
    if request.settings is not None:
        raise MevidError(f"{argument('input')} applies only to ODAT-SE runs. Leave it out.")
    evaluations, seed, spent = request.evaluations, request.seed, 0

    def evaluate(positions: Array) -> Array:
        nonlocal spent
        spent += len(positions)
        return request.evaluate(positions)

    runs = runs.without(*DERIVED)
    runs = runs.updated(**option_variables(runs, Options()))
    with np.errstate(all="ignore"), one_blas_thread():
        joined = join_usable(runs, chains_of(runs, workers))
        joint = joint_estimate.estimate(runs, joined, workers)
        fit = _required(joint.fit, joined)
        log_masses, mass_variance, at_draws = _ratios_at_draws(fit)
    offset = checked_offset(runs, joined, evaluate)
    # The points must be those of these very references, which another processor may not repeat.
    continues = bridging.is_current(runs, joint) and np.allclose(
        runs["bridge_draw_log_ratio"], at_draws, rtol=0, atol=1e-6
    )
    at_points = runs["bridge_point_log_ratio"] if continues else np.empty(0)
    seeds = runs["bridge_seeds"].item().split() if continues else []
    rng = np.random.default_rng([seed, len(at_points)])

    def log_posterior(points: Array) -> Array:
        """On the scale of the logged density."""
        return _checked(evaluate(joined.positions(points))) - offset.of_function

    wanted = evaluations or int(np.clip(len(at_draws), _FEWEST_BY_DEFAULT, _MOST_BY_DEFAULT))
    has_missed_image = continues and bool(runs["bridge_missed_image"])
    has_missed_image = has_missed_image or missed_modes.has_missed_image(
        fit, log_masses, log_posterior, int(_SHARE_FOR_IMAGES * wanted)
    )
    wanted -= spent
    for_memory = 1 + wanted * len(joined.columns) // _VALUES_AT_ONCE
    batches, progress = max(for_memory, 1 if evaluations else _BATCHES), workers.part(1, wanted)
    for count in np.diff(np.linspace(0, wanted, batches + 1).astype(int)):
        folds = np.arange(len(at_points), len(at_points) + count) % len(fit.folds)
        points, log_reference = _draw(fit, folds, rng)
        log_ratios = log_posterior(points) - log_reference + log_masses[folds]
        at_points = np.append(at_points, log_ratios)
        progress.advance(count)
        if not evaluations and _is_precise(fit, at_draws, at_points):
            break
    return runs.updated(
        bridge_point_log_ratio=at_points,
        bridge_draw_log_ratio=at_draws,
        bridge_mass_variance=mass_variance,
        bridge_missed_image=has_missed_image,
        bridge_offset=offset.to_log,
        bridge_points=len(at_points),
        bridge_evaluations=spent + (runs["bridge_evaluations"] if continues else 0),
        bridge_seeds=" ".join([*seeds, str(seed)]),
        bridge_digest=joined.digest(),
    )


def _required(fit: Fit | None, joined: Joined) -> Fit:
    if fit:
        return fit
    if joined.parameters:
        raise MevidError(
            f"{joined.draws.label}: has too few distinct draws for {len(joined.parameters)} "
            "parameters, so there is nothing to place new evaluations by. Run it longer."
        )
    raise MevidError(
        f"{joined.draws.label}: bridge sampling needs the log prior and every sampled parameter. "
        f"Name them first, by running {step('compute')} with {argument('parameters')}."
    )


def _ratios_at_draws(fit: Fit) -> tuple[Array, float, Array]:
    """What the bridge needs of the references h and of the draws.

    That is the log integral of each fold's h, what those add to the variance of log Z, and the log
    of likelihood times prior over the normalised h at each draw.
    """
    sample, masses = fit.sample, []
    at_draws = np.empty(len(sample.weight))
    for index, (rows, reference) in enumerate(fit.folds):
        own = sample.log_posterior[rows] - reference.evaluate(sample.points[rows])[0]
        # A bridge's terms are bounded, as these are.
        spread = np.tanh(own - np.median(own)).var()
        variance = _MASS_VARIANCE_SHARE * max(spread / len(rows), _SMALL_ENOUGH**2)
        masses.append(reference.masses(Zone.FRINGE, variance, np.random.default_rng(index))[0])
        at_draws[rows] = own + masses[-1].log_value
    log_masses, variances = np.transpose(masses)
    return log_masses, variances.mean() / len(masses), at_draws


@np.errstate(all="ignore")
def _draw(fit: Fit, folds: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """A point from the reference of each of `folds`, and log h there."""
    points, log_reference = np.empty((len(folds), fit.sample.points.shape[1])), np.empty(len(folds))
    with one_blas_thread():
        for index, (_, reference) in enumerate(fit.folds):
            own, _ = reference.draw(int(np.sum(folds == index)), rng)
            points[folds == index], log_reference[folds == index] = own, reference.evaluate(own)[0]
    return points, log_reference


def _checked(values: Array) -> Array:
    if (values == np.inf).any():
        raise MevidError("the function gave +inf, so the posterior has no finite integral there.")
    return np.where(np.isnan(values), -np.inf, values)


@np.errstate(all="ignore")
def _is_precise(fit: Fit, at_draws: Array, at_points: Array) -> bool:
    found = bridging.estimate(fit, at_draws, at_points)
    return found.variance_of_draws + found.variance_of_points < _SMALL_ENOUGH**2
