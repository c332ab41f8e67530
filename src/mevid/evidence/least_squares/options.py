"""What a user can say of ODAT-SE runs: their data, their volume, their f and its symmetry."""

import math
from typing import Any

import numpy as np

from mevid.evidence.least_squares import modes, objective
from mevid.evidence.options import Options, positive_numbers, stored_volume, volume_variables
from mevid.model.runs import Runs
from mevid.support.errors import MevidError, warn
from mevid.support.spelling import argument
from mevid.support.text import listing

_LARGEST_EXACT_INTEGER = 2**53


def option_variables(runs: Runs, options: Options) -> dict[str, Any]:
    form = _objective_option(runs, options.objective)
    groups = str(runs.arrays.get("exchangeable", ""))
    groups = groups if options.exchangeable is None else options.exchangeable  # type: ignore[assignment]
    variables = {
        "objective_option": form,
        "exchangeable": "" if groups == "" else modes.check_groups(runs, groups),
    }
    sizes = Options(options.ndata, options.weight, options.volume)
    if not runs.arrays.get("ndata", np.zeros(1)).any():
        runs = runs.without("option")
        if form == objective.NLL and options.ndata is None and options.weight is None:
            # A normalised likelihood has no use for the number of data points.
            return {"ndata": [0], "weight": [1.0]} | volume_variables(options.volume) | variables
    return _size_variables(runs, sizes) | variables


def _objective_option(runs: Runs, given: str | None) -> str:
    form = str(runs.arrays.get("objective_option", "")) if given is None else str(given).lower()
    if form not in ("", "auto", *objective.FORMS):
        raise MevidError(
            f"{argument('objective')} must be {listing(objective.FORMS)} or auto, not {form}."
        )
    return form.removeprefix("auto")


def _size_variables(runs: Runs, options: Options) -> dict[str, Any]:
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
