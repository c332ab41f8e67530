"""A single run's variance of the log evidence, by the name of its method."""

import numpy as np

from mevid.evidence.particles import has_fixed_lag_of_last_step, is_not_multinomial
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError, warn
from mevid.support.text import listing

INCREMENTAL, LEE_WHITELEY, FIXED_LAG = METHODS = (
    "incremental",
    "lee-whiteley",
    "fixed-lag-lee-whiteley",
)


def variance(runs: Runs, method: str, lag: int | None) -> Array:
    """At each run's last step. Raises if a run breaks the method's conditions."""
    if method not in METHODS:
        raise MevidError(f"unknown method {method!r}. Choose one of {listing(METHODS)}.")
    if method != FIXED_LAG and lag is not None:
        raise MevidError(f"lag is only valid for the method {FIXED_LAG}.")
    if method == FIXED_LAG and (
        isinstance(lag, bool) or not isinstance(lag, int | np.integer) or lag < 0
    ):
        raise MevidError(f"{FIXED_LAG} needs a lag that is a non-negative integer, not {lag!r}.")
    if not runs.kind.has_ladder:
        raise MevidError(
            f"{runs.kind.run_noun}s have no particles. Their error is log_evidence_refined_error."
        )
    rows, last = np.arange(len(runs)), runs.lengths("tstep") - 1
    if method == INCREMENTAL:
        return np.asarray(runs.optional("variance_incremental")[rows, last])

    reasons = runs.optional("lee_whiteley_reason" if method == LEE_WHITELEY else "fixed_lag_reason")
    unrecorded = np.isnan(runs.optional("total_resampling_events"))
    for run in np.flatnonzero((reasons != "") | unrecorded):
        reason = reasons[run] or "it needs the ancestors in the run's logs, so ingest its folder"
        raise MevidError(f"{runs['run'][run]}: has no {method} variance: {reason}.")
    if (doubtful := is_not_multinomial(runs)).any():
        schemes = listing(sorted(set(runs["resampling_scheme"][doubtful])))
        warn([f"{method} assumes multinomial resampling, but the recorded schemes are: {schemes}."])
    if lag is None:
        return np.asarray(runs["variance_lee_whiteley"][rows, last])
    return _fixed_lag_variance(runs, lag)


def _fixed_lag_variance(runs: Runs, lag: int) -> Array:
    """A lag past the first resampling event gives the same as that event's."""
    lags = np.minimum(lag, runs["total_resampling_events"]).astype(int)
    if (is_lost := ~has_fixed_lag_of_last_step(runs) | (lags >= runs.lengths("lag"))).any():
        raise MevidError(
            f"{listing(runs['run'][is_lost])}: the variance at lag {lag} has been cut away, or is "
            "of a step that has. Select only along run."
        )
    return np.asarray(runs["variance_fixed_lag"][np.arange(len(runs)), lags])


def standard_error(runs: Runs, variances: Array) -> Array:
    if (negative := variances < 0).any():
        raise MevidError(
            f"{listing(runs['run'][negative])}: the estimated variance is negative, so there is no "
            "real standard error. Try another method or lag, or more particles."
        )
    return np.asarray(np.sqrt(variances))
