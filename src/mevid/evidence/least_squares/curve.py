"""Each run's evidence as a curve over beta, by one estimator or by the best at each beta."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common.estimate import Estimate
from mevid.estimators.ladder.peak import Curve, Point
from mevid.evidence.least_squares import ladder, objective
from mevid.evidence.least_squares.refined import hidden_bias, stored_estimate
from mevid.evidence.result import noise_part
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array


class Curves(NamedTuple):
    """The evidence of each run, with its errors and its method. Arrays are (run, tstep)."""

    curve: Curve
    error: Array
    bias: Array
    method: Array

    def noise_and_bias(self, point: Point) -> tuple[Array, Array]:
        error, bias = point.sampled(self.error), point.sampled(self.bias)
        return noise_part(error, bias), np.hypot(bias, point.interpolation_error)


def from_estimate(runs: Runs, estimate: Estimate, method: Method | Array) -> Curves:
    """`estimate` is of log(Z/V)."""
    values = objective.log_evidence(runs, estimate.log_z)
    curve = Curve(runs["beta"], values, estimate.fx_mean, objective.exponent(runs))
    return Curves(curve, estimate.error, estimate.bias, np.broadcast_to(method, values.shape))


def refined_curves(runs: Runs) -> Curves:
    """The stored evidence, with the slopes of whichever method gave each point."""
    mean, method = runs["fx_mean"], runs["refined_method"]
    if "recycled_fx_mean" in runs:
        is_plain = np.isin(method, (Method.RECYCLED, Method.MESH_SUM))
        mean = np.where(is_plain, runs["recycled_fx_mean"], mean)
        has_surface = np.isin(method, (Method.RECYCLED_WITH_SURFACE, Method.GAUSSIAN_PEAK_SURFACE))
        mean = np.where(has_surface, runs.optional("surface_fx_mean"), mean)
    curve = Curve(runs["beta"], runs["log_evidence_refined"], mean, objective.exponent(runs))
    return Curves(curve, runs["log_evidence_refined_error"], runs["refined_bias"], method)


def ladder_curves(runs: Runs) -> Curves:
    """By the ladder alone, which is unbiased in Z over all modes, however noisy it is."""
    if "recycled_log_z" not in runs:
        return refined_curves(runs)
    return from_estimate(runs, ladder.from_ladder(runs)[0], Method.LADDER)


def recycled_curves(runs: Runs, prefix: str, method: Method) -> Curves:
    """By one of the estimates that `ingest` stored, which cover only the modes that a run saw."""
    estimate = stored_estimate(runs, prefix)
    log_z = estimate.log_z - np.log(runs["refined_volume"])[:, None]
    return from_estimate(runs, estimate._replace(log_z=log_z), method)


def curves_of_seen_modes(runs: Runs) -> Curves:
    """By the best recycled estimate, without mirror images; by the plain sum where none holds."""
    refined, plain = refined_curves(runs), recycled_curves(runs, "recycled", Method.RECYCLED)
    by_ladder = refined.method == Method.LADDER
    curve = plain.curve._replace(
        value=np.where(by_ladder, plain.curve.value, refined.curve.value - runs["mirror_gain"]),
        fx_mean=np.where(by_ladder, plain.curve.fx_mean, refined.curve.fx_mean),
    )
    method = np.where(by_ladder, Method.RECYCLED, refined.method)
    # The modes that a run left are no error in those that it saw.
    hidden = hidden_bias(runs, refined.method)
    errors = [noise_part(whole, hidden) for whole in (refined.error, refined.bias)]
    error, bias = np.where(by_ladder, np.nan, errors)
    return Curves(curve, error, bias, method)
