"""What `compute` can be told. Each kind's package checks its own options and stores them."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mevid.model.kinds import Kind
from mevid.model.runs import Runs
from mevid.model.schema import VARIABLES
from mevid.support.errors import MevidError
from mevid.support.spelling import argument

Numbers = str | float | Iterable[float]


class Options(NamedTuple):
    """None stands for an option that was left out."""

    ndata: Numbers | None = None
    weight: Numbers | None = None
    volume: float | None = None
    burn_in: int | str | None = None
    parameters: str | Iterable[str] | None = None
    normalised: bool | None = None
    objective: str | None = None
    exchangeable: str | Iterable[Iterable[str]] | None = None

    @property
    def given(self) -> list[str]:
        return [name for name, value in self._asdict().items() if value is not None]

    def applicable_to(self, kind: Kind) -> Options:
        return Options(**{name: getattr(self, name) for name in kind.options})


def check_applicable(options: Options, kind: Kind) -> None:
    for name in options.given:
        if name not in kind.options:
            raise MevidError(
                f"{argument(name)} does not apply to runs of the kind {kind.name}. Leave it out."
            )


def positive_numbers(given: Numbers | None, name: str) -> list[float]:
    """The value of the argument `name`, which may be a text such as "1,2.5"."""
    try:
        items = given.split(",") if isinstance(given, str) else np.ravel(given).tolist()  # type: ignore[arg-type]
        numbers = [float(item) for item in items]
    except TypeError, ValueError, OverflowError:
        raise MevidError(
            f"{argument(name)} must be numbers separated by commas, not {given!r}."
        ) from None
    if not numbers or not all(0 < number < math.inf for number in numbers):
        raise MevidError(f"{argument(name)} must be positive and finite, not {given}.")
    return numbers


def burn_in_text(burn_in: int | str) -> str:
    """The option as it is stored: a number of rows, a percentage, or '' for auto."""
    text = str(burn_in).replace(" ", "").lower()
    if not re.fullmatch(r"auto|\d{1,15}|\d?\d(\.\d*)?%", text, re.ASCII):
        raise MevidError(
            f"{argument('burn_in')} must be a number of rows, a percentage below 100 such as 10%, "
            f"or auto; not {text}."
        )
    return text.removeprefix("auto")


def burn_in_rows(option: str, length: int, label: str) -> int:
    """How many of `length` rows the stored option discards. Raises if that is all of them."""
    rows = int(length * float(option[:-1]) / 100) if option.endswith("%") else int(option)
    if rows >= length:
        raise MevidError(f"{label}: a burn-in of {option} leaves none of its {length} rows.")
    return rows


def describe_options(runs: Runs) -> str:
    """The stored options, for the history."""
    names = [name for name in runs.arrays if VARIABLES[name].stage == "option"]
    return " ".join(f"{name}={runs[name].tolist()!r}" for name in names)


def stored_volume(runs: Runs) -> float | None:
    """The volume that the user gave earlier, or has since assigned to the variable."""
    if "volume" not in runs or not (runs.arrays.get("volume_given") or runs["volume"] != 1):
        return None
    return float(runs["volume"])


def volume_variables(volume: float | None) -> dict[str, object]:
    checked = 1.0 if volume is None else positive_numbers(volume, "volume")[0]
    return {"volume": checked, "volume_given": volume is not None}
