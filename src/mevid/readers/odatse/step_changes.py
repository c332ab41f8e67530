"""Where the width of a run's proposals changed, as it does with `--cont` and a new step_list."""

import numpy as np

from mevid.estimators.common.region import Region
from mevid.estimators.recycling.stages import Stages, find_stages
from mevid.readers.odatse.walk import Walk
from mevid.support.spool import Spool


def in_logs(walks: list[Walk], spool: Spool, region: Region) -> Stages:
    """`region` says which parameters are periodic."""
    dimension, steps = len(region.lower), max(walk.steps for walk in walks)
    squares, counts = np.zeros((steps, dimension)), np.zeros(steps)
    for walk in walks:
        for piece, span in zip(walk.proposals, walk.proposal_steps, strict=True):
            rows = spool.get([piece])
            moves = rows[:, 1 : 1 + dimension] - rows[:, 1 + dimension : -2]
            moves = region.wrapped(moves, -region.period / 2).reshape(len(span), -1, dimension)
            squares[span.start : span.stop] += np.square(moves).sum(axis=1)
            counts[span.start : span.stop] += moves.shape[1]
    return find_stages(squares, counts)
