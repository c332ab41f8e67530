"""Errors against exact answers, on real ODAT-SE and sequince runs and on chains.

Usage: python -m benchmarks.accuracy [TABLE ...] [--keep FOLDER]
"""

import argparse
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from threadpoolctl import threadpool_limits

import mevid
from benchmarks import (
    baseline,
    chain_accuracy,
    fit_accuracy,
    integration,
    nested_accuracy,
    odatse_problems,
    parameter_accuracy,
    power_accuracy,
    smc_problem,
)
from benchmarks.fit_problems import FITS
from benchmarks.odatse_problems import PROBLEMS
from benchmarks.report import table
from benchmarks.stress_problems import STRESS_PROBLEMS

SEEDS, CALIBRATION_SEEDS, STRESS_SEEDS = range(1, 21), range(1, 31), range(1, 11)
SMC_CASES = {
    "adaptive, 2 axes": {},
    "adaptive, 8 axes": {"axes": 8},
    "fixed ladder": {"adaptive": False, "num_steps": 12},
    "systematic": {"resampling": "systematic"},
    "skipped resampling": {"weighting_criterion": "cess", "target_ess_ratio": 0.85},
}


def rms(values):
    known = np.array(values, float)[np.isfinite(values)]
    return np.sqrt(np.mean(known**2)) if len(known) else np.nan


def within_three(misses, errors):
    misses, errors = np.ravel(misses), np.ravel(errors)
    known = np.isfinite(misses + errors)
    return f"{np.mean(np.abs(misses[known]) < 3 * errors[known]):.0%}"


def from_variances(variances):
    """The root of the mean, which allows for the negative ones."""
    return "-" if np.isnan(variances).all() else np.sqrt(max(np.nanmean(variances), 0))


def odatse_run(root, name, seed):
    folder = Path(root, name, f"s{seed}")
    if not (folder / "output/fx.txt").exists():
        odatse_problems.run((PROBLEMS | STRESS_PROBLEMS)[name], seed, folder)
    return folder


def exact_peak(problem, beta):
    """The nearest ladder point, and the evidence at the peak itself."""
    step = int(problem.log_evidence(beta).argmax())
    bounds = beta[step - 1], beta[min(step + 1, len(beta) - 1)]
    return step, -minimize_scalar(lambda b: -problem.log_evidence(b)[0], bounds=bounds).fun


def recycling_row(root, name):
    problem, folders = PROBLEMS[name], [odatse_run(root, name, seed) for seed in SEEDS]
    runs = mevid.compute(mevid.ingest(folders, jobs=1), problem.ndata)
    beta = runs.beta.values
    step, peak = exact_peak(problem, beta)
    documented = rms(runs.log_evidence.max("tstep") - peak)
    plain = rms(
        [baseline.log_z(f, beta[[step]])[0] - problem.log_z(beta[step])[0] for f in folders]
    )
    misses, errors = runs.peak_log_evidence.values - peak, runs.log_evidence_refined_error
    along = runs.log_evidence_refined - problem.log_evidence(beta)
    return [
        f"`{name}`",
        documented,
        plain,
        rms(misses),
        documented / rms(misses),
        rms(runs.peak_error),
        within_three(misses, runs.peak_error),
        within_three(along, errors),
        f"{float(errors[:, beta > 0].notnull().mean()):.0%}",
        f"{float(runs.reliable.mean()):.0%}",
    ]


def ladder_row(root, name):
    """The ladder's own errors, from fx.txt alone and from the logs without their proposals."""
    problem, folders = PROBLEMS[name], [odatse_run(root, name, seed) for seed in CALIBRATION_SEEDS]
    runs = mevid.ingest(folders, jobs=1)
    step, _ = exact_peak(problem, runs.beta.values)
    logs = mevid.compute(runs.drop_vars("recycled_log_z"), problem.ndata).isel(tstep=step)
    alone = mevid.compute(mevid.ingest([f / "output/fx.txt" for f in folders]), problem.ndata)
    misses = logs.log_evidence_refined - problem.log_evidence(logs.beta.values)[0]
    return [
        f"`{name}`",
        rms(misses),
        from_variances(logs.variance_incremental.values),
        from_variances(logs.variance_lee_whiteley.values),
        rms(alone.log_evidence_refined_error[:, step]),
        rms(logs.log_evidence_refined_error),
        within_three(misses, logs.log_evidence_refined_error),
        f"{float(alone.reliable.mean()):.0%}",
    ]


def stress_row(root, name):
    """Each run on its own, at the peak. The true error counts unreliable runs too."""
    problem = STRESS_PROBLEMS[name]
    folders = [odatse_run(root, name, seed) for seed in STRESS_SEEDS]
    runs = mevid.compute(mevid.ingest(folders, jobs=1), problem.ndata)
    _, peak = exact_peak(problem, runs.beta.values)
    misses, errors = runs.peak_log_evidence.values - peak, runs.peak_error.values
    reliable = runs.reliable.values.astype(bool)
    return [
        f"`{name}`",
        rms(misses),
        rms(errors) if np.isfinite(errors).any() else "-",
        f"{np.isfinite(errors).mean():.0%}",
        f"{reliable.mean():.0%}",
        within_three(misses[reliable], errors[reliable]) if reliable.any() else "-",
    ]


def smc_row(root, name):
    options, paths = SMC_CASES[name], [Path(root, f"{name}{seed}.h5") for seed in range(60)]
    for seed, path in enumerate(paths):
        if not path.exists():
            smc_problem.run(seed, 200, **options).save_to_file(path)
    runs = mevid.compute(mevid.ingest(paths))
    last = runs.isel(tstep=runs.beta.count("tstep") - 1 if "run" in runs.beta.dims else -1)
    misses = last.log_z - smc_problem.exact(options.get("axes", 2))
    by_lag = mevid.log_evidence_variance(runs, "fixed-lag-lee-whiteley", 2)
    variances = last.variance_incremental, last.variance_lee_whiteley, by_lag
    error = last.log_evidence_refined_error
    return [
        name,
        rms(misses),
        *(from_variances(v.values) for v in variances),
        rms(error),
        within_three(misses, error),
    ]


TABLES = {
    "fits": (fit_accuracy.outcomes_of, FITS, f"half|problem|{fit_accuracy.TALLY_HEADINGS}"),
    "seeds": (
        fit_accuracy.many_seeds_row,
        fit_accuracy.MANY_SEEDS,
        "problem|with no option|reliable|with `--exchangeable`|reliable",
    ),
    "advice": (
        fit_accuracy.advice_row,
        fit_accuracy.ADVICE_FITS,
        "problem|one fx.txt|its folder|16 folders|with 4 times the steps",
    ),
    "objective": (
        fit_accuracy.objective_row,
        fit_accuracy.OBJECTIVE_FITS,
        "problem|true error|reported error|largest error of the noise",
    ),
    **integration.TABLES,
    **parameter_accuracy.TABLES,
    "recycling": (
        recycling_row,
        PROBLEMS,
        "problem|fx.txt|plain recycling|mevid|gain over fx.txt|"
        "reported error|within 3: peak|within 3: ladder|ladder with an error|called reliable",
    ),
    "ladder": (
        ladder_row,
        ["banana", "ramp", "poly3", "poly4", "poly6", "line"],
        "problem|true error|incremental|Lee-Whiteley|mevid, fx.txt|mevid, logs|within 3|"
        "fx.txt called reliable",
    ),
    "stress": (
        stress_row,
        STRESS_PROBLEMS,
        "problem|true error|reported error|with an error|called reliable|reliable within 3",
    ),
    "smc": (smc_row, SMC_CASES, "case|true error|incremental|Lee-Whiteley|lag 2|mevid|within 3"),
    **chain_accuracy.TABLES,
    **power_accuracy.TABLES,
    **nested_accuracy.TABLES,
}


def quiet_worker():
    threadpool_limits(1)
    warnings.simplefilter("ignore")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--keep", help="a folder in which to keep the samplers' runs (20 GB)")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(initializer=quiet_worker) as pool,
    ):
        for name in arguments.tables:
            row, cases, headings = TABLES[name]
            rows = pool.map(partial(row, arguments.keep or scratch), cases)
            if name == "fits":
                rows = fit_accuracy.verdict_rows(dict(zip(cases, rows, strict=True)))
            table(name, headings.split("|"), rows)


if __name__ == "__main__":
    main()
