"""Which columns of a chain Gelfand-Dey may use, and in which form."""

from typing import NamedTuple

import numpy as np

from mevid.errors import MevidError, listing
from mevid.estimators import parameter_search
from mevid.run import Array

_LOG = "log:"
_WITH_HIDDEN_TREE = {"beast": "BEAST", "mrbayes": "MrBayes"}


class Draws(NamedTuple):
    """One chain after its burn-in."""

    label: str
    format: str
    log_likelihood: Array
    log_prior: Array
    weight: Array
    sample: Array
    names: list[str]

    def points(self, parameters: list[str]) -> Array:
        """(draw, parameter), for names that may begin with log:."""
        points = np.empty((len(self.sample), len(parameters)), order="F")
        for axis, parameter in enumerate(parameters):
            name = parameter if parameter in self.names else parameter.removeprefix(_LOG)
            if name not in self.names:
                raise MevidError(
                    f"--parameters: no column is named {name}. "
                    f"There are {listing(self.names, 40) or 'none'}."
                )
            column = self.sample[:, self.names.index(name)]
            points[:, axis] = column if name == parameter else np.log(column)
            if not np.isfinite(points[:, axis]).all():
                raise MevidError(
                    f"{self.label}: {parameter} is not finite in every draw. A logarithm needs a "
                    "positive column, and no column may have gaps."
                )
        return points


def choose(draws: Draws, named: list[str]) -> list[str]:
    """The named parameters, or those that the log itself proves, or none."""
    has_prior = not np.isnan(draws.log_prior).any()
    if named and draws.format in _WITH_HIDDEN_TREE:
        raise MevidError(
            f"{draws.label}: {_WITH_HIDDEN_TREE[draws.format]} leaves the tree out of its columns, "
            "so Gelfand-Dey would be wrong. Drop --parameters, or use stepping-stone sampling."
        )
    if named and not has_prior:
        raise MevidError(
            f"{draws.label}: --parameters needs the log prior. Ingest it with --prior-column."
        )
    if named or not has_prior or draws.format in _WITH_HIDDEN_TREE or not draws.names:
        return named
    log_posterior = draws.log_likelihood + draws.log_prior
    if not np.isfinite(log_posterior).all() or len(log_posterior) < 40:
        return []
    if draws.format == "cobaya":
        # Cobaya writes the sampled parameters first, and then the derived ones.
        count = 0
        while count < len(draws.names) and parameter_search.is_free(
            draws.sample[:, count], draws.sample[:, :count], log_posterior
        ):
            count += 1
        return draws.names[:count]
    found = parameter_search.gaussian_prior(draws.sample, draws.log_prior)
    chosen = [_LOG * is_log + draws.names[column] for column, is_log in found.items()]
    # A further parameter with a uniform prior on (0, 1) would leave the log prior as it is.
    others = (draws.sample[:, column] for column in range(len(draws.names)) if column not in found)
    if chosen and any(
        parameter_search.matters(c, draws.points(chosen), log_posterior) for c in others
    ):
        return []
    return chosen
