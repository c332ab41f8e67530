"""The number of data points, the datasets' weights, and the volume of the documented formula."""

from typing import Any

import numpy as np

from mevid.evidence.options import Options, positive_numbers
from mevid.model.runs import Runs
from mevid.support.errors import MevidError
from mevid.support.spelling import argument

_LARGEST_EXACT_INTEGER = 2**53


def option_variables(runs: Runs, options: Options) -> dict[str, Any]:
    if options.ndata is None:
        if "ndata" not in runs:
            raise MevidError(
                f"ODAT-SE runs need the number of data points. Give it as {argument('ndata')}."
            )
        if not options.given:
            return {}
        volume = runs["volume"].item() if runs["volume_given"] else None
        options = Options(
            runs["ndata"],
            runs["weight"] if options.weight is None else options.weight,
            volume if options.volume is None else options.volume,
        )
    return check_options(options)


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
    return {
        "ndata": counts,
        "weight": weight,
        "volume": 1.0 if options.volume is None else positive_numbers(options.volume, "volume")[0],
        "volume_given": options.volume is not None,
    }
