"""Nine objectives that are hard for a random walk or a polynomial, with known partition functions.

Some constants of the error model were tuned on nine problems of this sort that were not kept. These
are others, and no constant was tuned on them.
"""

import numpy as np

from benchmarks.odatse_problems import Problem, ladder, well


def cusp(power, centre):
    return lambda x: np.abs(x - centre) ** power


def ring(x, y):
    return 20 * (np.hypot(x, y) - 1) ** 2


def thin_valley(x, y):
    return 0.5 * x**2 + 200 * (y + 1 - x**2) ** 2


def slope(gradient):
    """A straight line that is 0 at its lower end, on the boundary of the box."""
    return lambda x: gradient * x + 2 * abs(gradient)


def narrow_and_broad(x, y):
    """Two modes that hold similar mass near the evidence peak."""
    narrow = 400 * ((x - 1.2) ** 2 + (y - 1.2) ** 2)
    broad = 0.25 + 2 * ((x + 0.6) ** 2 + (y + 0.6) ** 2)
    return np.minimum(narrow, broad)


def plateau(x, y):
    """Flat over 99% of the box, so that nothing leads a walker to the well."""
    return np.minimum(20 * ((x - 0.7) ** 2 + (y + 0.4) ** 2), 1)


def rough_well(centre):
    return lambda x: (x - centre) ** 2 + 0.15 * (1 - np.cos(40 * (x - centre)))


def with_terms(*terms, step=0.15):
    """All nine share their least f, box, number of data points and ladder."""
    return Problem(0.6, list(terms), (-2, 2), 30, step, ladder(1e-3, 300, 41, 25, 100))


STRESS_PROBLEMS = {
    "cusp": with_terms(cusp(1, 0.3), cusp(0.5, -0.4)),
    "ring": with_terms(ring, well(6, 0.2)),
    "thin_valley": with_terms(thin_valley),
    "corner": with_terms(slope(1), slope(-2), slope(3), slope(-4)),
    "narrow_mode": with_terms(narrow_and_broad),
    "plateau": with_terms(plateau),
    "rough": with_terms(rough_well(0.3), rough_well(-0.5), rough_well(0.1)),
    "unequal_scales": with_terms(well(1e4, 0.3), well(50, -0.5), well(0.2, 0.1)),
    "tiny_step": with_terms(well(4, 0.3), well(9, -0.2), well(6, 0.5), step=0.005),
}
