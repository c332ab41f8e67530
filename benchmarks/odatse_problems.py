"""Objectives whose partition function is known, and a driver for the real ODAT-SE.

Each is a constant plus terms in one or two parameters, so quadrature gives Z to about 1e-5.
"""

import contextlib
import io
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from unittest import mock

import numpy as np
from scipy.special import logsumexp


@dataclass(frozen=True)
class Problem:
    floor: float
    terms: list[Callable]
    box: tuple[float, float]
    ndata: int
    step: float
    pamc: dict = field(default_factory=dict)

    @cached_property
    def widths(self):
        return [term.__code__.co_argcount for term in self.terms]

    @property
    def axes(self):
        return sum(self.widths)

    @property
    def param(self):
        """ODAT-SE's [algorithm.param] table."""
        lower, upper, step = ([float(v)] * self.axes for v in (*self.box, self.step))
        return {"min_list": lower, "max_list": upper, "step_list": step}

    def f(self, x):
        values = iter(x.tolist())
        pairs = zip(self.terms, self.widths, strict=True)
        return self.floor + float(sum(t(*[next(values) for _ in range(n)]) for t, n in pairs))

    def f_of_rows(self, points):
        columns = np.split(points.T, np.cumsum(self.widths)[:-1])
        return self.floor + sum(term(*some) for term, some in zip(self.terms, columns, strict=True))

    @cached_property
    def _histograms(self):
        """Each term's values on a midpoint grid, merged where they agree to 1 part in 2,000."""
        lower, upper = self.box
        histograms = []
        for term, width in zip(self.terms, self.widths, strict=True):
            count = 400_000 if width == 1 else 3000
            grid = lower + (upper - lower) * (np.arange(count) + 0.5) / count
            values = term(*np.meshgrid(*[grid] * width, sparse=True)).ravel()
            bins = (2000 * np.log1p(1e5 * (values - values.min()))).astype(int)
            counts, sums = np.bincount(bins), np.bincount(bins, values)
            histograms.append(
                (sums[counts > 0] / counts[counts > 0], counts[counts > 0] / len(values))
            )
        return histograms

    def log_z(self, beta):
        """log(Z/V)"""
        beta = np.atleast_1d(beta).astype(float)
        terms = [logsumexp(-beta[:, None] * f, b=share, axis=1) for f, share in self._histograms]
        return sum(terms) - beta * self.floor

    def log_evidence(self, beta):
        with np.errstate(divide="ignore"):
            return self.log_z(beta) + self.ndata / 2 * np.log(np.asarray(beta) / np.pi)


def well(stiffness, centre=0.0):
    return lambda x: stiffness * (x - centre) ** 2


def tilted_well(stiffness, correlation):
    return lambda x, y: stiffness * (x * x - 2 * correlation * x * y + y * y)


def skewed_well(scale, centre):
    return lambda x: np.exp((x - centre) / scale) - (x - centre) / scale - 1


def heavy_well(scale, centre):
    return lambda x: 0.3 * np.log1p(((x - centre) / scale) ** 2) + 0.5 * (x - centre) ** 2


def three_wells(x, y):
    deep = 30 * ((x - 1) ** 2 + (y - 1) ** 2)
    broad = 0.04 + 8 * (x + 1) ** 2 + 14 * (y - 0.5) ** 2
    shallow = 0.09 + 5 * (x - 0.3) ** 2 + 9 * (y + 1.2) ** 2
    return np.minimum(np.minimum(deep, broad), shallow)


def ladder(bmin, bmax, count, steps, replicas, geometric=True):
    return {
        "bmin": bmin,
        "bmax": bmax,
        "Tnum": count,
        "Tlogspace": geometric,
        "numsteps_annealing": steps,
        "nreplica_per_proc": replicas,
    }


def polynomial_fit(terms):
    """Orthogonal polynomials fitted to 40 noisy points that three of them produced."""
    count = 40
    basis = np.linalg.qr(np.vander(np.linspace(-1, 1, count), 8, increasing=True))[0]
    basis *= np.sqrt(count)
    data = basis[:, :3] @ [0.8, -0.5, 0.3] + np.random.default_rng(7).normal(0, 0.1, count)
    best = np.linalg.lstsq(basis[:, :terms], data)
    wells = [well(count, centre) for centre in best[0].tolist()]
    return Problem(float(best[1][0]), wells, (-2, 2), count, 0.1, ladder(1e-4, 1e3, 51, 20, 100))


_HIMMELBLAU_LADDER = {"Tmin": 1.0, "Tmax": 100.0, "Tnum": 21, "Tlogspace": True}
_LONG = ladder(1e-3, 300, 41, 25, 100)

PROBLEMS = {
    "line": Problem(
        92.32 - 91.6**2 / 91, [well(91, 91.6 / 91)], (-20, 20), 6, 0.05,
        ladder(1e-5, 100, 100, 100, 10)),
    "himmelblau": Problem(
        0, [lambda x, y: (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2], (-6, 6), 2, 0.1,
        _HIMMELBLAU_LADDER | {"numsteps_annealing": 100, "nreplica_per_proc": 100}),
    "banana": Problem(
        0.6, [lambda x, y: (x - 1) ** 2 + 10 * (x**2 - y) ** 2], (-3, 3), 20, 0.25,
        ladder(1e-4, 100, 31, 30, 100)),
    "ramp": Problem(
        5, [well(4, 0.3), well(9, -0.2)], (-1.5, 1.5), 12, 0.4, ladder(0, 3, 31, 20, 100, False)),
    **{f"poly{terms}": polynomial_fit(terms) for terms in range(3, 7)},
    "correlated": Problem(
        0.5, [tilted_well(25, 0.95), tilted_well(10, -0.9)], (-2, 2), 40, 0.15, _LONG),
    "three_modes": Problem(0.7, [three_wells, well(6, 0.2)], (-2, 2), 30, 0.2, _LONG),
    "on_the_wall": Problem(
        0.4, [well(5, 2.1), well(12, -2.0), skewed_well(0.5, 0.3)], (-2, 2), 30, 0.15, _LONG),
    "skewed5": Problem(
        0.6,
        [skewed_well(0.35, 0.5), skewed_well(-0.4, -0.3), heavy_well(0.25, 0.1),
         heavy_well(0.3, -0.6), lambda x: 30 * x**4 + x**2],
        (-2, 2), 30, 0.2, _LONG),
}  # fmt: skip

BOWL = Problem(1, [well(1), well(1)], (-2, 2), 12, 0.5, ladder(0, 10, 11, 5, 40, False))
"""Small and quick, for tests."""


def run(
    problem, seed, folder, algorithm="pamc", table=None, param=None, limitation=None, solver=None
):
    """Run ODAT-SE, leaving input.toml beside output/ in `folder`, as a user would.

    `problem` gives the sum of squares `f` and the tables `param` and `pamc`. `solver` is the
    [solver] table. If it names odatse-STR, ODAT-SE sees the root of the sum, which is that
    solver's default, unless it also holds {"post.Rfactor_type": "A2"}.
    """
    import odatse
    from odatse.algorithm import choose_algorithm
    from odatse.solver.function import Solver

    solver = solver or {"name": "function"}
    is_root = solver["name"] == "sim-trhepd-rheed" and solver.get("post.Rfactor_type") != "A2"
    own = problem.pamc | {"separate_T": False} if algorithm == "pamc" else {}
    sections = {
        "base": {"dimension": len(problem.param["min_list"]), "output_dir": "output"},
        "solver": solver,
        "runner.limitation": limitation or {},
        "algorithm": {"name": algorithm, "seed": seed},
        "algorithm.param": problem.param | (param or {}),
        f"algorithm.{algorithm}": own | (table or {}),
    }
    lines = []
    for name, section in sections.items():
        pairs = [f"{k} = {json.dumps(v)}" for k, v in section.items() if v is not None]
        lines += [f"[{name}]", *pairs, ""] if pairs else []
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "input.toml").write_text("\n".join(lines))
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
        mock.patch("sys.argv", ["odatse", "input.toml"]),
    ):
        info, mode = odatse.initialize()
        objective = Solver(info)
        objective.set_function((lambda x: problem.f(x) ** 0.5) if is_root else problem.f)
        runner = odatse.Runner(objective, info)
        choose_algorithm(algorithm).Algorithm(info, runner, run_mode=mode).main()
    return folder
