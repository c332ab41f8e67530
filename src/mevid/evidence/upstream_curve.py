"""The documented evidence as one curve over beta, for the text and the plot."""

from typing import NamedTuple

import numpy as np

from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import step
from mevid.support.text import listing


class UpstreamCurve(NamedTuple):
    beta: Array
    value: Array
    std: Array | None
    """None for a single run."""

    @property
    def best(self) -> int:
        return int(np.argmax(np.nan_to_num(self.value, nan=-np.inf, neginf=-np.inf)))


def mean_curve(runs: Runs) -> UpstreamCurve:
    """Of computed runs. Raises unless they share a ladder."""
    if not runs.kind.has_ladder:
        raise MevidError(
            f"{runs.kind.run_noun}s have no curve over beta. Export them as .csv, or plot them."
        )
    beta = runs.shared_ladder()
    if beta is None:
        names = np.array(runs.first_paths(), object)
        names = np.where(names == "", runs["run"], names)
        off = runs.is_off_ladder
        raise MevidError(
            f"the ladder (the betas) of {listing(names[off])} differs from that of "
            f"{listing(names[~off], 3)}, so there is no mean over them. Give runs with one ladder; "
            f"or, in an archive, use {step('show')}, which pools them, or export a .csv."
        )
    if len(runs) == 1:
        return UpstreamCurve(beta, runs["log_evidence"][0], None)
    return UpstreamCurve(beta, runs["log_evidence_mean"], runs["log_evidence_std"])
