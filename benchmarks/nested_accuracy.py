"""The evidence of nested sampling against exact answers."""

import numpy as np

import mevid
from benchmarks.nested_problems import CUBES, RADIAL, births, dynesty_run, exact_run

EXACT_SEEDS, DYNESTY_SEEDS = range(100), range(10)
HEADINGS = "true error|reported|called reliable|reliable within 3"
EXACT_CASES = {
    **{f"`{name}`": (name, {}) for name in RADIAL},
    "`gaussian10`, stopped at the bulk": ("gaussian10", {"deaths": 1850}),
    "`gaussian10`, stopped half way": ("gaussian10", {"deaths": 1000}),
    "`gaussian10`, new points 10% too deep": ("gaussian10", {"bias": 1.1}),
    "`gaussian10`, new points 30% too deep": ("gaussian10", {"bias": 1.3}),
}
_WALK = {"sample": "rwalk", "bound": "single"}
DYNESTY_CASES = {
    **{f"`{name}`": (name, {}) for name in ("gaussian5", "two_peaks", "banana")},
    **{
        f"`gaussian20`, {steps} steps of a walk": ("gaussian20", {"walks": steps, **_WALK})
        for steps in (10, 25, 40)
    },
}


def _tally(runs, exact):
    results = [mevid.compute(one) for one in runs]
    value, error, reliable = (
        np.array([one[f"pooled_{name}"] for one in results])
        for name in ("log_evidence", "error", "reliable")
    )
    within = (np.abs(value - exact) < 3 * error)[reliable]
    errors = np.sqrt(np.mean(np.square([value - exact, error]), axis=1))
    return [*errors, f"{len(within)}/{len(value)}", f"{within.sum()}/{len(within)}"]


def exact_row(_, case):
    name, options = EXACT_CASES[case]
    runs = (mevid.from_nested(*exact_run(RADIAL[name], seed, **options)) for seed in EXACT_SEEDS)
    return [case, *_tally(runs, RADIAL[name].log_evidence)]


def dynesty_row(_, case):
    name, options = DYNESTY_CASES[case]
    results = (dynesty_run(CUBES[name], seed, **options) for seed in DYNESTY_SEEDS)
    runs = (mevid.from_nested(one.logl, births(one), samples=one.samples) for one in results)
    return [case, *_tally(runs, CUBES[name].log_evidence)]


TABLES = {
    "nested": (exact_row, EXACT_CASES, f"problem|{HEADINGS}"),
    "dynesty": (dynesty_row, DYNESTY_CASES, f"problem|{HEADINGS}"),
}
