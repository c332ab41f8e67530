"""The error of a ladder of reweighting steps. Arrays are (run, tstep).

"The ladder table" is the one that benchmarks/accuracy.py prints under that name.
"""

import numpy as np

from mevid.support.arrays import Array

# Tuned on the problems of the ladder table: the decay of the autocorrelation over one temperature,
# per unit of the acceptance a where that is low, and per unit of (1 - a)^2 where it is high.
_DECAY_AT_LOW_ACCEPTANCE = 15
_DECAY_AT_HIGH_ACCEPTANCE = 60
# Tuned on the problems of the ladder table: a population inherits at most this many times the
# variance of an independent sample.
_MOST_INHERITED_INFLATION = 3
# A convention: the variance of log Z is infinite at 1, and this cap holds it to about 3.
_LARGEST_RELATIVE_VARIANCE = 0.95


def step_variance(beta: Array, fx_error: Array) -> Array:
    """The variance that the step to each temperature adds to log Z, for independent walkers.

        v[k] = ((beta[k] - beta[k-1]) * fx_error[k-1])^2,    v[0] = 0

    `fx_error` is the standard error of the mean of f. This is the delta method applied to
    log mean exp(-(beta[k] - beta[k-1]) f), to leading order in the rise of beta.
    """
    variance = np.zeros(beta.shape)
    variance[:, 1:] = np.diff(beta, axis=1) * fx_error[:, :-1]
    return np.asarray(np.square(variance, out=variance))


def autocorrelation_from_acceptance(acceptance: Array) -> Array:
    """A guess at the autocorrelation of f across one temperature, for want of the logs.

        rho = exp(-min(_DECAY_AT_LOW_ACCEPTANCE * a, _DECAY_AT_HIGH_ACCEPTANCE * (1 - a)^2))

    Walkers decorrelate slowly when the acceptance a is low, and when it is near 1, since the steps
    are then tiny. Where a is NaN, rho is 0. The rule is mevid's own, and assumes some 20 moves at
    each temperature.
    """
    rate = np.minimum(
        _DECAY_AT_LOW_ACCEPTANCE * acceptance, _DECAY_AT_HIGH_ACCEPTANCE * np.square(1 - acceptance)
    )
    return np.asarray(np.nan_to_num(np.exp(-np.abs(rate)), copy=False))


def variance_with_autocorrelation(step_variance: Array, autocorrelation: Array) -> Array:
    """The variance of log Z when the population's error carries over between temperatures.

    Each resampling adds a fresh error to the population, and the moves at temperature k then erase
    all but the share rho[k] = `autocorrelation` of it. With e = sqrt(`step_variance`):

        g[k] = 1 + rho[k-1]^2 * min(g[k-1], _MOST_INHERITED_INFLATION),    g[0] = 0
        C[i, j] = g[i] e[i] e[j] rho[i] rho[i+1] ... rho[j-1]
        variance[k] = e[0]^2 + sum_{0 < j <= k} g[j] e[j]^2 + 2 sum_{0 < i < j <= k} C[i, j]

    g is the inflation of a step's variance, and C the covariance of two steps. Where rho is 0,
    this is the sum of the steps' variances. The model, a first-order autoregression with a cap, is
    mevid's own.
    """
    errors, autocorrelation = np.sqrt(step_variance).T.copy(), autocorrelation.T.copy()
    variance = np.zeros(errors.shape)
    variance[0] = errors[0] ** 2
    inflation, carried = np.zeros((2, errors.shape[1]))
    for step in range(1, len(errors)):
        inherited = np.minimum(inflation, _MOST_INHERITED_INFLATION)
        inflation = 1 + autocorrelation[step - 1] ** 2 * inherited
        carried *= autocorrelation[step - 1]
        variance[step] = variance[step - 1] + errors[step] * (
            inflation * errors[step] + 2 * carried
        )
        carried += inflation * errors[step]
    return variance.T


def log_variance(relative_variance: Array) -> Array:
    """The variance of log Z, from Lee and Whiteley's relative variance V of the estimate of Z.

        variance = -log(1 - V)

    V estimates 1 - E[Z]^2 / E[Z^2], which is 1 - exp(-variance) if log Z is Gaussian. That
    assumption is mevid's own, as is the clipping of V to [0, _LARGEST_RELATIVE_VARIANCE].
    """
    return np.asarray(-np.log1p(-np.clip(relative_variance, 0, _LARGEST_RELATIVE_VARIANCE)))
