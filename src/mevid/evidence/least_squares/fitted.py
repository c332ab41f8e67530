"""The fitted parameters and the noise level of ODAT-SE runs, at the peak of the evidence."""

import numpy as np

from mevid.estimators.common.logspace import kish_size, normalised
from mevid.estimators.common.region import Region
from mevid.estimators.fit import summaries
from mevid.estimators.modes.symmetry import sort_groups
from mevid.evidence.fit import Posterior, fit_variables
from mevid.evidence.least_squares import curve, modes, objective
from mevid.evidence.least_squares.combining import Combination, Combiner
from mevid.evidence.least_squares.region import stated_region
from mevid.evidence.result import Result
from mevid.model.groups import parse_groups
from mevid.model.runs import Runs
from mevid.support.arrays import Array

# Derived: with this many effective proposals, a mean is within 0.1 standard deviations by 4 errors.
_AMPLE = 1600
# Derived: an error of e in the log density moves a mean by at most e standard deviations. Such a
# bound is taken for this many standard errors.
_ERRORS_IN_A_MISFIT = 2
# Derived: proposals that add this share to a variance change the width by 10%.
_LARGEST_VARIANCE_OUTSIDE = 0.2
# A convention: the runs with logs must have this share in the pooled evidence, and their proposals
# must give it to within this many errors.
_MAJORITY, _ERRORS_APART = 0.5, 3


def fit(result: Result) -> dict[str, object]:
    runs = result.runs
    noise: dict[str, object] = {
        "fit_noise_sigma": noise_sigma(result),
        "fit_noise_error": noise_error(result),
    }
    if result.of_runs:
        return fit_variables(_of_integration(result), result.reliable) | noise
    if not (modes.has_sample(runs).any() and np.isfinite(result.beta)):
        return noise
    union = Combiner(runs).union(result.beta, runs["exchangeable"].item())
    is_reliable = result.reliable and _proposals_hold_the_evidence(result, union)
    return fit_variables(_of_proposals(result, union), is_reliable) | noise


def _proposals_hold_the_evidence(result: Result, union: Combination | None) -> bool:
    """The ladders can give a sound evidence from modes that no run with logs has seen."""
    pooled = result.pooled
    seen = union.pooled if union else pooled
    margin = _ERRORS_APART * np.hypot(pooled.error, np.nan_to_num(seen.error))
    share = pooled.shares @ modes.has_sample(result.runs)
    return bool(share > _MAJORITY and not pooled.value - seen.value > margin)


def noise_sigma(result: Result) -> Array:
    """(dataset)"""
    if result.of_runs:
        return np.asarray(result.variables["integrated_noise_sigma"])
    runs = result.runs
    parameters = result.pooled.shares @ runs.arrays.get("effective_parameters", np.zeros(len(runs)))
    return objective.noise_sigma(runs, result.beta, parameters)


def noise_error(result: Result) -> Array:
    """The width of the peak, which goes as beta^((n - k) / 2) exp(-beta S)."""
    runs, used = result.runs, result.pooled.shares > 0
    each = objective.effective_parameters(runs, curve.refined_curves(runs).curve.fx_mean)
    parameters = np.minimum(
        np.median(each[used]) if used.any() else 0, len(runs.optional("parameter")) or np.inf
    )
    return np.asarray(noise_sigma(result) / np.sqrt(2 * (runs["ndata"].sum() - parameters)))


def _of_integration(result: Result) -> Posterior:
    runs, weights = result.runs, result.variables["posterior_weight"]
    points = runs["evaluation_position"]
    best = points[np.where(weights > 0, runs["evaluation_f"], np.inf).argmin()]
    groups = max(runs["integration_groups"], key=len)
    posterior = Posterior(list(runs["parameter"]), points, weights, best, float(kish_size(weights)))
    return _in_order(_unwrapped(posterior, stated_region(runs)), runs, groups)


def _of_proposals(result: Result, union: Combination | None) -> Posterior:
    """The runs' weighted samples, or a surface through them where that is the more accurate."""
    runs = result.runs
    likelihood, groups = objective.likelihood(runs), runs["exchangeable"].item()
    precision = 1 / (2 * runs["weight"][0] * noise_sigma(result)[0] ** 2)
    beta = precision if runs["objective"] == objective.ROOT else result.beta
    is_point = np.isfinite(runs["point_f"])
    f, points = runs["point_f"][is_point], runs["point_position"][is_point]
    misfit = likelihood.misfit(f)
    # The weights pool the runs at the ladder's beta, which for the root is not that of the sum.
    log_weights = np.log(_pooled_weights(result, union)[is_point]) + result.beta * f - beta * misfit
    weights = normalised(log_weights)
    region, names = stated_region(runs), list(runs["parameter"])
    posterior = Posterior(names, points, weights, points[f.argmin()], float(kish_size(weights)))
    posterior = _in_order(_unwrapped(posterior, region), runs, groups)
    if posterior.effective >= _AMPLE:
        return posterior
    region = region or Region.box(points.min(axis=0), points.max(axis=0))
    through = _of_surface(posterior, misfit, beta, region, runs["step"][modes.has_sample(runs)][0])
    if through and through.effective > posterior.effective:
        return _in_order(through, runs, groups)
    return posterior


def _pooled_weights(result: Result, union: Combination | None) -> Array:
    """(run, point): runs are pooled by the modes that they saw, as they are for the evidence."""
    runs, beta = result.runs, result.beta
    log_mass = np.nan_to_num(runs["point_log_weight"] - beta * runs["point_f"], nan=-np.inf)
    if union and union.sightings and union.sightings.of_points is not None:
        used, weights = union.coefficients > 0, np.zeros(log_mass.shape)
        log_z = union.point.value[used]
        weights[used] = union.sightings.of_points * np.exp(log_z - log_z.max())[:, None]
        return weights
    return np.asarray(np.exp(log_mass - log_mass.max()))


def _of_surface(
    proposals: Posterior, misfit: Array, beta: float, region: Region, step: Array
) -> Posterior | None:
    from mevid.estimators.fit import surface_sample

    order, origin = misfit.argsort(), proposals.best
    scaled = (proposals.points[order] - origin) / step
    drawn = surface_sample.draw(
        scaled, misfit[order], beta, lambda points: region.contains(points * step + origin)
    )
    if not drawn:
        return None
    effective = 1 / (1 / kish_size(drawn.weights) + (drawn.misfit / _ERRORS_IN_A_MISFIT) ** 2)
    points = drawn.points * step + origin
    surface = proposals._replace(points=points, weights=drawn.weights, effective=float(effective))
    return surface if _covers(surface, proposals) else None


def _covers(surface: Posterior, proposals: Posterior) -> bool:
    """A surface can fit one mode perfectly, and know nothing of another that the runs saw."""
    mean, sd = summaries.mean_and_sd(surface.points, surface.weights)
    held = surface.points[surface.weights > 0]
    is_outside = (proposals.points < held.min(axis=0)) | (proposals.points > held.max(axis=0))
    squares = np.where(is_outside, np.square((proposals.points - mean) / sd), 0)
    return bool((proposals.weights @ squares <= _LARGEST_VARIANCE_OUTSIDE).all())


def _unwrapped(posterior: Posterior, region: Region | None) -> Posterior:
    """A periodic parameter is taken within half a period of its best value."""
    if region is None:
        return posterior
    start = posterior.best - region.period / 2
    return posterior._replace(points=region.wrapped(posterior.points, start))


def _in_order(posterior: Posterior, runs: Runs, groups: str) -> Posterior:
    """With the exchangeable groups sorted by the member that tells them apart best."""
    if not parse_groups(groups):
        return posterior
    indices, points = modes.indices_of(runs, groups), np.vstack([posterior.points, posterior.best])
    points, _ = sort_groups(points, np.append(posterior.weights, 0), indices)
    return posterior._replace(points=points[:-1], best=points[-1])
