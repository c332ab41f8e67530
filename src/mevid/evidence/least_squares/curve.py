"""Each run's evidence as a curve over beta, and what can be read from that curve."""

import numpy as np

from mevid.estimators.ladder import upstream_formula
from mevid.estimators.ladder.peak import Curve, Point
from mevid.evidence.result import noise_part
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array


def log_evidence(runs: Runs, log_z: Array, volume: float = 1) -> Array:
    return upstream_formula.log_evidence(runs["beta"], log_z, volume, runs["ndata"], runs["weight"])


def noise_sigma(runs: Runs, beta: Array | float) -> Array:
    """The noise of each dataset, 1 / sqrt(2 beta w), on a further last dimension."""
    return np.asarray(1 / np.sqrt(np.multiply.outer(2 * beta, runs["weight"])))


def curve_of(runs: Runs, values: Array, fx_mean: Array) -> Curve:
    return Curve(runs["beta"], values, fx_mean, runs["ndata"].sum() / 2)


def refined_curve(runs: Runs) -> Curve:
    """The refined evidence, with the slopes of whichever method gave each point."""
    mean, method = runs["fx_mean"], runs["refined_method"]
    if "recycled_fx_mean" in runs:
        is_plain = np.isin(method, (Method.RECYCLED, Method.MESH_SUM))
        mean = np.where(is_plain, runs["recycled_fx_mean"], mean)
        has_surface = np.isin(method, (Method.RECYCLED_WITH_SURFACE, Method.GAUSSIAN_PEAK_SURFACE))
        mean = np.where(has_surface, runs.optional("surface_fx_mean"), mean)
    return curve_of(runs, runs["log_evidence_refined"], mean)


def noise_and_bias(runs: Runs, point: Point) -> tuple[Array, Array]:
    """The two parts of the refined evidence's error at a point of the curve."""
    error = point.sampled(runs["log_evidence_refined_error"])
    bias = point.sampled(runs["refined_bias"])
    return noise_part(error, bias), np.hypot(bias, point.interpolation_error)
