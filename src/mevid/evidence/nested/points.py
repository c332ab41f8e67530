"""The points of one run, or of several joined, and what they show."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.nested import live_points, quadrature, separate_modes
from mevid.estimators.nested.quadrature import Integral
from mevid.evidence.result import LARGEST_ERROR, flags
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError

# A convention: the last live points are a plain sample of the mass that is left, and miss any peak
# among them. They may hold half of Z, which the samplers' default tolerances allow.
_LARGEST_LIVE_SHARE = 0.5
# A convention: missing live points do no harm if as many of the last dead hold this little of Z.
_NEGLIGIBLE_SHARE = 0.01


class Points(NamedTuple):
    log_likelihood: Array
    live: Array
    mode: Array | None = None
    log_mass: Array | None = None
    """These two are there only if the sampler ran its modes apart."""

    def integral(self) -> Integral:
        if self.mode is None or self.log_mass is None:
            return quadrature.integrate(self.log_likelihood, self.live)
        return separate_modes.integrate(self.log_likelihood, self.log_mass, self.mode)

    def last_live(self) -> Array:
        """The indices of the points that were live when the sampler stopped."""
        if self.log_mass is not None:
            return np.flatnonzero(np.isnan(self.log_mass))
        return np.arange(len(self.live))[-live_points.count_last_live(self.live) :]

    def findings(self, integral: Integral) -> int:
        last = self.last_live()
        is_cut = self.mode is None and live_points.lacks_last_live(self.live)
        share_at_end = integral.shares[-int(self.live.max()) :].sum()
        # A sampler that has climbed to a level top can go no further.
        is_level = len(self.live) > len(last) > 1 and np.ptp(self.log_likelihood[last]) == 0
        is_early = integral.shares[last].sum() > _LARGEST_LIVE_SHARE and not is_level
        conditions = {
            Finding.LIVE_POINTS_MISSING: is_cut and share_at_end > _NEGLIGIBLE_SHARE,
            Finding.MASS_IN_LIVE_POINTS: is_early and not is_cut,
            Finding.FEW_LIVE_POINTS: integral.error > LARGEST_ERROR,
        }
        return int(flags(conditions))


def points_of(runs: Runs) -> list[Points]:
    """Raises if a run is no longer whole and in order, since a point's place gives its mass."""
    found = []
    for run, count in enumerate(runs.row_counts()):
        values, live = (runs[name][run, :count] for name in ("log_likelihood", "live_points"))
        is_in_order = (values[1:] >= values[:-1]).all() and (live >= 1).all()
        if count != runs["point_count"][run] or not is_in_order:
            raise MevidError(
                f"the run {runs['run'][run]} has lost points or their order, and nested sampling "
                "needs them all, by rising likelihood. Do not select along draw."
            )
        if "point_mode" in runs and np.isfinite(runs["point_mode"][run, 0]):
            by_mode = (runs[name][run, :count] for name in ("point_mode", "log_prior_mass"))
            found.append(Points(values, live, *by_mode))
        else:
            found.append(Points(values, live))
    return found


def join(runs: list[Points]) -> Points | None:
    """One run with the points of all, unless a sampler's own masses stand in the way."""
    if len(runs) == 1:
        return runs[0]
    if any(one.mode is not None for one in runs):
        return None
    return Points(*live_points.join((one.log_likelihood, one.live) for one in runs))
