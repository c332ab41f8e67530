"""What `compute` can be told, checked and turned into variables."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from mevid.model.runs import Runs
from mevid.model.schema import VARIABLES
from mevid.support.errors import MevidError

Numbers = str | float | Iterable[float]


class Options(NamedTuple):
    ndata: Numbers | None = None
    weight: Numbers | None = None
    volume: float | None = None
    burn_in: int | str | None = None
    parameters: str | Iterable[str] | None = None


_FLAGS = dict(zip(Options._fields, ("-n", "-w", "-V", "--burn-in", "--parameters"), strict=True))
_APPLICABLE = {
    "least_squares": ("ndata", "weight", "volume"),
    "tempered": (),
    "posterior": ("burn_in", "parameters"),
}


def with_options(runs: Runs, options: Options) -> Runs:
    """The runs with their options stored. Those not given stay as the last `compute` had them."""
    for name, value in options._asdict().items():
        if value is not None and name not in _APPLICABLE[runs.kind]:
            raise MevidError(
                f"{_FLAGS[name]} does not apply to runs of the kind {runs.kind}. Leave it out."
            )
    if runs.kind == "posterior":
        given = chain_variables(options)
        return runs.updated(
            **{
                name: given.get(name, runs[name])
                for name in ("burn_in_option", "parameters_option")
            }
        )
    if runs.kind == "tempered":
        return runs
    if options.ndata is None:
        if "ndata" not in runs:
            raise MevidError(
                "ODAT-SE runs need the number of data points: give -n (ndata), as in -n 100."
            )
        if options.weight is None and options.volume is None:
            return runs
        volume = runs["volume"].item() if runs["volume_given"] else None
        options = Options(
            runs["ndata"],
            runs["weight"] if options.weight is None else options.weight,
            volume if options.volume is None else options.volume,
        )
    return runs.updated(**least_squares_variables(options))


def least_squares_variables(options: Options) -> dict[str, Any]:
    counts = positive(options.ndata, "-n (ndata)")
    if any(count != int(count) or count > 2**53 for count in counts):
        raise MevidError(f"-n (ndata) must be whole numbers, not {options.ndata}.")
    weights = (
        [1.0] * len(counts) if options.weight is None else positive(options.weight, "-w (weight)")
    )
    if len(weights) != len(counts):
        raise MevidError(
            f"-n (ndata) has {len(counts)} values and -w (weight) has {len(weights)}, but their "
            "lengths must match. Give one weight for each dataset."
        )
    weight = np.array(weights) / np.sum(weights)
    if not weight.all():
        raise MevidError("-w (weight) spans too many orders of magnitude to be normalised.")
    volume = 1.0 if options.volume is None else positive(options.volume, "-V (volume)")[0]
    return {
        "ndata": counts,
        "weight": weight,
        "volume": volume,
        "volume_given": options.volume is not None,
    }


def chain_variables(options: Options) -> dict[str, str]:
    variables = {}
    if options.burn_in is not None:
        text = str(options.burn_in).replace(" ", "").lower()
        if not re.fullmatch(r"auto|\d{1,15}|\d?\d(\.\d*)?%", text, re.ASCII):
            raise MevidError(
                f"--burn-in must be a number of rows, a percentage below 100 such as 10%, "
                f"or auto; not {text}."
            )
        variables["burn_in_option"] = text.removeprefix("auto")
    if (named := options.parameters) is not None:
        # A comma inside brackets belongs to the name, as in rate[1,2].
        names = re.split(r",(?![^\[({]*[\])}])", named) if isinstance(named, str) else named
        chosen = [name.strip() for name in names if name.strip()]
        variables["parameters_option"] = "" if chosen == ["auto"] else "\n".join(chosen)
    return variables


def positive(given: Numbers | None, flag: str) -> list[float]:
    try:
        items = given.split(",") if isinstance(given, str) else np.ravel(given).tolist()  # type: ignore[arg-type]
        numbers = [float(item) for item in items]
    except (TypeError, ValueError, OverflowError):
        raise MevidError(f"{flag} must be numbers separated by commas, not {given!r}.") from None
    if not numbers or not all(0 < number < math.inf for number in numbers):
        raise MevidError(f"{flag} must be positive and finite, not {given}.")
    return numbers


def describe_options(runs: Runs) -> str:
    """The stored options, for the history."""
    names = [name for name in runs.arrays if VARIABLES[name].stage == "option"]
    return " ".join(f"{name}={runs[name].tolist()!r}" for name in names)
