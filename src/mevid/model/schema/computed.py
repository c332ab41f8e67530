"""The options that `compute` is given, and the variables that it makes."""

import numpy as np

from mevid.model.findings import Finding
from mevid.model.schema.method import Method
from mevid.model.schema.variable import TEXT, YES_NO, Variable, as_prose, group

_METHODS = {
    "flag_values": np.array(list(Method), np.int8),
    "flag_meanings": " ".join(method.label for method in Method),
}
_FINDINGS = {
    "flag_masks": np.array(list(Finding), np.int64),
    "flag_meanings": " ".join(str(finding.name).lower() for finding in Finding),
}
_DOCUMENTED = "log_z - log V + (n/2) log beta + sum (n_mu/2) log w_mu - (n/2) log pi; SMC: log_z"
_REFINED_FROM = "log_z recycled_log_z surface_log_z prior_volume ndata weight; chains: the draws"
_PEAK = "Hermite interpolation about the curve of a Gaussian peak; d log Z / d beta = -<f>"
_POOLING = "mean in Z; recycled sums are added over modes; chains are joined as one sample"
_PAIR = "log_evidence_refined log_evidence_refined_error refined_bias refined_method"
_DRAWS = "log_likelihood log_prior log_posterior draw_weight sample burn_in"
_SPLIT = "Vehtari et al. (2021), over the logged density and the parameters in use"
_RATIO = "log likelihood + log prior - log of the normalised reference density"
_BRIDGE = "bridge_point_log_ratio bridge_draw_log_ratio bridge_mass_variance"

# fmt: off
VARIABLES: dict[str, Variable] = {
    **group(
        "option", "dataset",
        ndata=("number of data points", "", "", np.int64),
        weight=("weight of the dataset, normalised",),
    ),
    **group(
        "option", "",
        volume=("volume V of the prior's domain",),
        volume_given=("the user gave the volume", *YES_NO),
        burn_in_option=("burn-in that the user asked for", *TEXT),
        parameters_option=("parameters that the user named", *TEXT),
    ),
    **group(
        "option", "", since=2,
        normalised=("the user vouches that the logged density keeps all its constants", *YES_NO),
        objective_option=("what the user said that f is", *TEXT),
        exchangeable=("groups of parameters that the user said can swap places", *TEXT),
    ),
    **group(
        "integrate", "bridge_point", since=2,
        bridge_point_log_ratio=("log ratio at each new evaluation", _RATIO, "the user's function"),
    ),
    **group(
        "integrate", "bridge_draw", since=2,
        bridge_draw_log_ratio=("log ratio at each draw past the burn-in", _RATIO, _DRAWS),
    ),
    **group(
        "integrate", "", since=2,
        bridge_mass_variance=(
            "variance that normalising the reference densities adds", "Monte Carlo", _DRAWS),
        bridge_offset=(
            "constant that the logged density lacks, by the user's function",
            "their difference at a few draws", "the user's function"),
        bridge_missed_image=(
            "the chains missed a mirror image of their mode", "evaluation at such images",
            "the user's function", bool),
        bridge_points=("number of points in the bridge", "count", "the user's function", np.int64),
        bridge_evaluations=(
            "number of evaluations, with those for checks", "count", "the user's function",
            np.int64),
        bridge_seeds=("seed of each call that added evaluations", *TEXT),
        bridge_digest=(
            "digest of the draws that the evaluations were made for", "XXH3, 128 bits", _DRAWS,
            object),
    ),
    **group(
        "compute", "run tstep",
        log_evidence=("documented log evidence", _DOCUMENTED, "log_z beta ndata weight volume"),
        log_evidence_refined=(
            "log evidence against the normalised prior", "see refined_method", _REFINED_FROM),
        log_evidence_refined_error=(
            "standard error of log_evidence_refined, NaN where unknown",
            "noise and refined_bias in quadrature", _REFINED_FROM),
        refined_bias=(
            "part of the error that more runs would not remove", "see refined_method",
            _REFINED_FROM),
        refined_method=(
            "estimator of log_evidence_refined", "the one with the least error that holds",
            _REFINED_FROM, np.int8, _METHODS),
    ),
    **group(
        "compute", "run",
        refined_volume=(
            "volume that normalises the recycled estimates",
            "prior_volume or mesh_nodes; else volume, if the ladder agrees; else from the ladder",
            "prior_volume mesh_nodes volume log_z recycled_log_z"),
        peak_beta=("beta at the maximum of the refined evidence", _PEAK, _PAIR),
        peak_log_evidence=("maximum of the refined evidence", _PEAK, _PAIR),
        peak_error=("standard error of peak_log_evidence", _PEAK, _PAIR),
        burn_in=(
            "rows discarded", "as asked for, or the MSER rule on each chain that the run holds",
            "log_likelihood log_prior burn_in_option", np.int64),
        log_evidence_harmonic=(
            "harmonic-mean log evidence", "-(logsumexp(-log_likelihood) - log N)",
            "log_likelihood draw_weight burn_in"),
        effective_draws=(
            "effective number of draws after burn-in", "Geyer's initial positive sequence",
            "log_likelihood sample burn_in"),
        refined_parameters=(
            "parameters of the Gelfand-Dey estimate", "as named, or as the prior proves them to be",
            "sample log_prior parameters_option", object),
        findings=(
            "what to know about the run's result", "checks at the peak or end", _PAIR, np.int64,
            _FINDINGS),
        computed_rows=(
            "temperatures or draws that the run had when computed", "count", "beta log_likelihood",
            np.int64),
        reliable=("the run's own result can be trusted", "no grave finding", "findings", bool),
    ),
    **group(
        "compute", "run tstep", since=2,
        mirror_gain=(
            "what the mirror images that the run missed add to its recycled log Z",
            "the weighted sample, with its exchangeable groups in order",
            "point_position point_f point_log_weight exchangeable"),
    ),
    **group(
        "compute", "run", since=2,
        effective_parameters=(
            "number of parameters that the data determine, where f is the root of the sum",
            "2k, where <f> = least f + k / beta about the peak", _REFINED_FROM),
    ),
    **group(
        "compute", "", since=2,
        objective=(
            "what f is taken to be: squares, root or nll", "the user's word, else the settings'",
            "objective_option solver_objective", object),
    ),
    **group(
        "compute", "run", since=2,
        joint_share=("the run's share of the chains' joined sample", "by weight", _DRAWS),
    ),
    **group(
        "compute", "", since=2,
        joint_log_evidence=("log evidence of the joined chains", "Gelfand-Dey", _DRAWS),
        joint_error=("standard error of joint_log_evidence", "noise and joint_bias", _DRAWS),
        joint_bias=("part of joint_error that more draws would not remove", "Gelfand-Dey", _DRAWS),
        joint_log_evidence_harmonic=(
            "harmonic-mean log evidence of all chains", "as log_evidence_harmonic", _DRAWS),
        joint_findings=(
            "what to know about the joined chains", "checks on all the draws", _DRAWS, np.int64,
            _FINDINGS),
        joint_details=("what to add to the words of those findings", "JSON", _DRAWS, object),
        r_hat=("largest split, rank-normalised R-hat, bulk or folded", _SPLIT, _DRAWS),
        ess_bulk=("least bulk effective sample size", _SPLIT, _DRAWS),
        ess_folded=("least folded effective sample size", _SPLIT, _DRAWS),
        bridge_log_evidence=("log evidence with the new evaluations", "bridge sampling", _BRIDGE),
        bridge_error=("standard error of bridge_log_evidence", "bridge sampling", _BRIDGE),
    ),
    **group(
        "compute", "run dataset",
        noise_sigma=("noise level at the peak", "1 / sqrt(2 beta w_mu)", "peak_beta weight"),
    ),
    **group(
        "compute", "",
        estimator_version=("version of the refined methods", "a constant", "mevid", np.int32),
    ),
    **group(
        "pool", "tstep",
        log_evidence_mean=("mean documented log evidence", "mean over runs", "log_evidence"),
        log_evidence_std=(
            "standard deviation of the documented log evidence", "over runs, ddof=1",
            "log_evidence"),
        run_count=("runs that reached the temperature", "count", "beta", np.int32),
    ),
    **group(
        "pool", "",
        pooled_log_evidence=("refined log evidence of all runs", _POOLING, _PAIR),
        pooled_error=(
            "standard error of pooled_log_evidence", "the larger of propagated and between-run",
            _PAIR),
        pooled_beta=("beta of pooled_log_evidence", "the pooled peak; SMC: 1", _PAIR),
        pooled_method=("estimator of pooled_log_evidence", "that of most runs", _PAIR, object),
        pooled_reliable=("the pooled result can be trusted", "no grave finding", _PAIR, bool),
        pooled_warnings=(
            "warnings about the result, one to a line", "the findings in words",
            "findings source_notes", object),
        pooled_runs=("number of runs when these were pooled", "count", "run", np.int32),
    ),
    **group(
        "pool", "", since=2,
        pooled_lower_bound=(
            "value that the log evidence exceeds with a probability of 95% or more",
            "three errors below a reliable result; else by Markov's inequality", _PAIR),
        compute_digest=(
            "digest of all that compute was given and all that it gave", "XXH3, 128 bits",
            "all of mevid's other variables", object),
    ),
}
# fmt: on
VARIABLES |= as_prose(VARIABLES, "pooled_warnings", "joint_details")
