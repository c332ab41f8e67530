"""What a user can say of chains: their burn-in, their parameters and their normalisation."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from mevid.evidence.options import Options, burn_in_text, stored_volume, volume_variables
from mevid.evidence.posterior.chain_parameters import ALL, matching_columns
from mevid.evidence.posterior.draws import LOG_PREFIX
from mevid.model.runs import Runs
from mevid.support.errors import MevidError
from mevid.support.spelling import argument

_DEFAULTS = {"burn_in_option": "", "parameters_option": "", "normalised": False}


def option_variables(runs: Runs, options: Options) -> dict[str, Any]:
    variables = {name: runs.arrays.get(name, value) for name, value in _DEFAULTS.items()}
    if options.burn_in is not None:
        variables["burn_in_option"] = burn_in_text(options.burn_in)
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


def share_parameters(
    parameters: str | Iterable[str], models: Mapping[str, Runs]
) -> dict[str, list[str] | None]:
    """For each model, the entries that stand for any of its columns; None if there are none."""
    entries = _parameters_text(parameters).splitlines()
    if not entries:
        return {name: [] for name in models}
    columns = {name: runs.optional("parameter").tolist() for name, runs in models.items()}

    def fits(entry: str, names: list[str]) -> bool:
        return entry in (ALL, *names) or bool(
            matching_columns(names, entry.removeprefix(LOG_PREFIX))
        )

    for entry in entries:
        if not any(fits(entry, names) for names in columns.values()):
            raise MevidError(f"{argument('parameters')}: no model has a column named {entry}.")
    return {
        name: [entry for entry in entries if fits(entry, columns[name])] or None for name in models
    }


def _parameters_text(parameters: str | Iterable[str]) -> str:
    if isinstance(parameters, str):
        # A comma inside brackets belongs to the name, as in rate[1,2].
        parameters = re.split(r",(?![^\[({]*[\])}])", parameters)
    names = [name.strip() for name in parameters if name.strip()]
    return "" if names == ["auto"] else "\n".join(names)
