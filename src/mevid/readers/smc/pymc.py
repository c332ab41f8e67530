"""The estimates that PyMC's `sample_smc` leaves among ArviZ's sample_stats."""

import numpy as np

from mevid.model.kinds import TEMPERED
from mevid.model.runs import Runs
from mevid.model.stacking import stack
from mevid.readers.arviz_groups import Group
from mevid.readers.chains.variables import as_columns
from mevid.readers.smc.particles import particle_variables
from mevid.support.arrays import Array
from mevid.support.errors import MevidError

_ESTIMATE = "log_marginal_likelihood"
_NO_GENEALOGY = "PyMC records neither the weights nor the ancestors"
# Numerical: this bounds the cost, and is far more than the dimensions in which SMC works.
_MOST_PARTICLES = 500
# A convention: a direction counts if the standardised variables spread this far along it.
_LEAST_SPREAD = 0.03


def is_smc(statistics: Group) -> bool:
    return {_ESTIMATE, "beta"} <= set(statistics.names)


def read(path: str, posterior: Group, statistics: Group) -> Runs:
    """A run for each chain. PyMC gives log Z only at its last stage, so that is one step here."""
    variables = {name: posterior.values(name) for name in posterior.names}
    names, positions = as_columns(variables, next(iter(variables.values())).shape[:2])
    particles, dimension = positions.shape[1], _dimension(positions[0])
    # PyMC chooses each stage so that this share of the particles stays effective. That fixes the
    # variance of the weights, but for the last stage, whose variance is smaller.
    threshold = float(statistics.attrs.get("threshold", np.nan))
    runs, by_chain = [], (_by_chain(statistics, name) for name in ("beta", _ESTIMATE))
    for beta, log_z, last in zip(*by_chain, positions, strict=False):
        stages = np.count_nonzero(~np.isnan(beta))
        if not (0 < stages <= len(log_z) and np.isfinite(log_z[stages - 1])):
            raise MevidError(
                f"{path}: a chain of its SMC run has no {_ESTIMATE} at its last stage. Give all of "
                "sample_stats, as PyMC made it."
            )
        run = Runs.one(
            TEMPERED,
            source_format="pymc-smc",
            beta=[0, beta[stages - 1]],
            log_z=[0, log_z[stages - 1]],
            nreplica=[particles, particles],
            resampling_events=[0, stages],
            variance_incremental=[0, stages * (1 / threshold - 1) / particles],
            # Before each stage but the first, the moves fit a Gaussian to the particles.
            fitted_parameters=[(stages - 1) * dimension * (dimension + 3) / 2, 0],
            lee_whiteley_reason=_NO_GENEALOGY,
            fixed_lag_reason=_NO_GENEALOGY,
            **particle_variables(names, last, np.full(particles, 1 / particles)),
        )
        runs.append(run)
    return stack(runs)


def _dimension(particles: Array) -> int:
    """The number of directions in which they spread, to which derived variables add few."""
    points = np.asarray(particles[:_MOST_PARTICLES], float)
    points = points[:, np.isfinite(points).all(axis=0) & (np.ptp(points, axis=0) > 0)]
    standard = (points - points.mean(axis=0)) / points.std(axis=0) / np.sqrt(len(points))
    return int(np.count_nonzero(np.linalg.svd(standard, compute_uv=False) > _LEAST_SPREAD))


def _by_chain(statistics: Group, name: str) -> list[Array]:
    """If the chains differ in their numbers of stages, PyMC stores a list for each in one row."""
    values = statistics.values(name)
    rows = values.ravel() if np.ndim(values.flat[0]) else values
    return [np.array(row, float) for row in rows]
