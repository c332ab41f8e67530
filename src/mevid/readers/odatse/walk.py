"""What one rank's logs hold, gathered in a single pass and set aside in a spool."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mevid.readers.odatse.log_files import (
    POINT,
    Header,
)
from mevid.support.arrays import Array
from mevid.support.spool import Piece


class RankPopulation(NamedTuple):
    """A rank's share of the population at the end of one temperature of PAMC."""

    beta: float
    resampled: bool
    steps: int
    accepted: float
    walkers: Piece
    """Rows of (f, f after the first move, place, family)."""


@dataclass
class Walk:
    header: Header
    digests: dict[str, str] = field(default_factory=dict)
    start: Array = field(default_factory=lambda: np.empty((0, POINT)))
    """The rows of step 0."""
    steps: int = 0
    lower: Array = field(default_factory=lambda: np.array(np.inf))
    upper: Array = field(default_factory=lambda: np.array(-np.inf))
    """The box around all proposals at which f is finite."""
    opening_sha256: str = ""
    lacks_proposals: bool = False
    was_resumed: bool = False
    proposals: list[Piece] = field(default_factory=list)
    """Rows of (f, point, parent, beta, family)."""
    proposal_steps: list[range] = field(default_factory=list)
    """The Monte Carlo steps in each piece of `proposals`."""
    populations: list[RankPopulation] = field(default_factory=list)
    states: list[Piece] = field(default_factory=list)
    """Of exchange runs, rows of (step, beta, f, moved)."""
    logged_states: int = 0
    failed_states: int = 0
    """Those whose f is NaN."""
    has_non_finite_state: bool = False
    has_failed_weight: bool = False
    """Whether a temperature of PAMC ended with an f of NaN, which turns every weight into NaN."""

    def count_states(self, f: Array) -> None:
        self.logged_states += f.size
        if not np.isfinite(f).all():
            self.failed_states += int(np.isnan(f).sum())
            self.has_non_finite_state = True
