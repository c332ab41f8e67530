"""The variables that say whether a run's proposals could have missed a mode."""

from typing import Any

import numpy as np

from mevid.estimators.common.region import Region
from mevid.estimators.modes import resolution, symmetry
from mevid.model.groups import format_groups
from mevid.model.runs import SAME_BETA, Ladder
from mevid.readers.odatse.settings import Settings
from mevid.readers.odatse.space import LoggedSpace
from mevid.support.arrays import Array

# A convention: without settings the ranges are those that the walkers reached, to about this share.
_TOLERANCE_OF_EXPLORED_RANGES = 0.1


def assess(
    rows: Array,
    labels: tuple[str, ...],
    ladder: Ladder,
    step: Array,
    logged: LoggedSpace,
    settings: Settings | None,
) -> dict[str, Any]:
    """`rows` is a fair sample of the proposals, as `Walk.proposals` has them."""
    rows = rows.T.compress(np.isfinite(rows[:, 0]), axis=1).T
    f, points, beta, family = rows[:, 0], rows[:, 1 : 1 + len(labels)], rows[:, -2], rows[:, -1]
    stated: Region | None = settings.region if settings else None
    region = stated or logged.explored

    coldest = resolution.coldest_hot_beta(ladder.beta, ladder.log_z, ladder.fx_mean, len(labels))
    if np.nanmin(ladder.nreplica) != np.nanmax(ladder.nreplica):
        # When the population varies, `ancestor` tells lineages apart only until it is resampled.
        coldest = ladder.beta[0]
    is_hot = beta <= max(coldest * (1 + SAME_BETA), beta.min())
    scaled = points.T.compress(is_hot, axis=1).T / (region.upper - region.lower)
    error = resolution.prediction_error(f[is_hot], scaled, family[is_hot])

    tolerance = 0 if stated else _TOLERANCE_OF_EXPLORED_RANGES
    candidates = symmetry.possible_groups(region.lower, region.upper, tolerance)
    can_refute = error < resolution.RESOLVED_BELOW
    groups = symmetry.first_open_grouping(candidates, f, points, step, region, can_refute)
    return {
        "prediction_error": error,
        "possibly_exchangeable": "" if groups is None else format_groups(np.array(labels)[groups]),
    }
