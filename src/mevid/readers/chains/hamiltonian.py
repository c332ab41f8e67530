"""The densities that Stan, PyMC and NumPyro log, and the space over which each is a density.

Their `lp` is over the unbounded space in which they sample, but their draws are on the model's own
scale, and nothing in a file says how the two are related. A log likelihood and a log prior are over
the model's own scale, but may be incomplete. They are whole if `lp` less both is a Jacobian.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import jacobian
from mevid.model.schema.ingested import AS_STORED, UNCONSTRAINED
from mevid.readers.chains.chain import Chain
from mevid.readers.options import ReadOptions
from mevid.support.arrays import Array

# Numerical: the errors of this many roundings may add up in a difference of densities.
_ROUNDINGS = 4
# Numerical: a constant below this is 0, and so is a sum's distance from 1, or an eigenvalue.
_NO_OFFSET, _SIMPLEX_ROUNDING, _FLAT = 2e-3, 1e-4, 1e-9
# Numerical: this many draws for each column are enough to see whether they are independent.
_ROWS_PER_COLUMN = 3

STAN_NAMES = ("log_lik", "lprior")
"""What Stan's users call the log likelihood and the log prior, by convention."""
STAN_ADVICE = (
    "Stan drops constants wherever the model has `~` or `_lupdf`. Write each term as "
    "`target += ..._lpdf(...)`, give every parameter a proper prior, and subtract the `_lccdf` of "
    "a prior that a bound cuts."
)
_ADVICE = {"stan": STAN_ADVICE}
_LP_PROMISE = (
    "The sampler's lp is a density over its unbounded parameters. So the promise is also that "
    "--parameters has log:x for each x with a lower bound of 0, and that no other has a bound."
)
_BETTER_THAN_LP = {
    "stan": "For any bounds, give the file that CmdStan writes with `output diagnostic_file=...`.",
    "pymc": (
        "PyMC keeps all constants, and needs neither option if you save the result after "
        "`pm.compute_log_likelihood` and `pm.stats.compute_log_prior`."
    ),
    "numpyro": "NumPyro keeps all constants.",
}
_PARTS_PROMISE = (
    "The file's log likelihood and log prior are used. The promise is that between them they hold "
    "every term of the model, with its constants."
)
_INCOMPLETE = (
    "its log likelihood and log prior differ from lp by more than a Jacobian that mevid knows, so "
    "they may lack a term. lp is used instead."
)


class Parameters(NamedTuple):
    """What a file shows of the variables that were sampled."""

    columns: list[int]
    simplexes: Sequence[list[int]] = ()
    """The columns of each variable whose elements are positive and sum to 1."""
    are_sure: bool = True
    """If not, these are all the variables, and some may be derived."""

    def free(self, sample: Array) -> list[int]:
        """A simplex has a density over all its elements but the last. Other ties leave no list."""
        last = {simplex[-1] for simplex in self.simplexes}
        free = [column for column in self.columns if column not in last]
        rows = sample.reshape(-1, sample.shape[-1])
        rows = rows[:: max(len(rows) // (_ROWS_PER_COLUMN * len(free) + 100), 1), free]
        if not (self.are_sure and free and np.isfinite(rows).all() and np.ptp(rows, axis=0).all()):
            return []
        correlation = np.atleast_2d(np.corrcoef(rows, rowvar=False))
        return free if np.linalg.eigvalsh(correlation)[0] > _FLAT else []


class Density(NamedTuple):
    chains: Chain
    stated: dict[str, object]
    """The variables that say what it is a density over, and whether it keeps its constants."""
    notes: Sequence[str] = ()


class _Verdict(Enum):
    """What lp shows of the log likelihood and the log prior."""

    WHOLE = auto()
    CONSTANT_DIFFERS = auto()
    UNCHECKED = auto()
    INCOMPLETE = auto()


def is_simplex(elements: Array) -> bool:
    """For (..., element)."""
    is_positive = elements.shape[-1] > 1 and bool((elements >= 0).all())
    return is_positive and bool((abs(elements.sum(axis=-1) - 1) < _SIMPLEX_ROUNDING).all())


def choose_density(
    logged: Chain,
    names: list[str],
    parameters: Parameters,
    precision: float,
    program: str,
    given: ReadOptions,
) -> Density:
    """The likelihood and the prior, unless lp shows that they may lack a term.

    `logged` has lp as its log posterior. `precision` is the relative error of the file's numbers.
    """
    advice = _ADVICE.get(program, "")
    if given.posterior_column not in (None, "lp", "lp__"):
        # The user's own variable has none of the sampler's Jacobians.
        own = Chain(logged.sample, log_posterior=logged.log_posterior)
        return Density(own, {"density_space": "", "normalisation_advice": advice})
    has_both = logged.log_likelihood is not None and logged.log_prior is not None
    verdict = _Verdict.INCOMPLETE
    if has_both and (logged.log_posterior is None or given.prior_column):
        verdict = _Verdict.UNCHECKED
    elif has_both:
        verdict = _compare_with_lp(logged, parameters, precision)
    if verdict is _Verdict.INCOMPLETE:
        advice = " ".join(filter(None, [advice, _LP_PROMISE, _BETTER_THAN_LP.get(program)]))
        stated: dict[str, object] = {"density_space": UNCONSTRAINED, "normalisation_advice": advice}
        by_lp = logged._replace(log_prior=None).with_parts_of_posterior()
        return Density(by_lp, stated, [_INCOMPLETE] * has_both)
    # PyMC and NumPyro keep every constant in lp.
    is_normalised = verdict is _Verdict.WHOLE and program in ("pymc", "numpyro")
    if verdict is not _Verdict.WHOLE or not advice:
        advice = f"{_PARTS_PROMISE} {advice}".rstrip()
    free = parameters.free(logged.sample)
    stated = {
        "density_space": AS_STORED,
        "sampled_parameters": "\n".join(names[index] for index in free),
        "known_normalised": is_normalised,
        "normalisation_advice": "" if is_normalised else advice,
    }
    return Density(logged._replace(log_posterior=None), stated)


def _compare_with_lp(logged: Chain, parameters: Parameters, precision: float) -> _Verdict:
    terms = np.array([logged.log_posterior, logged.log_likelihood, logged.log_prior]).reshape(3, -1)
    if not np.isfinite(terms).all():
        return _Verdict.INCOMPLETE
    difference = terms[0] - terms[1] - terms[2]
    rounding = _ROUNDINGS * precision * (1 + abs(terms).sum(axis=0).max())
    points = logged.sample.reshape(len(difference), -1)[:, parameters.columns]
    points = points[:, np.isfinite(points).all(axis=0) & (np.ptp(points, axis=0) > 0)]
    # The transforms of a simplex with K elements differ in a factor: 1, sqrt(K) or K.
    log_sizes = sum(np.log(len(simplex)) for simplex in parameters.simplexes)

    def is_nothing(offset: float) -> bool:
        return any(abs(offset - log_sizes * power) < _NO_OFFSET + rounding for power in (0, 0.5, 1))

    offset = jacobian.offset_from_plain_bounds(points, difference, rounding)
    # Any smooth term that varies little looks like a distant bound, but has another constant.
    if is_nothing(offset) or is_nothing(
        jacobian.offset_from_any_bounds(points, difference, rounding)
    ):
        return _Verdict.WHOLE
    return _Verdict.INCOMPLETE if np.isnan(offset) else _Verdict.CONSTANT_DIFFERS
