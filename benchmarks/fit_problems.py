"""Nonlinear least-squares fits of the kind that ODAT-SE's users run, and settings to run them with.

A sampler often fails on these. Tune rules on CALIBRATION. docs/benchmarks.md says which limits
HELD_OUT has influenced.
The reference evidences can be recomputed with fit_reference.py.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from benchmarks.odatse_problems import ladder, run


@dataclass(frozen=True)
class Fit:
    model: Callable
    """model(x, *parameters). Columns of parameters give one curve in each row."""
    x: np.ndarray
    y: np.ndarray
    lower: list[float]
    upper: list[float]
    betas: tuple[float, float]
    """The ends of the ladder."""
    step: float
    """The Metropolis step, as a share of each range."""
    log_evidence: float
    """The maximum over beta of (n/2) log(beta/pi) + log mean exp(-beta f), over the ranges."""
    beta: float
    """Where that maximum is."""
    exchangeable: list[list[str]] = field(default_factory=list)
    """Groups of parameters that can swap places, by ODAT-SE's default labels."""

    @property
    def ndata(self):
        return len(self.y)

    @property
    def param(self):
        """ODAT-SE's [algorithm.param] table."""
        lower, upper = np.array([self.lower, self.upper], float)
        steps = self.step * (upper - lower)
        return {"min_list": lower.tolist(), "max_list": upper.tolist(), "step_list": steps.tolist()}

    @property
    def pamc(self):
        """ODAT-SE's [algorithm.pamc] table, for 102,000 evaluations."""
        return ladder(*map(float, self.betas), 51, 20, 100)

    def f(self, p):
        residuals = self.model(self.x, *np.asarray(p).tolist()) - self.y
        return float(residuals @ residuals)

    def f_of_rows(self, points):
        with np.errstate(all="ignore"):
            return np.square(self.model(self.x, *points.T[..., None]) - self.y).sum(axis=1)


def in_groups(parameters, size):
    return [parameters[i : i + size] for i in range(0, len(parameters), size)]


def consecutive(first, size, count):
    """The labels of `count` groups of `size` parameters, starting at x<first>."""
    return in_groups([f"x{first + i}" for i in range(size * count)], size) if count > 1 else []


def simulate(model, x, truth, noise, seed):
    return model, x, model(x, *truth) + np.random.default_rng(seed).normal(0, noise, len(x))


def nist(model):
    """The model with NIST's data set of the same name."""
    x, y = np.loadtxt(Path(__file__).parent / "nist" / f"{model.__name__}.txt").T.copy()
    return model, x, y


def gaussians(x, *peaks):
    return sum(
        height * np.exp(-0.5 * ((x - centre) / width) ** 2)
        for height, centre, width in in_groups(peaks, 3)
    )


def reflectivity(q, roughness, *layers):
    """log10 X-ray reflectivity of (thickness, density) layers on silicon, listed from the top."""
    densities = [0, *layers[1::2], 20.1]
    k = [np.sqrt(q**2 / 4 + (1e-9j - 4e-6 * np.pi * density)) for density in densities]

    def fresnel(i):
        return (k[i] - k[i + 1]) / (k[i] + k[i + 1]) * np.exp(-2 * roughness**2 * k[i] * k[i + 1])

    # Parratt's recursion climbs from the substrate to the surface.
    thicknesses = layers[::2]
    amplitude = fresnel(len(thicknesses))
    for i in reversed(range(len(thicknesses))):
        direct, echo = fresnel(i), amplitude * np.exp(2j * thicknesses[i] * k[i + 1])
        amplitude = (direct + echo) / (1 + direct * echo)
    return 2 * np.log10(np.abs(amplitude))


def gauss3(x, background, rate, *peaks):
    return background * np.exp(-rate * x) + sum(
        height * np.exp(-(((x - centre) / width) ** 2))
        for height, centre, width in in_groups(peaks, 3)
    )


def mgh17(x, offset, amplitude1, rate1, amplitude2, rate2):
    return offset + amplitude1 * np.exp(-rate1 * x) + amplitude2 * np.exp(-rate2 * x)


def eckerle4(x, area, width, centre):
    return gaussians(x, area / width, centre, width)


def lifetime(t, amplitude, tau):
    return amplitude * np.exp(-t / tau)


def order_parameter(temperature, amplitude, critical, exponent):
    return amplitude * np.maximum(1 - temperature / critical, 0) ** exponent


def fermi_edge(energy, height, edge, width, background):
    return background + height / (1 + np.exp((energy - edge) / width))


def doublet(x, offset, slope, *lines):
    """Lorentzian lines on a sloping background."""
    background = offset + slope * x
    return background + sum(
        height / (1 + ((x - centre) / width) ** 2) for height, centre, width in in_groups(lines, 3)
    )


def decays(t, amplitude1, amplitude2, tau1, tau2, background):
    return background + lifetime(t, amplitude1, tau1) + lifetime(t, amplitude2, tau2)


def precession(t, phase, *sites):
    """The asymmetry of muons that stop at sites with different fields."""
    return sum(
        amplitude * np.exp(-damping * t) * np.cos(2 * np.pi * frequency * t + phase)
        for amplitude, frequency, damping in in_groups(sites, 3)
    )


def exafs(k, phase, *shells):
    """k^2 chi(k) for shells of one element, with a scattering phase that is linear in k."""
    squared = k**2
    return (k / (1 + squared / 40)) * sum(
        count / radius**2 * np.exp(-2 * variance * squared) * np.sin((2 * radius - 0.6) * k + phase)
        for count, radius, variance in in_groups(shells, 3)
    )


def truncation_rod(index, scale, occupancy, *shifts):
    """|F| along a rod of a crystal whose top layers are shifted, the last being partly filled."""
    phase = 2j * np.pi * index
    layers = [np.exp(phase * (height + shift)) for height, shift in enumerate(shifts, 1)]
    bulk = 1 / (1 - np.exp(-phase))
    return scale * np.abs(bulk + sum(layers[:-1]) + occupancy * layers[-1])


def heat_capacity(temperature, amplitude, exponent, critical, correction, background):
    """A critical power law above the transition, with its first correction to scaling."""
    t = temperature / critical - 1
    return background + amplitude * t**-exponent * (1 + correction * np.sqrt(t))


_PEAKS = [0.587, 1.21, 0.102, 1.522, 1.455, 0.0825, 1.183, 1.703, 0.078]
_SPECTRUM = simulate(gaussians, np.linspace(0, 3, 100), _PEAKS, 0.1, 1)
_FILM = simulate(reflectivity, np.linspace(0.02, 0.3, 60), [3, 35, 12, 110, 32], 0.05, 2)


def _peaks(count, log_evidence, beta):
    lower, upper = [0, 0.8, 0.03] * count, [2, 2.2, 0.4] * count
    groups = consecutive(1, 3, count)
    return Fit(*_SPECTRUM, lower, upper, (1e-3, 200), 0.02, log_evidence, beta, groups)


def _layers(count, log_evidence, beta):
    lower, upper = [0] + [10, 5] * count, [8] + [200, 45] * count
    return Fit(*_FILM, lower, upper, (1e-3, 1e3), 0.01, log_evidence, beta)


CALIBRATION = {
    "peaks1": _peaks(1, 43.969, beta=24.3),
    "peaks2": _peaks(2, 56.108, beta=36.1),
    "peaks3": _peaks(3, 78.518, beta=66.4),
    # One peak more than the data hold. This reference is good only to 0.1, and fit_reference.py
    # falls 0.3 short of it.
    "peaks4": _peaks(4, 77.22, beta=66.0),
    # Many false minima. The layers have equal ranges, but cannot swap places.
    "layers1": _layers(1, -31.602, beta=3.85),
    "layers2": _layers(2, 68.786, beta=195),
    "gauss3": Fit(
        *nist(gauss3), [50, 0] + [0, 80, 5] * 2, [150, 0.03] + [150, 180, 50] * 2,
        betas=(1e-7, 0.3), step=0.01, log_evidence=-593.325, beta=0.0972,
        exchangeable=consecutive(3, 3, 2)),
    # A thin, curved valley.
    "mgh17": Fit(
        *nist(mgh17), [0] + [-3, 0] * 2, [1] + [3, 0.05] * 2,
        betas=(1e-3, 2e6), step=0.005, log_evidence=143.088, beta=2.56e5,
        exchangeable=consecutive(2, 2, 2)),
    "eckerle4": Fit(
        *nist(eckerle4), [0, 1, 400], [5, 20, 500],
        betas=(1e-2, 1e5), step=0.02, log_evidence=109.821, beta=1.09e4),
}  # fmt: skip

HELD_OUT = {
    "lifetime": Fit(
        *simulate(lifetime, np.linspace(0, 10, 40), [1.3, 2.2], 0.05, 11),
        [0, 0.2], [3, 8],
        betas=(1e-3, 1e3), step=0.03, log_evidence=62.682, beta=279),
    "order_parameter": Fit(
        *simulate(order_parameter, np.linspace(40, 75, 45), [2.1, 67.3, 0.33], 0.05, 12),
        [0.5, 55, 0.1], [4, 80, 0.8],
        betas=(1e-3, 1e3), step=0.02, log_evidence=66.902, beta=271),
    "fermi_edge": Fit(
        *simulate(fermi_edge, np.linspace(-0.2, 0.2, 80), [1, 0.012, 0.018, 0.15], 0.06, 13),
        [0, -0.1, 0.002, 0], [2, 0.1, 0.06, 0.5],
        betas=(1e-3, 600), step=0.02, log_evidence=100.277, beta=141),
    # Two lines that overlap.
    "doublet": Fit(
        *simulate(doublet, np.linspace(-4, 4, 120),
                  [0.3, -0.03, 1.6, -0.55, 0.45, 0.85, 0.75, 0.5], 0.08, 14),
        [0, -0.2] + [0, -3, 0.1] * 2, [1, 0.2] + [3, 3, 1.5] * 2,
        betas=(3e-4, 300), step=0.015, log_evidence=107.321, beta=80.2,
        exchangeable=consecutive(3, 3, 2)),
    # The groups are interleaved, and their parameters strongly correlated.
    "decays": Fit(
        *simulate(decays, np.linspace(0, 20, 80), [1.1, 0.7, 0.9, 4.5, 0.05], 0.015, 15),
        [0, 0, 0.1, 0.1, 0], [2, 2, 10, 10, 0.3],
        betas=(1e-3, 1e4), step=0.01, log_evidence=206.588, beta=2310,
        exchangeable=[["x1", "x3"], ["x2", "x4"]]),
    # The frequencies have many false minima.
    "precession": Fit(
        *simulate(precession, np.linspace(0, 6, 120),
                  [0.3, 0.14, 1.35, 0.25, 0.07, 2.9, 0.4], 0.02, 16),
        [-1.5] + [0, 0.2, 0] * 2, [1.5] + [0.3, 5, 2] * 2,
        betas=(3e-2, 5e3), step=0.02, log_evidence=275.403, beta=1250,
        exchangeable=consecutive(2, 3, 2)),
    # Ten parameters, six mirror modes, and false minima in the radii.
    "exafs": Fit(
        *simulate(exafs, np.linspace(3, 14, 110),
                  [0.4, 8, 2.48, 0.005, 6, 2.87, 0.007, 12, 4.05, 0.009], 0.15, 17),
        [-1] + [0, 2, 0.002] * 3, [2] + [16, 4.5, 0.015] * 3,
        betas=(1e-4, 80), step=0.01, log_evidence=8.465, beta=18.8,
        exchangeable=consecutive(2, 3, 3)),
    # The four shifts have equal ranges, but cannot swap places.
    "truncation_rod": Fit(
        *simulate(truncation_rod, (np.arange(4)[:, None] + np.linspace(0.1, 0.9, 17)).ravel(),
                  [1.2, 0.7, 0.015, -0.03, 0.06, -0.13], 0.12, 18),
        [0.5, 0] + [-0.25] * 4, [2, 1] + [0.25] * 4,
        betas=(3e-4, 150), step=0.02, log_evidence=24.369, beta=33.9),
    # A thin, curved valley.
    "heat_capacity": Fit(
        *simulate(heat_capacity, 10 + np.geomspace(0.03, 3, 60), [4, 0.2, 10, 0.3, 2], 0.02, 19),
        [0.5, 0.05, 9.9, -1, -5], [10, 0.4, 10.02, 1, 10],
        betas=(3e-6, 6e3), step=0.005, log_evidence=133.885, beta=1550),
}  # fmt: skip

FITS = CALIBRATION | HELD_OUT


@dataclass(frozen=True)
class Setting:
    seeds: int
    """How many runs to make, with seeds counted from 1."""
    table: dict = field(default_factory=dict)
    """Entries for the algorithm's table. Those for PAMC replace the fit's own."""
    step_factor: float = 1
    algorithm: str = "pamc"
    is_for_advice: bool = False
    """Whether it serves only to show what following mevid's advice gains."""


_SHORT = {"Tnum": 31, "numsteps_annealing": 10, "nreplica_per_proc": 50}
SETTINGS = {
    "default": Setting(8),
    "short": Setting(16, _SHORT),
    "short_x4": Setting(16, _SHORT | {"numsteps_annealing": 40}, is_for_advice=True),
    "fine": Setting(2, {"numsteps_annealing": 40}, step_factor=0.4),
    "wide": Setting(2, step_factor=2.5),
    "exchange": Setting(
        3,
        {"nreplica_per_proc": 32, "numsteps": 3000, "numsteps_exchange": 10},
        algorithm="exchange",
    ),
}


def run_fit(name, setting, seed, folder, solver=None):
    """Run ODAT-SE on FITS[name] with SETTINGS[setting]. See `run` for `folder` and `solver`."""
    fit, chosen = FITS[name], SETTINGS[setting]
    table = chosen.table
    if chosen.algorithm == "exchange":
        bmin, bmax = fit.betas
        table = {"Tmin": 1 / bmax, "Tmax": 1 / bmin, "Tlogspace": True} | table
    fit = replace(fit, step=chosen.step_factor * fit.step)
    return run(fit, seed, folder, chosen.algorithm, table, solver=solver)
