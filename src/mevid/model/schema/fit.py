"""The fitted parameters, at the peak of the evidence and over all runs."""

import numpy as np

from mevid.model.schema.variable import Variable, group

_POSTERIOR = "the weighted positions of all runs, or the new evaluations"
_MODES = "cut at the valleys of the sample's density"
_NOISE = "pooled_beta ndata weight fx_mean"

# fmt: off
VARIABLES: dict[str, Variable] = {
    **group(
        "pool", "fit_parameter", since=2,
        fit_parameter=("name of the fitted parameter", "the source's label", "parameter", object),
        fit_mean=("posterior mean", "weighted mean", _POSTERIOR),
        fit_sd=("posterior standard deviation", "root of the weighted variance", _POSTERIOR),
        fit_lower=("lower end of the central 95% interval", "weighted quantile", _POSTERIOR),
        fit_upper=("upper end of the central 95% interval", "weighted quantile", _POSTERIOR),
        fit_best=(
            "value at the best point that was seen", "least f, or highest logged density",
            _POSTERIOR),
    ),
    **group(
        "pool", "fit_parameter fit_other", since=2,
        fit_covariance=(
            "posterior covariance; fit_other is in the order of fit_parameter",
            "weighted covariance", _POSTERIOR),
    ),
    **group(
        "pool", "fit_mode", since=2,
        fit_mode_share=("share of the posterior in the mode", _MODES, _POSTERIOR),
    ),
    **group(
        "pool", "fit_mode fit_parameter", since=2,
        fit_mode_mean=("posterior mean within the mode", _MODES, _POSTERIOR),
        fit_mode_sd=("posterior standard deviation within the mode", _MODES, _POSTERIOR),
    ),
    **group(
        "pool", "fit_draw", since=2,
        fit_draw_weight=("weight of the draw; the weights sum to 1", "resampling", _POSTERIOR),
        fit_draw_mode=("index of the draw's mode", _MODES, _POSTERIOR, np.int32),
    ),
    **group(
        "pool", "fit_draw fit_parameter", since=2,
        fit_sample=("a weighted sample of the posterior", "resampling", _POSTERIOR),
    ),
    **group(
        "pool", "", since=2,
        fit_effective_draws=(
            "number of independent draws that would give the fit its accuracy",
            "effective sample size", _POSTERIOR),
        fit_reliable=(
            "the fitted parameters can be trusted", "a reliable result, and enough draws",
            "pooled_reliable fit_effective_draws", bool),
    ),
    **group(
        "pool", "dataset", since=2,
        fit_noise_sigma=("noise level at the pooled peak", "1 / sqrt(2 beta w_mu)", _NOISE),
        fit_noise_error=(
            "standard deviation of fit_noise_sigma",
            "sigma / sqrt(2 (n - k)), for k parameters that the data determine", _NOISE),
    ),
    **group(
        "ingest", "run particle", since=2,
        particle_weight=("weight of each particle that is kept from the last step",),
        particle_log_density=("its log likelihood + log prior, where the source gives them",),
    ),
    **group(
        "ingest", "run particle parameter", since=2,
        particle_position=("position of each particle that is kept from the last step",),
    ),
}
# fmt: on
