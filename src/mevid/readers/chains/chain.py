"""The record that every reader of chains fills in."""

from typing import NamedTuple

from mevid.model.kinds import POSTERIOR
from mevid.model.runs import Runs
from mevid.support.arrays import Array


class Chain(NamedTuple):
    """The rows of one chain. None stands for what the source does not give."""

    sample: Array
    """(draw, parameter)"""
    log_likelihood: Array | None = None
    log_prior: Array | None = None
    draw_weight: Array | None = None
    log_posterior: Array | None = None
    """Only for a source that does not give the likelihood and the prior apart."""


def chain_run(chain: Chain, parameters: list[str], **more: object) -> Runs:
    """One run, with `more` variables such as its `source_format`."""
    given = {name: value for name, value in chain._asdict().items() if value is not None}
    if parameters:
        return Runs.one(POSTERIOR, **given, parameter=parameters, **more)
    del given["sample"]
    return Runs.one(POSTERIOR, **given, **more)
