"""The model of the files in tests/data/samplers. Its four parts are independent, and each is exact.

mu    ~ Normal(0, 2)        Y      ~ Normal(mu, 1)
rate  ~ Gamma(3, rate 2)    COUNTS ~ Poisson(rate)
shift ~ Uniform(-1, 3)      Z      ~ Normal(shift, 0.7)
share ~ Dirichlet(2, 2, 2)  PICKS  ~ Categorical(share)
"""

import numpy as np
from scipy import stats
from scipy.special import gammaln

Y, COUNTS, Z, PICKS = [1.2, 0.4, 2.1], [2, 4, 3], 0.3, [0, 1, 1, 2, 1]

_SHAPE, _RATE = 3 + sum(COUNTS), 2 + len(COUNTS)
_GAMMA_RATIO = gammaln(_SHAPE) - _SHAPE * np.log(_RATE) - gammaln(3) + 3 * np.log(2)
_PARTS = {
    "mu": stats.multivariate_normal(cov=np.eye(len(Y)) + 4).logpdf(Y),
    "rate": _GAMMA_RATIO - gammaln(np.add(COUNTS, 1)).sum(),
    "shift": np.log(np.diff(stats.norm.cdf([-1, 3], Z, 0.7))[0] / 4),
    "share": (gammaln(2 + np.bincount(PICKS)) - gammaln(2)).sum()
    - (gammaln(6 + len(PICKS)) - gammaln(6)),
}


def exact(*parts):
    """The log evidence of these parts of the model, or of all of it."""
    return float(sum(_PARTS[part] for part in parts or _PARTS))
