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
from mevid.readers.chains.free_parameters import Parameters
from mevid.readers.options import ReadOptions
from mevid.support.text import listing

# Numerical: the errors of this many roundings may add up in a difference of densities.
_ROUNDINGS = 4
# Numerical: a constant below this is 0.
_NO_OFFSET = 2e-3

STAN_NAMES = ("log_lik", "lprior")
"""What Stan's users call the log likelihood and the log prior, by convention."""
STAN_ADVICE = (
    "Stan drops constants wherever the model has `~` or `_lupdf`. Write each term as "
    "`target += ..._lpdf(...)`, give every parameter a proper prior, and subtract the `_lccdf` of "
    "a prior that a bound cuts."
)
_LP_PROMISE = (
    "The sampler's lp is a density over its unbounded parameters. So the promise is also that "
    "--parameters has log:x for each x with a lower bound of 0, and that no other has a bound."
)
_BETTER_THAN_LP = {
    "stan": "For any bounds, give the file that CmdStan writes with `output diagnostic_file=...`.",
    "pymc": (
        "PyMC keeps all constants of proper priors, and needs neither option if you save the "
        "result after `pm.compute_log_likelihood` and `pm.stats.compute_log_prior`."
    ),
    "numpyro": "NumPyro keeps all constants.",
}
_PARTS_PROMISE = (
    "The file's log likelihood and log prior are used. The promise is that between them they hold "
    "every term of the model, with its constants."
)
_IMPROPER = (
    "The log prior of {} is 0 at every draw, as that of Flat or HalfFlat is. A model with such an "
    "improper prior has no evidence, so give it a proper one."
)
_TIED = (
    "Some of the parameters determine others, in a way that mevid does not know. The promise is "
    "also that the prior is a density over just those that --parameters names."
)
_PERHAPS_ZERO_SUM = (
    "the vector that begins with {} sums to 0. If it was sampled so, and --parameters names all of "
    "its K elements but one, add log(K) / 2 to the log evidence."
)
_CONSTANT_DIFFERS = (
    "its log likelihood and log prior differ from lp by a constant. Using them is right if lp "
    "drops constants, as with Stan's `~`, and wrong if they lack a term, such as a wide prior."
)
_INCOMPLETE = (
    "its log likelihood and log prior differ from lp by more than a Jacobian that mevid knows, so "
    "they may lack a term. lp is used instead."
)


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
    advice = STAN_ADVICE * (program == "stan")
    if given.posterior_column not in (None, "lp", "lp__", "logp"):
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
    return _density_of_parts(logged, names, parameters, precision, program, verdict)


def _density_of_parts(
    logged: Chain,
    names: list[str],
    parameters: Parameters,
    precision: float,
    program: str,
    verdict: _Verdict,
) -> Density:
    free, doubts = parameters.free(logged.sample), []
    # PyMC and NumPyro keep every constant in lp, and Stan's users can.
    if verdict is not _Verdict.WHOLE or program not in ("pymc", "numpyro", "stan"):
        doubts.append(_PARTS_PROMISE)
    if program == "stan":
        doubts.append(STAN_ADVICE)
    if parameters.are_sure and not free:
        doubts.append(_TIED)
    if flat := _improper_columns(logged, parameters, precision):
        doubts.append(_IMPROPER.format(listing(names[index] for index in flat)))
    stated = {
        "density_space": AS_STORED,
        "sampled_parameters": "\n".join(names[index] for index in free),
        "known_normalised": not doubts,
        "normalisation_advice": " ".join(doubts),
    }
    assert logged.log_prior is not None
    prior = logged.log_prior + parameters.log_jacobian_of_zero_sums * bool(free)
    notes = [_CONSTANT_DIFFERS] * (verdict is _Verdict.CONSTANT_DIFFERS)
    if parameters.zero_sums and not free:
        notes.append(_PERHAPS_ZERO_SUM.format(names[parameters.zero_sums[0][0]]))
    return Density(logged._replace(log_prior=prior, log_posterior=None), stated, notes)


def _improper_columns(logged: Chain, parameters: Parameters, precision: float) -> list[int]:
    """Those with a log prior of 0, unless lp has the Jacobian of the interval (0, 1) for each."""
    in_simplex = {column for simplex in parameters.simplexes for column in simplex}
    flat = [column for column in parameters.with_zero_prior if column not in in_simplex]
    values = logged.sample[..., flat]
    if not flat or logged.log_posterior is None or not 0 < values.min() <= values.max() < 1:
        return flat
    lp = logged.log_posterior - np.log(values * (1 - values)).sum(axis=-1)
    others = parameters._replace(columns=sorted(set(parameters.columns).difference(flat)))
    verdict = _compare_with_lp(logged._replace(log_posterior=lp), others, precision)
    return [] if verdict is _Verdict.WHOLE else flat


def _compare_with_lp(logged: Chain, parameters: Parameters, precision: float) -> _Verdict:
    terms = np.array([logged.log_posterior, logged.log_likelihood, logged.log_prior]).reshape(3, -1)
    if not np.isfinite(terms).all():
        return _Verdict.INCOMPLETE
    difference = terms[0] - terms[1] - terms[2]
    rounding = _ROUNDINGS * precision * (1 + abs(terms).sum(axis=0).max())
    points = logged.sample.reshape(len(difference), -1)[:, list(parameters.columns)]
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
