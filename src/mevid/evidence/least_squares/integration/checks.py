"""Making sure that the function to be integrated is the runs' own, and gives a likelihood."""

import numpy as np

from mevid.estimators.common.logspace import kish_size, normalised
from mevid.estimators.integration.likelihood import Likelihood
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument, step

# A convention: this allows for another processor or library, but not for other data.
_RELATIVE_TOLERANCE = 1e-5
# Numerical: near 0, f may differ by this share of its usual size.
_ROUNDING = 1e-12
# A convention: f is checked at these quantiles of the known values.
_QUANTILES = (0, 0.02, 0.1, 0.3, 0.6, 0.9)
# Conventions: the mean of f is checked only by this many effective draws, to this many errors.
_FEWEST_EFFECTIVE_DRAWS, _ERRORS_OF_MARGIN = 30, 6
# Numerical: a sum of squares this far below the prior's median is 0 but for rounding.
_EXACT_FIT = 1e-22
_CAUSE = (
    "That is another solver, or other data, or another form of f. Check the solver, its settings "
    "and the files that it reads."
)


def are_same_values(found: Array, known: Array) -> Array:
    """`known` is finite."""
    rounding = _ROUNDING * float(np.median(np.abs(known)))
    return np.isclose(found, known, _RELATIVE_TOLERANCE, rounding)


def points_to_check(known_f: Array) -> Array:
    """Indices of a few points, from the best to a poor one."""
    order = np.argsort(known_f)[: np.isfinite(known_f).sum()]
    ranks = np.unique((len(order) * np.array(_QUANTILES)).astype(int))
    return np.asarray(order[ranks[: len(order)]])


def check_values(positions: Array, found: Array, known: Array) -> None:
    if len(wrong := np.flatnonzero(~are_same_values(found, known))):
        where = ", ".join(f"{value:.6g}" for value in positions[wrong[0]])
        raise MevidError(
            f"f differs from the logs at {len(wrong)} of {len(known)} points that were checked: at "
            f"({where}) it is {found[wrong[0]]:.9g}, and the logs have {known[wrong[0]]:.9g}. "
            + _CAUSE
        )


def check_mean(runs: Runs, prior_f: Array) -> bool:
    """Where no point was logged, there is only the mean of f at the ladder's hot end.

    Returns whether even that could be checked.
    """
    f = prior_f[np.isfinite(prior_f)]
    beta, logged, replicas = (runs[name][0, 0] for name in ("beta", "fx_mean", "nreplica"))
    weights = normalised(-beta * f)
    draws = float(kish_size(weights))
    if draws < _FEWEST_EFFECTIVE_DRAWS or not replicas > 1 or runs.optional("chosen_start")[0]:
        return False
    mean = weights @ f
    own_error = np.sqrt(weights @ np.square(f - mean) * (1 / draws + 1 / replicas))
    if abs(mean - logged) > _ERRORS_OF_MARGIN * np.hypot(own_error, runs["fx_error"][0, 0]):
        raise MevidError(
            f"the mean of f at beta = {beta:.6g} is {mean:.6g}, and fx.txt has {logged:.6g}. "
            + _CAUSE
        )
    return True


def check_is_likelihood(f: Array, likelihood: Likelihood, prior_f: Array) -> None:
    """`prior_f` is f at draws from the prior, once there are any."""
    if (f == -np.inf).any():
        raise MevidError("f is -inf at some points, so its likelihood has no finite integral.")
    if not likelihood.has_peak:
        return
    if (f < 0).any():
        raise MevidError(
            f"f falls to {np.nanmin(f):.6g}, so it is no sum of squares. If it is minus a log "
            f"likelihood, run {step('compute')} with {argument('objective')} nll first."
        )
    usual = likelihood.misfit(prior_f[np.isfinite(prior_f)])
    if len(usual) and (likelihood.misfit(f) < _EXACT_FIT * np.median(usual)).any():
        raise MevidError(
            "f falls to 0: the model fits the data exactly, so the noise level is 0 and the "
            "evidence has no peak."
        )
