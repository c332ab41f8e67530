"""New evaluations of the posterior, at draws of the references that the chains were fitted with."""

from collections.abc import Callable

import numpy as np

from mevid.estimators.chains import mirror_images
from mevid.estimators.chains.mode_density import Zone
from mevid.evidence.options import Options
from mevid.evidence.posterior import bridging, joint_estimate
from mevid.evidence.posterior.chains import chains_of
from mevid.evidence.posterior.function_check import checked_offset
from mevid.evidence.posterior.joined import Joined, join_usable
from mevid.evidence.posterior.joint_estimate import Fit
from mevid.evidence.posterior.options import option_variables
from mevid.model.runs import Runs
from mevid.model.schema import DERIVED
from mevid.support import limits
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument, step
from mevid.support.threads import Workers, one_blas_thread

# A convention: fewer evaluations than this say too little about their own error.
_FEWEST_EVALUATIONS = 100
# A convention: by default the evaluations come in this many batches, up to one for each draw, and
# end at this error, which is below any difference that matters and most printed digits.
_BATCHES = 8
_SMALL_ENOUGH = 2e-4
_MOST_BY_DEFAULT = 200_000
# Numerical: this bounds the memory of a batch.
_VALUES_AT_ONCE = 1 << 23
# A convention: the references are normalised to this share of the variance that one evaluation for
# each draw would leave.
_MASS_VARIANCE_SHARE = 0.25
# A convention: mirror images get this share of further evaluations, and one is a missed mode if the
# posterior's log density there exceeds that of the references by this much.
_SHARE_FOR_IMAGES = 0.05
_LEAST_LOG_RATIO_OF_A_MODE = 7


def integrate(
    runs: Runs,
    evaluate: Callable[[Array], Array],
    evaluations: int | None,
    seed: int,
    workers: Workers,
) -> Runs:
    """The runs with the variables of the stage "integrate", and without what `compute` derived.

    `evaluate` maps (point, parameter) to log likelihood + log prior. The parameters are the sampled
    columns, in the chains' order and units. -inf and NaN stand for a point outside the support.
    `evaluations` are added to those that were made for the same draws, and replace any others.
    """
    if evaluations is not None and not _FEWEST_EVALUATIONS <= evaluations <= limits.BRIDGE_POINTS:
        raise MevidError(
            f"{argument('evaluations')} must be between {_FEWEST_EVALUATIONS} and "
            f"{limits.BRIDGE_POINTS:,} for chains, not {evaluations}."
        )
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
    seeds = [*runs["bridge_seeds"].item().split()] if continues else []
    rng = np.random.default_rng([seed, len(at_points)])

    wanted = evaluations or max(
        min(len(at_draws), _MOST_BY_DEFAULT), _BATCHES * _FEWEST_EVALUATIONS
    )
    pieces = max(
        1 if evaluations else _BATCHES, -(-wanted * len(joined.columns) // _VALUES_AT_ONCE)
    )
    has_image = (continues and runs["bridge_missed_image"]) or _misses_an_image(
        fit, joined, log_masses, evaluate, offset.of_function, int(_SHARE_FOR_IMAGES * wanted)
    )
    progress = workers.part(1, wanted)
    for count in np.diff(np.linspace(0, wanted, pieces + 1).astype(int)):
        folds = np.arange(len(at_points), len(at_points) + count) % len(fit.folds)
        points, log_reference = _draw(fit, folds, rng)
        values = _checked(evaluate(joined.positions(points))) - offset.of_function
        at_points = np.append(at_points, values - log_reference + log_masses[folds])
        progress.advance(count)
        if not evaluations and _is_precise(fit, at_draws, at_points):
            break
    return runs.updated(
        bridge_point_log_ratio=at_points,
        bridge_draw_log_ratio=at_draws,
        bridge_mass_variance=mass_variance,
        bridge_missed_image=has_image,
        bridge_offset=offset.to_log,
        bridge_evaluations=len(at_points),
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
    """The log integral of each fold's reference h, what they add to the variance of log Z, and the
    log of likelihood times prior over the normalised h at each draw."""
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
def _draw(fit: Fit, folds: Array, rng: "np.random.Generator") -> tuple[Array, Array]:
    """A point from the reference of each of `folds`, and log h there."""
    points, log_reference = np.empty((len(folds), fit.sample.points.shape[1])), np.empty(len(folds))
    with one_blas_thread():
        for index, (_, reference) in enumerate(fit.folds):
            own, _ = reference.draw(int(np.sum(folds == index)), rng)
            points[folds == index], log_reference[folds == index] = own, reference.evaluate(own)[0]
    return points, log_reference


def _misses_an_image(
    fit: Fit,
    joined: Joined,
    log_masses: Array,
    evaluate: Callable[[Array], Array],
    offset: float,
    most: int,
) -> bool:
    """Whether a mirror image of the best draw is as probable as most draws, yet far from all."""
    sample = fit.sample
    images = mirror_images.of(sample.points[sample.log_posterior.argmax()], most)
    values = _checked(evaluate(joined.positions(images))) - offset

    @np.errstate(all="ignore")
    def is_unknown(point: Array, log_posterior: float) -> bool:
        log_references = [reference.evaluate(point[None])[0][0] for _, reference in fit.folds]
        log_ratio = log_posterior - fit.result.log_evidence - np.max(log_references - log_masses)
        return bool(log_ratio > _LEAST_LOG_RATIO_OF_A_MODE)

    for index in np.flatnonzero(values >= np.median(sample.log_posterior)):
        if is_unknown(images[index], values[index]):
            # A mode too small to be fitted still counts through the draws that it has.
            offsets = (sample.points - images[index]) / sample.points.std(axis=0)
            nearest = np.square(offsets).sum(axis=1).argmin()
            is_visited = sample.log_posterior[nearest] >= np.median(sample.log_posterior)
            if not (
                is_visited and is_unknown(sample.points[nearest], sample.log_posterior[nearest])
            ):
                return True
    return False


def _checked(values: Array) -> Array:
    if (values == np.inf).any():
        raise MevidError("the function gave +inf, so the posterior has no finite integral there.")
    return np.where(np.isnan(values), -np.inf, values)


@np.errstate(all="ignore")
def _is_precise(fit: Fit, at_draws: Array, at_points: Array) -> bool:
    found = bridging.estimate(fit, at_draws, at_points)
    return found.variance_of_draws + found.variance_of_points < _SMALL_ENOUGH**2
