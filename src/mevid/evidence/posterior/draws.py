"""One run's draws, taken out of the runs."""

from typing import NamedTuple

import numpy as np

from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.text import listing

LOG_PREFIX = "log:"
"""Marks a parameter over whose logarithm the logged prior is a density."""


class Draws(NamedTuple):
    label: str
    log_likelihood: Array
    log_prior: Array
    log_posterior: Array
    """Likelihood times prior. Each of these three is NaN if the source does not give it."""
    weight: Array
    sample: Array
    """(draw, column), for the columns in `names`."""
    names: list[str]

    @classmethod
    def of(cls, runs: Runs, run: int, rows: slice) -> Draws:
        likelihood, prior, posterior, weight, sample = (
            runs.optional(name)[run, rows]
            for name in ("log_likelihood", "log_prior", "log_posterior", "draw_weight", "sample")
        )
        return cls(
            runs["run"][run],
            likelihood,
            prior,
            posterior if np.isnan(likelihood[0]) else likelihood + prior,
            np.nan_to_num(weight, nan=1.0),
            sample,
            runs.optional("parameter").tolist(),
        )

    @property
    def traces(self) -> list[Array]:
        """The logged densities, on which the burn-in and drift are judged."""
        densities = (self.log_likelihood, self.log_posterior)
        return [trace for trace in densities if not np.isnan(trace[0])]

    def column_name(self, parameter: str) -> str:
        """The column that a parameter is, or is the logarithm of."""
        return parameter if parameter in self.names else parameter.removeprefix(LOG_PREFIX)

    def points(self, parameters: list[str]) -> Array:
        """(draw, parameter), for names that may begin with `LOG_PREFIX`."""
        points = np.empty((len(self.sample), len(parameters)), order="F")
        for index, parameter in enumerate(parameters):
            name = self.column_name(parameter)
            if name not in self.names:
                raise MevidError(
                    f"{argument('parameters')}: no column is named {name}. "
                    f"There are {listing(self.names, 40) or 'none'}."
                )
            column = self.sample[:, self.names.index(name)]
            points[:, index] = column if name == parameter else np.log(column)
            if not np.isfinite(points[:, index]).all():
                raise MevidError(
                    f"{self.label}: {parameter} is not finite in every draw. A logarithm needs a "
                    "positive column, and no column may have gaps."
                )
        return points
