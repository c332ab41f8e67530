"""The variables of power posteriors. A stone is the part of a run at one power."""

from mevid.model.schema.variable import Variable, as_prose, group

_DRAWS = "power stone_log_likelihood walkers burn_in_option"

# fmt: off
VARIABLES: dict[str, Variable] = {
    **group(
        "ingest", "run stone", since=2,
        power=("power of the likelihood, from the highest down",),
        stone_contribution=(
            "the program's own log of Z(next higher power) / Z(power), where it gives no draws",),
    ),
    **group(
        "ingest", "run stone stone_draw", since=2,
        stone_log_likelihood=("log likelihood of each draw at the power, in the order of time",),
    ),
    **group(
        "ingest", "run", since=2,
        walkers=("number of draws at each power that belong to one step of the sampler",),
        program_burn_in=("share of each stone that the program's own analysis discards",),
    ),
    **group(
        "compute", "run stone", since=2,
        stone_burn_in=(
            "draws discarded at the power", "as asked for, or where a start-up ends", _DRAWS),
        stone_effective_draws=(
            "effective number of draws at the power", "Geyer's initial positive sequence", _DRAWS),
        stone_mean=(
            "mean log likelihood at the power", "mean after the burn-in, or from the contributions",
            f"{_DRAWS} stone_contribution"),
        stone_log_z=(
            "log of the integral of prior times likelihood to the power, over that at the lowest",
            "MBAR, or the sum of the contributions", f"{_DRAWS} stone_contribution"),
        stone_error=(
            "the stone's part of the standard error of the log evidence",
            "delta method, with autocorrelation", _DRAWS),
        stone_overlap=(
            "overlap with the next higher power; 1 is complete and 0 is none", "Bennett's bridge",
            f"{_DRAWS} stone_contribution"),
    ),
    **group(
        "compute", "run", since=2,
        log_evidence_stepping_stones=(
            "stepping-stone log evidence, as the programs define it",
            "sum of log mean exp(rise in power * log likelihood)", f"{_DRAWS} program_burn_in"),
        log_evidence_path_sampling=(
            "path-sampling log evidence, as the programs define it",
            "trapezoid rule on the mean log likelihood", f"{_DRAWS} program_burn_in"),
        power_details=(
            "what to add to the words of the run's findings", "JSON", _DRAWS, object),
    ),
}
# fmt: on
VARIABLES |= as_prose(VARIABLES, "power_details")
