"""Which columns of a chain Gelfand-Dey may use, and in which form."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import parameter_search
from mevid.evidence.posterior.draws import LOG_PREFIX, Draws
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument

# A convention: fewer rows than this prove nothing about their columns.
_FEWEST_ROWS = 40
# A bound on the time: only this many further columns are tried as a missing parameter.
_MOST_OTHERS = 40


class Stated(NamedTuple):
    """What a chain's reader has said of it. `schema` describes these variables."""

    sampled_parameters: str
    sampled_come_first: bool
    known_normalised: bool
    gelfand_dey_reason: str

    @classmethod
    def of(cls, runs: Runs, run: int) -> "Stated":
        return cls(*(runs.optional(name)[run] for name in cls._fields))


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
            f"{draws.label}: {argument('parameters')} needs the log prior. Ingest it with "
            f"{argument('prior_column')}."
        )
    if named or not has_posterior or stated.gelfand_dey_reason or not draws.names:
        return named
    if stated.sampled_parameters:
        return stated.sampled_parameters.split("\n")
    if (
        not np.isfinite(draws.log_prior + draws.log_posterior).all()
        or len(draws.weight) < _FEWEST_ROWS
    ):
        return []
    with suppress(np.linalg.LinAlgError):
        return _leading_free_columns(draws) if _is_guessed(stated) else _with_gaussian_prior(draws)
    return []


def _is_guessed(stated: Stated) -> bool:
    """Whether the parameters are told from the order and the behaviour of the columns."""
    return stated.sampled_come_first and stated.known_normalised


def contradicts(draws: Draws, stated: Stated, named: list[str]) -> bool:
    """Whether the log shows that the named parameters are not what the prior is a density over."""
    proven = [] if _is_guessed(stated) else choose(draws, stated, [])
    # Another column can hold the same quantity, such as the logarithm of one.
    rows = slice(None, None, 1 + len(draws.weight) // 100)
    theirs, ours = (np.sort(draws.points(names)[rows], axis=1) for names in (proven, named))
    is_same = len(proven) == len(named) and np.allclose(theirs, ours, rtol=1e-4, atol=1e-5)
    # Further named parameters may have a uniform prior on (0, 1).
    differs = bool(proven) and not is_same and not set(proven) <= set(named)
    return (
        differs
        or parameter_search.has_discrete_or_derived(draws.points(named))
        or _lacks_one(draws, named)
    )


def _lacks_one(draws: Draws, parameters: list[str]) -> bool:
    """Whether another column varies on its own and bears on the posterior."""
    used = {*parameters, *(name.removeprefix(LOG_PREFIX) for name in parameters)}
    others = [index for index, name in enumerate(draws.names) if name not in used][:_MOST_OTHERS]
    rest = draws.points(parameters), draws.log_posterior
    with suppress(np.linalg.LinAlgError):
        return any(
            parameter_search.is_free(column, *rest)
            and parameter_search.affects_posterior(column, *rest)
            for column in (draws.sample[:, index] for index in others)
        )
    return False


def _leading_free_columns(draws: Draws) -> list[str]:
    """The sampled parameters of a source that writes them before the derived ones."""

    def last_of(count: int) -> tuple[Array, Array, Array]:
        return draws.sample[:, count - 1], draws.sample[:, : count - 1], draws.log_posterior

    count = 0
    while count < len(draws.names) and parameter_search.is_free(*last_of(count + 1)):
        count += 1
    # Among many parameters a derived column can look free. But only a flat one can go unfelt.
    while count > 1 and not (
        parameter_search.affects_posterior(*last_of(count))
        or parameter_search.is_uniform(last_of(count)[0])
    ):
        count -= 1
    return draws.names[:count]


def _with_gaussian_prior(draws: Draws) -> list[str]:
    found = parameter_search.gaussian_prior(draws.sample, draws.log_prior)
    chosen = [LOG_PREFIX * is_log + draws.names[column] for column, is_log in found.items()]
    # A further parameter with a uniform prior on (0, 1) would leave the log prior as it is.
    return [] if chosen and _lacks_one(draws, chosen) else chosen
