"""What a user can say of chains: their burn-in, their parameters and their normalisation."""

import re
from collections.abc import Iterable
from typing import Any

from mevid.evidence.options import Options, stored_volume, volume_variables
from mevid.model.runs import Runs
from mevid.support.errors import MevidError
from mevid.support.spelling import argument

_DEFAULTS = {"burn_in_option": "", "parameters_option": "", "normalised": False}


def option_variables(runs: Runs, options: Options) -> dict[str, Any]:
    variables = {name: runs.arrays.get(name, value) for name, value in _DEFAULTS.items()}
    if options.burn_in is not None:
        variables["burn_in_option"] = _burn_in_text(options.burn_in)
    if options.parameters is not None:
        variables["parameters_option"] = _parameters_text(options.parameters)
    if options.normalised is not None:
        variables["normalised"] = options.normalised
    if options.volume is not None and not variables["normalised"]:
        raise MevidError(
            f"for chains, {argument('volume')} gives a flat prior that was logged as 0 its volume, "
            f"and needs {argument('normalised')} too."
        )
    volume = stored_volume(runs) if options.volume is None else options.volume
    return variables | volume_variables(volume if variables["normalised"] else None)


def _burn_in_text(burn_in: int | str) -> str:
    text = str(burn_in).replace(" ", "").lower()
    if not re.fullmatch(r"auto|\d{1,15}|\d?\d(\.\d*)?%", text, re.ASCII):
        raise MevidError(
            f"{argument('burn_in')} must be a number of rows, a percentage below 100 such as 10%, "
            f"or auto; not {text}."
        )
    return text.removeprefix("auto")


def _parameters_text(parameters: str | Iterable[str]) -> str:
    if isinstance(parameters, str):
        # A comma inside brackets belongs to the name, as in rate[1,2].
        parameters = re.split(r",(?![^\[({]*[\])}])", parameters)
    names = [name.strip() for name in parameters if name.strip()]
    return "" if names == ["auto"] else "\n".join(names)
