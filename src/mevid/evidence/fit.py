"""The fitted parameters, from the weighted sample that the package of any kind gives."""

from typing import Any, NamedTuple

import numpy as np

from mevid.estimators.fit import summaries, valleys
from mevid.model.runs import Runs
from mevid.support import limits
from mevid.support.arrays import Array

# Derived: this many independent draws give a mean to a tenth of a standard deviation, and a width
# to 7%, at two standard errors.
FEWEST_EFFECTIVE = 400
# A convention: the central interval holds 95%.
_INTERVAL = np.array([0.025, 0.975])
# A convention: the archive keeps this many draws. Quantiles are taken from as many values as this.
_STORED_DRAWS, _SORTED_VALUES = 4000, 500_000
_OF_EACH_PARAMETER = ("mean", "sd", "lower", "upper", "best")


class Posterior(NamedTuple):
    names: list[str]
    points: Array
    """(point, parameter)"""
    weights: Array
    best: Array
    """(parameter): the best point that was seen, or NaN if the source cannot say."""
    effective: float
    """The number of independent draws that would be as accurate."""


def fit_variables(posterior: Posterior | None, is_reliable: bool) -> dict[str, object]:
    """Columns that have gaps are left out. Nothing is fitted past the limit on parameters."""
    if posterior is None or not np.isfinite(posterior.weights.sum()):
        return {}
    names, points, weights, best, effective = posterior
    if not (weights > 0).all():
        points, weights = points[weights > 0], weights[weights > 0]
    if not (is_whole := np.isfinite(points).all(axis=0)).all():
        points = points[:, is_whole]
    if not (len(points) and 0 < points.shape[1] <= limits.CHAIN_PARAMETERS):
        return {}
    weights = weights / weights.sum()
    mean, sd = summaries.mean_and_sd(points, weights)
    many = summaries.thinned(points, weights, max(_SORTED_VALUES // len(mean), _STORED_DRAWS))
    lower, upper = summaries.quantiles(*many, _INTERVAL)
    sample, sample_weights = summaries.thinned(*many, _STORED_DRAWS)
    return {
        "fit_parameter": np.array(names, object)[is_whole],
        "fit_mean": mean,
        "fit_sd": sd,
        "fit_lower": lower,
        "fit_upper": upper,
        "fit_best": best[is_whole],
        "fit_covariance": summaries.covariance(points - mean, weights),
        "fit_sample": sample,
        "fit_draw_weight": sample_weights,
        **_mode_variables(sample, sample_weights, effective, (mean, sd)),
        "fit_effective_draws": effective,
        "fit_reliable": is_reliable and effective >= FEWEST_EFFECTIVE,
    }


def _mode_variables(
    sample: Array, weights: Array, effective: float, of_all: tuple[Array, Array]
) -> dict[str, object]:
    mode = valleys.label_modes(sample, weights, np.nan_to_num(effective))
    shares, moments = np.bincount(mode, weights), [of_all]
    if len(shares) > 1:
        moments = [
            summaries.mean_and_sd(sample[mode == number], weights[mode == number] / share)
            for number, share in enumerate(shares)
        ]
    return {
        "fit_draw_mode": mode,
        "fit_mode_share": shares,
        "fit_mode_mean": [mean for mean, _ in moments],
        "fit_mode_sd": [sd for _, sd in moments],
    }


def describe_fit(runs: Runs) -> dict[str, Any]:
    """What the summary says of the fit in computed runs."""
    if "fit_mean" not in runs:
        return {"parameters": []}

    def by_parameter(**columns: Array) -> list[dict[str, Any]]:
        rows = zip(runs["fit_parameter"], *columns.values(), strict=True)
        return [dict(zip(("name", *columns), row, strict=True)) for row in rows]

    modes = zip(*(runs[f"fit_mode_{name}"] for name in ("share", "mean", "sd")), strict=True)
    return {
        "parameters": by_parameter(**{name: runs[f"fit_{name}"] for name in _OF_EACH_PARAMETER}),
        "covariance": runs["fit_covariance"],
        "modes": [
            {"share": share, "parameters": by_parameter(mean=mean, sd=sd)}
            for share, mean, sd in modes
        ],
        "fit_effective_draws": runs["fit_effective_draws"],
        "fit_reliable": runs["fit_reliable"],
    }
