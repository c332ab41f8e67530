"""Which column of an MCMC log is which, by their names."""

import re
from dataclasses import dataclass

from mevid.readers.options import ReadOptions
from mevid.readers.table import Layout, Table, plain_name
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.text import listing

# Patterns for plain names. Where there are several, the surest comes first.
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

IMPLIED_BY_FORMAT: dict[str, dict[str, object]] = {
    "beast": {"gelfand_dey_reason": "BEAST leaves the tree out of its columns"},
    "mrbayes": {"gelfand_dey_reason": "MrBayes leaves the tree out of its columns"},
    "cobaya": {"sampled_come_first": True, "known_normalised": True},
    "cobaya-external-prior": {"sampled_come_first": True},
}
"""The variables that follow from a log's having been written by each program."""


@dataclass(frozen=True)
class Columns:
    format: str
    likelihood: int
    prior: int | None
    weight: int | None
    counter: int | None
    replicate: int | None
    parameters: list[int]
    scales: tuple[float, float] = (1, 1)
    """What turns the two columns into the log likelihood and the log prior."""


def names_of(layout: Layout, given: ReadOptions) -> list[str]:
    """The column names, if they are those of an MCMC log, even of one that cannot be used."""
    for names in layout.headings:
        plain = [plain_name(name) for name in names]
        if given.likelihood_column and plain_name(given.likelihood_column) in plain:
            return names
        if any(re.fullmatch(_TELLING, name) for name in plain):
            return names
    return []


def has_misfit_names(layout: Layout) -> bool:
    """Whether a log's header has too few or too many names to tell which column is which."""
    names = [plain_name(name) for name in re.split(r"[\s,;|]+", layout.line_above)]
    is_header = not layout.line_above.startswith("#") and abs(len(names) - layout.width) < 3
    return is_header and not layout.headings and any(re.fullmatch(_TELLING, n) for n in names)


def missing_likelihood(names: list[str]) -> str:
    columns = f"Its columns are {listing(names, 40)}" if names else "Its columns have no names"
    return (
        f"it has no log-likelihood column, and a posterior is no likelihood. {columns}. "
        f"If one is the log likelihood, name it with {argument('likelihood_column')}"
    )


def columns(table: Table, names: list[str], given: ReadOptions) -> Columns:
    plain = [plain_name(name) for name in names]
    numeric = table.layout.numeric

    def find(*patterns: str) -> int | None:
        for pattern in patterns:
            found = [index for index, name in enumerate(plain) if re.fullmatch(pattern, name)]
            if len(found) > 1 and pattern in (*_LIKELIHOOD, *_PRIOR):
                raise MevidError(
                    f"{table.path}: the columns {listing(names[i] for i in found)} could mean the "
                    f"same. Name the right one with {argument('likelihood_column')} or "
                    f"{argument('prior_column')}."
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
    is_count = numeric[0] and table.layout.whole[0]
    counter = 0 if re.fullmatch(_COUNTER, plain[0]) and is_count else None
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
    return Columns(format_, likelihood, prior, weight, counter, replicate, parameters, scales)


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
