"""Whether the density that the chains logged counts as keeping its constants."""

from contextlib import suppress

import numpy as np

from mevid.estimators.chains import prior_search
from mevid.evidence.posterior.chain_parameters import Stated, columns_of_prior
from mevid.evidence.posterior.draws import Draws
from mevid.evidence.posterior.joined import Joined
from mevid.model.runs import Runs
from mevid.support.text import listing


def is_taken_as_normalised(runs: Runs, draws: Draws, stated: Stated) -> bool:
    """By the user's word or the reader's.

    For a prior that is logged apart, naming the parameters is the user's word for its constant,
    unless the reader knows of a reason to doubt it.
    """
    has_likelihood = not np.isnan(draws.log_likelihood[0])
    is_implied = has_likelihood and not stated.normalisation_advice
    return bool(runs["normalised"] or stated.known_normalised or is_implied)


def sign_of_dropped_constants(runs: Runs, joined: Joined) -> str:
    """What in the logged prior speaks against a word that was only implied, or ''."""
    draws, columns = joined.draws, joined.columns
    is_vouched = runs["normalised"] or joined.stated.known_normalised
    if is_vouched or not columns or np.isnan(draws.log_prior).any():
        return ""
    if not draws.log_prior.any():
        return "The log prior is 0 at every draw."
    if proven := columns_of_prior(draws):
        # Another column can hold the same quantity, so it is their number that tells.
        flat = [name for name in columns if name not in map(draws.column_name, proven)]
        has_flat = len(proven) < len(columns)
        return f"The log prior has no term for {listing(flat)}." * has_flat
    with suppress(np.linalg.LinAlgError):
        if prior_search.is_bare_kernel(draws.points(joined.parameters), draws.log_prior):
            return "The log prior is 0 at its peak, as it is when its constants are left out."
    return ""


def is_normalised(runs: Runs, joined: Joined) -> bool:
    is_taken = is_taken_as_normalised(runs, joined.draws, joined.stated)
    return is_taken and not sign_of_dropped_constants(runs, joined)
