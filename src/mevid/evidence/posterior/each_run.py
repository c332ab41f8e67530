"""Each chain's own burn-in, evidence and findings."""

import re
from typing import Any

import numpy as np

from mevid.estimators.chains import autocorrelation, burn_in, gelfand_dey, harmonic_mean
from mevid.evidence.posterior import chain_parameters
from mevid.evidence.posterior.chain_parameters import Stated
from mevid.evidence.posterior.draws import Draws
from mevid.evidence.result import flags
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.threads import Workers, one_blas_thread

# A convention: with fewer effective draws than this, the error of the error passes a tenth.
_FEWEST_EFFECTIVE_DRAWS = 40
# A convention: each half of a chain needs a few rows, and a few moves, for every parameter before
# a covariance can be fitted to it.
_ROWS_PER_PARAMETER, _MOVES_PER_PARAMETER = 6, 5


def estimate_each_run(runs: Runs, workers: Workers) -> Runs:
    lengths = runs.row_counts()

    def estimate(run: int) -> dict[str, Any]:
        return _estimate(runs, Draws.of(runs, run, slice(lengths[run])), Stated.of(runs, run))

    with one_blas_thread():
        rows = list(workers.map(estimate, range(len(runs))))
    return runs.updated(**{name: [row[name] for row in rows] for name in rows[0]})


def _estimate(runs: Runs, chain: Draws, stated: Stated) -> dict[str, Any]:
    discarded = _burn_in(chain, runs["burn_in_option"].item())
    draws = chain.after(discarded)
    if runs["volume_given"] and np.nan_to_num(draws.log_prior).any():
        raise MevidError(
            f"{draws.label}: its log prior is not 0, so {argument('volume')} would count the "
            "prior twice. Leave it out."
        )
    harmonic = harmonic_mean.log_evidence(draws.log_likelihood, draws.weight)
    named = [name for name in runs["parameters_option"].item().split("\n") if name]
    parameters = chain_parameters.choose(draws, stated, named)
    effective = autocorrelation.effective_size(draws.traces[0], draws.weight)
    refined = _gelfand_dey(draws, parameters, bool(named))
    if refined:
        varies = np.ptp(draws.traces[0])
        effective = min(effective, refined.effective) if varies else refined.effective
        # A flat prior that was logged as 0 is in truth 1 / volume.
        log_volume = np.log(float(runs["volume"]))
        refined = refined._replace(log_evidence=refined.log_evidence - log_volume)
    has_likelihood = not np.isnan(draws.log_likelihood[0])
    # For a prior that is logged apart, naming the parameters is the user's word for its constant.
    is_normalised = has_likelihood or stated.known_normalised or runs["normalised"]
    fallback = Method.HARMONIC_MEAN if has_likelihood else Method.NONE
    has_branches = any(re.match(r"(bl|br_?lens?|branch_?lengths?)\[", name) for name in draws.names)
    findings = {
        Finding.UNSETTLED: any(burn_in.is_unsettled(one, draws.weight) for one in draws.traces),
        Finding.HARMONIC_MEAN: refined is None and has_likelihood,
        Finding.ERROR_UNKNOWN: refined is None and not has_likelihood,
        Finding.NOT_NORMALISED: not is_normalised,
        Finding.FEW_DRAWS: effective < _FEWEST_EFFECTIVE_DRAWS,
        Finding.HEAVY_TAIL: bool(refined and refined.is_dominated),
        Finding.WRONG_PARAMETERS: bool(
            refined and named and chain_parameters.contradicts(draws, stated, named)
        ),
        Finding.TREE_LEFT_OUT: bool(refined and has_branches),
    }
    return {
        "burn_in": discarded,
        "effective_draws": effective,
        "log_evidence_harmonic": harmonic,
        "log_evidence_refined": refined.log_evidence if refined else harmonic,
        "log_evidence_refined_error": np.hypot(refined.noise, refined.bias) if refined else np.nan,
        "refined_bias": refined.bias if refined else np.nan,
        "refined_method": Method.GELFAND_DEY if refined else fallback,
        "refined_parameters": "\n".join(parameters) if refined else "",
        "findings": flags(findings),
    }


def _burn_in(chain: Draws, option: str) -> int:
    if not option:
        return max(map(burn_in.mser, chain.traces))
    length = len(chain.weight)
    rows = int(length * float(option[:-1]) / 100) if option.endswith("%") else int(option)
    if rows >= length:
        raise MevidError(f"{chain.label}: a burn-in of {option} leaves none of its {length} rows.")
    return rows


def _gelfand_dey(
    draws: Draws, parameters: list[str], is_asked_for: bool
) -> gelfand_dey.Result | None:
    points = draws.points(parameters)
    fewest_rows = max(_FEWEST_EFFECTIVE_DRAWS, _ROWS_PER_PARAMETER * len(parameters))
    if not parameters or len(points) < fewest_rows:
        return None
    try:
        result = gelfand_dey.estimate(points, draws.log_posterior, draws.weight)
    except np.linalg.LinAlgError:
        # A chain that hardly moves looks flat too, and is reported for its few draws.
        moved = np.diff(points, axis=0).any(axis=1)
        moves_in_a_half = min(map(np.sum, np.array_split(moved, 2)))
        if not is_asked_for or moves_in_a_half < _MOVES_PER_PARAMETER * len(parameters):
            return None
        raise MevidError(
            f"{draws.label}: the parameters do not vary independently. Leave fixed and derived "
            f"columns out of {argument('parameters')}."
        ) from None
    return result if np.isfinite(result.log_evidence) else None
