"""From the points that any nested sampler gives to a run, in the order of their likelihood."""

import hashlib
from typing import NamedTuple

import numpy as np

from mevid.estimators.nested import live_points, new_points
from mevid.model.kinds import NESTED
from mevid.model.runs import Runs
from mevid.readers.chains.chain import notes_on
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.text import storable

# A convention: this many likelihoods, if they all differ, tell one run from any other. They are
# taken when most draws from the prior have died, since runs with one seed share those.
_OPENING_POINTS, _OPENING_GENERATIONS = 10, 2
# A convention: a share of the points this small changes log Z by much less than its error.
_NEGLIGIBLE_SHARE = 0.01
# A convention: files that were joined hold a point no more often than this.
_MOST_COPIES = 3


class GivenPoints(NamedTuple):
    """The dead points and the last live ones. Either `birth` or `live` must be given."""

    log_likelihood: Array
    sample: Array
    """(point, parameter)"""
    birth: Array | None = None
    live: Array | None = None
    """The number of live points as each died."""
    rank: Array | None = None
    """Among the live points, that of the point which replaced this one. NaN stands for none."""
    mode: Array | None = None
    log_mass: Array | None = None
    """These two are only for a sampler that ran its modes apart."""

    def rows(self, index: Array) -> GivenPoints:
        others = (None if values is None else values[index] for values in self[2:])
        return GivenPoints(self.log_likelihood[index], self.sample[index], *others)


def nested_run(origin: str, points: GivenPoints, names: list[str], notes: list[str]) -> Runs:
    """`origin` begins each message. Raises if the points cannot be those of a whole run."""
    try:
        if not (points.log_likelihood < np.inf).all() or points.log_likelihood.max() == -np.inf:
            raise MevidError("the log likelihood holds NaN or +inf, or nothing but -inf.")
        points = points.rows(points.log_likelihood.argsort(kind="stable"))
        if points.birth is not None:
            points, copies = _without_copies(points)
            points, stillborn = _with_checked_births(points)
            notes = [*notes, *copies, *stillborn]
        live = _live_counts(points)
    except MevidError as error:
        raise MevidError(f"{origin}: {error}") from None
    optional = {
        "sample": points.sample if names else None,
        "parameter": list(map(storable, names)) or None,
        "log_likelihood_birth": points.birth,
        "point_mode": points.mode,
        "log_prior_mass": points.log_mass,
    }
    return Runs.one(
        NESTED,
        log_likelihood=points.log_likelihood,
        live_points=live,
        point_count=len(live),
        opening_sha256=_opening_digest(points.log_likelihood, live),
        source_notes=notes_on(origin, notes),
        **_scores(points, live),
        **{name: values for name, values in optional.items() if values is not None},
    )


def constant_live(log_likelihood: Array, count: int) -> Array:
    """For each point, in any order: `count`, until the last live ones die without replacement."""
    live = np.empty(len(log_likelihood))
    live[log_likelihood.argsort(kind="stable")] = np.minimum(count, np.arange(len(live), 0, -1))
    return live


def _without_copies(points: GivenPoints) -> tuple[GivenPoints, list[str]]:
    """Files that were joined can hold a point twice, which would count as one more live point."""
    assert points.birth is not None
    values = points.log_likelihood
    is_as_next = (values[1:] == values[:-1]) & (values[1:] > -np.inf)
    tied = np.flatnonzero(np.append(is_as_next, False) | np.append(False, is_as_next))
    if not (len(tied) and points.sample.size):
        return points, []
    rows = np.nan_to_num(np.column_stack([points.birth[tied], values[tied], points.sample[tied]]))
    distinct, firsts, counts = np.unique(rows, axis=0, return_index=True, return_counts=True)
    # Discrete parameters repeat by chance, and then do so often, or with other births too.
    has_other_births = len(np.unique(distinct[:, 1:], axis=0)) < len(distinct)
    if has_other_births or not 1 < counts.max() <= _MOST_COPIES:
        return points, []
    copies = np.delete(tied, firsts)
    note = f"{len(copies):,} points are copies of others, and are left out."
    return points.rows(np.delete(np.arange(len(values)), copies)), [note]


def _with_checked_births(points: GivenPoints) -> tuple[GivenPoints, list[str]]:
    """Births from the prior become -inf, and points that never lived are left out with a note."""
    assert points.birth is not None
    values, birth = points.log_likelihood, np.nan_to_num(points.birth, nan=-np.inf, neginf=-np.inf)
    # Samplers write a birth from the prior as their own "log of zero".
    birth = np.where((birth == birth.min()) & (birth < values[0]), -np.inf, birth)
    is_from_prior = birth == -np.inf
    is_stillborn = (values <= birth) & ~is_from_prior
    if is_stillborn.mean() > _NEGLIGIBLE_SHARE:
        raise MevidError(
            f"{is_stillborn.sum():,} of {len(values):,} points have a likelihood no higher than "
            "the contour of their birth. Check the order of the columns, and keep all the digits."
        )
    # Each point is born as another dies, so a birth at no point's likelihood shows a lost point.
    contours = np.unique(birth[~is_from_prior])
    lost = np.count_nonzero(
        values[values.searchsorted(contours).clip(max=len(values) - 1)] != contours
    )
    if lost > max(1, _NEGLIGIBLE_SHARE * is_from_prior.sum()) or not is_from_prior.any():
        raise MevidError(
            "some points were born at the likelihood of points that are not there. Nested "
            "sampling needs all the points of a run, and not a sample of its posterior."
        )
    points = points._replace(birth=birth)
    if not is_stillborn.any():
        return points, []
    note = f"{is_stillborn.sum():,} points lie no higher than their birth, and are left out."
    return points.rows(~is_stillborn), [note]


def _live_counts(points: GivenPoints) -> Array:
    values = points.log_likelihood
    if points.live is None:
        assert points.birth is not None
        live = live_points.count_live(values, points.birth)
    else:
        live = _checked_counts(points.live)
        if points.birth is not None and live[0] != np.count_nonzero(points.birth == -np.inf):
            raise MevidError("its first live points are not those that were born from the prior.")
        live = live_points.join([(values, live)])[1]
    if live.min() < 1:
        raise MevidError("more points have a likelihood of 0 than were drawn from the prior.")
    return live


def _scores(points: GivenPoints, live: Array) -> dict[str, float]:
    """The tests of the new points, as far as the source allows them."""
    insertion = kinship = np.nan
    if points.rank is not None and points.live is not None:
        is_known = np.isfinite(points.rank)
        insertion = new_points.score_of_ranks(points.rank[is_known], points.live[is_known])
    elif points.birth is not None and points.mode is None and not live_points.lacks_last_live(live):
        lives = points.log_likelihood, points.birth, live
        insertion = new_points.score_of_lifetimes(*lives)
        kinship = new_points.score_of_kinship(*lives, points.sample)
    return {"insertion_score": insertion, "kinship_score": kinship}


def _checked_counts(live: Array) -> Array:
    if not (np.isfinite(live) & (live >= 1) & (live == live.round())).all():
        raise MevidError("the numbers of live points must be whole, and at least 1.")
    if (live_points.replacements(live) < 0).any():
        raise MevidError(
            "the number of live points falls by more than one at a death, so points are missing. "
            "Nested sampling needs all the points of a run, by rising likelihood."
        )
    return live


def _opening_digest(log_likelihood: Array, live: Array) -> str:
    """It is the same for a run and for its unfinished form, whose last points differ."""
    opening = log_likelihood[_OPENING_GENERATIONS * int(live[0]) :][:_OPENING_POINTS]
    if len(np.unique(opening)) < _OPENING_POINTS:
        return ""
    return hashlib.sha256(opening.tobytes()).hexdigest()
