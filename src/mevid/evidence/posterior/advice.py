"""What to add to the words of a finding, from what the readers have said of the chains."""

import numpy as np

from mevid.estimators.chains import adapted_variances
from mevid.evidence.posterior.chain_parameters import Stated
from mevid.evidence.posterior.draws import LOG_PREFIX
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema.ingested import UNCONSTRAINED
from mevid.support.text import listing

# A longer list is better written with patterns.
_MOST_NAMES = 30


def source_details(runs: Runs) -> dict[Finding, str]:
    """These are stored, so they use the command's spelling of options."""
    advice = dict.fromkeys(filter(None, runs.optional("normalisation_advice")))
    details = {Finding.NOT_NORMALISED: " ".join(advice)}
    stated = Stated.of(runs, 0)
    if stated.gelfand_dey_reason:
        reason = f"Here --parameters cannot help, as {stated.gelfand_dey_reason}."
        return details | {Finding.HARMONIC_MEAN: reason, Finding.ERROR_UNKNOWN: reason}
    shown = _what_the_source_shows(runs, stated)
    details |= {Finding.WRONG_PARAMETERS: shown, Finding.HARMONIC_MEAN: shown}
    if not (stated.sampled_parameters or runs["parameters_option"].item()):
        how = "The source does not show which columns were sampled: name them with --parameters"
        usual = f"{how}, which takes patterns such as b*, or all if no column is derived."
        details[Finding.ERROR_UNKNOWN] = f"{how}. {shown}" if shown else usual
    return details


def _what_the_source_shows(runs: Runs, stated: Stated) -> str:
    if stated.sampled_parameters:
        names = stated.sampled_parameters.split("\n")
        return f"The source shows the parameters to be {listing(names, _MOST_NAMES)}."
    if stated.density_space != UNCONSTRAINED:
        return ""
    rule = "Write log:x for each parameter x with a lower bound of 0."
    variances = np.array(stated.unconstrained_variance)
    if not len(variances):
        return rule
    leading = runs["sample"][0, : runs.row_counts()[0], : len(variances)]
    are_logs = adapted_variances.likeliest_logarithms(leading, variances)
    if are_logs is None:
        return (
            f"{rule} By Stan's mass matrix, one may have another bound, which cannot be named. If "
            "so, give the file that CmdStan writes with `output diagnostic_file=...`."
        )
    names = [
        LOG_PREFIX * bool(is_log) + name
        for is_log, name in zip(are_logs, runs["parameter"], strict=False)
    ]
    suggestion = listing(names, _MOST_NAMES).replace(", ", ",")
    return f"{rule} Stan's mass matrix suggests {suggestion}; check that against your model."
