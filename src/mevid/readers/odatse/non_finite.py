"""What it does to a run when its walkers stand where f is NaN or infinite.

ODAT-SE accepts every move to or from a NaN. It also starts walkers where f is infinite: wherever
the solver says so, and on the nodes of a mesh that `[runner.limitation]` forbids.
"""

import numpy as np

from mevid.estimators.ladder import smc_variance
from mevid.readers.odatse.ladders import Rebuilt
from mevid.readers.odatse.log_files import F
from mevid.readers.odatse.walk import Walk
from mevid.support.arrays import Array

# A convention: with a larger share of states at NaN, the walkers are no sample of the posterior.
_HARMLESS_SHARE = 1e-3


def with_failures(rebuilt: Rebuilt, walks: list[Walk]) -> Rebuilt:
    """Says how often the solver failed, and withholds the ladder's error if that spoilt it."""
    failed = sum(walk.failed_states for walk in walks)
    if not failed:
        return rebuilt
    total = sum(walk.logged_states for walk in walks)
    note = (
        f"The solver returned NaN, or failed under ignore_error, in {failed:,} of {total:,} logged "
        "states. ODAT-SE accepts such moves, which spoils its ladder. mevid counts those points as "
        "having no likelihood; if that is meant, have the solver return inf there."
    )
    rebuilt = rebuilt._replace(notes=[*rebuilt.notes, note])
    if failed <= _HARMLESS_SHARE * total and not any(walk.has_failed_weight for walk in walks):
        return rebuilt
    unknown = np.full(len(rebuilt.ladder.beta), np.nan)
    variances = {name: unknown for name in rebuilt.variables if name.startswith("variance_")}
    return rebuilt._replace(
        ladder=rebuilt.ladder._replace(fx_error=unknown), variables=rebuilt.variables | variances
    )


def failed_share(rows: Array, beta: Array) -> Array:
    """(beta): the share of the proposals made at each beta that failed, among those evaluated.

    It stands for the share of the posterior that is lost with them. `rows` are as `Walk.proposals`.
    """
    if not np.isnan(rows[:, 0]).any():
        return np.zeros(len(beta))
    rows = rows[~np.isinf(rows[:, 0])]
    level = np.searchsorted((beta[1:] + beta[:-1]) / 2, rows[:, -2])
    failed, count = (np.bincount(level, w, len(beta)) for w in (np.isnan(rows[:, 0]), None))
    return np.asarray(failed / np.maximum(count, 1))


def start_variables(walks: list[Walk], beta: float, only_finite: bool) -> dict[str, float]:
    """log(Z/V) at the first beta, from the starts. `only_finite` takes V without the others."""
    f = np.concatenate([walk.start[:, F] for walk in walks])
    f = f[np.isfinite(f)] if only_finite else f
    if len(f) < 2:
        return {}
    log_factors = np.where(np.isfinite(f), -beta * f, -np.inf if beta else 0)
    start = smc_variance.reweight(np.zeros(len(f)), log_factors)
    return {"start_log_z": float(start.log_z_increment), "start_error": float(start.variance**0.5)}
