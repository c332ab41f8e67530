"""Speed and peak memory, as ratios to other tools taken side by side in one run.

Usage: python -m benchmarks.speed [small] [many] [logs] [mixture] [forms] [chains] [ragged]
       [folders] [kinds] [paper] [variants] [tenfold]
`tenfold` needs 15 GB of scratch space, and runs only when named.
"""

import contextlib
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import mevid
from benchmarks import forms, inputs, odatse_problems, power_inputs, smc_problem
from benchmarks.report import table
from benchmarks.variants import VARIANTS

BIN = Path(sys.executable).parent
MEVID, UPSTREAM = BIN / "mevid", BIN / "odatse_plt_model_evidence"
HEADINGS = ["work", "against", "its seconds", "mevid's seconds", "times as fast", "mevid's MB"]
CURVES = ["--kind", "curves", "-o", "curves.png"]
SMALL_RUNS = {
    "12 walkers": ("pamc", {"nreplica_per_proc": 12}),
    "40 walkers": ("pamc", {}),
    "8 replicas": (
        "exchange",
        {"Tmin": 0.1, "Tmax": 2, "nreplica_per_proc": 8, "numsteps": 300, "numsteps_exchange": 10},
    ),
}
# Started from a small process, since a child's peak memory begins at its parent's.
MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""


class Refused(list):
    """A command that must end with mevid's error."""


def measured(job):
    """Seconds and peak MB of a command, or just the seconds of a Python call."""
    if callable(job):
        start = time.perf_counter()
        job()
        return time.perf_counter() - start, np.nan
    # Both sides run from compiled bytecode, as an installed package does.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    output = subprocess.check_output([sys.executable, "-c", MEASURE, *map(str, job)], env=env)
    seconds, memory, status = map(float, output.split())
    if status != isinstance(job, Refused):
        raise RuntimeError(f"{job[0]} {job[1]} ended with status {status:.0f}")
    return seconds, memory


def against(name, reference, jobs, repeats=5):
    """A row for each job. All take turns with the reference, and the medians are compared."""
    everything = {name: reference, **jobs}
    rounds = [[measured(job) for job in everything.values()] for _ in range(repeats)]
    (theirs, _), *ours = (
        (statistics.median(seconds for seconds, _ in runs), max(memory for _, memory in runs))
        for runs in zip(*rounds, strict=True)
    )
    for work, (seconds, memory) in zip(jobs, ours, strict=True):
        yield [work, name, theirs, seconds, theirs / seconds, "-" if np.isnan(memory) else memory]


def loadtxt(paths, **options):
    code = f"import numpy, sys\nfor path in sys.argv[1:]: numpy.loadtxt(path, **{options})"
    return [sys.executable, "-c", code, *paths]


def ingest(*paths):
    return [MEVID, "ingest", "--force", *paths]


def fx_files(count):
    paths = inputs.fx_files(f"runs{count}", count)
    yield from against(
        "upstream",
        [UPSTREAM, "-n", 100, *paths],
        {
            f"`evidence`, {count:,} file{'s' * (count > 1)}": [
                MEVID,
                "evidence",
                "-n",
                100,
                *paths,
            ],
            "`evidence --no-plot`": [MEVID, "evidence", "--no-plot", "-n", 100, *paths],
            "`ingest`": ingest(*paths),
            "`compute`": [MEVID, "compute", "runs.nc", "-n", 100],
            **{
                f"`{name}`": [MEVID, name, "runs.nc"]
                for name in ("show", "export", "plot", "verify")
            },
            "`export` as CSV": [MEVID, "export", "runs.nc", "-o", "table.csv"],
        },
    )

    yield from in_python("Python `ingest` and `compute`", paths, paths)


def in_python(work, paths, upstream_paths, repeats=5):
    from odatse.scripts import plt_model_evidence as theirs

    def upstream():
        tables = [theirs.load_data(path) for path in upstream_paths]
        return [theirs.calc_log_pdb(*table, np.array([100]), np.ones(1), 1.0) for table in tables]

    ours = {work: lambda: mevid.compute(mevid.ingest(paths), 100)}
    yield from against("upstream's functions", upstream, ours, repeats)


def copy_in_one_of(choices, path):
    random.seed(str(path))
    return forms.rewrite_fx(path, random.choice(choices), "runs")


def copies(clean, choices):
    """The files, each in one of these forms. They replace earlier copies."""
    shutil.rmtree("runs", ignore_errors=True)
    with ProcessPoolExecutor() as pool:
        return list(pool.map(partial(copy_in_one_of, choices), clean, chunksize=500))


def mixture(count=10_000):
    clean = inputs.fx_files("clean", count)
    paths = copies(clean, list(forms.FX_FORMS))
    jobs = {
        "`evidence`, a mixture": [MEVID, "evidence", "-n", 100, *paths],
        "`ingest`, a mixture": ingest(*paths),
    }
    yield from against("upstream, clean", [UPSTREAM, "-n", 100, *clean], jobs, repeats=3)
    yield from in_python("Python, a mixture", paths, clean, repeats=3)


def each_form(count=10_000):
    """Upstream gets the clean files wherever it cannot read the form."""
    clean = inputs.fx_files("clean", count)
    for form in forms.FX_FORMS:
        paths = copies(clean, [form])
        is_read = form in forms.UPSTREAM_READS
        name, theirs = ("upstream", paths) if is_read else ("upstream, clean", clean)
        jobs = {f"`evidence`, {form}": [MEVID, "evidence", "-n", 100, *paths]}
        yield from against(name, [UPSTREAM, "-n", 100, *theirs], jobs, repeats=3)


def chains(megabytes=100):
    random.seed(0)
    clean = inputs.chain("clean.txt", megabytes)
    for form, (_, options) in forms.CHAIN_FORMS.items():
        path = forms.rewrite_chain(clean, form, "chain.txt")
        name, theirs = ("`loadtxt`, clean", clean) if options is None else ("`loadtxt`", path)
        reference = loadtxt([theirs], skiprows=1, **options or {})
        yield from against(name, reference, {f"`ingest`, {form}": ingest(path)}, repeats=3)


def ragged():
    header, *rows = Path(inputs.chain("long.txt", 70)).read_text().splitlines(keepends=True)
    paths = ["long.txt", *(f"short{index}.txt" for index in range(50))]
    for index, path in enumerate(paths[1:]):
        Path(path).write_text("".join([header, *rows[100 * index + 1 :][:100]]))
    jobs = {"`ingest` refusing 50 short chains beside a long one": Refused(ingest(*paths))}
    yield from against("`loadtxt`", loadtxt(paths, skiprows=1), jobs, repeats=3)


def small_run(name, algorithm, settings, seed):
    return odatse_problems.run(odatse_problems.BOWL, seed, f"{name}/{seed}", algorithm, settings)


def folders():
    """Real runs. With MEVID_BEFORE set to another release's command, that is timed as well."""
    for name, (algorithm, settings) in SMALL_RUNS.items():
        run = partial(small_run, name, algorithm, settings)
        with ProcessPoolExecutor() as pool:
            paths = list(pool.map(run, range(300), chunksize=25))
        logs = [path / f"output/0/{log}.txt" for path in paths for log in ("result", "trial")]
        jobs = {
            f"`ingest`, 300 folders of {name}": ingest(*paths),
            "the same in Python": partial(mevid.ingest, paths),
        }
        yield from against("`loadtxt`", loadtxt(logs), jobs, repeats=3)
        if before := os.environ.get("MEVID_BEFORE"):
            job = {"the same command": ingest(*paths)}
            yield from against("that release", [before, *ingest(*paths)[1:]], job, repeats=3)


def small():
    yield from fx_files(1)
    folder = odatse_problems.run(odatse_problems.PROBLEMS["poly6"], 1, "poly6")
    plain = [sys.executable, Path(__file__).with_name("baseline.py"), folder]
    yield from against("plain recycling", plain, {"`ingest`, `poly6` folder": ingest(folder)})
    smc_problem.run(1, 5000).save_to_file("result.h5")
    load = [sys.executable, "-c", "import sequince; sequince.SMCResult.load_from_file('result.h5')"]
    yield from against(
        "sequince loading it", load, {"`ingest`, sequince result": ingest("result.h5")}
    )


def logs():
    folder = inputs.run_folder("large", 1000)
    jobs = {
        "`ingest`, 1 GB folder": ingest(folder),
        "the same in Python": lambda: mevid.ingest(folder),
    }
    yield from against("`loadtxt`", loadtxt(folder.glob("output/*/*.txt")), jobs, repeats=3)
    chain = inputs.chain("chain.txt", 500)
    jobs = {
        "`ingest`, 500 MB chain": ingest(chain),
        "the same in Python": lambda: mevid.save(mevid.ingest(chain), "python.nc"),
        "`compute` on it": [MEVID, "compute", "runs.nc"],
    }
    yield from against("`loadtxt`", loadtxt([chain], skiprows=1), jobs, repeats=3)


def ingest_and_compute(name, path, **options):
    commands = ingest(path), [MEVID, "compute", "runs.nc"]
    both = " && ".join(shlex.join(map(str, command)) for command in commands)
    jobs = {
        f"`ingest` and `compute`, {name}": ["sh", "-c", both],
        "both in Python": lambda: mevid.compute(mevid.ingest(path)),
    }
    yield from against("`loadtxt`", loadtxt([path], **options), jobs, repeats=3)


def other_kinds(megabytes=100):
    path = inputs.nested_run("run_dead-birth.txt", megabytes)
    yield from ingest_and_compute("PolyChord", path)
    for program in power_inputs.LAYOUTS:
        path = power_inputs.write_log("powers.log", program, megabytes)
        yield from ingest_and_compute(program, path, skiprows=1)


def for_the_paper():
    """On one small folder and on 100, beside upstream's one job on the fx.txt of the same runs."""
    for count in (1, 100):
        shape = {"megabytes": 0.45, "ranks": 1, "temperatures": 11, "steps": 10}
        folders = [inputs.run_folder(f"runs{count}/{n}", seed=n, **shape) for n in range(count)]
        runs = mevid.compute(mevid.ingest(f"runs{count}"), 40)
        mevid.save(runs, "runs.nc", force=True)
        jobs = {
            f"`compute` with the fit, {count} folders": [MEVID, "compute", "runs.nc"],
            "`show --methods`": [MEVID, "show", "runs.nc", "--methods"],
            "`plot --kind corner`": [MEVID, "plot", "runs.nc", "--kind", "corner"],
            "`export` as LaTeX": [MEVID, "export", "runs.nc", "-o", "table.tex"],
            "`compare --kind curves`": [MEVID, "compare", "a=runs.nc", "b=runs.nc", *CURVES],
            "`to_arviz`": partial(mevid.to_arviz, runs),
        }
        upstream = [UPSTREAM, "-n", 40, *(folder / "output/fx.txt" for folder in folders)]
        yield from against("upstream", upstream, jobs, repeats=3)


def variants(repeats=2):
    """Each variant's seconds, and their ratio to those of the plain input of its group."""
    random.seed(0)
    for group, makers in VARIANTS.items():
        ndata, plain = ["-n", 100] * ("fx.txt" in group or group == "folder"), None
        for name, make in makers.items():
            with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
                jobs = (
                    ingest(*make()),
                    [MEVID, "compute", "runs.nc", *ndata],
                    [MEVID, "show", "runs.nc"],
                )
                seconds = np.min([[measured(job)[0] for job in jobs] for _ in range(repeats)], 0)
            plain = plain or seconds.sum()
            yield [group, name, *seconds, seconds.sum() / plain]


def tenfold():
    for megabytes in (10, 100, 1000, 10_000):
        seconds, memory = measured(ingest(inputs.run_folder(f"run{megabytes}", megabytes)))
        result = mevid.compute(mevid.load("runs.nc"), 40)
        beta = result.pooled_beta.item()
        miss = (
            result.pooled_log_evidence.item() - inputs.exact_log_z(beta) - 20 * np.log(beta / np.pi)
        )
        yield [f"{megabytes:,}", seconds, memory, result.pooled_error.item(), miss]


def main():
    warnings.simplefilter("ignore", mevid.MevidWarning)
    parts = {
        "small": (HEADINGS, small),
        "many": (HEADINGS, lambda: fx_files(10_000)),
        "logs": (HEADINGS, logs),
        "mixture": (HEADINGS, mixture),
        "forms": (HEADINGS, each_form),
        "chains": (HEADINGS, chains),
        "ragged": (HEADINGS, ragged),
        "folders": (HEADINGS, folders),
        "kinds": (HEADINGS, other_kinds),
        "paper": (HEADINGS, for_the_paper),
        "variants": (
            ["input", "variant", "`ingest`", "`compute`", "`show`", "times as long"],
            variants,
        ),
        "tenfold": (["MB of logs", "seconds", "peak MB", "reported error", "true error"], tenfold),
    }
    for name in sys.argv[1:] or [name for name in parts if name != "tenfold"]:
        headings, rows = parts[name]
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            table(name, headings, rows())


if __name__ == "__main__":
    main()
