"""How much a search says about the minima that it did not find."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import normalised
from mevid.estimators.integration.descent import NEGLIGIBLE_GAIN, Descent
from mevid.estimators.integration.domain import Domain
from mevid.estimators.integration.search import Search, is_same_minimum
from mevid.support.arrays import Array

# A convention: minima within this much of the lowest are of its level.
SAME_LEVEL = 3.0
# Conventions, checked on `layers2` of benchmarks/fit_problems.py. A search is long enough if the
# lowest level draws this many descents and this share of them, as the bottom of a funnel does. It
# is long enough too if it made this many, whatever they found.
_FEWEST_ARRIVALS, _LEAST_SHARE_OF_ARRIVALS, _ENOUGH_DESCENTS = 3, 0.1, 60
# A convention: modes that are yet unseen may be expected to hold this share of the mass.
_MOST_UNSEEN, _NEGLIGIBLE_SHARE = 0.03, 1e-4
# Conventions: two minima lie in one mode if a ball half way between them holds this share of the
# mass that one around the first holds. The balls' radius is this share of the distance.
_LEAST_MASS_BETWEEN, _RADIUS = 0.2, 0.3


class Posterior(NamedTuple):
    points: Array
    weights: Array


class Coverage(NamedTuple):
    descents: int
    """How many descents owe nothing to earlier samples."""
    arrivals: int
    """How many of those reached the lowest level."""
    unseen_share: float
    """The share of the mass that is expected to lie in modes like those found, but unseen."""

    @classmethod
    def of(cls, search: Search, domain: Domain, posterior: Posterior | None = None) -> Coverage:
        """Without `posterior`, minima that lie in one valley count as different modes."""
        best = min((one.height for one in search.descents), default=np.inf)
        started = [one for one in search.independent if np.isfinite(one.height)]
        arrivals = sum(one.height < best + SAME_LEVEL for one in started)
        ended = [one for one in search.descents if one.gain < NEGLIGIBLE_GAIN]
        return cls(len(started), arrivals, _unseen_share(ended, domain, posterior))

    @property
    def is_thorough(self) -> bool:
        fewest = max(_FEWEST_ARRIVALS, _LEAST_SHARE_OF_ARRIVALS * self.descents)
        is_long_enough = self.arrivals >= fewest or self.descents >= _ENOUGH_DESCENTS
        return is_long_enough and self.unseen_share <= _MOST_UNSEEN


def _unseen_share(ended: list[Descent], domain: Domain, posterior: Posterior | None) -> float:
    """About as much as the modes hold that were found only once (Good 1953, Biometrika 40, 237).

    The masses are Laplace's. One mode alone is no sign of others like it, so the share is no more
    than all but the heaviest hold.
    """
    sightings: dict[Descent, int] = {}
    for one in ended:
        first = next((other for other in sightings if is_same_minimum(one, other, domain)), one)
        sightings[first] = sightings.get(first, 0) + 1
    if not sightings:
        return 0.0
    shares = normalised(np.array([one.trail[-1].log_mass for one in sightings]))
    is_single = np.array(list(sightings.values())) == 1
    if posterior is not None and len(sightings) > 1:
        minima = domain.fold(np.array([one.position for one in sightings]))
        for index in np.flatnonzero(is_single & (shares > _NEGLIGIBLE_SHARE)):
            is_single[index] = _stands_apart(minima[index], np.delete(minima, index, 0), posterior)
    return float(min(shares @ is_single, 1 - shares.max()))


def _stands_apart(minimum: Array, others: Array, posterior: Posterior) -> bool:
    """Whether there is a gap to the nearest other minimum. Descents can stop all along a valley."""
    distances = np.linalg.norm(others - minimum, axis=1)

    def mass_around(centre: Array) -> float:
        is_near = np.linalg.norm(posterior.points - centre, axis=1) < _RADIUS * distances.min()
        return float(posterior.weights @ is_near)

    between = mass_around((minimum + others[distances.argmin()]) / 2)
    return between < _LEAST_MASS_BETWEEN * mass_around(minimum)
