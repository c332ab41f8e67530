"""The chains of GetDist, CosmoMC and MontePython, whose column names are in a file beside them.

Each row holds a weight, minus the log posterior, and the parameters.
"""

import os
import re
from functools import partial
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains.parameter_search import has_discrete_or_derived
from mevid.model.runs import Runs
from mevid.readers.chains import not_a_chain
from mevid.readers.chains.chain import Chain, chain_run, notes_on
from mevid.readers.chains.columns import Columns
from mevid.readers.chains.side_files import read_side_file, roots_of
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_TEXT, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import Table
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

_NOT_GETDIST = Objection(Likeness.NONE, "has no .paramnames file")
# A convention: so few weights can be in order by chance.
_FEW_ROWS = 8
_LEADING = ["weight", "minus_log_posterior"]
# data.parameters['name'] = [mean, min, max, sigma, scale, 'role', perhaps a prior]
_MONTEPYTHON_ENTRY = re.compile(
    r"""^[ \t]*data\.parameters\[['"](.+?)['"]\]\s*=\s*\[(?:[^,\]]*,){5}\s*['"](\w+)['"]""", re.M
)
_ADVICE = (
    "CosmoMC and MontePython count a flat prior as 0, drop the constant of a Gaussian one, and use "
    "likelihoods that often drop theirs. For flat priors, -V is the product of the ranges of the "
    "sampled parameters, in the units of the columns. The chain must be at temperature 1."
)


class _Names(NamedTuple):
    format: str
    root: str
    path: str
    """The file that gave them."""
    columns: list[str]
    derived: set[str] | None
    """None if the file cannot mark them."""


def examine(source: Source, options: ReadOptions) -> Answer:
    if not source.is_text:
        return NOT_TEXT
    table, layout = source.table, source.table.layout
    has_header = bool(layout.headings) and not layout.line_above.startswith("#")
    if has_header or layout.width < 3 or not all(layout.numeric):
        return _NOT_GETDIST
    weights = table.first_rows([0])[:, 0].tolist()
    # The betas of an fx.txt are in order. This spares thousands of those the search for names.
    has_repeats = len(set(weights)) < len(weights)
    if len(weights) > _FEW_ROWS and not has_repeats and sorted(weights) in (weights, weights[::-1]):
        return _NOT_GETDIST
    if names := _find_names(source.path):
        return Claim(Likeness.NAMES, partial(_read, table, names))
    if has_repeats and all(weight >= 1 and weight.is_integer() for weight in weights):
        return Objection(
            Likeness.NUMBERS,
            "looks like a chain without a header, as GetDist, CosmoMC and MontePython write them, "
            f"but the file with its names, {roots_of(source.path)[-1]}.paramnames, is missing. Put "
            "it there, or put a line of names above the rows, such as: weight minuslogpost a b",
        )
    return _NOT_GETDIST


def _find_names(path: str) -> _Names | None:
    roots = roots_of(path)
    # MontePython's chains are DATE_STEPS__1.txt. Its .paramnames does not mark derived parameters.
    is_montepython = roots[-1].endswith("_") and len(roots) > 1
    settings = os.path.join(os.path.dirname(path), "log.param")
    if is_montepython and (text := read_side_file(settings)):
        return _Names("montepython", roots[-1], settings, *_montepython_columns(text))
    for root in roots:
        if (text := read_side_file(f"{root}.paramnames")) is not None:
            lines = [line.split() for line in text.splitlines() if not line.startswith("#")]
            marked = [words[0] for words in lines if words]
            derived = {name[:-1] for name in marked if name.endswith("*")}
            return _Names(
                "montepython" if is_montepython else "getdist",
                root,
                f"{root}.paramnames",
                [name.removesuffix("*") for name in marked],
                None if is_montepython and not derived else derived,
            )
    return None


def _montepython_columns(settings: str) -> tuple[list[str], set[str]]:
    """Those that vary, which have a step, and then the derived ones."""
    entries = {match[1]: match for match in _MONTEPYTHON_ENTRY.finditer(settings)}
    roles = {name: match[2] for name, match in entries.items()}
    derived = [n for role in ("derived", "derived_lkl") for n in roles if roles[n] == role]
    steps = {name: match[0].split(",")[-3].strip() for name, match in entries.items()}
    fixed = {name for name, step in steps.items() if re.fullmatch(r"[0.]+([eE][-+]?\d+)?", step)}
    return [name for name in roles if name not in {*derived, *fixed}] + derived, set(derived)


def _read(table: Table, names: _Names, workers: Workers) -> Runs:
    _refuse_other_samples(table.path, names.root)
    if len(_LEADING) + len(names.columns) != table.layout.width:
        raise MevidError(
            f"{table.path}: has {table.layout.width - len(_LEADING)} columns after the weight and "
            f"minus the log posterior, but {names.path} names {len(names.columns)}. Put the "
            "chain's own file of names beside it."
        )
    columns = Columns(table, [*_LEADING, *names.columns], workers)
    sample = columns.take(columns.others([0, 1]))
    chain = Chain(
        sample, draw_weight=columns.weights(0), log_posterior=columns.density([1], "posterior")
    )
    not_a_chain.refuse_by_numbers(table.path, chain)
    sampled = []
    if names.derived is not None:
        varies = sample.min(axis=0) < sample.max(axis=0)
        is_sampled = varies & [name not in names.derived for name in names.columns]
        # Files that people write by hand often lack the marks.
        if names.derived or not has_discrete_or_derived(sample[:, is_sampled]):
            sampled = [names.columns[index] for index in np.flatnonzero(is_sampled)]
    return chain_run(
        columns.possible_rows(chain),
        names.columns,
        source_format=names.format,
        source_notes=notes_on(table.path, columns.notes),
        sampled_parameters="\n".join(sampled),
        normalisation_advice=_ADVICE,
    )


def _refuse_other_samples(path: str, root: str) -> None:
    not_a_chain.refuse_by_siblings(path, root)
    properties_path = f"{root}.properties.ini"
    text = read_side_file(properties_path) or ""
    properties = dict(re.findall(r"^(\w+) *= *(\S+)", text, re.MULTILINE))
    if properties.get("sampler") == "nested":
        raise not_a_chain.nested_sampling(path, f"{properties_path} says so")
    if not re.fullmatch(r"1(\.0*)?", temperature := properties.get("temperature", "1")):
        raise MevidError(
            f"{path}: was sampled at temperature {temperature}, as {properties_path} says. Cool it "
            "with GetDist's MCSamples.cool, and save it again."
        )
