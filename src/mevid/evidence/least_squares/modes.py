"""The modes that ODAT-SE runs saw, and what exchangeable parameters add to them."""

from collections.abc import Iterable

import numpy as np

from mevid.estimators.modes import symmetry
from mevid.estimators.modes.union import Sightings, find_sightings
from mevid.estimators.recycling.weighted_sample import WeightedSample
from mevid.model.groups import NO_GROUPS, format_groups, parse_groups
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.text import listing

# A convention: mirror images matter if counting them would raise log Z by more than this.
NOTABLE_GAIN = 0.05
# Derived: groups that lack a member cannot tell that two modes are each other's images, and count
# each twice. This is half of the log 2 that they then give too much.
COUNTED_TWICE = np.log(2) / 2


def check_groups(runs: Runs, given: str | Iterable[Iterable[str]]) -> str:
    """The user's exchangeable groups as text. Raises if they cannot swap places."""
    flag = argument("exchangeable")
    try:
        if not isinstance(given, str):
            given = format_groups([group] if isinstance(group, str) else group for group in given)
    except TypeError:
        raise MevidError(f"{flag} must be groups of names, or 'none'; not {given!r}.") from None
    if not (groups := parse_groups(given)):
        return NO_GROUPS
    names = [name for group in groups for name in group]
    if len(groups) < 2 or len({*map(len, groups)}) > 1 or len({*names}) < len(names):
        raise MevidError(
            f"{flag} needs two or more groups of one size that share no parameter, such as "
            f"a1,b1/a2,b2; not {format_groups(groups)}."
        )
    text = format_groups(groups)
    if "parameter" in runs:
        indices = indices_of(runs, text)
        ends = np.concatenate([runs.optional("range_min"), runs.optional("range_max")])[:, indices]
        if (np.ptp(ends, axis=1) > 0).any():
            raise MevidError(
                f"{flag} {text}: these groups have different ranges, so they cannot swap places."
            )
    return text


def indices_of(runs: Runs, text: str) -> Array:
    known, groups = runs["parameter"].tolist(), parse_groups(text)
    if unknown := [name for group in groups for name in group if name not in known]:
        raise MevidError(
            f"{argument('exchangeable')}: no parameter is named {listing(unknown)}. "
            f"There are {listing(known, 40)}."
        )
    return np.array([[known.index(name) for name in group] for group in groups])


def has_sample(runs: Runs) -> Array:
    if "point_f" not in runs:
        return np.zeros(len(runs), bool)
    return np.asarray(np.isfinite(runs["point_f"][:, 0]))


def sightings_of(
    runs: Runs, beta: float, groups: str, plain_share: Array | None = None
) -> Sightings:
    """Runs without a weighted sample, such as those on a mesh, are taken to see one mode."""
    if not has_sample(runs).all():
        return Sightings.of_one_mode(len(runs))
    sample = WeightedSample(*(runs[f"point_{name}"] for name in WeightedSample._fields))
    indices = indices_of(runs, groups) if parse_groups(groups) else None
    return find_sightings(sample, beta, runs["step"].min(axis=0), indices, plain_share)


def mirror_gain(run: Runs, beta: float, groups: str) -> float:
    """For a single run: the log of the factor by which the mirror images that it missed raise Z."""
    if not parse_groups(groups) or not np.isfinite(beta):
        return 0.0
    return float(np.log(sightings_of(run, beta, groups).coefficients.sum()))


def mirror_gains(runs: Runs) -> Array:
    """(run, tstep): `mirror_gain` for the groups that the user has declared."""
    gains, groups = np.zeros(runs["beta"].shape), runs["exchangeable"].item()
    for run in np.flatnonzero(has_sample(runs)) if parse_groups(groups) else ():
        one = runs.select("run", slice(run, run + 1))
        gains[run] = [mirror_gain(one, beta, groups) for beta in runs["beta"][run]]
    return gains


def were_tested(runs: Runs, groups: str) -> Array:
    """Whether `ingest` tried this grouping on each run, as it does all those of a usual layout."""
    if "range_min" not in runs or not has_sample(runs).any() or not parse_groups(groups):
        return np.zeros(len(runs), bool)
    lower, upper = (np.fmax.reduce(runs[name]) for name in ("range_min", "range_max"))
    tried = map(_swapping, symmetry.possible_groups(lower, upper, tolerance=0))
    return np.asarray(has_sample(runs) & (_swapping(indices_of(runs, groups)) in tried))


def are_part_of(runs: Runs, groups: str, fuller: str) -> bool:
    """Whether `fuller` swaps all that `groups` swap, and further parameters with them."""
    if not (parse_groups(groups) and parse_groups(fuller)):
        return False
    return _swapping(indices_of(runs, groups)) < _swapping(indices_of(runs, fuller))


def _swapping(indices: Array) -> set[frozenset[int]]:
    return {frozenset(members) for members in indices.T.tolist()}
