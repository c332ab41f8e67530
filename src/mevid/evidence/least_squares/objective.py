"""What f is, and how the evidence follows from log(Z/V) for each form of it.

S is the weighted sum of squares of n data points. Whatever the form, the evidence is that of
Gaussian noise of unknown size, taken at its most probable size.
"""

import math

import numpy as np

from mevid.estimators.integration.likelihood import Likelihood
from mevid.estimators.ladder import upstream_formula
from mevid.model.runs import Runs
from mevid.support.arrays import Array

SQUARES, ROOT, NLL = FORMS = ("squares", "root", "nll")
"""f = S, f = sqrt(S), and f = minus a normalised log likelihood."""

# Tuned on the `objective` table of benchmarks/accuracy.py: the number of parameters that the
# curve's slopes give is uncertain by this share.
_UNCERTAINTY_OF_PARAMETERS = 0.25


def resolve(runs: Runs, option: str) -> str:
    """The user's word; else the solver's settings; else a sum of squares, as upstream assumes."""
    stated = [form for form in runs.optional("solver_objective") if form in FORMS]
    return option or max(FORMS, key=stated.count)


def has_other_form(runs: Runs) -> Array:
    """For each run, whether the others' form was imposed on it. An unknown form counts as S."""
    stated = runs.optional("solver_objective")
    own = np.where(np.isin(stated, FORMS), stated, SQUARES)
    return np.asarray((own != runs["objective"]) & (runs["objective_option"] == ""))


def why_no_likelihood(runs: Runs) -> Array:
    """For each run, the solver's form of f if it gives no evidence and the user has not spoken."""
    stated = runs.optional("solver_objective")
    return np.where(np.isin(stated, FORMS) | (runs["objective_option"] != ""), "", stated)


def exponent(runs: Runs) -> float:
    """The power of beta in the normalisation of the likelihood."""
    per_point = {SQUARES: 0.5, ROOT: 1.0, NLL: 0.0}[runs["objective"].item()]
    return per_point * float(runs["ndata"].sum())


def likelihood(runs: Runs) -> Likelihood:
    form = runs["objective"].item()
    half_ndata = math.inf if form == NLL else float(runs["ndata"].sum()) / 2
    return Likelihood(2 if form == ROOT else 1, half_ndata)


def log_evidence(runs: Runs, log_z: Array) -> Array:
    """(run, tstep), from log(Z/V). For the root it needs `effective_parameters`.

    If f = sqrt(S), the likelihood exp(-beta f) has the normalisation

        beta^n Gamma(n/2) / (2 Gamma(n) pi^(n/2))

    Both forms give the same mean over the prior of S^(-n/2), as an integral of their curves over
    beta. Near their peaks the curves go as beta^c exp(-b beta), with c = n - k for the root and
    c = n/2 - k for the sum, where 2k is the effective number of parameters. Equating the integrals
    shows that the sum's peak lies above the root's by

        log 2 + B(n - k) - B(n/2 - k),    B(c) = log Gamma(c) - c log c + c

    and the root's whole curve is raised by that. The derivation is mevid's own.
    """
    form, ndata = runs["objective"].item(), runs["ndata"]
    if form == NLL:
        return log_z
    of_squares = upstream_formula.log_evidence(runs["beta"], log_z, 1, ndata, runs["weight"])
    if form == SQUARES:
        return of_squares
    n, k = ndata.sum(), runs["effective_parameters"] / 2
    shift = math.lgamma(n / 2) - math.lgamma(n) + _log_width(n - k) - _log_width(n / 2 - k)
    return np.asarray(of_squares + n / 2 * np.log(runs["beta"]) + shift[:, None])


def _log_width(c: Array) -> Array:
    return np.asarray(np.vectorize(math.lgamma)(c) - c * np.log(c) + c)


def conversion_error(runs: Runs) -> Array:
    """(run): what an error in the effective number of parameters does to the root's evidence."""
    n, k = runs["ndata"].sum(), runs["effective_parameters"] / 2
    return np.asarray(_UNCERTAINTY_OF_PARAMETERS * k * (1 / (n / 2 - k) - 1 / (n - k)) / 2)


def effective_parameters(runs: Runs, fx_mean: Array) -> Array:
    """(run): 2k, from <f> = least f + k / beta at the ladder points on either side of the peak."""
    beta, last = runs["beta"], runs.row_counts()[:, None] - 1
    centre = np.count_nonzero(beta * fx_mean < exponent(runs), axis=1)[:, None]
    sides = np.clip(centre + np.array([-2, 1]), 0, last)
    inverse, mean = 1 / np.take_along_axis(beta, sides, 1), np.take_along_axis(fx_mean, sides, 1)
    k = np.nan_to_num((mean[:, 0] - mean[:, 1]) / (inverse[:, 0] - inverse[:, 1]))
    return np.asarray(np.clip(2 * k, 0, runs["ndata"].sum() - 1))


def noise_sigma(runs: Runs, beta: Array | float, parameters: Array | float = 0) -> Array:
    """The noise of each dataset, 1 / sqrt(2 precision w), on a further last dimension.

    For the sum the precision is the peak's beta. For the root, whose least value is (n - k) / beta,
    it is (n/2 - k) (beta / (n - k))^2.
    """
    form, n, k = runs["objective"].item(), runs["ndata"].sum(), parameters / 2
    precision = (n / 2 - k) * (beta / (n - k)) ** 2 if form == ROOT else beta
    return sigma_of_precision(runs, precision)


def sigma_of_precision(runs: Runs, precision: Array | float) -> Array:
    sigma = 1 / np.sqrt(np.multiply.outer(2 * precision, runs["weight"]))
    return np.asarray(sigma * np.nan if runs["objective"] == NLL else sigma)
