"""The error of `mevid.integrate` after two ODAT-SE runs, with no symmetry declared."""

import math
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

import mevid
from benchmarks import fit_accuracy, large_fits
from benchmarks.fit_problems import FITS
from benchmarks.odatse_problems import PROBLEMS, run
from benchmarks.stress_problems import STRESS_PROBLEMS

SEEDS, FEWER_SEEDS = range(8), range(4)
USUAL_BUDGET, LARGE_BUDGET = 30_000, 100_000
SMALL_BUDGETS = (300, 1_000, 3_000, 10_000)
# Himmelblau's function falls to 0, so its evidence has no peak.
EXACT = {name: one for name, one in (PROBLEMS | STRESS_PROBLEMS).items() if name != "himmelblau"}
LARGE_CASES = [(name, n) for name in large_fits.LARGE_FITS for n in (30_000, 100_000, 300_000)]


class Outcome(NamedTuple):
    miss: float
    error: float
    reliable: bool
    evaluations: int
    batches: int
    seconds: float
    """The processor time of mevid itself."""


def outcome(runs, f_of_rows, truth, budget, seed):
    in_f = []

    def timed(points):
        start = time.process_time()
        f = f_of_rows(points)
        in_f.append(time.process_time() - start)
        return f

    start = time.process_time()
    result = mevid.integrate(runs, timed, budget, vectorized=True, seed=seed)
    return Outcome(
        result.pooled_log_evidence.item() - truth,
        result.pooled_error.item(),
        result.pooled_reliable.item(),
        result.integration_evaluations.item(),
        result.integration_batches.item(),
        time.process_time() - start - sum(in_f),
    )


@cache
def two_runs(root, name, seed):
    """Each seed has another pair of the fit's default runs."""
    runs = fit_accuracy.ingested(root, name, "default", True)
    pair = np.array([0, 1]) + seed * (runs.sizes["run"] // len(SEEDS))
    return mevid.compute(runs.isel(run=pair % runs.sizes["run"]), FITS[name].ndata, jobs=1)


def fit_outcomes(root, name, budget, seeds=SEEDS):
    fit = FITS[name]
    return [
        outcome(two_runs(root, name, seed), fit.f_of_rows, fit.log_evidence, budget, seed)
        for seed in seeds
    ]


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def summary(outcomes, slack):
    """`slack` is the error of the reference."""
    miss, error, reliable, *_ = map(np.array, zip(*outcomes, strict=True))
    within = reliable & (np.abs(miss) < 3 * np.hypot(error, slack))
    return [rms(miss), rms(error), f"{reliable.sum()} of {len(miss)}", str(within.sum())]


SUMMARY_HEADINGS = "true error|reported|reliable|of those, within 3"


def _slack(name):
    return fit_accuracy.REFERENCE_ERROR.get(name, fit_accuracy.USUAL_REFERENCE_ERROR)


def fit_row(root, name):
    outcomes = fit_outcomes(root, name, LARGE_BUDGET if name == "peaks4" else USUAL_BUDGET)
    alone = [two_runs(root, name, seed).pooled_log_evidence.item() for seed in SEEDS]
    return [
        f"`{name}` ({len(FITS[name].lower)})",
        rms(np.array(alone) - FITS[name].log_evidence),
        *summary(outcomes, _slack(name)),
        str(max(one.batches for one in outcomes)),
        max(one.seconds for one in outcomes),
    ]


def budget_row(root, budget):
    """All the fits together. Each miss is in errors that include the reference's own."""
    outcomes = [
        one._replace(error=math.hypot(one.error, _slack(name)))
        for name in FITS
        for one in fit_outcomes(root, name, budget, FEWER_SEEDS)
    ]
    return [
        f"{budget:,}" if budget else "the default",
        f"{np.median([one.evaluations for one in outcomes]):,.0f}",
        np.median([abs(one.miss) for one in outcomes]),
        *summary(outcomes, 0)[2:],
    ]


def nautilus_row(_, name):
    """nautilus is told the peak's beta and the order of the groups, which mevid has to find."""
    import nautilus

    fit = FITS[name]
    lower, width = np.array(fit.lower), np.subtract(fit.upper, fit.lower)
    groups = np.array([[int(label[1:]) - 1 for label in group] for group in fit.exchangeable])

    def prior(cube):
        cube = cube.copy()
        if len(groups):
            # The order statistics of uniform numbers, each from those above it.
            keys = groups[:, 1]
            roots = cube[:, keys] ** (1 / np.arange(1, len(keys) + 1))
            cube[:, keys] = np.cumprod(roots[:, ::-1], axis=1)[:, ::-1]
        return lower + width * cube

    def log_likelihood(points):
        return fit.ndata / 2 * math.log(fit.beta / math.pi) - fit.beta * fit.f_of_rows(points)

    start = time.process_time()
    sampler = nautilus.Sampler(prior, log_likelihood, len(lower), 300, vectorized=True, seed=0)
    sampler.run(n_eff=math.inf, n_like_max=USUAL_BUDGET, discard_exploration=True)
    seconds = time.process_time() - start
    if not sampler.explored:
        return [f"`{name}`", "unfinished", "-", seconds]
    return [f"`{name}`", sampler.log_z - fit.log_evidence, sampler.n_eff**-0.5, seconds]


def _runs_of(root, name, problem):
    folders = [Path(root, name, f"s{seed}") for seed in (1, 2)]
    for seed, folder in enumerate(folders, 1):
        if not (folder / "output/fx.txt").exists():
            run(problem, seed, folder)
    return mevid.compute(mevid.ingest(folders, jobs=1), problem.ndata, jobs=1)


def exact_row(root, name):
    problem = EXACT[name]
    betas = np.geomspace(1e-3, 1e4, 200)
    best = problem.log_evidence(betas).argmax()
    bounds = betas[best - 1], betas[best + 1]
    truth = -minimize_scalar(lambda beta: -problem.log_evidence(beta)[0], bounds=bounds).fun
    runs = _runs_of(root, name, problem)
    outcomes = [outcome(runs, problem.f_of_rows, truth, USUAL_BUDGET, s) for s in FEWER_SEEDS]
    return [f"`{name}` ({problem.axes})", *summary(outcomes, 1e-4)]


def large_row(root, case):
    name, budget = case
    fit = large_fits.LARGE_FITS[name]
    runs, truth = _runs_of(root, name, fit), large_fits.reference(name)
    outcomes = [outcome(runs, fit.f_of_rows, truth, budget, seed) for seed in range(2)]
    return [
        f"`{name}` ({len(fit.lower)})",
        f"{budget:,}",
        *summary(outcomes, fit_accuracy.USUAL_REFERENCE_ERROR),
        max(one.seconds for one in outcomes),
    ]


TABLES = {
    "integrate": (
        fit_row,
        FITS,
        f"fit|error of the two runs|{SUMMARY_HEADINGS}|most batches|most seconds",
    ),
    "integrate_exact": (exact_row, EXACT, f"problem|{SUMMARY_HEADINGS}"),
    "integrate_budgets": (
        budget_row,
        [*SMALL_BUDGETS, None],
        "budget|median spent|median error|reliable|of those, within 3",
    ),
    "integrate_large": (large_row, LARGE_CASES, f"fit|budget|{SUMMARY_HEADINGS}|seconds"),
    "nautilus": (nautilus_row, [n for n in FITS if n != "peaks4"], "fit|off by|reported|seconds"),
}
