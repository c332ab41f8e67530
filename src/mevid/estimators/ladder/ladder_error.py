"""The error of a ladder of reweighting steps. Arrays are (run, tstep)."""

import numpy as np

from mevid.support.arrays import Array


def step_variance(beta: Array, fx_error: Array) -> Array:
    """(rise in beta * error of mean f)^2 for the step that arrives at each temperature."""
    variance = np.zeros(beta.shape)
    variance[:, 1:] = np.diff(beta, axis=1) * fx_error[:, :-1]
    return np.asarray(np.square(variance, out=variance))


def autocorrelation_from_acceptance(acceptance: Array) -> Array:
    """A guess at the autocorrelation of f across one temperature, for want of the logs.

    Walkers forget slowly when few moves are accepted, and when nearly all are, since the steps
    are then tiny. The rates are those of some 20 steps a temperature.
    """
    rate = np.minimum(15 * acceptance, 60 * np.square(1 - acceptance))
    return np.asarray(np.nan_to_num(np.exp(-np.abs(rate)), copy=False))


def variance_with_autocorrelation(step_variance: Array, autocorrelation: Array) -> Array:
    """The variance of log Z when the population's error carries over between temperatures.

    Each resampling adds a fresh error to the population, and the moves then erase all but the
    share `autocorrelation` of it. Where that is 0, this is the sum of the steps' variances.
    """
    errors, autocorrelation = np.sqrt(step_variance).T.copy(), autocorrelation.T.copy()
    variance = np.zeros(errors.shape)
    variance[0] = errors[0] ** 2
    excess, carried = np.zeros((2, errors.shape[1]))
    for step in range(1, len(errors)):
        excess = 1 + autocorrelation[step - 1] ** 2 * np.minimum(excess, 3)
        carried *= autocorrelation[step - 1]
        variance[step] = variance[step - 1] + errors[step] * (excess * errors[step] + 2 * carried)
        carried += excess * errors[step]
    return variance.T


def log_variance(relative_variance: Array) -> Array:
    """The variance of log Z, taken as Gaussian, from a Lee-Whiteley estimate of 1 - 1/E[Z^2]."""
    return np.asarray(-np.log1p(-np.clip(relative_variance, 0, 0.95)))
