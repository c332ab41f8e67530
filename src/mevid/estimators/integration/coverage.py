"""How much a search says about the minima that it did not find."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.integration.descent import NEGLIGIBLE_GAIN, Descent
from mevid.estimators.integration.domain import Domain
from mevid.estimators.integration.search import Search, is_same_minimum

# A convention: minima within this much of the lowest are of its level.
SAME_LEVEL = 3.0
# Conventions, checked on `layers2` of benchmarks/fit_problems.py. A search is thorough if the
# lowest level draws this many descents and this share of them, as the bottom of a funnel does. It
# is thorough too if it made enough to find, 19 times in 20, any basin that draws 1 descent in 20.
_FEWEST_ARRIVALS, _LEAST_SHARE_OF_ARRIVALS, _ENOUGH_DESCENTS = 3, 0.1, 60
# Numerical: twins, such as the modes at +x and -x, agree this closely in the log of their width.
_SAME_WIDTH = 0.2


class Coverage(NamedTuple):
    descents: int
    """How many descents owe nothing to earlier samples."""
    arrivals: int
    """How many of those reached the lowest level."""
    unseen_twins: float
    """The expected number of equal modes that were missed, for each one that was found."""

    @classmethod
    def of(cls, search: Search, domain: Domain) -> "Coverage":
        best = min((one.height for one in search.descents), default=np.inf)
        started = [one for one in search.independent if np.isfinite(one.height)]
        arrivals = sum(one.height < best + SAME_LEVEL for one in started)
        lowest = [one for one in search.descents if one.height < best + SAME_LEVEL]
        ended = [one for one in lowest if one.gain < NEGLIGIBLE_GAIN]
        return cls(len(started), arrivals, _unseen_twins(ended, domain))

    @property
    def is_thorough(self) -> bool:
        fewest = max(_FEWEST_ARRIVALS, _LEAST_SHARE_OF_ARRIVALS * self.descents)
        return self.arrivals >= fewest or self.descents >= _ENOUGH_DESCENTS


def _unseen_twins(ended: list[Descent], domain: Domain) -> float:
    """By the bias-corrected estimator of Chao (1984, Scand. J. Statist. 11, 265).

    If f1 modes were found once and f2 twice, about f1 (f1 - 1) / (2 (f2 + 1)) were not found.
    """
    sightings: dict[Descent, int] = {}
    for one in ended:
        first = next((other for other in sightings if is_same_minimum(one, other, domain)), one)
        sightings[first] = sightings.get(first, 0) + 1
    height = np.array([one.height for one in sightings])
    log_width = np.array([-np.linalg.slogdet(one.precision)[1] / 2 for one in sightings])
    are_twins = np.abs(height[:, None] - height) < 2 * NEGLIGIBLE_GAIN
    are_twins &= np.abs(log_width[:, None] - log_width) < _SAME_WIDTH
    has_twin = are_twins.sum(axis=1) > 1
    counts = np.array(list(sightings.values()))[has_twin]
    once, twice = np.count_nonzero(counts == 1), np.count_nonzero(counts == 2)
    return once * (once - 1) / (2 * (twice + 1)) / max(len(sightings), 1)
