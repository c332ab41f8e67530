"""What mevid can find wrong with a result, each with its cause and its remedy in plain words."""

from enum import IntFlag


class Finding(IntFlag):
    """Archives store these bits, in 64-bit integers, so a value is never reused.

    Those that have no words below are set only in the archives of earlier releases.
    """

    UNDERFLOW = 1 << 0
    PEAK_AT_HOT_END = 1 << 1
    PEAK_AT_COLD_END = 1 << 2
    WARM_START = 1 << 3
    CHOSEN_START = 1 << 4
    ERROR_UNKNOWN = 1 << 5
    IMPRECISE = 1 << 6
    FAMILIES_COLLAPSED = 1 << 7
    RUNS_DISAGREE = 1 << 8
    STOPPED_SHORT = 1 << 9
    HARMONIC_MEAN = 1 << 10
    UNSETTLED = 1 << 11
    FEW_DRAWS = 1 << 12
    HEAVY_TAIL = 1 << 13
    CHAINS_DISAGREE = 1 << 14
    LOW_ACCEPTANCE = 1 << 15
    HIGH_ACCEPTANCE = 1 << 16
    COARSE_LADDER = 1 << 17
    FEW_EFFECTIVE_POINTS = 1 << 18
    THIN_COVERAGE = 1 << 19
    UNFINISHED = 1 << 20
    VOLUME_DIFFERS = 1 << 21
    ABSOLUTE_LOG_Z = 1 << 22
    NOT_MULTINOMIAL = 1 << 23
    REPEATED_RUN = 1 << 24
    FROZEN = 1 << 25
    TREE_LEFT_OUT = 1 << 26
    UNDERFLOW_PAST_PEAK = 1 << 27
    WRONG_PARAMETERS = 1 << 28
    STALE_FX = 1 << 29
    FEW_FAMILIES = 1 << 30
    NOT_NORMALISED = 1 << 31
    NOT_COVERED = 1 << 32
    MIRROR_MODES = 1 << 33
    NOT_EXCHANGEABLE = 1 << 34
    NO_LIKELIHOOD = 1 << 35
    OLD_REDUCTION = 1 << 36
    TRAPPED = 1 << 37
    LEFT_OUT = 1 << 38
    OBJECTIVE_UNCHECKED = 1 << 39
    OTHER_OBJECTIVE = 1 << 40
    SHORT_SEARCH = 1 << 41
    UNSOUND_INTEGRAL = 1 << 42
    BELOW_THE_RUNS = 1 << 43
    WRONG_SIGN = 1 << 44
    WRONG_SCALE = 1 << 45
    WRONG_SHAPE = 1 << 46
    IMPOSSIBLE_ROWS = 1 << 47
    UNORDERED_ROWS = 1 << 48
    UNUSED_EVALUATIONS = 1 << 49
    UNVISITED_MASS = 1 << 50
    FAILED_EVALUATIONS = 1 << 51
    MISSING_STEP = 1 << 52
    POWERS_APART = 1 << 53
    WRONG_POWERS = 1 << 54
    STONES_DRIFT = 1 << 55
    BADLY_PLACED = 1 << 56
    ONLY_SUMS = 1 << 57
    MASS_IN_LIVE_POINTS = 1 << 58
    LIVE_POINTS_MISSING = 1 << 59
    UNEVEN_NEW_POINTS = 1 << 60
    FEW_LIVE_POINTS = 1 << 61


GRAVE: dict[Finding, str] = {
    Finding.NO_LIKELIHOOD: (
        "f is no likelihood that mevid knows, so it gives no evidence. Run again with a sum of "
        "squares. Or, if f is that sum, its root, or minus a log likelihood, say which with "
        "--objective. The solver is"
    ),
    Finding.OTHER_OBJECTIVE: (
        "The runs' settings do not give one form of f, and a run with no known solver counts as a "
        "sum of squares. Keep the forms apart, or say what f is in all with --objective."
    ),
    Finding.OLD_REDUCTION: (
        "The logs were read by an earlier release, which kept nothing to show whether the run "
        "missed a mode. Ingest the folders again."
    ),
    Finding.OBJECTIVE_UNCHECKED: (
        "The run was read by an earlier release, which took every f for a sum of squares. "
        "odatse-STR's default is its root. Ingest the run again, or say what f is with --objective."
    ),
    Finding.UNDERFLOW: (
        "Column 5 underflowed to -inf. Ingest the run's folder with its logs, from which mevid "
        "rebuilds it, or run again with more temperatures (Tnum)."
    ),
    Finding.STALE_FX: (
        "fx.txt is older than the logs beside it and contradicts them, so it may be left over "
        "from an earlier run. Delete whichever is stale, and ingest again."
    ),
    Finding.WRONG_PARAMETERS: (
        "The log contradicts --parameters: one is missing, discrete or computed from the others, "
        "or the prior is a density over their logarithms. Check them, or try --parameters auto."
    ),
    Finding.WRONG_SIGN: (
        "The logged density is lowest where the draws are densest, so the column most likely holds "
        "minus the log likelihood or posterior. Change its sign."
    ),
    Finding.WRONG_SCALE: (
        "The draws do not have the spread that their logged density gives. Most likely the log "
        "likelihood is doubled or halved, as between it and chi-squared, or the chain ran at "
        "another temperature than 1. Log the density that was sampled, at a temperature of 1."
    ),
    Finding.WRONG_SHAPE: (
        "The draws do not follow their logged density. Most likely a Jacobian is missing: the "
        "density is over the logarithm of a parameter (name it log:NAME in --parameters), or the "
        "other way round. Otherwise a term or a factor of it is wrong, or weights are missing."
    ),
    Finding.UNVISITED_MASS: (
        "The function that was integrated has mass where the chains have no draws. Either it lacks "
        "a bound of the prior, beyond which it must give -inf, or the chains missed a part of the "
        "posterior."
    ),
    Finding.PEAK_AT_HOT_END: (
        "The maximum is at the hot end of the ladder, so it is no peak. Run again with smaller "
        "betas (a lower bmin or higher Tmax), and check -n."
    ),
    Finding.PEAK_AT_COLD_END: (
        "The maximum is at the cold end of the ladder, so it is no peak. Extend the ladder to "
        "larger betas (a higher bmax or lower Tmin), and check -n."
    ),
    Finding.WARM_START: (
        "The ladder starts too far from beta = 0 to tell what came before. Ingest the run's "
        "folder with its input.toml, or run again with a lower bmin or with anneal_from_beta0."
    ),
    Finding.CHOSEN_START: (
        "The walkers started from chosen points (initial_list), which are no draw from the prior: "
        "column 5 is off, and other modes may be missed. Run again without initial_list."
    ),
    Finding.NOT_COVERED: (
        "Nothing shows that the walkers covered the posterior. A mode that they missed would make "
        "the evidence higher, by any amount."
    ),
    Finding.MIRROR_MODES: (
        "Some parameters have the same ranges, and the logs cannot rule out that they can swap "
        "places, as peaks or shells can. The runs would then have missed mirror images of their "
        "modes. If they cannot, give --exchangeable none to ingest or compute. If they can, give:"
    ),
    Finding.NOT_EXCHANGEABLE: (
        "The logs or the constraints rule out that the groups in --exchangeable can swap places, "
        "so the value is too high. Name every parameter of each group, or compute again with "
        "--exchangeable none."
    ),
    Finding.SHORT_SEARCH: (
        "The search for minima was too short to show that it found the deepest, and all that are "
        "as deep. One that it missed would make the evidence higher."
    ),
    Finding.UNSOUND_INTEGRAL: (
        "A few of the new evaluations carry most of the integral, so its error cannot be believed, "
        "and the value is likely too low."
    ),
    Finding.FAILED_EVALUATIONS: (
        "The solver failed (NaN) at points around the peak. They count as impossible, so the value "
        "may be too low. Mend the solver, or have it give inf where a point is truly impossible."
    ),
    Finding.BELOW_THE_RUNS: (
        "The integral lies below the least value that the runs allow. It has missed a part of the "
        "posterior, or the runs are of another model."
    ),
    Finding.MASS_IN_LIVE_POINTS: (
        "The run stopped with most of the evidence still in its live points, so it had not yet "
        "found the bulk of the posterior, and the value is likely too low. Let it run on, with a "
        "smaller tolerance or a higher limit on its iterations."
    ),
    Finding.LIVE_POINTS_MISSING: (
        "The points that were live when the run stopped are missing, so the value is too low. Keep "
        "the file of live points beside that of the dead ones, or let the run finish."
    ),
    Finding.UNEVEN_NEW_POINTS: (
        "The new points were not drawn evenly and afresh inside their likelihood contour, which "
        "biases the evidence. Use more steps for each new point, or a lower efficiency."
    ),
    Finding.FEW_LIVE_POINTS: (
        "The error is above 1, so there were too few live points for a posterior this narrow. Use "
        "more, or add further runs."
    ),
    Finding.ERROR_UNKNOWN: "The error is unknown, as there are too few samples to estimate it.",
    Finding.IMPRECISE: "The error is too large to be sure of, and the value is likely too low.",
    Finding.RUNS_DISAGREE: (
        "The runs disagree beyond their errors: some missed a part of the posterior, or they are "
        "not one model."
    ),
    Finding.FAMILIES_COLLAPSED: (
        "The families have collapsed: nearly all particles share one ancestor, so a single run's "
        "error is only a lower bound. Use more particles or moves, or pool three or more runs."
    ),
    Finding.TREE_LEFT_OUT: (
        "The log has branch lengths but not the tree, so its columns are not all the parameters, "
        "and the Gelfand-Dey estimate is wrong unless the tree was fixed."
    ),
    Finding.STOPPED_SHORT: (
        "The run has no state at beta = 1 reached from beta = 0, so its normalising constant is "
        "not the posterior's evidence and is not pooled. Run it from beta = 0 to 1."
    ),
    Finding.MISSING_STEP: (
        "A step is missing from the regular schedule of powers, so a part of the run failed or was "
        "lost. Run that step again."
    ),
    Finding.POWERS_APART: (
        "The powers are too few: the draws at neighbouring powers hardly overlap, so neither the "
        "value nor its error can be believed."
    ),
    Finding.STONES_DRIFT: (
        "The log likelihood still drifts within the steps, so the sampler lags behind its power. "
        "Run each step longer."
    ),
    Finding.WRONG_POWERS: (
        "The log likelihood does not rise with the power as its spread says that it must. Either "
        "the sampler was stuck, and each step must run longer, or the column is not the plain log "
        "likelihood to which the power was applied."
    ),
    Finding.HARMONIC_MEAN: (
        "Only the harmonic mean is possible, and it is often too high by several units or more. "
        "If the log holds every parameter and a normalised prior, name them with --parameters; "
        "otherwise use stepping-stone sampling or SMC."
    ),
    Finding.NOT_NORMALISED: (
        "The source cannot show that its log posterior keeps all its constants, and any that is "
        "missing goes straight into the evidence. If it is the whole log likelihood plus a "
        "normalised log prior, say so with --normalised. If its prior is flat and counted as 0, "
        "give the prior's volume with -V as well."
    ),
    Finding.UNSETTLED: (
        "The chain has not settled: it still drifts after the burn-in. Run it longer, and look at "
        "`mevid plot --kind trace`."
    ),
    Finding.FEW_DRAWS: "The chain has too few effective draws to judge its error. Run it longer.",
    Finding.HEAVY_TAIL: (
        "A few draws dominate the Gelfand-Dey estimate. Check that --parameters names every "
        "sampled parameter and no derived one, or run the chain longer."
    ),
    Finding.CHAINS_DISAGREE: (
        "The chains disagree with each other, or their halves do (R-hat above 1.1, or a chain that "
        "is stuck apart), so they have not converged to one posterior. Run them longer, and look "
        "at `mevid plot --kind trace`."
    ),
}
"""These make a result unreliable."""

ADVICE: dict[Finding, str] = {
    Finding.TRAPPED: "The walkers were trapped in a worse minimum than another run found.",
    Finding.LEFT_OUT: (
        "Not part of the pooled value: the run does not reach its beta, or started badly, or lacks "
        "the logs that the pooled method needs."
    ),
    Finding.UNDERFLOW_PAST_PEAK: (
        "Column 5 underflowed to -inf past the peak. That shortens the curve, but does not affect "
        "the result."
    ),
    Finding.LOW_ACCEPTANCE: (
        "Few moves are accepted at some step, so the particles mix badly. Use more moves."
    ),
    Finding.COARSE_LADDER: (
        "The ladder is too coarse here: one step puts most of the weight on a few particles. "
        "Use more temperatures."
    ),
    Finding.BADLY_PLACED: "More powers, or better placed ones, would lower the error.",
    Finding.ONLY_SUMS: (
        "The source holds one sum for each step and no draws, so the error rests on the spread "
        "between its runs. That cannot show a lag which all the runs share."
    ),
    Finding.UNFINISHED: "The run is unfinished, so only what it had completed is used.",
    Finding.VOLUME_DIFFERS: (
        "-V differs from the volume that the run's own ranges or ladder give. The documented "
        "value uses -V; the refined one uses the run's."
    ),
    Finding.ABSOLUTE_LOG_Z: (
        "No header calls column 5 log(Z/Z0), and it does not start at 0, so it is assumed to be "
        "an absolute log Z, from which log V (-V) is subtracted."
    ),
    Finding.NOT_MULTINOMIAL: (
        "Lee-Whiteley variances assume multinomial resampling, and the run's is systematic, "
        "stratified, missing or unknown (see resampling_scheme). They are a guide only."
    ),
    Finding.REPEATED_RUN: "This run repeats another, or its start, so it is not pooled again.",
    Finding.IMPOSSIBLE_ROWS: (
        "Rows past the burn-in have a log density of -inf, which no draw of the posterior has. "
        "They are left out."
    ),
    Finding.UNORDERED_ROWS: (
        "The rows are sorted or shuffled, so no burn-in is discarded, and the error rests on how "
        "closely the draws follow their density. Rows in the order of sampling give a surer one."
    ),
    Finding.UNUSED_EVALUATIONS: (
        "The evaluations of integrate are not used: they were made for other draws, another "
        "burn-in or other parameters, or none of them hit the posterior. Integrate again."
    ),
}

GRAVE_BITS = sum(map(int, GRAVE))

CURED_BY_POOLING = int(Finding.FAMILIES_COLLAPSED | Finding.IMPRECISE)
"""These doubt a single run's error, which the spread between enough runs replaces."""
