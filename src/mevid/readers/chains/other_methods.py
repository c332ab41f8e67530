"""Nested sampling, whose files look like a sample of the posterior.

They are recognised only so that they can be refused by name.
"""

import os

import numpy as np

from mevid.readers.chains.chain import Chain
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import Layout, plain_name
from mevid.support.errors import MevidError

_NOT_NESTED = Objection(Likeness.NONE, "is not of nested sampling")
_NESTED_ENDINGS = (
    "dead-birth.txt",
    "phys_live-birth.txt",
    "_dead.txt",
    "_phys_live.txt",
    "ev.dat",
    "phys_live.points",
    "equal_weights.txt",
    "post_equal_weights.dat",
)
_NESTED_NAMES = {"nlive", "loglbirth", "logvol"}
# A convention: MCMC's likelihood rises in half of its moves, and nested sampling's in all but those
# among its last live points. With fewer rows than this, a chain may still be climbing.
_NESTED_RISES, _FEWEST_ROWS = 0.75, 100


def nested_sampling(sign: str) -> str:
    return (
        f"is the output of nested sampling ({sign}), not an MCMC chain. Use its sampler's own "
        "evidence"
    )


def examine(source: Source, options: ReadOptions) -> Objection:
    reason = ""
    if source.is_text:
        layout = source.table.layout
        reason = _by_names(layout) or _by_path(source.path, layout)
    return Objection(Likeness.CERTAIN, reason) if reason else _NOT_NESTED


def _by_names(layout: Layout) -> str:
    for names in layout.headings:
        plain = list(map(plain_name, names))
        if signs := _NESTED_NAMES.intersection(plain):
            return nested_sampling(f"it has the column {names[plain.index(max(signs))]}")
    return ""


def _by_path(path: str, layout: Layout) -> str:
    """For the files whose own content does not tell."""
    is_nested = not layout.headings and path.endswith(_NESTED_ENDINGS)
    return nested_sampling("PolyChord and MultiNest name their files so") * is_nested


def nested_sibling(root: str) -> str:
    """The name of a file that shows ROOT.txt to be PolyChord's or MultiNest's, or ''."""
    endings = (*_NESTED_ENDINGS, ".stats", "stats.dat")
    paths = (root + gap + ending for ending in endings for gap in ("", "_"))
    return os.path.basename(next(filter(os.path.isfile, paths), ""))


def refuse_by_numbers(path: str, chain: Chain, parameters: list[str]) -> None:
    density = chain.log_posterior if chain.log_likelihood is None else chain.log_likelihood
    weight = chain.draw_weight
    if weight is None or density is None or len(weight) < _FEWEST_ROWS or not (weight % 1).any():
        return
    if np.mean(density[1:] > density[:-1]) > _NESTED_RISES:
        sign = "its rows have weights, and rise in likelihood"
        raise MevidError(f"{path}: {nested_sampling(sign)}.")
