"""The evidence of power posteriors against exact answers, from real Metropolis chains."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.power_problems import (
    HELD_OUT_PROBLEMS,
    PROBLEMS,
    one_after_another,
    schedule,
    side_by_side,
)
from mevid.estimators.power import one_sided
from mevid.evidence import computing
from mevid.evidence.options import Options
from mevid.readers.power import arrays
from mevid.support.threads import Workers

SEEDS = 30
HALVES = {"tuned": PROBLEMS, "held out": HELD_OUT_PROBLEMS}
# The sampler, the powers, the draws at each, and the moves between two draws.
DESIGNS = {
    "usual": (one_after_another, schedule(20), 1000, 3),
    "many powers": (one_after_another, schedule(100), 300, 2),
    "few powers": (one_after_another, schedule(4), 2000, 3),
    "even powers": (one_after_another, schedule(10, alpha=1), 1000, 3),
    "short steps": (one_after_another, schedule(30), 200, 1),
    "lagging": (one_after_another, schedule(50), 30, 1),
    "cold starts": (side_by_side, schedule(20), 1000, 3),
    "tempering": (partial(side_by_side, swaps=True), schedule(10, alpha=0.2), 1500, 2),
}
# The share of each step that users of the programs commonly discard: RevBayes's default.
USUAL_BURN_IN = 0.25
HEADINGS = (
    "true error|reported|stepping stones|with a quarter cut|path sampling|within 3|"
    "called reliable|reliable within 3"
)


def sampled(root, name, design):
    """The problem, its powers, and the log likelihoods on (seed, power, draw)."""
    problem, path = (PROBLEMS | HELD_OUT_PROBLEMS)[name](), Path(root, f"{name} {design}.npy")
    sampler, powers, draws, thin = DESIGNS[design]
    if not path.exists():
        np.save(path, sampler(problem, powers, SEEDS, draws, thin, np.random.default_rng(1)))
    return problem, powers, np.load(path)


def computed(powers, stones):
    runs = arrays.read(powers, stones).updated(run=["run"])
    return computing.compute(runs, Options(), Workers())[0]


def outcomes(root, name, design):
    """On (quantity, seed): four misses, the reported error, and the verdict."""
    problem, powers, samples = sampled(root, name, design)
    rows = []
    for stones in samples:
        runs, cut = computed(powers, stones), stones[::-1, int(USUAL_BURN_IN * stones.shape[1]) :]
        values = [
            runs["pooled_log_evidence"],
            runs["log_evidence_stepping_stones"][0],
            one_sided.stepping_stones(powers[::-1], cut),
            one_sided.path_sampling(powers[::-1], cut),
        ]
        misses = np.array(values) - problem.log_z
        rows.append([*misses, runs["pooled_error"], runs["pooled_reliable"]])
    return np.transpose(rows)


def _tally(results):
    """The cells of HEADINGS. Errors are root mean squares over seeds, and medians over problems."""
    results = np.array(results)
    own, *others, reported = np.median(np.sqrt(np.nanmean(results[:, :5] ** 2, axis=2)), axis=0)
    within, reliable = np.abs(results[:, 0]) < 3 * results[:, 4], results[:, 5] > 0
    counts = within[~np.isnan(results[:, 4])], reliable.ravel(), within[reliable]
    return [own, reported, *others, *(f"{one.sum()}/{len(one)}" for one in counts)]


def _gain(results):
    """Stepping stones' error over mevid's, with the better of their two burn-ins in each case.

    It is the geometric mean over problems.
    """
    errors = np.sqrt(np.square(np.array(results)[:, :3]).mean(axis=2))
    # Stepping stones give -inf if the data rule out all the prior's draws.
    gains = errors[:, 1:].min(axis=1) / errors[:, 0]
    return float(np.exp(np.log(gains[np.isfinite(gains)]).mean())) if min(gains) < np.inf else "-"


def design_row(root, case):
    half, design = case
    results = [outcomes(root, name, design) for name in HALVES[half]]
    return [half, design, _gain(results), *_tally(results)]


def problem_row(root, case):
    half, name, design = case
    results = [outcomes(root, name, design)]
    return [half, f"`{name}`", design, _gain(results), *_tally(results)]


TABLES = {
    "powers": (
        design_row,
        [(half, design) for half in HALVES for design in DESIGNS],
        f"half|design|gain|{HEADINGS}",
    ),
    "power_problems": (
        problem_row,
        [(half, name, design) for half in HALVES for name in HALVES[half] for design in DESIGNS],
        f"half|problem|design|gain|{HEADINGS}",
    ),
}
