"""Which columns of a chain Gelfand-Dey may use, and in which form."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import adapted_variances, parameter_search, prior_search
from mevid.evidence.posterior.draws import LOG_PREFIX, Draws
from mevid.model.runs import Runs
from mevid.model.schema.ingested import AS_STORED, UNCONSTRAINED
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.text import listing

ALL = "all"
# A convention: fewer rows than this prove nothing about their columns.
_FEWEST_ROWS = 40
# A bound on the time: only this many further columns are tried as a missing parameter.
_MOST_OTHERS = 40
# A convention: this many draws in a plane lie a tenth of their spread apart, so that a function of
# two columns changes little between neighbours, and a third parameter changes by all its spread.
_MOST_DENSE_COLUMNS, _FEWEST_DENSE_ROWS = 3, 400


class Stated(NamedTuple):
    """What a chain's reader has said of it. `schema` describes these variables."""

    sampled_parameters: str
    sampled_come_first: bool
    known_normalised: bool
    gelfand_dey_reason: str
    normalisation_advice: str = ""
    density_space: str = ""
    unconstrained_variance: tuple[float, ...] = ()
    """The geometric mean over all the model's chains, each of which has only a rough value."""

    @classmethod
    def of(cls, runs: Runs, run: int) -> Stated:
        *of_the_run, variances = (runs.optional(name) for name in cls._fields)
        stated = cls(*(values[run] for values in of_the_run))
        if "unconstrained_variance" not in runs:
            return stated
        logs = np.ma.masked_invalid(np.log(variances)).mean(axis=0).compressed()
        return stated._replace(unconstrained_variance=tuple(np.exp(logs).tolist()))


def choose(draws: Draws, stated: Stated, named: list[str]) -> list[str]:
    """The named parameters, or those that the source states or its numbers prove, or none."""
    has_posterior = not np.isnan(draws.log_posterior).any()
    if named and stated.gelfand_dey_reason:
        raise MevidError(
            f"{draws.label}: {stated.gelfand_dey_reason}, so Gelfand-Dey would be wrong. Drop "
            f"{argument('parameters')}, or use stepping-stone sampling."
        )
    if named and not has_posterior:
        raise MevidError(
            f"{draws.label}: {argument('parameters')} needs the log prior. If the source has it, "
            f"or the log posterior, ingest it with {argument('prior_column')} or "
            f"{argument('posterior_column')}."
        )
    if named:
        return _expand(draws, stated, named)
    if not has_posterior or stated.gelfand_dey_reason or not draws.names:
        return []
    return _shown_by_source(draws, stated) or _proven_by_prior(draws, stated)


def contradicts(draws: Draws, stated: Stated, named: list[str]) -> bool:
    """Whether the log shows that the named parameters are not what the prior is a density over."""
    named = _expand(draws, stated, named)
    if stated.sampled_parameters:
        return not _are_same(draws, stated.sampled_parameters.split("\n"), named)
    if stated.sampled_come_first and not _come_first(draws, named):
        return True
    if variances := stated.unconstrained_variance:
        leading = draws.names[: len(variances)]
        are_logarithms = np.array([name not in named for name in leading])
        return set(map(draws.column_name, named)) != set(leading) or adapted_variances.contradict(
            draws.sample[:, : len(leading)], are_logarithms, np.array(variances)
        )
    proven = columns_of_prior(draws)
    # Further named parameters may have a uniform prior on (0, 1).
    differs = bool(proven) and not (set(proven) <= set(named) or _are_same(draws, proven, named))
    return (
        differs
        or parameter_search.has_discrete_or_derived(draws.points(named))
        or _lacks_one(draws, named)
    )


def _expand(draws: Draws, stated: Stated, named: list[str]) -> list[str]:
    """Each column once, for `all`, patterns and the names of arrays. A later entry overrides."""
    chosen: dict[str, str] = {}
    for entry in named:
        if entry in draws.names:
            chosen[entry] = entry
        elif entry == ALL:
            chosen |= {draws.column_name(name): name for name in _all_columns(draws, stated, named)}
        else:
            pattern = entry.removeprefix(LOG_PREFIX)
            # The sampler's own transforms are not the user's to undo where the reader has done so.
            prefix = LOG_PREFIX * (pattern != entry and stated.density_space != AS_STORED)
            chosen |= {name: prefix + name for name in _matches(draws.names, pattern)}
    return list(chosen.values())


def matching_columns(names: list[str], pattern: str) -> list[str]:
    """Only * and ? are special, since brackets belong to names. `b` also stands for `b[1]`."""
    if pattern in names:
        return [pattern]
    wild = re.escape(pattern).replace(r"\*", ".*").replace(r"\?", ".")
    return list(filter(re.compile(rf"{wild}(\[.*\]|(\.\d+)+)?").fullmatch, names))


def _matches(names: list[str], pattern: str) -> list[str]:
    if found := matching_columns(names, pattern):
        return found
    raise MevidError(
        f"{argument('parameters')}: no column is named {pattern}. "
        f"There are {listing(names, 40) or 'none'}."
    )


def _all_columns(draws: Draws, stated: Stated, named: list[str]) -> list[str]:
    """Those that the source shows to be sampled, or else all that vary."""
    if shown := _shown_by_source(draws, stated):
        return shown
    sample = draws.sample[:, : len(stated.unconstrained_variance) or None]
    low, high = sample.min(axis=0), sample.max(axis=0)
    columns = [draws.names[index] for index in np.flatnonzero(low != high)]
    if not columns:
        raise MevidError(f"{draws.label}: has no column that varies, for {argument('parameters')}.")
    if stated.density_space == UNCONSTRAINED:
        one_signed = [draws.names[index] for index in np.flatnonzero((low > 0) | (high < 0))]
        entries = [entry.removeprefix(LOG_PREFIX) for entry in named if entry != ALL]
        listed = {name for entry in entries for name in _matches(draws.names, entry)}
        if unsure := [name for name in one_signed if name in columns and name not in listed]:
            raise MevidError(
                f"{draws.label}: its density is over the sampler's unbounded parameters, and `all` "
                f"cannot say whether these have a bound: {listing(unsure)}. Add each to "
                f"{argument('parameters')}, as log:x if it has a lower bound of 0, and else as x."
            )
    return columns


def _shown_by_source(draws: Draws, stated: Stated) -> list[str]:
    if stated.sampled_parameters:
        return stated.sampled_parameters.split("\n")
    if stated.sampled_come_first and _has_no_derived_column(draws):
        return draws.names
    variances = np.array(stated.unconstrained_variance)
    leading = draws.sample[:, : len(variances)]
    is_shown = len(variances) and adapted_variances.are_unbounded(leading, variances)
    return draws.names[: len(variances)] if is_shown else []


def _has_no_derived_column(draws: Draws) -> bool:
    """Where the sampled columns come first, a derived one is a function of those before it.

    Only in a few dimensions do the draws lie close enough to show that a column is none.
    """
    count, density = len(draws.names), draws.log_posterior
    if count == 1:
        return True
    moves = np.count_nonzero(np.diff(draws.sample[:, 0]))
    if count > _MOST_DENSE_COLUMNS or moves < _FEWEST_DENSE_ROWS or not np.isfinite(density).all():
        return False
    with suppress(np.linalg.LinAlgError):
        return all(
            _is_parameter(draws.sample[:, i], draws.sample[:, :i], density) for i in range(1, count)
        )
    return False


def columns_of_prior(draws: Draws) -> list[str]:
    """The parameters over which the logged prior proves to be a normalised density, if any."""
    is_finite = np.isfinite(draws.log_prior + draws.log_posterior).all()
    if is_finite and len(draws.weight) >= _FEWEST_ROWS:
        with suppress(np.linalg.LinAlgError):
            found = prior_search.proven_columns(draws.sample, draws.log_prior)
            return [LOG_PREFIX * is_log + draws.names[column] for column, is_log in found.items()]
    return []


def _proven_by_prior(draws: Draws, stated: Stated) -> list[str]:
    """The columns of the prior, unless another could be a parameter that leaves it unchanged.

    Such a parameter has a uniform prior of width 1. A column is none if it spans more than that,
    or if it is computed from the others.
    """
    chosen = columns_of_prior(draws)
    if not chosen or (stated.sampled_come_first and not _come_first(draws, chosen)):
        return []
    used = [draws.names.index(draws.column_name(name)) for name in chosen]
    narrow = [i for i in np.flatnonzero(np.ptp(draws.sample, axis=0) <= 1) if i not in used]
    with suppress(np.linalg.LinAlgError):
        inputs = draws.sample[:, used]
        if all(parameter_search.is_computed(draws.sample[:, index], inputs) for index in narrow):
            # Uniform priors of widths such as 2 and 1/2 would leave it unchanged too.
            return [] if _lacks_one(draws, chosen) else chosen
    return []


def _come_first(draws: Draws, parameters: list[str]) -> bool:
    return set(parameters) == set(draws.names[: len(parameters)])


def _are_same(draws: Draws, ones: list[str], others: list[str]) -> bool:
    """By their values, since another column can hold the same quantity, such as a logarithm."""
    rows = slice(None, None, 1 + len(draws.weight) // 100)
    theirs, ours = (np.sort(draws.points(names)[rows], axis=1) for names in (ones, others))
    return len(ones) == len(others) and np.allclose(theirs, ours, rtol=1e-4, atol=1e-5)


def _lacks_one(draws: Draws, parameters: list[str]) -> bool:
    """Whether another column varies on its own and bears on the posterior."""
    used = set(map(draws.column_name, parameters))
    others = [index for index, name in enumerate(draws.names) if name not in used][:_MOST_OTHERS]
    if not others:
        return False
    rest = draws.points(parameters), draws.log_posterior
    with suppress(np.linalg.LinAlgError):
        return any(_is_parameter(draws.sample[:, index], *rest) for index in others)
    return False


def _is_parameter(column: Array, others: Array, log_posterior: Array) -> bool:
    given = column, others, log_posterior
    return parameter_search.is_free(*given) and parameter_search.affects_posterior(*given)
