"""What the names of an MCMC log's columns say. Where a parameter could have one, numbers decide."""

import re
from typing import NamedTuple

from mevid.readers.options import ReadOptions
from mevid.readers.table import Layout, plain_name
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.text import listing

COUNTER = "sample|state|gen|generation|iter|iteration|step|draw"
ROW_INDEX = "index|unnamed0|"
WEIGHT, LOG_WEIGHT = "weights?|multiplicity", "l(og|n)(weights?|wt)"
# Patterns for plain names. Where there are several, the surest comes first.
_MINUS = "(minus|neg|negative)(2?)"
LIKELIHOOD = (
    "l(og|n)(like?|likelihood|l)|ll",
    "likelihood",
    f"{_MINUS}l(og|n)(like?|likelihood|l)|nll",
)
PRIOR = ("l(og|n)(prior|pr)|lprior", "prior", f"{_MINUS}l(og|n)prior")
_LOG_POSTERIOR = "l(og|n)(post|posterior|prob|probability)"
POSTERIOR = (_LOG_POSTERIOR, "posterior", f"{_MINUS}({_LOG_POSTERIOR})")
PERHAPS_POSTERIOR = f"({_MINUS})?(post|posterior|lp|logp|joint)"
"""A parameter can have such a name too."""
_TELLING = "|".join([*LIKELIHOOD, *PRIOR, *POSTERIOR, PERHAPS_POSTERIOR, "chi2"])
# An element of an array, as Stan, R and ArviZ name it.
_ELEMENT = re.compile(r"(.+?)(?:(?:\.\d+)+|\[[^\[\]]+\])")


class Densities(NamedTuple):
    """The columns of each log density. Several are its terms, such as one for each observation."""

    likelihood: list[int]
    prior: list[int]
    posterior: list[int]


def names_of(layout: Layout, given: ReadOptions) -> list[str]:
    """The column names, if they are those of an MCMC log, even of one that cannot be used."""
    wanted = set(map(plain_name, given.named_columns))
    for names in layout.headings:
        plain = {plain_name(form) for name in names for form in (name, array_of(name))}
        if plain & wanted or any(re.fullmatch(_TELLING, name) for name in plain):
            # anesthetic names the column of weights in a line of its own.
            has_weights = re.fullmatch(r",weights,*", layout.line_above) and not names[1]
            return [names[0], "weights", *names[2:]] if has_weights else names
    return []


def has_misfit_names(layout: Layout) -> bool:
    """Whether a log's header has too few or too many names to tell which column is which."""
    names = [plain_name(name) for name in re.split(r"[\s,;|]+", layout.line_above)]
    is_header = not layout.line_above.startswith("#") and abs(len(names) - layout.width) < 3
    return is_header and not layout.headings and any(re.fullmatch(_TELLING, n) for n in names)


def missing_density(names: list[str]) -> str:
    if not names:
        return "its columns have no names. Put a line of names above its rows"
    return (
        f"it has no column that is surely a log likelihood or a log posterior. Its columns are "
        f"{listing(names, 40)}. Name the log likelihood with {argument('likelihood_column')}, or "
        f"the log posterior with {argument('posterior_column')}"
    )


def array_of(name: str) -> str:
    """`b` for `b.1.2` or `b[1,2]`, and any other name as it is."""
    element = _ELEMENT.fullmatch(name)
    return element[1] if element else name


def matching(names: list[str], pattern: str) -> list[int]:
    return [index for index, name in enumerate(names) if re.fullmatch(pattern, plain_name(name))]


def find_densities(path: str, names: list[str], given: ReadOptions) -> Densities:
    """A posterior is used only if the user names it, or if there is no likelihood."""
    posterior = find_named(path, names, given.posterior_column)
    likelihood = find_named(path, names, given.likelihood_column)
    prior = find_named(path, names, given.prior_column)
    if likelihood and any(matching([names[likelihood[0]]], pattern) for pattern in POSTERIOR):
        raise MevidError(
            f"{path}: {names[likelihood[0]]} is a posterior, which is no likelihood. Name it with "
            f"{argument('posterior_column')}."
        )
    # A column that the user has named has no other role.
    free = [
        "" if index in (*likelihood, *prior, *posterior) else n for index, n in enumerate(names)
    ]
    if not (likelihood or (posterior and prior)):
        likelihood = find_density(path, free, LIKELIHOOD, "likelihood_column")
    if not (prior or (posterior and likelihood)):
        prior = find_density(path, free, PRIOR, "prior_column")
    if not (likelihood or posterior):
        posterior = find_density(path, free, POSTERIOR, "posterior_column")
    if not (likelihood or posterior):
        raise MevidError(f"{path}: {missing_density(names)}.")
    return Densities(likelihood, prior, posterior)


def find_named(path: str, names: list[str], name: str | None) -> list[int]:
    """The column that the user means, or the elements of the array of that name."""
    if not name:
        return []
    if name in names:
        return [names.index(name)]
    pattern = re.escape(plain_name(name))
    if found := matching(names, pattern)[:1] or matching(list(map(array_of, names)), pattern):
        return found
    raise MevidError(f"{path}: has no column {name}, only {listing(names, 40)}.")


def find_density(path: str, names: list[str], patterns: tuple[str, ...], option: str) -> list[int]:
    """The one column that has such a name, or else the elements of the one array that has it."""
    searches = [(names, pattern) for pattern in patterns]
    # An array needs the surest of names, since prior[1] could well be a parameter.
    for candidates, pattern in [*searches, (list(map(array_of, names)), patterns[0])]:
        found = matching(candidates, pattern)
        arrays, elements = ({these[index] for index in found} for these in (candidates, names))
        if len(arrays) > 1 or len(elements) < len(found):
            raise MevidError(
                f"{path}: the columns {listing(names[index] for index in found)} could mean the "
                f"same. Name the right one with {argument(option)}."
            )
        if found:
            return found
    return []


def scale_of(name: str) -> float:
    """What a column must be multiplied by, if its name says that it is negated or doubled."""
    plain = plain_name(array_of(name))
    if plain.startswith("chi2") or plain == "deviance":
        return -0.5
    negated = re.match(f"{_MINUS}(l|post)|nll$", plain)
    return (-0.5 if negated[2] else -1) if negated else 1
