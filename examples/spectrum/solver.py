"""A solver for ODAT-SE that fits Gaussian peaks to spectrum.txt.

Usage: python solver.py INPUT_TOML. Each peak has a height, a centre and a width.
"""

from pathlib import Path

import numpy as np
import odatse
from odatse.algorithm import choose_algorithm
from odatse.solver.function import Solver

WAVELENGTH, TRANSMITTANCE = np.loadtxt(Path(__file__).with_name("spectrum.txt"), unpack=True)


def sum_of_squares(parameters):
    height, centre, width = np.reshape(parameters, (-1, 3)).T
    model = np.exp(-0.5 * ((WAVELENGTH[:, None] - centre) / width) ** 2) @ height
    return float(np.square(model - TRANSMITTANCE).sum())


if __name__ == "__main__":
    info, run_mode = odatse.initialize()
    solver = Solver(info)
    solver.set_function(sum_of_squares)
    algorithm = choose_algorithm(info.algorithm["name"]).Algorithm
    algorithm(info, odatse.Runner(solver, info), run_mode=run_mode).main()
