"""A run of nested sampling from arrays in memory, such as dynesty's."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mevid.model.runs import Runs
from mevid.readers.arrays import flat_floats, provenance_of
from mevid.readers.chains.arrays import named_columns
from mevid.readers.nested.run import GivenPoints, constant_live, nested_run
from mevid.support.arrays import Array
from mevid.support.errors import MevidError

# dynesty gives this to first points of likelihood 0. It draws them all again, and keeps the better
# ones of each round, until it has 100 others; so it ends with fewer than twice as many.
_DYNESTY_ZERO, _MOST_AFTER_REDRAWING = -1e300, 200
# dynesty gives up after 1,000 rounds, at -6.9.
_LEAST_FIRST_LOG_MASS = -8


def read(
    log_likelihood: ArrayLike,
    birth: ArrayLike | None,
    live: ArrayLike | None,
    samples: ArrayLike | Mapping[str, ArrayLike] | None,
    names: Sequence[str] | None,
    first_log_mass: float | None,
) -> Runs:
    values = flat_floats(log_likelihood, "log_likelihood")
    if (birth is None) == (live is None):
        raise MevidError(
            "give either birth or live. For dynesty, live is results.nlive, or results.samples_n "
            "after a dynamic run."
        )
    names, sample = named_columns(samples, names, values.shape)
    if sample.shape != (len(values), len(names)):
        raise MevidError(
            f"samples must be {len(values)} points of {len(names)} names, not {sample.shape}."
        )
    if birth is not None and first_log_mass is None:
        points = GivenPoints(values, sample, birth=_for_each_point(birth, "birth", len(values)))
    elif live is not None:
        points = _over_the_whole_prior(values, sample, _counts(live, values), first_log_mass or 0)
    else:
        raise MevidError("first_log_mass goes with live, and not with birth.")
    run = nested_run("from_nested", points, names, [])
    impossible = np.count_nonzero(values == _DYNESTY_ZERO)
    possible = run["live_points"][0, 0] - impossible
    if first_log_mass is None and impossible and possible < _MOST_AFTER_REDRAWING:
        raise MevidError(
            "many of dynesty's first points have a likelihood of 0, so it may have left out a part "
            "of the prior. Give live=results.nlive and first_log_mass=results.logvol_init."
        )
    stated = provenance_of("nested-arrays", run["log_likelihood"], run["live_points"], sample)
    return run.updated(**{name: [text] for name, text in stated.items()})


def _for_each_point(given: ArrayLike, name: str, count: int) -> Array:
    values = flat_floats(given, name)
    if len(values) != count:
        raise MevidError(f"{name} has {len(values):,} values for {count:,} points.")
    return values


def _counts(live: ArrayLike, log_likelihood: Array) -> Array:
    given = np.array(live, float)
    if given.ndim:
        return _for_each_point(given, "live", len(log_likelihood))
    if not (1 <= given <= len(log_likelihood) and given % 1 == 0):
        raise MevidError(
            f"live must be a whole number from 1 to {len(log_likelihood):,}, not {given}."
        )
    # With neither births nor counts, only their order tells a run from any other list of values.
    dead = log_likelihood[: -int(given)]
    if (dead[1:] < dead[:-1]).any():
        raise MevidError(
            "the likelihood of the dead points must rise. Give all the points of one run in the "
            "order of their death, and not a sample of its posterior."
        )
    return constant_live(log_likelihood, int(given))


def _over_the_whole_prior(
    values: Array, sample: Array, live: Array, first_log_mass: float
) -> GivenPoints:
    """With the draws of likelihood 0 that the sampler must have thrown away."""
    first = np.nan_to_num(live[values.argmin()], posinf=0)
    if not _LEAST_FIRST_LOG_MASS <= first_log_mass <= 0:
        raise MevidError(
            f"first_log_mass must be from {_LEAST_FIRST_LOG_MASS} to 0, not {first_log_mass}."
        )
    count = round(first * math.expm1(-first_log_mass))
    return GivenPoints(
        np.append(np.full(count, -np.inf), values),
        np.concatenate([np.full((count, sample.shape[1]), np.nan), sample]),
        live=np.append(first + np.arange(count, 0, -1), live),
    )
