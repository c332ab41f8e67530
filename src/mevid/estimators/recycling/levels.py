"""Which proposals each surface is fitted to, and up to which value of f it stands in for f."""

import numpy as np

from mevid.estimators.recycling import surface
from mevid.support.arrays import Array

# A convention: these bound the cost of the fits. Each surface's error is estimated, so a poor
# choice here shows as a larger error.
FIT_POINTS = 4000
_MOST_LEVELS = 3
_LEVELS_PER_DECADE = 1.5
# A convention: the widest fit takes this share of the proposals, and the narrowest this many
# times the fewest points that a surface needs.
_WIDEST_SHARE = 0.6
_NARROWEST_MULTIPLE = 2
# A convention: the ceiling lies above this share of the fitted ranks, because a polynomial is
# least accurate at the edge of its points.
_SHARE_BELOW_CEILING = 0.7
_EVEN = np.linspace(0, 1, FIT_POINTS // 2)


def choose(lowest: Array, fair: Array, thinning: int) -> list[tuple[Array, float]]:
    """Rows and a ceiling for up to three surfaces, from the peak's skirts down to its bottom.

    All rows are (f, point), and those returned are in order of rising f. `lowest` holds the lowest
    rows in order. `fair` is one in `thinning` of all rows, and stands in for them past `lowest`.
    The levels are spaced geometrically in the rank of f. The rule is mevid's own.
    """
    fair = fair[np.isfinite(fair[:, 0]) & (fair[:, 0] > lowest[-1, 0])]
    rows = np.concatenate([lowest, fair[np.argsort(fair[:, 0])]])
    rank = np.append(np.arange(len(lowest)), len(lowest) + float(thinning) * np.arange(len(fair)))
    fewest = _NARROWEST_MULTIPLE * surface.fewest_points(rows.shape[1] - 1)
    most = _WIDEST_SHARE * rank[-1]
    if most < fewest:
        return []
    count = min(_MOST_LEVELS, 1 + int(np.log10(most / fewest) * _LEVELS_PER_DECADE))
    levels = []
    for top in np.geomspace(most, fewest, count):
        is_chosen = _spread_up_to(top, rank)
        ceiling = rows[np.searchsorted(rank, _SHARE_BELOW_CEILING * top), 0]
        levels.append((rows[is_chosen], float(ceiling)))
    return levels


def _spread_up_to(top: float, rank: Array) -> Array:
    """Half the points are spread evenly in rank, and half lean to the bottom."""
    if top < len(_EVEN) - 1:
        # The even half then takes every row.
        return np.arange(len(rank)) <= rank.searchsorted(top)
    is_chosen = np.zeros(len(rank), bool)
    is_chosen[rank.searchsorted(np.append(top * _EVEN, top**_EVEN))] = True
    return is_chosen
