"""The one thing to do next, when ODAT-SE runs have not shown that they covered the posterior."""

from mevid.evidence.least_squares import modes
from mevid.model.findings import GRAVE_BITS, Finding
from mevid.model.runs import Runs

# From the `advice` table of benchmarks/accuracy.py, which shows what following each step gains.
_ENOUGH_RUNS = 16
_MORE_STEPS = 4

# These come of too little sampling. Every other grave finding has a remedy of its own.
_OF_SAMPLING = int(
    Finding.NOT_COVERED | Finding.ERROR_UNKNOWN | Finding.IMPRECISE | Finding.RUNS_DISAGREE
)


def advise(runs: Runs, findings: int) -> str:
    others = findings & GRAVE_BITS & ~_OF_SAMPLING & ~int(Finding.MIRROR_MODES)
    if others or not findings & _OF_SAMPLING:
        return ""
    if "mesh_nodes" in runs:
        return _without_the_solver(runs)
    return (
        "Run `mevid integrate` with your solver's command, which finds the evidence by new "
        f"evaluations. If you cannot: {_without_the_solver(runs)}"
    )


def _without_the_solver(runs: Runs) -> str:
    # Only a folder's reader names the parameters.
    if "parameter" not in runs:
        return (
            "Ingest the runs' folders in place of fx.txt. Their logs show which modes each run "
            "saw, and usually give a far smaller error."
        )
    count = int(modes.has_sample(runs).sum()) or len(runs)
    if count < _ENOUGH_RUNS:
        return (
            f"Run {_ENOUGH_RUNS - count} more with the same settings and other seeds, and ingest "
            f"all {_ENOUGH_RUNS} folders together."
        )
    setting = "numsteps" if "exchange" in runs.optional("algorithm") else "numsteps_annealing"
    return f"Run them again with {setting} {_MORE_STEPS} times as large."
