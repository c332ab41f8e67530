"""The evidence of a run whose modes were split off, and then went on as runs of their own.

MultiNest does so. A mode keeps its live points however its mass shrinks beside that of the others,
so the likelihoods alone no longer tell the masses, and the sampler's own are used.
"""

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.estimators.nested import quadrature
from mevid.estimators.nested.quadrature import Integral
from mevid.support.arrays import Array


def integrate(log_likelihood: Array, log_mass: Array, mode: Array) -> Integral:
    """`log_mass` is the sampler's for the dead points, and NaN for those that were live at the end.

    A live point stands for as much mass as the last point that died in its mode. For n live points,
    n[m] of them in the mode m, which holds the share s[m] of Z,

        var log Z = d / n^2 + sum_m s[m]^2 (1 / n[m] - 1 / n + var log Z[m])

    The first term is from the d deaths before the modes parted, and the next two are from sharing
    the points among them. The last is each mode's variance as a run. This sum is mevid's own.
    """
    is_live, filled = np.isnan(log_mass), log_mass.copy()
    modes, counts = np.unique(mode[is_live], return_counts=True)
    is_before = ~np.isin(mode, modes)
    members = [np.flatnonzero(mode == one) for one in modes]
    for points in members:
        dead = points[~is_live[points]]
        # A mode that was too small to go on has the mass that points had when it was split off.
        earlier = np.flatnonzero(~is_live[: points[0]] & is_before[: points[0]])
        last = next((one[-1] for one in (dead, earlier) if len(one)), np.argmin(is_live))
        filled[points[is_live[points]]] = log_mass[last]
    terms = log_likelihood + filled
    log_z = float(logsumexp(terms))
    shares = np.exp(terms - log_z)
    variance = is_before.sum() / counts.sum() ** 2
    for points, count in zip(members, counts, strict=True):
        live = np.minimum(count, np.arange(len(points), 0, -1))
        own = quadrature.integrate(log_likelihood[points], live).error ** 2
        variance += shares[points].sum() ** 2 * (1 / count - 1 / counts.sum() + own)
    return Integral(log_z, float(np.sqrt(variance)), shares, filled)
