"""Each run's own evidence and findings, as variables."""

import numpy as np

from mevid.evidence.power_posterior import from_draws, from_sums
from mevid.evidence.result import details_as_text
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import VARIABLES, power_posterior
from mevid.support.arrays import Array
from mevid.support.threads import Workers

_SHARED = ("log_evidence_refined", "log_evidence_refined_error", "refined_bias", "refined_method")
_OWN = [name for name, one in power_posterior.VARIABLES.items() if one.stage == "compute"]


def estimate_each_run(runs: Runs, workers: Workers) -> Runs:
    sizes = runs.sizes
    arrays: dict[str, Array] = {}
    for name in (*_SHARED, *_OWN, "findings"):
        shape, variable = [sizes[dim] for dim in runs.dims(name)], VARIABLES[name]
        arrays[name] = np.full(shape, variable.padding, variable.dtype)
    for run, has_sums in enumerate(from_sums.have_sums(runs)):
        stones, variables, findings = (
            from_sums.estimate(runs, run) if has_sums else from_draws.estimate(runs, run, workers)
        )
        for name, values in variables.items():
            arrays[name][(run, stones) if "stone" in runs.dims(name) else run] = values
        if runs.optional("unfinished")[run]:
            findings = {**findings, Finding.UNFINISHED: ""}
        arrays["findings"][run] = sum(map(int, findings))
        arrays["power_details"][run] = details_as_text(findings)
    return runs.updated(**arrays)
