"""Proposal recycling at its plainest: random blocks, double precision, no surfaces, no guards."""

import sys
import tomllib
from pathlib import Path

import numpy as np
from scipy.special import logsumexp

BLOCK = 1500


def log_z(folder, beta):
    """log(Z/V), for a PAMC run of one rank in a plain box."""
    param = tomllib.loads(Path(folder, "input.toml").read_text())["algorithm"]["param"]
    step, width = np.array(param["step_list"]), np.subtract(param["max_list"], param["min_list"])
    trial, result = (np.loadtxt(Path(folder, "output/0", f"{n}.txt")) for n in ("trial", "result"))
    walkers = np.count_nonzero(trial[:, 0] == 0)
    known = np.flatnonzero(trial[walkers:, 2] == result[:-walkers, 2])
    parents, points = result[known, 4:-2] / step, trial[known + walkers, 4:-2] / step
    density = np.empty(len(known))
    shuffled = np.random.default_rng(0).permutation(len(known))
    for block in np.array_split(shuffled, max(1, len(known) // BLOCK)):
        y, x = points[block], parents[block]
        exponent = y @ x.T - (y**2).sum(axis=1, keepdims=True) / 2 - (x**2).sum(axis=1) / 2
        density[block] = np.exp(exponent).mean(axis=1)
    weight = np.prod(np.sqrt(2 * np.pi) * step / width) / density / len(known)
    f = trial[known + walkers, 3]
    return np.array([logsumexp(-b * f[f < np.inf], b=weight[f < np.inf]) for b in beta])


if __name__ == "__main__":
    print(log_z(sys.argv[1], np.loadtxt(Path(sys.argv[1], "output/fx.txt"))[:, 0]))
