"""The time to read each program's chains, beside that of the program's own loader.

Usage: python -m benchmarks.reader_speed [emcee] [arviz] [cmdstan] [cobaya] [getdist]
Each needs its program's Python package (cmdstanpy for CmdStan), and is skipped without it.
Both sides end with all the draws in memory. They are timed twice: as a new process, imports
included, and again within a process that has already read the files once.
"""

import contextlib
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.report import table

CHAINS, DRAWS, PARAMETERS, OBSERVATIONS, REPEATS = 4, 25_000, 20, 100, 5
NAMES = [f"p{index}" for index in range(PARAMETERS)]
HEADINGS = [
    "format",
    "MB",
    "against",
    "new process: its seconds",
    "mevid's",
    "again: its",
    "mevid's",
]
TIMER = """
import sys, time
start = time.perf_counter()
exec(sys.argv[1])
middle = time.perf_counter()
exec(sys.argv[1])
print(middle - start, time.perf_counter() - middle)
"""


def draws(*shape):
    """The points, the terms of the log likelihood, and the log prior. One point is positive."""
    points = np.random.default_rng(0).standard_normal((*shape, PARAMETERS))
    squares = np.square(points).sum(axis=-1, keepdims=True)
    terms = -squares * np.linspace(0, 1, OBSERVATIONS) / OBSERVATIONS
    points[..., 0] = np.exp(points[..., 0])
    return points, terms, -squares[..., 0] / 100


def emcee():
    import emcee
    import h5py

    points, terms, _ = draws(DRAWS, 2 * PARAMETERS)
    backend = emcee.backends.HDFBackend("chain.h5")
    backend.reset(2 * PARAMETERS, PARAMETERS)
    backend.grow(DRAWS, None)
    with h5py.File("chain.h5", "a") as file:
        file["mcmc/chain"][:], file["mcmc/log_prob"][:] = points, terms.sum(axis=-1)
        file["mcmc"].attrs["iteration"] = DRAWS
    loader = "b = emcee.backends.HDFBackend('chain.h5', read_only=True)"
    return ["chain.h5"], "HDFBackend", f"import emcee; {loader}; b.get_chain(); b.get_log_prob()"


def arviz():
    import xarray as xr

    points, terms, prior = draws(CHAINS, DRAWS)
    dims, lp = ("chain", "draw"), terms.sum(axis=-1) + prior + np.log(points[..., 0])
    groups = {
        "posterior": {"p": ((*dims, "p_dim"), points)},
        "log_likelihood": {"y": ((*dims, "y_dim"), terms)},
        "log_prior": {"p": (dims, prior)},
        "sample_stats": {"lp": (dims, lp)},
    }
    # ArviZ compresses its files by default.
    for name, variables in groups.items():
        xr.Dataset(variables, attrs={"inference_library": "pymc"}).to_netcdf(
            "data.nc",
            "w" if name == "posterior" else "a",
            group=name,
            encoding={variable: {"zlib": True} for variable in variables},
        )
    loader = "import arviz; d = arviz.from_netcdf('data.nc')"
    return ["data.nc"], "from_netcdf", f"{loader}; [d[name].load() for name in {list(groups)}]"


def cmdstan():
    """The settings are those of a real file, with its sizes changed."""
    real = Path(__file__).parent.parent / "tests/data/samplers/stan_two_parts_1.csv"
    settings, _, rest = real.read_text().partition("lp__")
    settings = settings.replace("num_samples = 400", f"num_samples = {DRAWS}")
    own = ("lp__" + rest).split(",")[:7]
    names = [*own, *NAMES, "lprior", *(f"log_lik.{n + 1}" for n in range(OBSERVATIONS))]
    metric = "# Adaptation terminated\n# Step size = 1\n# Diagonal elements of inverse mass matrix:"
    header = f"{settings}{','.join(names)}\n{metric}\n# {', '.join(['0.99'] * PARAMETERS)}"
    footer = rest[rest.rindex("# \n#  Elapsed") :].rstrip("\n")
    paths = [f"draws_{chain}.csv" for chain in range(CHAINS)]
    for path, points, terms, prior in zip(paths, *draws(CHAINS, DRAWS), strict=True):
        lp = terms.sum(axis=-1) + prior + np.log(points[:, 0])
        rows = np.column_stack([lp, np.ones((DRAWS, 6)), points, prior, terms])
        np.savetxt(path, rows, "%.8g", ",", header=header, footer=footer, comments="")
    # These are the steps by which a fit loads its draws, without its checks of the run.
    parse = "s.csv_bytes_list_to_numpy(s.parse_comments_header_and_draws(path)[2])"
    loader = f"from cmdstanpy.utils import stancsv as s; [{parse} for path in {paths}]"
    return paths, "cmdstanpy", loader


def cobaya():
    import cobaya

    settings = {
        "likelihood": {"one": None},
        "params": {name: {"prior": {"min": -99, "max": 99}} for name in NAMES},
        "sampler": {"mcmc": {"max_samples": 1}},
        "output": "run",
        "debug": 50,
    }
    cobaya.run(settings)
    header = Path("run.1.txt").read_text().partition("\n")[0]
    paths = [f"run.{chain + 1}.txt" for chain in range(CHAINS)]
    for path, points, terms, prior in zip(paths, *draws(CHAINS, DRAWS), strict=True):
        chi2 = -2 * terms.sum(axis=-1)
        rows = np.column_stack(
            [np.ones(DRAWS), chi2 / 2 - prior, points, -prior, -prior, chi2, chi2]
        )
        np.savetxt(path, rows, "%15.8g", header=header, comments="")
    return paths, "load_samples", "import cobaya; cobaya.load_samples('run')"


def getdist():
    Path("run.paramnames").write_text("\n".join(NAMES))
    paths = [f"run_{chain + 1}.txt" for chain in range(CHAINS)]
    for path, points, terms, _ in zip(paths, *draws(CHAINS, DRAWS), strict=True):
        np.savetxt(path, np.column_stack([np.ones(DRAWS), -terms.sum(axis=-1), points]), "%16.7E")
    return paths, "loadMCSamples", "import getdist; getdist.loadMCSamples('./run', no_cache=True)"


FORMATS = {maker.__name__: maker for maker in (emcee, arviz, cmdstan, cobaya, getdist)}


def seconds(code):
    output = subprocess.check_output([sys.executable, "-c", TIMER, code], stderr=subprocess.DEVNULL)
    return [float(word) for word in output.splitlines()[-1].split()]


def row(name):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        paths, loader, theirs = FORMATS[name]()
        ours = f"import mevid; mevid.ingest({paths})"
        # The two take turns, so that a busy machine slows both.
        rounds = [seconds(theirs) + seconds(ours) for _ in range(REPEATS)]
        size = sum(map(os.path.getsize, paths)) / 1e6
    new, again, our_new, our_again = map(statistics.median, zip(*rounds, strict=True))
    return [name, size, loader, new, our_new, again, our_again]


if __name__ == "__main__":
    packages = {
        name: "cmdstanpy" if name == "cmdstan" else name for name in sys.argv[1:] or FORMATS
    }
    present = [name for name, package in packages.items() if importlib.util.find_spec(package)]
    table("Reading chains", HEADINGS, map(row, present))
