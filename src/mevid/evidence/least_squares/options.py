"""The number of data points, the datasets' weights, and the volume of the documented formula."""

import math
from typing import Any

import numpy as np

from mevid.evidence.options import Options, positive_numbers, stored_volume, volume_variables
from mevid.model.runs import Runs
from mevid.support.errors import MevidError, warn
from mevid.support.spelling import argument

_LARGEST_EXACT_INTEGER = 2**53


def option_variables(runs: Runs, options: Options) -> dict[str, Any]:
    """Options that are left out keep their stored values, unless `ndata` has changed."""
    stored = Options(runs.arrays.get("ndata"), runs.arrays.get("weight"), stored_volume(runs))
    if options.ndata is None and stored.ndata is None:
        raise MevidError(
            f"ODAT-SE runs need the number of data points. Give it as {argument('ndata')}."
        )
    has_both = options.ndata is not None and stored.ndata is not None
    if has_both and positive_numbers(options.ndata, "ndata") != runs["ndata"].tolist():
        _warn_of_reset(stored, options)
        stored = Options()
    given = {name: getattr(options, name) for name in options.given}
    variables = check_options(stored._replace(**given))
    if "weight" in stored.given and "weight" not in given and math.isclose(runs["weight"].sum(), 1):
        # Normalising them again could change their last digit.
        variables["weight"] = runs["weight"]
    return variables


def _warn_of_reset(stored: Options, options: Options) -> None:
    were_unequal = stored.weight is not None and np.ptp(np.asarray(stored.weight)) > 0
    was_given = {"weight": were_unequal, "volume": stored.volume is not None}
    warn(
        f"{argument('ndata')} has changed, so {argument(name)} is back at its default. Give it "
        "again if it still holds."
        for name in was_given
        if was_given[name] and name not in options.given
    )


def check_options(options: Options) -> dict[str, Any]:
    """The options as variables, with the weights normalised."""
    counts = positive_numbers(options.ndata, "ndata")
    if any(count != int(count) or count > _LARGEST_EXACT_INTEGER for count in counts):
        raise MevidError(f"{argument('ndata')} must be whole numbers, not {options.ndata}.")
    weights = [1.0] * len(counts)
    if options.weight is not None:
        weights = positive_numbers(options.weight, "weight")
    if len(weights) != len(counts):
        raise MevidError(
            f"{argument('ndata')} has {len(counts)} values and {argument('weight')} has "
            f"{len(weights)}, but their lengths must match. Give one weight for each dataset."
        )
    weight = np.array(weights) / np.sum(weights)
    if not weight.all():
        raise MevidError(
            f"{argument('weight')} spans too many orders of magnitude to be normalised."
        )
    return {"ndata": counts, "weight": weight} | volume_variables(options.volume)
