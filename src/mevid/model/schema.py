"""The one table of the dataset's variables. Attributes, schemas/ and the docs all come from it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, Literal

import numpy as np

from mevid.model.findings import Finding
from mevid.model.kinds import Kind

Stage = Literal["ingest", "option", "compute", "pool"]
"""Who makes a variable: `ingest`, or `compute` from its options, per run, or over all runs."""
DERIVED: tuple[Stage, ...] = ("compute", "pool")
"""The stages whose variables follow from all the others."""

RESERVED_ATTRS = ("Conventions", "kind", "mevid_format", "history", "date_created", "source")
DIGEST_ATTR = "content_sha256"
PER_RUN_ATTR = "mevid_per_run"
"""Marks a run's metadata, which selecting one run would leave looking like the dataset's."""


class Method(IntEnum):
    """The estimators that can give the refined evidence."""

    NONE = 0
    LADDER = 1
    RECYCLED = 2
    RECYCLED_WITH_SURFACE = 3
    GAUSSIAN_PEAK_SURFACE = 4
    ANCHORED_LADDER = 5
    MESH_SUM = 6
    SMC = 7
    HARMONIC_MEAN = 8
    GELFAND_DEY = 9

    @property
    def label(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Variable:
    stage: Stage
    dims: tuple[str, ...]
    long_name: str
    method: str = ""
    inputs: str = ""
    dtype: type = float
    flags: Mapping[str, Any] = field(default_factory=dict)
    since: int = 1
    """The first format in which the name is mevid's."""

    def dims_for(self, kind: Kind) -> tuple[str, ...]:
        """Runs without a ladder have one evidence each, where the others have a curve."""
        return self.dims if kind.has_ladder else tuple(d for d in self.dims if d != "tstep")

    @property
    def padding(self) -> object:
        return math.nan if self.dtype is float else "" if self.dtype is object else 0

    @property
    def attrs(self) -> dict[str, Any]:
        described = {"long_name": self.long_name, "method": self.method, "inputs": self.inputs}
        return {name: text for name, text in described.items() if text} | dict(self.flags)


def _group(stage: Stage, dims: str, since: int = 1, **rows: tuple[Any, ...]) -> dict[str, Variable]:
    shape = tuple(dims.split())
    return {name: replace(Variable(stage, shape, *row), since=since) for name, row in rows.items()}


_TEXT, _YES_NO = ("", "", object), ("", "", bool)
_METHODS = {
    "flag_values": np.array(list(Method), np.int8),
    "flag_meanings": " ".join(method.label for method in Method),
}
_FINDINGS = {
    "flag_masks": np.array(list(Finding), np.int64),
    "flag_meanings": " ".join(str(finding.name).lower() for finding in Finding),
}
_PROPOSALS = "trial.txt result.txt"
_RECYCLING = "mean of exp(-beta f) / q over all proposals; q mixes the Gaussians around the parents"
_SURFACE = "the recycled sum, with polynomials fitted to the peak as a control variate"
_PRIORITY = "priority sampling of the proposals, evenly in the logarithm of the prior mass"
_GENEALOGY = "the source's weights and ancestors"
_LEE_WHITELEY = "1 - (N/(N-1))^(events+1) (1 - sum of squared family weights)"
_DOCUMENTED = "log_z - log V + (n/2) log beta + sum (n_mu/2) log w_mu - (n/2) log pi; SMC: log_z"
_REFINED_FROM = "log_z recycled_log_z surface_log_z prior_volume ndata weight; chains: the draws"
_PEAK = "Hermite interpolation about the curve of a Gaussian peak; d log Z / d beta = -<f>"
_POOLING = "mean in Z (chains: 1/Z); recycled sums are averaged in each mode, and the modes added"
_PAIR = "log_evidence_refined log_evidence_refined_error refined_bias refined_method"

# fmt: off
VARIABLES: dict[str, Variable] = {
    **_group(
        "ingest", "run",
        run=("label of the run", *_TEXT),
        source_path=("absolute path of each file read, one to a line", *_TEXT),
        source_sha256=("SHA-256 of each file read, one to a line", *_TEXT),
        source_format=("format of the source", *_TEXT),
        source_notes=("warnings from reading the source, one to a line", *_TEXT),
        unfinished=("the source is a run that had not finished", *_YES_NO),
        logs_are_newer=("logs that contradict fx.txt were written after it", *_YES_NO),
        relative_log_z=("the source calls its fifth column log(Z/Z0)", *_YES_NO),
        algorithm=("ODAT-SE algorithm", *_TEXT),
        seed=("random seed in the settings",),
        input_text=("text of the settings file", *_TEXT),
        region=("ranges and constraints, or mesh, of the search", *_TEXT),
        prior_volume=("volume of the allowed region", "box cut by the constraints", "input_text"),
        mesh_nodes=("number of nodes in the mesh",),
        chosen_start=("the walkers did not start from draws of the prior", *_YES_NO),
        opening_sha256=("SHA-256 of an exchange run's first steps, which identifies it", *_TEXT),
        start_log_z=("log(Z/V) at the first beta", "mean of exp(-beta f) at step 0", "result.txt"),
        start_error=("standard error of start_log_z", "spread of the terms", "result.txt"),
        resampling_scheme=("resampling schemes that the run used", *_TEXT),
        total_resampling_events=("number of resampling events", "count", _GENEALOGY),
        lee_whiteley_reason=("why the run has no Lee-Whiteley variance", *_TEXT),
        fixed_lag_reason=("why the run has no fixed-lag variance", *_TEXT),
    ),
    **_group(
        "ingest", "run", since=2,
        reduction_version=(
            "version of the method that reduced the source to these variables", "", "", np.int32),
        fixed_lag_beta=("beta of the step that the fixed-lag variables describe",),
        sampled_parameters=(
            "the sampled parameters, one to a line, where the source shows them", *_TEXT),
        sampled_come_first=("the source writes sampled parameters before derived ones", *_YES_NO),
        known_normalised=("the program's logged densities keep all their constants", *_YES_NO),
        gelfand_dey_reason=("why the run can have no Gelfand-Dey estimate", *_TEXT),
        solver_objective=(
            "what f is by the solver's settings: squares, root, or why it is no likelihood",
            *_TEXT),
        prediction_error=(
            "error of predicting the rank of f at hot proposals; 0 is exact and 1 a guess",
            "from the proposals of other families", _PROPOSALS),
        possibly_exchangeable=(
            "groups of parameters whose symmetry the logs cannot rule out",
            "equal ranges, and f near the mirror image of the lowest point", _PROPOSALS, object),
        sample_coordinates=(
            "number of values in point_position, which shows if some are dropped", "", _PROPOSALS),
    ),
    **_group(
        "ingest", "run weighted_point", since=2,
        point_f=("f at each point of the weighted sample", _PRIORITY, _PROPOSALS),
        point_log_weight=(
            "log of the volume that the point stands for; times exp(-beta f), it weighs the point",
            _PRIORITY, _PROPOSALS),
        point_proposals=("number of proposals that the point stands for", _PRIORITY, _PROPOSALS),
    ),
    **_group(
        "ingest", "run weighted_point parameter", since=2,
        point_position=("position of each point of the weighted sample", _PRIORITY, _PROPOSALS),
    ),
    **_group("ingest", "parameter", parameter=("name of the parameter or column", *_TEXT)),
    **_group(
        "ingest", "run parameter",
        range_min=("lower end of the range",),
        range_max=("upper end of the range",),
        step=("width of the Gaussian proposals",),
    ),
    **_group(
        "ingest", "run tstep",
        beta=("inverse temperature",),
        log_z=("log partition function",),
        fx_mean=("mean of f",),
        fx_error=("standard error of the mean of f",),
        nreplica=("number of replicas or particles",),
        acceptance=("acceptance ratio",),
        variance_incremental=(
            "incremental variance of log Z", "sum over steps of W^2 (r - m)^2 / m^2", _GENEALOGY),
        variance_lee_whiteley=("Lee-Whiteley variance of log Z", _LEE_WHITELEY, _GENEALOGY),
        variance_batches=(
            "variance of an exchange run's log Z", "jackknife over batches of steps", "result.txt"),
        initial_family_ess=(
            "effective number of time-zero families", "1 / sum of squared family weights",
            _GENEALOGY),
        fitted_parameters=("parameters that the moves fitted to the particles themselves",),
        resampling_events=("resampling events so far", "count", _GENEALOGY),
        fx_autocorrelation=(
            "autocorrelation of f across the moves at a temperature", "correlation over walkers",
            "result.txt"),
        stale_share=(
            "share of walkers whose f was left stale by resampling",
            "same point as at the last temperature, another f", "result.txt"),
        recycled_log_z=("log of the integral of exp(-beta f)", _RECYCLING, _PROPOSALS),
        recycled_noise=("standard error of recycled_log_z", "spread of the weights", _PROPOSALS),
        recycled_bias=(
            "possible bias of recycled_log_z", "weight at the edge of the explored space",
            _PROPOSALS),
        recycled_fx_mean=("mean of f from recycling", _RECYCLING, _PROPOSALS),
        effective_points=("effective number of proposals", "(sum w)^2 / sum w^2", _PROPOSALS),
        pareto_k=("Pareto tail index of the weights", "Zhang and Stephens's fit", _PROPOSALS),
        surface_log_z=("log of the integral of exp(-beta f), with a surface", _SURFACE, _PROPOSALS),
        surface_noise=("standard error of surface_log_z", "spread of the residuals", _PROPOSALS),
        surface_bias=(
            "possible bias of surface_log_z", "misfit where no proposals check it", _PROPOSALS),
        surface_fx_mean=("mean of f, with a surface", _SURFACE, _PROPOSALS),
    ),
    **_group(
        "ingest", "run lag",
        variance_fixed_lag=(
            "fixed-lag Lee-Whiteley variance of the last log Z", _LEE_WHITELEY, _GENEALOGY),
        traced_resampling_events=("resampling events traced back", "count", _GENEALOGY),
        distinct_ancestors=("distinct ancestors at the lag", "count", _GENEALOGY),
        family_ess=(
            "effective number of families at the lag", "1 / sum of squared family weights",
            _GENEALOGY),
    ),
    **_group(
        "ingest", "run draw",
        log_likelihood=("log likelihood",),
        log_prior=("log prior density",),
        draw_weight=("multiplicity of the row, where the source gives one",),
    ),
    **_group(
        "ingest", "run draw", since=2,
        log_posterior=("log of likelihood times prior, where the source does not give them apart",),
    ),
    **_group("ingest", "run draw parameter", sample=("the chain's other columns",)),
    **_group(
        "option", "dataset",
        ndata=("number of data points", "", "", np.int64),
        weight=("weight of the dataset, normalised",),
    ),
    **_group(
        "option", "",
        volume=("volume V of the prior's domain",),
        volume_given=("the user gave the volume", *_YES_NO),
        burn_in_option=("burn-in that the user asked for", *_TEXT),
        parameters_option=("parameters that the user named", *_TEXT),
    ),
    **_group(
        "option", "", since=2,
        normalised=("the user vouches that the logged density keeps all its constants", *_YES_NO),
        objective_option=("what the user said that f is", *_TEXT),
        exchangeable=("groups of parameters that the user said can swap places", *_TEXT),
    ),
    **_group(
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
    **_group(
        "compute", "run",
        refined_volume=(
            "volume that normalises the recycled estimates",
            "prior_volume or mesh_nodes; else volume, if the ladder agrees; else from the ladder",
            "prior_volume mesh_nodes volume log_z recycled_log_z"),
        peak_beta=("beta at the maximum of the refined evidence", _PEAK, _PAIR),
        peak_log_evidence=("maximum of the refined evidence", _PEAK, _PAIR),
        peak_error=("standard error of peak_log_evidence", _PEAK, _PAIR),
        burn_in=(
            "rows discarded", "as asked for, or the MSER rule on the log likelihood and prior",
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
    **_group(
        "compute", "run tstep", since=2,
        mirror_gain=(
            "what the mirror images that the run missed add to its recycled log Z",
            "the weighted sample, with its exchangeable groups in order",
            "point_position point_f point_log_weight exchangeable"),
    ),
    **_group(
        "compute", "run", since=2,
        effective_parameters=(
            "number of parameters that the data determine, where f is the root of the sum",
            "2k, where <f> = least f + k / beta about the peak", _REFINED_FROM),
    ),
    **_group(
        "compute", "", since=2,
        objective=(
            "what f is taken to be: squares, root or nll", "the user's word, else the settings'",
            "objective_option solver_objective", object),
    ),
    **_group(
        "compute", "run dataset",
        noise_sigma=("noise level at the peak", "1 / sqrt(2 beta w_mu)", "peak_beta weight"),
    ),
    **_group(
        "compute", "",
        estimator_version=("version of the refined methods", "a constant", "mevid", np.int32),
    ),
    **_group(
        "pool", "tstep",
        log_evidence_mean=("mean documented log evidence", "mean over runs", "log_evidence"),
        log_evidence_std=(
            "standard deviation of the documented log evidence", "over runs, ddof=1",
            "log_evidence"),
        run_count=("runs that reached the temperature", "count", "beta", np.int32),
    ),
    **_group(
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
    **_group(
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

INDEXES = {"tstep": "index of the temperature", "lag": "requested lag, in resampling events"}
"""Dimensions whose coordinate simply counts from 0."""

RUN_BETA = Variable("ingest", ("run", "tstep"), "each run's beta, where printing made them differ")

PROVENANCE = ("run", "source_path", "source_sha256", "source_format")
"""The variables that a dataset of any kind has."""

DIMENSIONS = frozenset(dim for variable in VARIABLES.values() for dim in variable.dims)
