"""The documented evidence as one curve over beta, for the text and the plot."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.ladder import upstream_formula
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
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
    if runs.kind == "posterior":
        raise MevidError(
            "a chain has no curve over beta. Export it as .csv, or plot it with --kind trace."
        )
    beta = runs.shared_ladder()
    if beta is None:
        names = np.array(runs.first_paths(), object)
        names = np.where(names == "", runs["run"], names)
        off = runs.off_ladder()
        raise MevidError(
            f"the ladder (the betas) of {listing(names[off])} differs from that of "
            f"{listing(names[~off], 3)}, so there is no mean over them. Give runs with one ladder; "
            "or, in an archive, use `mevid show`, which pools them, or export a .csv."
        )
    if len(runs) == 1:
        return UpstreamCurve(beta, runs["log_evidence"][0], None)
    if runs.are_as_pooled() and "log_evidence_mean" in runs:
        return UpstreamCurve(beta, runs["log_evidence_mean"], runs["log_evidence_std"])
    return UpstreamCurve(
        beta, *upstream_formula.over_runs(runs["log_evidence"], ~np.isnan(runs["beta"]))[:2]
    )
