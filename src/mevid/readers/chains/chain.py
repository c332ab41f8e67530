"""The record that every reader of chains fills in."""

from typing import NamedTuple

from mevid.model.kinds import POSTERIOR
from mevid.model.runs import Runs
from mevid.support.arrays import Array


class Chain(NamedTuple):
    """The rows of one chain. None stands for what the source does not give."""

    log_likelihood: Array
    log_prior: Array | None
    draw_weight: Array | None
    sample: Array
    """(draw, parameter)"""


def chain_run(chain: Chain, parameters: list[str], **more: object) -> Runs:
    """One run, with `more` variables such as its `source_format`."""
    given = {name: value for name, value in chain._asdict().items() if value is not None}
    if parameters:
        return Runs.one(POSTERIOR, **given, parameter=parameters, **more)
    del given["sample"]
    return Runs.one(POSTERIOR, **given, **more)
