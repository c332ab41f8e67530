"""What `integrate` is asked to do, whatever the kind of the runs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mevid.support import limits
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument

# A convention: fewer could not even be shared among the steps of the work.
FEWEST_EVALUATIONS = 50
_LARGEST_SEED = 2**63 - 1


class Request(NamedTuple):
    evaluate: Callable[[Array], Array]
    """Gives the user's function at (point, parameter) positions."""
    command: str
    """What does the evaluating, in words for the record."""
    evaluations: int | None
    """None stands for the default of the runs' kind."""
    seed: int
    settings: str | None = None
    """The path of ODAT-SE's settings, if those in the archive are not to be used."""
    report: Callable[[str], None] = lambda _: None
    """Is told of each batch before it is evaluated."""


def check_numbers(evaluations: object, seed: object) -> tuple[int | None, int]:
    """The two as integers. A float such as 3e4 will do, and the seed is 0 by default."""
    budget = FEWEST_EVALUATIONS, limits.EVALUATIONS
    return (
        None if evaluations is None else _whole_number(evaluations, "evaluations", *budget),
        0 if seed is None else _whole_number(seed, "seed", 0, _LARGEST_SEED),
    )


def _whole_number(value: object, name: str, least: int, most: int) -> int:
    is_number = isinstance(value, int | float | np.integer | np.floating)
    if not (is_number and least <= value <= most and value % 1 == 0):  # type: ignore[operator]
        raise MevidError(
            f"{argument(name)} must be a whole number from {least:,} to {most:,}, not {value!r}."
        )
    return int(value)  # type: ignore[call-overload, no-any-return]
