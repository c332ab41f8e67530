"""The variables that readers make."""

import numpy as np

from mevid.model.schema.variable import TEXT, YES_NO, Variable, as_prose, group

_PROPOSALS = "trial.txt result.txt"
_RECYCLING = "mean of exp(-beta f) / q over all proposals; q mixes the Gaussians around the parents"
_SURFACE = "the recycled sum, with polynomials fitted to the peak as a control variate"
_PRIORITY = "priority sampling of the proposals, evenly in the logarithm of the prior mass"
_GENEALOGY = "the source's weights and ancestors"
_LEE_WHITELEY = "1 - (N/(N-1))^(events+1) (1 - sum of squared family weights)"

AS_STORED, UNCONSTRAINED = "as stored", "unconstrained"
"""The values of `density_space`."""

# fmt: off
VARIABLES: dict[str, Variable] = {
    **group(
        "ingest", "run",
        run=("label of the run", *TEXT),
        source_path=("absolute path of each file read, one to a line", *TEXT),
        source_sha256=("SHA-256 of each file read, one to a line", *TEXT),
        source_format=("format of the source", *TEXT),
        source_notes=("warnings from reading the source, one to a line", *TEXT),
        unfinished=("the source is a run that had not finished", *YES_NO),
        logs_are_newer=("logs that contradict fx.txt were written after it", *YES_NO),
        relative_log_z=("the source calls its fifth column log(Z/Z0)", *YES_NO),
        algorithm=("ODAT-SE algorithm", *TEXT),
        seed=("random seed in the settings",),
        input_text=("text of the settings file", *TEXT),
        region=("ranges and constraints, or mesh, of the search", *TEXT),
        prior_volume=("volume of the allowed region", "box cut by the constraints", "input_text"),
        mesh_nodes=("number of nodes in the mesh",),
        chosen_start=("the walkers did not start from draws of the prior", *YES_NO),
        opening_sha256=("SHA-256 of the run's first steps or points, which identifies it", *TEXT),
        start_log_z=("log(Z/V) at the first beta", "mean of exp(-beta f) at step 0", "result.txt"),
        start_error=("standard error of start_log_z", "spread of the terms", "result.txt"),
        resampling_scheme=("resampling schemes that the run used", *TEXT),
        total_resampling_events=("number of resampling events", "count", _GENEALOGY),
        lee_whiteley_reason=("why the run has no Lee-Whiteley variance", *TEXT),
        fixed_lag_reason=("why the run has no fixed-lag variance", *TEXT),
    ),
    **group(
        "ingest", "run", since=2,
        reduction_version=(
            "version of the method that reduced the source to these variables", "", "", np.int32),
        fixed_lag_beta=("beta of the step that the fixed-lag variables describe",),
        sampled_parameters=(
            "the sampled parameters, one to a line, where the source shows them", *TEXT),
        sampled_come_first=("the source writes sampled parameters before derived ones", *YES_NO),
        known_normalised=("the program's logged densities keep all their constants", *YES_NO),
        normalisation_advice=(
            "what would make the program's logged density normalised, where that is in doubt",
            *TEXT),
        density_space=(
            "what the source shows its density to be over: the columns as stored, or the sampler's "
            "unconstrained space", *TEXT),
        divergent_share=("share of the file's Hamiltonian transitions that diverged",),
        gelfand_dey_reason=("why the run can have no Gelfand-Dey estimate", *TEXT),
        solver_objective=(
            "what f is by the solver's settings: squares, root, or why it is no likelihood",
            *TEXT),
        prediction_error=(
            "error of predicting the rank of f at hot proposals; 0 is exact and 1 a guess",
            "from the proposals of other families", _PROPOSALS),
        possibly_exchangeable=(
            "groups of parameters whose symmetry the logs cannot rule out",
            "equal ranges, and f near the mirror image of the lowest point", _PROPOSALS, object),
        sample_coordinates=(
            "number of values in point_position, which shows if some are dropped", "", _PROPOSALS),
    ),
    **group(
        "ingest", "run weighted_point", since=2,
        point_f=("f at each point of the weighted sample", _PRIORITY, _PROPOSALS),
        point_log_weight=(
            "log of the volume that the point stands for; times exp(-beta f), it weighs the point",
            _PRIORITY, _PROPOSALS),
        point_proposals=("number of proposals that the point stands for", _PRIORITY, _PROPOSALS),
    ),
    **group(
        "ingest", "run weighted_point parameter", since=2,
        point_position=("position of each point of the weighted sample", _PRIORITY, _PROPOSALS),
    ),
    **group("ingest", "parameter", parameter=("name of the parameter or column", *TEXT)),
    **group(
        "ingest", "run parameter",
        range_min=("lower end of the range",),
        range_max=("upper end of the range",),
        step=("width of the Gaussian proposals",),
    ),
    **group(
        "ingest", "run parameter", since=2,
        unconstrained_variance=(
            "variance that the warm-up found for each unconstrained parameter, in order",),
    ),
    **group(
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
    **group(
        "ingest", "run tstep", since=2,
        hidden_share=(
            "share of Z that may lie in basins which the walkers left",
            "extrapolation from the lowest proposals of each basin", _PROPOSALS),
    ),
    **group(
        "ingest", "run lag",
        variance_fixed_lag=(
            "fixed-lag Lee-Whiteley variance of the last log Z", _LEE_WHITELEY, _GENEALOGY),
        traced_resampling_events=("resampling events traced back", "count", _GENEALOGY),
        distinct_ancestors=("distinct ancestors at the lag", "count", _GENEALOGY),
        family_ess=(
            "effective number of families at the lag", "1 / sum of squared family weights",
            _GENEALOGY),
    ),
    **group(
        "ingest", "run draw",
        log_likelihood=("log likelihood",),
        log_prior=("log prior density",),
        draw_weight=("multiplicity or importance weight of the row, where the source gives one",),
    ),
    **group(
        "ingest", "run draw", since=2,
        log_posterior=("log of likelihood times prior, where the source does not give them apart",),
    ),
    **group("ingest", "run draw parameter", sample=("the chain's other columns",)),
}
# fmt: on
VARIABLES |= as_prose(VARIABLES, "input_text", "source_notes")
