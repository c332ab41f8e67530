"""MCMC logs: IMCoalHMM, BEAST, MrBayes, RevBayes, Cobaya, and any table with a log likelihood."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mevid.errors import MevidError, listing
from mevid.parallel import Work
from mevid.provenance import storable
from mevid.readers.reading import Reading
from mevid.readers.table import Layout, Table, plain_name
from mevid.run import Array, Chain, Runs, stack

# Patterns for plain names, the surest first.
_MINUS = "(minus|neg|negative)(2?)"
_LIKELIHOOD = (
    "l(og|n)(like?|likelihood|l)|ll",
    "likelihood",
    f"{_MINUS}l(og|n)(like?|likelihood|l)|nll",
)
_PRIOR = ("l(og|n)(prior|pr)|lprior", "prior", f"{_MINUS}l(og|n)prior")
_POSTERIOR = f"({_MINUS})?(log|ln)?(post|posterior)|l(og|n)prob|lp|joint"
_TELLING = "|".join([*_LIKELIHOOD, *_PRIOR, _POSTERIOR, "chi2"])
_COUNTER = "|sample|state|gen|generation|iter|iteration|step|draw|index|unnamed0"
_REPLICATE = "replicate(id)?|chain(id)?|run(id)?|walker"
_WEIGHT = "weights?|multiplicity"
_POWER = "power|pathlikelihoodtheta|beta|heat"


@dataclass(frozen=True)
class _Columns:
    format: str
    likelihood: int
    prior: int | None
    weight: int | None
    counter: int | None
    replicate: int | None
    parameters: list[int]
    scales: tuple[float, float] = (1, 1)
    """What turns the two columns into the log likelihood and the log prior."""


def names_of(layout: Layout, given: Reading) -> list[str]:
    """The column names, if they are those of an MCMC log, even of one that cannot be used."""
    for names in layout.headings:
        plain = [plain_name(name) for name in names]
        if given.likelihood_column and plain_name(given.likelihood_column) in plain:
            return names
        if any(re.fullmatch(_TELLING, name) for name in plain):
            return names
    return []


def refuse_misfit_names(table: Table) -> None:
    """Refuse a log whose header has too few or too many names to tell which column is which."""
    last = table.layout.preamble.strip().rpartition("\n")[2]
    names = [plain_name(name) for name in re.split(r"[\s,;|]+", last)]
    is_header = not last.startswith("#") and abs(len(names) - table.layout.width) < 3
    if is_header and not table.layout.headings and any(re.fullmatch(_TELLING, n) for n in names):
        raise MevidError(
            f"{table.path}: the line above line {table.layout.first_line} is not a name for each "
            f"of the {table.layout.width} columns. Mend the header, or begin a title with #."
        )


def missing_likelihood(names: list[str]) -> str:
    columns = f"Its columns are {listing(names, 40)}" if names else "Its columns have no names"
    return (
        f"it has no log-likelihood column, and a posterior is no likelihood. {columns}. "
        "If one is the log likelihood, name it with --likelihood-column"
    )


def read(table: Table, names: list[str], given: Reading, work: Work) -> Runs:
    """A run for each replicate in the file. The caller adds the source's path and digest."""
    columns = _columns(table, names, given)
    roles = (columns.likelihood, columns.prior, columns.weight, columns.counter, columns.replicate)
    wanted = [*dict.fromkeys(index for index in roles if index is not None), *columns.parameters]
    values, lines = table.read(wanted, work)
    sample = values[:, len(wanted) - len(columns.parameters) :]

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
    if columns.scales == (1, 1):
        _refuse_plain_likelihood(table.path, names[columns.likelihood], likelihood, given)

    counter = None if columns.counter is None else values[:, wanted.index(columns.counter)]
    notes = [f"line {table.unfinished} is unfinished, and is left out."] if table.unfinished else []
    if columns.format == "table" and weight is not None and (weight != weight.round()).any():
        notes.append(
            "the column of weights is taken to weigh the rows. If it is a parameter, rename it."
        )
    runs = [
        chain_run(
            Chain(
                likelihood[rows] * to_likelihood,
                None if prior is None else prior[rows] * to_prior,
                None if weight is None else weight[rows],
                sample[rows],
            ),
            parameters,
            source_format=columns.format,
            source_notes=storable("\n".join(f"{table.path}: {note}" for note in notes)),
        )
        for rows in _replicates(replicate, counter)
    ]
    return stack(runs)


def chain_run(chain: Chain, parameters: list[str], **more: object) -> Runs:
    given = {name: value for name, value in chain._asdict().items() if value is not None}
    if not parameters:
        return Runs.one("posterior", **{k: v for k, v in given.items() if k != "sample"}, **more)
    return Runs.one("posterior", **given, parameter=parameters, **more)


def _columns(table: Table, names: list[str], given: Reading) -> _Columns:
    plain = [plain_name(name) for name in names]
    numeric = table.layout.numeric

    def find(*patterns: str) -> int | None:
        for pattern in patterns:
            found = [index for index, name in enumerate(plain) if re.fullmatch(pattern, name)]
            if len(found) > 1 and pattern in (*_LIKELIHOOD, *_PRIOR):
                raise MevidError(
                    f"{table.path}: the columns {listing(names[i] for i in found)} could mean the "
                    "same. Name the right one with --likelihood-column or --prior-column."
                )
            if found:
                return found[0]
        return None

    def named(name: str | None, *patterns: str) -> int | None:
        if name is None:
            return find(*patterns)
        index = names.index(name) if name in names else find(re.escape(plain_name(name)))
        if index is None:
            raise MevidError(f"{table.path}: has no column {name}, only {listing(names, 40)}.")
        return index

    format_ = _format(plain)
    is_cobaya = format_ == "cobaya"
    likelihood = named(given.likelihood_column, *(["chi2"] if is_cobaya else _LIKELIHOOD))
    prior = named(given.prior_column, *(["minuslogprior"] if is_cobaya else _PRIOR))
    if likelihood is None:
        raise MevidError(f"{table.path}: {missing_likelihood(names)}.")
    if re.fullmatch(_POSTERIOR, plain[likelihood]):
        raise MevidError(
            f"{table.path}: {names[likelihood]} is a posterior, which is no likelihood."
        )
    counter = 0 if re.fullmatch(_COUNTER, plain[0]) and table.layout.whole[0] else None
    weight = find(_WEIGHT) if format_ in ("cobaya", "table") else None
    replicate = find(_REPLICATE)
    if replicate is not None and not numeric[replicate]:
        raise MevidError(
            f"{table.path}: the column {names[replicate]} holds text. Number the chains in it, or "
            "give each its own file."
        )
    others = "|".join([_POSTERIOR, "iteration|draw", *(["chi2.*|minuslogprior.*"] * is_cobaya)])
    parameters = [
        index
        for index, name in enumerate(plain)
        if numeric[index]
        and index not in (likelihood, prior, counter, weight, replicate)
        and not re.fullmatch(others, name)
    ]
    # Cobaya's own prior, minuslogprior__0, is normalised. Any further one need not be.
    if is_cobaya and sum(name.startswith("minuslogprior") for name in plain) > 2:
        format_ = "cobaya-external-prior"
    scales = _scale(plain[likelihood]), 1 if prior is None else _scale(plain[prior])
    counter = counter if numeric[0] else None
    return _Columns(format_, likelihood, prior, weight, counter, replicate, parameters, scales)


def _scale(name: str) -> float:
    """What a column must be multiplied by, if its name says that it is negated or doubled."""
    if name.startswith("chi2") or name == "deviance":
        return -0.5
    negated = re.match(f"{_MINUS}l|nll$", name)
    return (-0.5 if negated[2] else -1) if negated else 1


def _format(plain: list[str]) -> str:
    first, names = next(name for name in plain if name), set(plain)
    if {"minuslogpost", "chi2"} <= names:
        return "cobaya"
    if first == "gen":
        return "mrbayes"
    if first in ("sample", "state") and "likelihood" in names:
        return "beast"
    if first == "iteration" and {"posterior", "likelihood", "prior"} <= names:
        return "revbayes"
    return "imcoalhmm" if {"theta", "rho", "loglikelihood"} <= names else "table"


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


def _refuse_plain_likelihood(path: str, name: str, values: Array, given: Reading) -> None:
    """A log likelihood varies by about 1 over a posterior, so it cannot stay within 0 to 1."""
    if (
        plain_name(name) == "likelihood"
        and not given.likelihood_column
        and 0 <= values.min() <= values.max() <= 1
    ):
        raise MevidError(
            f"{path}: the column {name} lies between 0 and 1, so it seems not to be a logarithm. "
            "Take its log, or, if it is one, name it with --likelihood-column."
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
