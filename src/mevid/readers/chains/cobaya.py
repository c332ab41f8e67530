"""Cobaya's chains, with the ROOT.updated.yaml that says which parameters were sampled."""

import os
from functools import partial
from typing import Any

import numpy as np

from mevid.model.runs import Runs
from mevid.readers.chains import column_roles, not_a_chain, side_files
from mevid.readers.chains.chain import Chain, chain_run, notes_on, weights_from_logs
from mevid.readers.chains.column_roles import matching
from mevid.readers.chains.columns import Columns
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_TEXT, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import Table, plain_name
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.text import listing
from mevid.support.threads import Workers

_NOT_COBAYA = Objection(Likeness.NONE, "lacks Cobaya's columns minuslogpost and chi2")
_OWN_COLUMNS = ("weight", "minuslogpost", "minuslogprior", "chi2")
_PARTS = ("minuslogprior__", "chi2__")
# Numerical: the rounding of a sum, relative to its terms, with as few as five printed digits.
_ROUNDING = 2e-4
_ADVICE = (
    "Cobaya normalises the prior of each parameter, but not what an external prior makes of them. "
    "The promise is that all the priors together integrate to 1."
)


def examine(source: Source, options: ReadOptions) -> Answer:
    if not source.is_text:
        return NOT_TEXT
    layout = source.table.layout
    for names in layout.headings:
        if {"minuslogpost", "chi2"} <= set(map(plain_name, names)):
            return Claim(Likeness.CERTAIN, partial(_read, source.table, names, options))
    if "minuslogpost" in layout.line_above and not layout.headings:
        return Objection(
            Likeness.NAMES,
            f"Cobaya's header is not a name for each of the {layout.width} columns. Mend it",
        )
    return _NOT_COBAYA


def _read(table: Table, names: list[str], given: ReadOptions, workers: Workers) -> Runs:
    sampled = _sampled_parameters(table.path, names)
    columns = Columns(table, names, workers)
    named = {
        "likelihood": given.likelihood_column or "chi2",
        "prior": given.prior_column or "minuslogprior",
    }
    likelihood, prior = (
        columns.density(column_roles.find_named(table.path, names, name), role)
        for role, name in named.items()
    )
    assert likelihood is not None
    assert prior is not None
    weight = next(map(columns.weights, matching(names, "weight")), None)
    if (temperature := _temperature(columns, likelihood, prior)) != 1:
        weight = weights_from_logs((1 - 1 / temperature) * (likelihood + prior), weight)
        columns.notes.append(
            f"was sampled at temperature {temperature:.4g}, so its rows are reweighted to 1."
        )
    if sampled is None:
        columns.notes.append(
            "has no .updated.yaml beside it to show which columns were sampled. They are the first "
            "ones, and the derived ones follow."
        )
    parameters = [index for index in columns.numeric if _is_parameter(names[index])]
    parameter_names = [names[index] for index in parameters]
    chain = Chain(columns.take(parameters), likelihood, prior, weight)
    not_a_chain.refuse_by_numbers(table.path, chain)
    # Cobaya's own prior is minuslogprior__0.
    has_external_prior = len(matching(names, "minuslogprior.+")) > 1
    return chain_run(
        columns.possible_rows(chain),
        parameter_names,
        source_format="cobaya",
        source_notes=notes_on(table.path, columns.notes),
        sampled_parameters="\n".join(sampled or []),
        sampled_come_first=plain_name(names[0]) == "weight",
        known_normalised=not has_external_prior,
        normalisation_advice=_ADVICE * has_external_prior,
    )


def _is_parameter(name: str) -> bool:
    """Whether a column is a sampled or a derived parameter. One without a name is an index."""
    return bool(name) and name.lower() not in _OWN_COLUMNS and not name.lower().startswith(_PARTS)


def _temperature(columns: Columns, likelihood: Array, prior: Array) -> float:
    """At temperature T, minuslogpost is (minuslogprior + chi2 / 2) / T."""
    sampled = columns.density(matching(columns.names, "minuslogpost")[:1], "posterior")
    assert sampled is not None
    finite = np.isfinite(likelihood + prior + sampled)
    whole, sampled = (likelihood + prior)[finite], sampled[finite]
    rounding = _ROUNDING * (abs(likelihood) + abs(prior))[finite]
    if (abs(sampled - whole) <= rounding).all():
        return 1
    with np.errstate(all="ignore"):
        temperature = float(whole @ sampled / (sampled @ sampled))
        misfit = abs(temperature * sampled - whole) / rounding
    if not temperature > 0 or (misfit > 1).any():
        # One damaged row pulls the fit away from all the others, but misses it by most.
        raise columns.table.error(
            columns.lines[finite][np.nan_to_num(misfit).argmax()],
            ": minuslogpost is not the sum of the prior's and the likelihood's columns, at any "
            "one temperature",
            "Give the chain as Cobaya wrote it, and name no columns",
        )
    return temperature


def _sampled_parameters(path: str, names: list[str]) -> list[str] | None:
    """Those that have a prior in the run's settings. None if these are not beside the chain."""
    for root in side_files.roots_of(path):
        # The root can be a folder.
        settings_path = root + "." * bool(os.path.basename(root)) + "updated.yaml"
        if (text := side_files.read_side_file(settings_path)) is not None:
            break
    else:
        return None
    settings = _parse(settings_path, text)
    if any("polychord" in name.lower() for name in settings.get("sampler") or ()):
        raise not_a_chain.nested_sampling(path, "Cobaya ran PolyChord")
    sampled = [
        name
        for name, entry in settings["params"].items()
        if isinstance(entry, dict) and isinstance(entry.get("prior"), dict | list)
    ]
    columns = [name for name in names if _is_parameter(name)]
    if not sampled or set(sampled) != set(columns[: len(sampled)]):
        raise MevidError(
            f"{path}: does not begin with the parameters that {settings_path} samples "
            f"({listing(sampled) or 'none'}), so that file is of another run. Move it away."
        )
    return sampled


def _parse(path: str, text: str) -> dict[str, Any]:
    import yaml

    try:
        # This loader makes only texts, lists and mappings, whatever tags the file has.
        settings = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        fault = " ".join(str(error).split())
        raise MevidError(f"{path}: is no valid YAML ({fault}). Restore it, or move it.") from None
    if not (isinstance(settings, dict) and isinstance(settings.get("params"), dict)):
        raise MevidError(f"{path}: lists no params. Restore it, or move it away.")
    return settings
