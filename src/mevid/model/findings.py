"""What mevid can find wrong with a result, each with its cause and its remedy in plain words."""

from enum import IntFlag


class Finding(IntFlag):
    """Archives store these bits, in 64-bit integers, so a value is never reused."""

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


GRAVE: dict[Finding, str] = {
    Finding.UNDERFLOW: (
        "Column 5 underflowed to -inf. Ingest the run's folder, from whose logs mevid rebuilds it, "
        "or run again with more temperatures (Tnum)."
    ),
    Finding.UNDERFLOW_PAST_PEAK: (
        "Column 5 underflowed to -inf, though only past the peak. Ingest the run's folder, from "
        "whose logs mevid rebuilds it, or run again with more temperatures or a lower bmax."
    ),
    Finding.STALE_FX: (
        "fx.txt is older than the logs beside it and contradicts them, so it may be left over "
        "from an earlier run. Delete whichever is stale, and ingest again."
    ),
    Finding.WRONG_PARAMETERS: (
        "The log contradicts --parameters: one is missing, discrete or computed from the others, "
        "or the prior is a density over their logarithms. Check them, or try --parameters auto."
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
    Finding.ERROR_UNKNOWN: (
        "The error is unknown: no estimator holds here, or there is one replica only. "
        "Run again with more replicas and more steps."
    ),
    Finding.IMPRECISE: (
        "The error is too large to be sure of, and the value is likely too low. Use more replicas "
        "or steps; for ODAT-SE, ingest run folders rather than fx.txt."
    ),
    Finding.FAMILIES_COLLAPSED: (
        "The families have collapsed: nearly all particles share one ancestor, so a single run's "
        "error is only a lower bound. Use more particles or moves, or pool three or more runs."
    ),
    Finding.FROZEN: (
        "The walkers hardly move on part of the ladder, so a single run's error is only a lower "
        "bound. Ingest the run's folder, change the step, or pool three or more runs."
    ),
    Finding.TREE_LEFT_OUT: (
        "The log has branch lengths but not the tree, so its columns are not all the parameters, "
        "and the Gelfand-Dey estimate is wrong unless the tree was fixed."
    ),
    Finding.RUNS_DISAGREE: (
        "The runs disagree beyond their errors: some missed a mode, or they are not one model. "
        "Use more replicas, and check that the runs belong together."
    ),
    Finding.STOPPED_SHORT: (
        "The run has no state at beta = 1 reached from beta = 0, so its normalising constant is "
        "not the posterior's evidence and is not pooled. Run it from beta = 0 to 1."
    ),
    Finding.HARMONIC_MEAN: (
        "Only the harmonic mean is possible, and it is often too high by several units or more. "
        "If the log holds every parameter and a normalised prior, name them with --parameters; "
        "otherwise use stepping-stone sampling or SMC."
    ),
    Finding.NOT_NORMALISED: (
        "The file has only the log posterior, and cannot show that it keeps all its constants; any "
        "that is missing goes straight into the evidence. If your function is the whole log "
        "likelihood plus a normalised log prior, say so with --normalised. If its prior is flat "
        "and counted as 0, give the prior's volume with -V as well."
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
        "The chains disagree with each other (R-hat above 1.1), so they have not converged to one "
        "posterior. Run them longer, and look at `mevid plot --kind trace`."
    ),
}
"""These make a result unreliable."""

ADVICE: dict[Finding, str] = {
    Finding.LOW_ACCEPTANCE: (
        "Acceptance is too low here, so the walkers mix badly. Use a smaller step, or more steps."
    ),
    Finding.HIGH_ACCEPTANCE: (
        "Nearly every move is accepted, so the walkers hardly travel. Use a larger step, or more "
        "steps."
    ),
    Finding.COARSE_LADDER: (
        "The ladder is too coarse here: one step puts most of the weight on a few replicas. "
        "Use more temperatures."
    ),
    Finding.FEW_EFFECTIVE_POINTS: (
        "Few proposals land in the peak, which is much narrower than the step. A smaller step, or "
        "more steps, would help."
    ),
    Finding.THIN_COVERAGE: (
        "The proposals cover the posterior too thinly to be recycled. A larger step, more steps or "
        "more replicas would help."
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
    Finding.FEW_FAMILIES: (
        "The walkers descend from very few starts. If the model can have several modes, one may "
        "have been lost: pool runs with other seeds to check."
    ),
}

GRAVE_BITS = sum(map(int, GRAVE))

CURED_BY_POOLING = int(
    Finding.FAMILIES_COLLAPSED | Finding.FEW_FAMILIES | Finding.FROZEN | Finding.IMPRECISE
)
"""These doubt a single run's error, which the spread between enough runs replaces."""
