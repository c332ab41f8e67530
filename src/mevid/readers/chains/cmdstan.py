"""CmdStan's CSV files: those of its draws, and its diagnostic files."""

import os
import re
from collections import defaultdict
from functools import partial
from itertools import groupby

import numpy as np

from mevid.model.runs import Runs
from mevid.model.schema.ingested import AS_STORED, UNCONSTRAINED
from mevid.model.stacking import padded, stack
from mevid.readers.chains import divergences, hamiltonian
from mevid.readers.chains.chain import Chain, chain_run, notes_on
from mevid.readers.chains.column_roles import array_of, find_named, matching
from mevid.readers.chains.columns import Columns
from mevid.readers.chains.free_parameters import Parameters
from mevid.readers.chains.hamiltonian import Density
from mevid.readers.chains.row_order import RowOrder, find_order
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_TEXT, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import Table, TextFile
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

_NOT_STAN = Objection(Likeness.NONE, "lacks Stan's column lp__")
_SETTING = re.compile(r'^"?#\s*(\w+) ?= ?([\w.+-]+)', re.MULTILINE)
_METRIC = re.compile(r'(Diagonal e|E)lements of inverse mass matrix:.*\n((?:"?# *-?\d.*\n)+)')
_NUMBER = re.compile(r"-?\d+(?:\.\d*)?(?:e[-+]?\d+)?")
_COMMENT = re.compile(rb'\n("?#.*)')
_LAST_INDEX = re.compile(r"\d+\]?$")
_YES = ("1", "true")
# Stan prints six digits unless sig_figs says otherwise. Its own sums spoil those past twelve.
_DEFAULT_DIGITS, _MOST_DIGITS = 6, 12


def examine(source: Source, options: ReadOptions) -> Answer:
    if not source.is_text:
        return NOT_TEXT
    layout = source.table.layout
    for names in layout.headings:
        if "lp__" in map(str.lower, names):
            return Claim(Likeness.CERTAIN, partial(_read, source.table, names, options))
    if "stan_version_major" in layout.preamble:
        return Objection(
            Likeness.CERTAIN,
            "has CmdStan's settings, but no line with lp__ and a name for each other column. Give "
            "the file as CmdStan wrote it",
        )
    return _NOT_STAN


def _read(table: Table, names: list[str], given: ReadOptions, workers: Workers) -> Runs:
    """CmdStan writes one chain to a file, but R and Python can save several in one table."""
    settings = dict(_SETTING.findall(table.layout.preamble))
    _refuse_other_methods(table.path, names, settings)
    columns = Columns(table, names, workers)
    draws = slice(_warm_up_rows(columns, settings), None)
    order = RowOrder([slice(None)], []) if "model" in settings else find_order(columns)
    own = [index for index, name in enumerate(names) if name.endswith("__") or not name]
    model = columns.others([*order.columns, *own])
    lp = find_named(table.path, names, given.posterior_column)
    lp = lp or [list(map(str.lower, names)).index("lp__")]
    if unbounded := _diagnostic_parameters(names, model):
        kept = [names[index] for index in unbounded]
        chain = Chain(columns.take(unbounded), log_posterior=columns.density(lp, "posterior"))
        density = Density(chain.rows(draws), {"density_space": AS_STORED, **_all_sampled(kept)})
    else:
        arrays = [array_of(name).lower() for name in names]
        likelihood, prior = (
            find_named(table.path, names, name or (usual if usual in arrays else None))
            for name, usual in zip(
                (given.likelihood_column, given.prior_column), hamiltonian.STAN_NAMES, strict=True
            )
        )
        model = sorted(set(model).difference(likelihood, prior, lp))
        kept = [names[index] for index in model]
        chain = Chain(
            columns.take(model),
            columns.density(likelihood, "likelihood"),
            columns.density(prior, "prior"),
            log_posterior=columns.density(lp, "posterior"),
        )
        # They belong to the first columns, unless somebody has changed the order.
        variances = _adapted_variances(table, settings) if own[:1] == [0] else np.empty(0)
        density = _choose_density(chain.rows(draws), kept, variances, settings, given)
    notes = [*columns.notes, *density.notes]
    stated = density.stated | {"source_format": "cmdstan"}
    for index in set(matching(names, "divergent")).intersection(own, columns.numeric):
        stated["divergent_share"], more = divergences.share_and_notes(columns[index][draws])
        notes += more
    stated["source_notes"] = notes_on(table.path, notes)
    return stack([chain_run(density.chains.rows(rows), kept, **stated) for rows in order.chains])


def _all_sampled(names: list[str]) -> dict[str, object]:
    return {"sampled_parameters": "\n".join(names), "normalisation_advice": hamiltonian.STAN_ADVICE}


def _choose_density(
    chain: Chain, names: list[str], variances: Array, settings: dict[str, str], given: ReadOptions
) -> Density:
    parameters = _leading_parameters(names, chain.sample, len(variances))
    digits = settings.get("sig_figs", "")
    precision = 5 * 10.0 ** -min(int(digits) if digits.isdigit() else _DEFAULT_DIGITS, _MOST_DIGITS)
    density = hamiltonian.choose_density(chain, names, parameters, precision, "stan", given)
    # A very short warm-up leaves the variances at 1, which still tells their number.
    are_adapted = (variances != 1).any() and len(variances) <= len(names)
    if density.stated["density_space"] == UNCONSTRAINED and are_adapted:
        density.stated["unconstrained_variance"] = padded(variances, [len(names)], np.nan)
    return density


def _refuse_other_methods(path: str, names: list[str], settings: dict[str, str]) -> None:
    method = settings.get("method", "sample")
    if settings.get("algorithm") == "fixed_param":
        method = "fixed_param"
    elif {"log_g__", "lp_approx__"}.intersection(names) and method == "sample":
        method = "variational"
    if method != "sample":
        raise MevidError(
            f"{path}: is from Stan's method {method}, which draws no sample of the posterior. Give "
            "the output of its method sample."
        )


def _warm_up_rows(columns: Columns, settings: dict[str, str]) -> int:
    if settings.get("save_warmup") not in _YES:
        return 0
    steps, thin = settings.get("num_warmup", ""), settings.get("thin", "1")
    if not (steps.isdigit() and thin.isdigit() and int(thin)):
        raise MevidError(f"{columns.path}: has saved its warm-up, but does not say how long it is.")
    rows = -(-int(steps) // int(thin))
    if rows >= len(columns.lines):
        raise MevidError(f"{columns.path}: holds only warm-up. Let the run finish.")
    return rows


def _diagnostic_parameters(names: list[str], model: list[int]) -> list[int]:
    """A diagnostic file has each unbounded parameter, then its momentum, then its gradient."""
    first = model[: len(model) // 3]
    expected = [prefix + names[index] for prefix in ("", "p_", "g_") for index in first]
    return first if expected == [names[index] for index in model] else []


def _adapted_variances(table: Table, settings: dict[str, str]) -> Array:
    """The variance that the warm-up found for each unbounded parameter, if it adapted any."""
    comments = table.layout.preamble
    if settings.get("save_warmup") in _YES and os.path.isfile(table.path):
        # They follow the warm-up's rows.
        blocks = TextFile(table.path).blocks(Workers())
        lines = (line for block in blocks for line in _COMMENT.findall(b"\n" + block))
        comments = b"\n".join([*lines, b""]).decode(errors="replace")
    found = _METRIC.search(comments)
    if not found or settings.get("engaged") not in _YES:
        return np.empty(0)
    rows = [_NUMBER.findall(line) for line in found[2].splitlines()]
    if found[1] == "E":
        rows = [[row[index] for index, row in enumerate(rows) if len(row) == len(rows)]]
    return np.array(rows[0], float)


def _leading_parameters(names: list[str], sample: Array, count: int) -> Parameters:
    """The first variables, if they have `count` unbounded values between them."""
    parameters = Parameters()
    for _, elements in groupby(range(len(names)), lambda index: array_of(names[index])):
        vectors = defaultdict(list)
        for index in elements:
            vectors[_LAST_INDEX.sub("", names[index])].append(index)
        parameters = parameters.with_variable(sample, list(vectors.values()))
        if parameters.dimension == count:
            return parameters
    return parameters._replace(are_sure=False)
