"""The variables that `integrate` adds to ODAT-SE runs, and those that follow from them."""

import numpy as np

from mevid.model.schema.variable import TEXT, Variable, group

_SAMPLING = "adaptive importance sampling; batches weighted by their inverse variance"
_SUM = "sum of exp(evaluation_log_weight - beta f)"
_EVALUATIONS = "evaluation_f evaluation_log_weight ndata weight"

# fmt: off
VARIABLES: dict[str, Variable] = {
    **group(
        "integrate", "integration", since=2,
        integration=("number of the call of integrate", "", "", np.int32),
        integration_command=("command or Python function that evaluated f", *TEXT),
        integration_seed=("random seed", "", "", np.int64),
        integration_evaluations=("number of evaluations of f", "", "", np.int64),
        integration_batches=("number of batches of evaluations", "", "", np.int64),
        integration_points=("number of its points on the dimension evaluation", "", "", np.int64),
        integration_region=("ranges and constraints that were integrated over", *TEXT),
        integration_ndata=("total number of data points that it aimed at", "", "", np.int64),
        integration_objective=("what it took f to be", *TEXT),
        integration_groups=("groups that were proved to be exchangeable", *TEXT),
        integration_least_f=("least f that it found",),
        integration_descents=("descents that owed nothing to earlier samples", "", "", np.int64),
        integration_arrivals=("those of the descents that reached the least f", "", "", np.int64),
        integration_unseen_share=(
            "share of the mass that is expected in modes that the search missed",
            "that of the modes which only one descent reached", "the search"),
        integration_volume_error=("standard error of the log of the prior's volume",),
        integration_hottest=("least multiple of its peak's beta at which it can be used",),
        integration_coldest=("greatest multiple of its peak's beta at which it can be used",),
    ),
    **group(
        "integrate", "evaluation", since=2,
        evaluation_integration=("the call of integrate that made the point", "", "", np.int32),
        evaluation_batch=("the batch of that call", "", "", np.int32),
        evaluation_f=("f at the point, or NaN where the solver failed",),
        evaluation_log_weight=(
            "log of the prior mass that the point stands for, with its mirror images", _SAMPLING,
            "the solver"),
    ),
    **group(
        "integrate", "evaluation parameter", since=2,
        evaluation_position=("position of the point, with its exchangeable groups in order",),
    ),
    **group(
        "pool", "curve_point", since=2,
        integrated_beta=(
            "beta around the peak", "even in log beta, as far as the points reach", _EVALUATIONS),
        integrated_log_evidence=("log evidence from the new evaluations", _SUM, _EVALUATIONS),
        integrated_error=(
            "standard error of integrated_log_evidence", "spread of the terms", _EVALUATIONS),
    ),
    **group(
        "pool", "evaluation", since=2,
        posterior_weight=(
            "weight of the point in the posterior at the peak; the weights sum to 1",
            f"its term in the {_SUM}", _EVALUATIONS),
    ),
    **group(
        "pool", "dataset", since=2,
        integrated_noise_sigma=(
            "noise level at the peak of the new evaluations", "1 / sqrt(2 beta w_mu)",
            _EVALUATIONS),
    ),
}
# fmt: on
