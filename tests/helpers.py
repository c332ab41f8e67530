"""What the tests share."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

import mevid

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
MESSY = DATA / "messy"
EXAMPLES = ROOT / "examples"
MEVID = [sys.executable, "-m", "mevid"]


def seeds(model):
    return sorted((EXAMPLES / model).glob("seed*/fx.txt"))


def cli(*arguments, status=0, **options):
    done = subprocess.run(
        [*MEVID, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, done.stderr
    return done


def cli_json(*arguments):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(cli(*arguments, "--json").stdout, parse_constant=refuse)


def write_fx(path, beta, log_z, fx_mean, fx_error=0.01, header=True):
    columns = np.broadcast_arrays(beta, fx_mean, fx_error, 100, log_z, 0.4)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, np.transpose(columns), fmt="%.17g", header="$5: log(Z/Z0)" * header)
    return path


def exact_fx(path, problem, beta, offset=0.0):
    """The fx.txt of a sampler without noise, with `offset` added past its first row."""
    log_z, step = problem.log_z(beta), 1e-6 * (beta + 1e-3)
    fx_mean = (log_z - problem.log_z(beta + step)) / step
    return write_fx(
        path, beta, log_z - log_z[0] + offset * (beta > beta[0]), fx_mean, fx_mean / 1e3
    )


def write_chain(path, columns, separator="\t", above=""):
    rows = zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)
    lines = [separator.join(map(str, row)) for row in (columns, *rows)]
    Path(path).write_text(above + "\n".join(lines) + "\n")
    return path


def gaussian_chain(seed=0, draws=2000, axes=2, offset=0.0):
    """Columns of a chain whose log evidence is `offset` - 5."""
    x = np.random.default_rng(seed).standard_normal((axes, draws))
    log_likelihood = offset - np.square(x).sum(axis=0) / 2 - axes * np.log(2 * np.pi) / 2
    names = {f"x{axis + 1}": column for axis, column in enumerate(x)}
    return names | {"log.prior": np.full(draws, -5.0), "log.likelihood": log_likelihood}


def autoregressive(rng, shape, correlation):
    """(chain, draw, ...): stationary chains of a standard Gaussian."""
    x = rng.standard_normal(shape)
    for step in range(1, shape[1]):
        x[:, step] = correlation * x[:, step - 1] + np.sqrt(1 - correlation**2) * x[:, step]
    return x


def integrated(dataset, function, evaluations=None, seed=0):
    """The computed Dataset of chains, after new evaluations of a vectorised function."""
    return mevid.integrate(dataset, function, evaluations, vectorized=True, seed=seed)


def warnings_of(dataset):
    return dataset.pooled_warnings.item()
