"""What the particles of one run say of its error. Both kinds that have a ladder share this."""

import numpy as np

from mevid.estimators.ladder import ladder_error, smc_variance
from mevid.model.runs import Runs
from mevid.support.arrays import Array

# A convention: the summary shows the longest lag that still has this many effective families.
_FEWEST_FAMILIES_AT_A_LAG = 10
_DIAGNOSTICS = (
    "variance_incremental",
    "variance_lee_whiteley",
    "initial_family_ess",
    "acceptance",
    "effective_points",
)


def genealogy_variance(runs: Runs) -> Array:
    """Var(log Z) from the time-zero families and their weights, whenever resampling came."""
    relative = smc_variance.lee_whiteley(
        runs.optional("initial_family_ess"), runs["nreplica"], runs.optional("resampling_events")
    )
    return ladder_error.log_variance(relative)


def is_not_multinomial(runs: Runs) -> Array:
    """Whether a run has a Lee-Whiteley variance that its resampling does not justify."""
    is_other_scheme = ~np.isin(runs.optional("resampling_scheme"), ("", "multinomial"))
    return np.asarray(is_other_scheme & (runs.optional("fixed_lag_reason") == ""))


def has_fixed_lag_of_last_step(runs: Runs) -> Array:
    """The fixed-lag variables are of one step only, which a selection may have cut away."""
    last_beta = runs["beta"][np.arange(len(runs)), runs.row_counts() - 1]
    return np.asarray(np.isclose(runs.optional("fixed_lag_beta"), last_beta, rtol=1e-12, atol=0))


def diagnostics_at(runs: Runs, tstep: Array) -> dict[str, Array]:
    """Each run's variances and other diagnostics, at its own entry of `tstep`."""
    rows = np.arange(len(runs))
    columns = {name: runs[name][rows, tstep] for name in _DIAGNOSTICS if name in runs}
    if np.isfinite(runs.optional("variance_fixed_lag")).any():
        has_families = runs["family_ess"] >= _FEWEST_FAMILIES_AT_A_LAG
        lag = np.maximum(np.count_nonzero(has_families, axis=1) - 1, 0)
        variance = runs["variance_fixed_lag"][rows, lag]
        variance = np.where(has_fixed_lag_of_last_step(runs), variance, np.nan)
        columns |= {"variance_fixed_lag": variance, "lag": lag}
    return columns
