"""Large inputs that look like real ones: full-precision floats, headers and several ranks."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from scipy.special import erf

FX_HEADER = """\
# $1: 1/T
# $2: mean of f(x)
# $3: standard error of f(x)
# $4: number of replicas
# $5: log(Z/Z0)
# $6: acceptance ratio
"""
STIFFNESS, FLOOR, HALF_WIDTH, STEP, AXES = 10.0, 0.5, 2.0, 0.2, 3
SETTINGS = (
    '[base]\noutput_dir = "output"\n[algorithm]\nname = "pamc"\n[algorithm.param]\n'
    f"min_list = {[-HALF_WIDTH] * AXES}\nmax_list = {[HALF_WIDTH] * AXES}\n"
    f"step_list = {[STEP] * AXES}\n"
)


def write_rows(file, columns, delimiter=" "):
    options = pa.csv.WriteOptions(include_header=False, delimiter=delimiter)
    pa.csv.write_csv(
        pa.table(list(columns), names=list(map(str, range(len(columns))))), file, options
    )


def exact_log_z(beta):
    """log(Z/V) of the bowl that `run_folder` samples."""
    root = np.sqrt(STIFFNESS * beta) * HALF_WIDTH
    return AXES * np.log(np.sqrt(np.pi) * erf(root) / (2 * root)) - beta * FLOOR


def fx_files(folder, count, rows=201):
    rng, beta = np.random.default_rng(0), np.geomspace(1e-3, 1e3, rows)
    paths = []
    for seed in range(count):
        error = AXES / 2 / (beta + 0.04) / 12 * rng.uniform(0.8, 1.2, rows)
        mean = FLOOR + AXES / 2 / (beta + 0.04) + error * rng.standard_normal(rows)
        log_z = np.append(0, -np.cumsum(np.diff(beta) * mean[:-1]))
        paths.append(Path(folder, f"seed{seed}", "fx.txt"))
        paths[-1].parent.mkdir(parents=True)
        with paths[-1].open("wb") as file:
            file.write(FX_HEADER.encode())
            write_rows(
                file, [beta, mean, error, np.full(rows, 100), log_z, rng.uniform(0.2, 0.8, rows)]
            )
    return paths


def chain(path, megabytes, parameters=10):
    rng = np.random.default_rng(0)
    names = [f"x{axis + 1}" for axis in range(parameters)] + ["log.prior", "log.likelihood"]
    with open(path, "wb") as file:
        file.write("\t".join(names).encode() + b"\n")
        while file.tell() < megabytes * 1e6:
            draws = rng.standard_normal(
                (parameters, min(50_000, int(megabytes * 4400), 10**6 // parameters))
            )
            squares = np.square(draws).sum(axis=0)
            prior = -squares / 8 - parameters * np.log(8 * np.pi) / 2
            write_rows(file, [*draws, prior, -37_000 - 3 * squares / 8], "\t")
    return path


def run_folder(folder, megabytes, seed=0, ranks=4, temperatures=41, steps=50):
    """Population annealing with numpy, logged as ODAT-SE does, which would itself take hours."""
    rng, betas = np.random.default_rng(seed), np.geomspace(1e-3, 300, temperatures)
    per_rank = max(2, round(megabytes * 1e6 / (2 * 112 * ranks * temperatures * steps)))
    count, output = per_rank * ranks, Path(folder, "output")

    def f(x):
        inside = (np.abs(x) < HALF_WIDTH).all(axis=0)
        return np.where(inside, FLOOR + STIFFNESS * np.square(x).sum(axis=0), np.inf)

    with ExitStack() as stack:
        files = {}
        for rank in range(ranks):
            (output / str(rank)).mkdir(parents=True)
            for name in ("trial", "result"):
                file = files[name, rank] = stack.enter_context(
                    (output / f"{rank}/{name}.txt").open("wb")
                )
                file.write(b"# step walker beta fx x1 x2 x3 weight ancestor\n")
        x, family = rng.uniform(-HALF_WIDTH, HALF_WIDTH, (AXES, count)), np.arange(count)
        step, log_z, fx_rows = 0, 0.0, []
        for beta, colder in zip(betas, [*betas[1:], betas[-1]], strict=True):
            logged = {"trial": [x] * (not step), "result": [x] * (not step)}
            accepted = []
            for _ in range(steps):
                proposal = x + STEP * rng.standard_normal(x.shape)
                accepted.append(np.log(rng.random(count)) < beta * (f(x) - f(proposal)))
                x = np.where(accepted[-1], proposal, x)
                logged["trial"].append(proposal)
                logged["result"].append(x)
            for (name, rank), file in files.items():
                own = slice(rank * per_rank, (rank + 1) * per_rank)
                points = np.concatenate([state[:, own] for state in logged[name]], axis=1)
                row = np.arange(points.shape[1])
                lead = [step + row // per_rank, row % per_rank, np.full(len(row), beta), f(points)]
                write_rows(file, [*lead, *points, np.ones(len(row)), family[own][row % per_rank]])
            step += len(logged["trial"])
            values = f(x)
            error = values.std(ddof=1) / np.sqrt(count)
            fx_rows.append([beta, values.mean(), error, count, log_z, np.mean(accepted)])
            weights = np.exp(-(colder - beta) * values)
            log_z += np.log(weights.mean())
            parents = rng.choice(count, count, p=weights / weights.sum())
            x, family = x[:, parents], family[parents]
    (output / "fx.txt").write_text(
        FX_HEADER + "".join(" ".join(map(str, row)) + "\n" for row in fx_rows)
    )
    Path(folder, "input.toml").write_text(SETTINGS)
    return Path(folder)


def nested_run(path, megabytes, parameters=10, generations=40):
    """PolyChord's dead points, with its widths of 24 characters, of an exact run on a Gaussian."""
    rng = np.random.default_rng(0)
    live = int(megabytes * 1e6 / (24 * (parameters + 2)) / generations)
    # Each live point and its replacements are a run of their own, which ends past one contour.
    depth = rng.exponential(size=(live, 3 * generations)).cumsum(axis=1)
    values = -200 * np.exp(-2 * depth / parameters)
    births = np.column_stack([np.full(live, -1e30), values[:, :-1]])
    is_born = births < -200 * np.exp(-2 * (generations - 1) / parameters)
    rows = np.column_stack([values[is_born], births[is_born]])
    rows = rows[rows[:, 0].argsort()]
    positions = rng.standard_normal((len(rows), parameters)) * np.sqrt(-rows[:, :1])
    np.savetxt(path, np.column_stack([positions, rows]), "%24.15E", delimiter="")
    return path
