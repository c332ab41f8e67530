"""MCMC logs: IMCoalHMM, BEAST, MrBayes, RevBayes, and any table with a logged density."""

from functools import partial

import numpy as np

from mevid.model.runs import Runs
from mevid.model.stacking import stack
from mevid.readers.chains import column_roles, not_a_chain
from mevid.readers.chains.chain import (
    PART_OF_POSTERIOR,
    Chain,
    chain_run,
    notes_on,
    weights_from_logs,
)
from mevid.readers.chains.column_roles import LOG_WEIGHT, WEIGHT, Densities, matching
from mevid.readers.chains.columns import Columns
from mevid.readers.chains.row_order import find_order
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_TEXT, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import Table, plain_name
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.threads import Workers

_HIDES_THE_TREE = {"beast": "BEAST", "mrbayes": "MrBayes"}
_NEVER_WEIGHTED = ("beast", "mrbayes", "revbayes")
# IMCoalHMM's priors are over logarithms, but for that of the migration rate. Where it logs only the
# posterior, no numbers can prove that, so its two models are known by their columns.
_IMCOALHMM_MODELS = (
    {"splittime", "theta", "rho"},
    {"isolationperiod", "migrationperiod", "theta", "rho", "migration"},
)
# Numerical: how far a sum of numbers that were printed with few digits may be from its total.
_RELATIVE_ROUNDING, _ABSOLUTE_ROUNDING = 1e-4, 2e-2
# Numerical: how far a weight may be from its printed logarithm's, as a share of the largest.
_SAME_WEIGHT = 1e-3


def examine(source: Source, options: ReadOptions) -> Answer:
    if not source.is_text:
        return NOT_TEXT
    layout = source.table.layout
    if column_roles.has_misfit_names(layout):
        return Objection(
            Likeness.NAMES,
            f"the line above line {layout.first_line} is not a name for each of the "
            f"{layout.width} columns. Mend the header, or begin a title with #",
        )
    known = column_roles.names_of(layout, options)
    names = known or next(iter(layout.headings), [])
    if known or (names and options.named_columns):
        return Claim(Likeness.NAMES, partial(_read, source.table, names, options))
    return Objection(
        Likeness.CONTAINER, f"is no MCMC log, as {column_roles.missing_density(names)}"
    )


def _read(table: Table, names: list[str], given: ReadOptions, workers: Workers) -> Runs:
    """A run for each chain in the file."""
    densities = column_roles.find_densities(table.path, names, given)
    columns = Columns(table, names, workers)
    likelihood = _density(
        columns, densities.likelihood, "likelihood", bool(given.likelihood_column)
    )
    posterior = _density(columns, densities.posterior, "posterior", bool(given.posterior_column))
    order = find_order(columns)
    format_ = _format(names, order.columns)
    # The programs are known to log their priors.
    is_prior_logged = bool(given.prior_column) or format_ != "table"
    prior = _density(columns, densities.prior, "prior", is_prior_logged)
    weight, weight_columns = (None, []) if format_ in _NEVER_WEIGHTED else _weights(columns)
    taken = [*(index for terms in densities for index in terms), *order.columns, *weight_columns]
    taken += _totals(columns, densities, likelihood, prior)
    parameters = columns.others(taken)
    whole = Chain(columns.take(parameters), likelihood, prior, weight, posterior)
    whole = whole.with_parts_of_posterior()
    parameter_names = [names[index] for index in parameters]
    not_a_chain.refuse_by_numbers(table.path, whole)

    stated = {"source_format": format_, "source_notes": notes_on(table.path, columns.notes)}
    if program := _HIDES_THE_TREE.get(format_):
        stated["gelfand_dey_reason"] = f"{program} leaves the tree out of its columns"
    if posterior is not None and whole.log_posterior is None:
        stated["normalisation_advice"] = PART_OF_POSTERIOR
    if whole.log_posterior is not None and {*map(plain_name, parameter_names)} in _IMCOALHMM_MODELS:
        stated["sampled_parameters"] = "\n".join(
            name if plain_name(name) == "migration" else f"log:{name}" for name in parameter_names
        )
    chains = [columns.possible_rows(whole, rows) for rows in order.chains]
    try:
        return stack([chain_run(chain, parameter_names, **stated) for chain in chains])
    except MevidError as error:
        raise MevidError(f"{table.path}: {error}") from None


def _density(columns: Columns, terms: list[int], role: str, is_logarithm: bool) -> Array | None:
    """Refuses a column whose name says nothing of logarithms, and whose values suggest none."""
    values = columns.density(terms, role)
    if values is None or is_logarithm or plain_name(columns.names[terms[0]]) != role:
        return values
    if 0 <= values.min() <= values.max() <= 1 and values.any():
        raise MevidError(
            f"{columns.path}: the column {columns.names[terms[0]]} lies between 0 and 1, so it "
            "seems not to be a logarithm. Take its log, or, if it is one, name it with "
            f"{argument(f'{role}_column')}."
        )
    return values


def _format(names: list[str], counters: list[int]) -> str:
    plain = list(map(plain_name, names))
    first = next(index for index, name in enumerate(plain) if name)
    counter = plain[first] if first in counters else ""
    if counter == "gen":
        return "mrbayes"
    if counter in ("sample", "state") and "likelihood" in plain:
        return "beast"
    if counter == "iteration" and {"posterior", "likelihood", "prior"} <= set(plain):
        return "revbayes"
    return "imcoalhmm" if {"theta", "rho", "loglikelihood"} <= set(plain) else "table"


def _weights(columns: Columns) -> tuple[Array | None, list[int]]:
    """The weight of each row, and the columns that gave it."""
    plain, logged = (matching(columns.names, pattern)[:1] for pattern in (WEIGHT, LOG_WEIGHT))
    weight = columns.weights(plain[0]) if plain else None
    if logged:
        logs = columns.checked(logged, "log weight", lambda v: (v < np.inf) & np.isfinite(v).any())
        from_logs = weights_from_logs(logs[:, 0])
        if weight is None:
            weight = from_logs
        elif not np.allclose(from_logs / from_logs.max(), weight / weight.max(), atol=_SAME_WEIGHT):
            raise MevidError(
                f"{columns.path}: the columns {columns.names[plain[0]]} and "
                f"{columns.names[logged[0]]} weigh the rows differently. Rename or delete one."
            )
    if weight is not None and (logged or (weight != weight.round()).any()):
        columns.notes.append(
            f"the column {columns.names[(plain + logged)[0]]} is taken to weigh the rows. If it is "
            "a parameter, rename it."
        )
    return weight, plain + logged


def _totals(
    columns: Columns, densities: Densities, likelihood: Array | None, prior: Array | None
) -> list[int]:
    """The further columns that hold the log posterior, and so are no parameters."""
    sure = matching(columns.names, "|".join(column_roles.POSTERIOR))
    if densities.posterior or likelihood is None or prior is None:
        return sure
    totals = []
    for index in sorted({*sure, *matching(columns.names, column_roles.PERHAPS_POSTERIOR)}):
        if index not in columns.numeric or index in (*densities.likelihood, *densities.prior):
            continue
        total = column_roles.scale_of(columns.names[index]) * columns[index]
        rounding = _ABSOLUTE_ROUNDING + _RELATIVE_ROUNDING * (abs(likelihood) + abs(prior))
        with np.errstate(invalid="ignore"):
            is_sum = not (abs(total - likelihood - prior) > rounding).any()
        if index in sure and not is_sum:
            columns.notes.append(
                f"the column {columns.names[index]} is not the log likelihood plus the log prior, "
                f"and is left out. If it is what was sampled, name it with "
                f"{argument('posterior_column')}."
            )
        totals += [index] * (is_sum or index in sure)
    return totals
