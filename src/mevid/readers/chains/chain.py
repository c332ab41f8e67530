"""The record that every reader of chains fills in."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mevid.model.kinds import POSTERIOR
from mevid.model.runs import Runs
from mevid.model.schema import VARIABLES
from mevid.support.arrays import Array
from mevid.support.text import storable

PART_OF_POSTERIOR = (
    "The log likelihood and the log prior add up to the log posterior that was given."
)
"""The `normalisation_advice` where one of them is taken from it, and so shares its constants."""


class Chain(NamedTuple):
    """The rows of one chain, or of several along a leading axis. None stands for what is absent."""

    sample: Array
    """(draw, parameter)"""
    log_likelihood: Array | None = None
    log_prior: Array | None = None
    draw_weight: Array | None = None
    log_posterior: Array | None = None
    """Only for a source that does not give the likelihood and the prior apart."""

    def rows(self, index: Array | slice | int | None) -> Chain:
        return Chain(self.sample[index], *(None if v is None else v[index] for v in self[1:]))

    def with_parts_of_posterior(self) -> Chain:
        """Where the log posterior comes with one of its parts, the other is their difference."""
        whole = self.log_posterior
        part = self.log_prior if self.log_likelihood is None else self.log_likelihood
        if whole is None or part is None:
            return self
        # Outside the prior's support, a sampler may log anything for the parts.
        is_outside = whole == -np.inf
        part = np.where(is_outside, -np.inf, part)
        rest = whole - np.where(is_outside, 0, part)
        likelihood, prior = (rest, part) if self.log_likelihood is None else (part, rest)
        return Chain(self.sample, likelihood, prior, self.draw_weight)


def chain_run(chain: Chain, parameters: list[str], **more: object) -> Runs:
    """One run, with `more` variables such as its `source_format`."""
    return chain_runs(chain.rows(np.newaxis), parameters, **more)


def chain_runs(chains: Chain, parameters: list[str], **more: object) -> Runs:
    """A run for each chain along the leading axis. The values in `more` hold for all of them."""
    arrays: dict[str, object] = {k: v for k, v in chains._asdict().items() if v is not None}
    if parameters:
        arrays["parameter"] = [storable(name) for name in parameters]
    else:
        del arrays["sample"]
    for name, value in more.items():
        arrays[name] = [np.asarray(value, VARIABLES[name].dtype).tolist()] * len(chains.sample)
    return Runs(POSTERIOR, {}).updated(**arrays)


def weights_from_logs(log_weight: Array, multiplicity: Array | None = None) -> Array:
    """Importance weights, scaled to the sum of the multiplicities to keep chains comparable."""
    counts = np.ones(len(log_weight)) if multiplicity is None else multiplicity
    weight = counts * np.exp(log_weight - log_weight[counts > 0].max())
    return np.asarray(weight * (counts.sum() / weight.sum()))


def notes_on(path: str, notes: Iterable[str]) -> str:
    """The value of `source_notes`."""
    return storable("\n".join(f"{path}: {note}" for note in notes))
