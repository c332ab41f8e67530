"""Whether a user's function is the density that the chains logged."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mevid.evidence.posterior.joined import Joined
from mevid.evidence.posterior.normalisation import is_normalised
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.text import listing

# A convention: this many draws are checked.
_CHECKED_DRAWS = 16
# A convention: a difference below this passes whatever was printed, as another processor or a
# solver's own tolerance can give it.
_LEAST_TOLERANCE = 1e-3
# A convention: rounding a parameter by one step changes the log density by at most this many times
# the step over the parameter's standard deviation given the others.
_STEEPEST_SLOPE = 4
# A convention: a sum in single precision is right to this many of its last places.
_SINGLE_PRECISION_PLACES = 16
# A convention: a column is taken to have at least this many digits, and more if it is constant,
# since a round number such as -5 shows none.
_FEWEST_DIGITS, _FEWEST_DIGITS_OF_CONSTANT, _MOST_DIGITS = 3, 6, 12
# Numerical: the digits of a column are told from this many rows.
_ROWS = 200


class Offset(NamedTuple):
    of_function: float
    """The function less the logged density."""
    to_log: float
    """What the logged density lacks, besides the volume of a flat prior."""


def checked_offset(runs: Runs, joined: Joined, evaluate: Callable[[Array], Array]) -> Offset:
    """Raises unless the function agrees with the log.

    `evaluate` takes positions as `Joined.positions` gives them. A function that differs by a
    constant supplies the constants that the sampler dropped, unless the log is known to have all.
    """
    draws = joined.draws
    rows = np.linspace(0, len(draws.weight) - 1, _CHECKED_DRAWS).astype(int)
    points = draws.points(joined.parameters)
    found, logged = evaluate(joined.positions(points[rows])), draws.log_posterior[rows]
    tolerance, differences = _tolerance(joined), found - logged
    if not np.abs(differences - np.median(differences)).max() <= 2 * tolerance:
        worst = np.nan_to_num(np.abs(differences), nan=np.inf, posinf=np.inf).argmax()
        raise MevidError(
            f"{draws.label}: the function is not the density that was logged. At one of the draws "
            f"it gives {found[worst]:.8g}, where the log has {logged[worst]:.8g}. It must be the "
            "log likelihood plus the log prior, of the same data, and take "
            f"{listing(joined.columns, 12)} in that order."
        )
    offset, known = float(differences.mean()), float(runs.arrays.get("bridge_offset", 0))
    # A flat prior that was logged as 0 may be normalised in the function.
    for expected in (known, known - np.log(float(runs["volume"]))):
        if abs(offset - expected) <= tolerance:
            return Offset(expected, known)
    if is_normalised(runs, joined):
        is_vouched = not is_normalised(runs.updated(normalised=False), joined)
        raise MevidError(
            f"{draws.label}: the function differs from the logged density by the constant "
            f"{offset - known:+.6g}, so one of them lacks a constant that goes straight into the "
            "evidence. Mend that one."
            + f" If it is the log, first compute without {argument('normalised')}."
            * is_vouched
        )
    offset = offset if abs(offset) > tolerance else 0.0
    return Offset(offset, offset)


def _tolerance(joined: Joined) -> float:
    """What the rounding of the logged densities and parameters can explain."""
    draws = joined.draws
    are_apart = not np.isnan(draws.log_likelihood).any()
    densities = [draws.log_likelihood, draws.log_prior] if are_apart else [draws.log_posterior]
    columns = draws.sample[
        :: 1 + len(draws.weight) // 10_000, list(map(draws.names.index, joined.columns))
    ]
    scale = columns.std(axis=0)
    precision = np.linalg.inv(np.atleast_2d(np.corrcoef(columns.T))).diagonal()
    steps = np.array([_printed_step(column) for column in columns.T])
    of_parameters = _STEEPEST_SLOPE * np.linalg.norm(steps * np.sqrt(precision) / scale)
    return float(_LEAST_TOLERANCE + sum(map(_printed_step, densities)) + of_parameters)


def _printed_step(column: Array) -> float:
    """The size of the last digit that the larger values of a column keep."""
    values = column[:: 1 + len(column) // _ROWS]
    if not (values := values[values != 0]).size:
        return 0.0
    leading = 10 ** np.floor(np.log10(np.abs(values)))
    fewest = _FEWEST_DIGITS if np.ptp(values) else _FEWEST_DIGITS_OF_CONSTANT
    for digits in range(fewest, _MOST_DIGITS):
        scaled = values / leading * 10.0 ** (digits - 1)
        if np.allclose(scaled, scaled.round(), rtol=1e-14, atol=0):
            return float(leading.max() / 10.0 ** (digits - 1))
    single = values.astype(np.float32)
    is_single = (single == values).all()
    return float(_SINGLE_PRECISION_PLACES * np.spacing(np.abs(single).max())) if is_single else 0.0
