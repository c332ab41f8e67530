"""MCMC logs: IMCoalHMM, BEAST, MrBayes, RevBayes, Cobaya, and any table with a log likelihood."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from mevid.model.runs import Runs
from mevid.model.stacking import stack
from mevid.readers.chains import column_roles
from mevid.readers.chains.chain import Chain, chain_run
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_TEXT, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import Chunk, Table, plain_name
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.text import storable
from mevid.support.threads import Workers

_POWER = "power|pathlikelihoodtheta|beta|heat"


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
    if known or (names and options.likelihood_column):
        return Claim(Likeness.NAMES, partial(_read, source.table, names, options))
    if not names and _has_multiplicities(source.table):
        return Objection(
            Likeness.NUMBERS,
            "looks like a chain without a header, as GetDist, CosmoMC and MontePython write them, "
            "with the names in a .paramnames file. mevid needs a line of column names above the "
            "rows, and a log likelihood among them",
        )
    return Objection(
        Likeness.CONTAINER, f"is no MCMC log, as {column_roles.missing_likelihood(names)}"
    )


def _has_multiplicities(table: Table) -> bool:
    """Whether the first column could say how many steps a chain stayed at each row."""
    if table.layout.width < 3 or not (table.layout.numeric[0] and table.layout.whole[0]):
        return False
    counts = table.first_rows([0])
    return bool((counts >= 1).all() and len(np.unique(counts)) < len(counts))


def _read(table: Table, names: list[str], given: ReadOptions, workers: Workers) -> Runs:
    """A run for each replicate in the file."""
    columns = column_roles.columns(table, names, given)
    roles = (columns.likelihood, columns.prior, columns.weight, columns.counter, columns.replicate)
    wanted = [*dict.fromkeys(index for index in roles if index is not None), *columns.parameters]
    values, sample, lines = _joined(
        table.read(wanted, workers), len(wanted) - len(columns.parameters)
    )

    def checked(index: int | None, role: str, is_valid: Callable[[Array], Array]) -> Array | None:
        if index is None:
            return None
        column = values[:, wanted.index(index)]
        if np.isnan(column).all():
            raise MevidError(
                f"{table.path}: the {role} column, {names[index]}, is all NaN or empty."
            )
        if not (valid := is_valid(column)).all():
            row = valid.argmin()
            raise table.error(lines[row], f", column {index + 1}: {column[row]} is no valid {role}")
        return column

    to_likelihood, to_prior = columns.scales
    likelihood = checked(columns.likelihood, "likelihood", lambda c: c * to_likelihood < np.inf)
    prior = checked(columns.prior, "prior", lambda c: c * to_prior < np.inf)
    weight = checked(columns.weight, "weight", lambda c: np.isfinite(c) & (c >= 0) & c.any())
    replicate = checked(columns.replicate, "replicate", np.isfinite)
    assert likelihood is not None
    parameters = [names[index] for index in columns.parameters]
    _refuse_power_posterior(table.path, parameters, sample)
    if not given.likelihood_column:
        _refuse_plain_density(table.path, "likelihood", names[columns.likelihood], likelihood)
    if (
        columns.prior is not None
        and prior is not None
        and columns.format == "table"
        and not given.prior_column
    ):
        _refuse_plain_density(table.path, "prior", names[columns.prior], prior)

    counter = None if columns.counter is None else values[:, wanted.index(columns.counter)]
    notes = [f"line {table.unfinished} is unfinished, and is left out."] if table.unfinished else []
    if columns.format == "table" and weight is not None and (weight != weight.round()).any():
        notes.append(
            "the column of weights is taken to weigh the rows. If it is a parameter, rename it."
        )
    runs = [
        chain_run(
            Chain(
                sample[rows],
                likelihood[rows] * to_likelihood,
                None if prior is None else prior[rows] * to_prior,
                None if weight is None else weight[rows],
            ),
            parameters,
            source_format=columns.format,
            **column_roles.IMPLIED_BY_FORMAT.get(columns.format, {}),
            source_notes=storable("\n".join(f"{table.path}: {note}" for note in notes)),
        )
        for rows in _replicates(replicate, counter)
    ]
    try:
        return stack(runs)
    except MevidError as error:
        raise MevidError(f"{table.path}: {error}") from None


def _joined(chunks: list[Chunk], roles: int) -> tuple[Array, Array, Array]:
    """The first `roles` columns, the rest in the order that archives store them, and the lines."""
    lines = np.concatenate([chunk.lines for chunk in chunks])
    sample = np.empty((len(lines), chunks[0].values.shape[1] - roles))
    np.concatenate([chunk.values[:, roles:] for chunk in chunks], out=sample)
    return np.concatenate([chunk.values[:, :roles] for chunk in chunks]), sample, lines


def _refuse_power_posterior(path: str, parameters: list[str], sample: Array) -> None:
    for name, column in zip(parameters, sample.T, strict=True):
        if re.fullmatch(_POWER, plain_name(name)) and 0 <= column.min() < column.max() <= 1:
            moves = np.diff(column)
            rises, falls = np.count_nonzero(moves > 0), np.count_nonzero(moves < 0)
            if column.max() == 1 or min(rises, falls) <= max(rises, falls) / 10:
                raise MevidError(
                    f"{path}: is a power-posterior log (the column {name} steps between 1 and 0), "
                    "not a sample of the posterior. Use its sampler's stepping-stone estimate."
                )


def _refuse_plain_density(path: str, role: str, name: str, values: Array) -> None:
    """Refuse a column whose name says nothing of logarithms, and whose values suggest none."""
    if plain_name(name) == role and 0 <= values.min() <= values.max() <= 1 and values.any():
        raise MevidError(
            f"{path}: the column {name} lies between 0 and 1, so it seems not to be a logarithm. "
            f"Take its log, or, if it is one, name it with {argument(f'{role}_column')}."
        )


def _replicates(replicate: Array | None, counter: Array | None) -> list[Array | slice]:
    """The rows of each chain: by its number, or wherever the step counter starts afresh."""
    if replicate is not None and replicate.min() < replicate.max():
        order = np.argsort(replicate, kind="stable")
        return list(np.split(order, np.flatnonzero(np.diff(replicate[order])) + 1))
    if counter is None:
        return [slice(None)]
    starts = np.flatnonzero((counter[1:] <= counter[0]) & (counter[:-1] > counter[0])) + 1
    return [slice(start, stop) for start, stop in zip([0, *starts], [*starts, None], strict=True)]
