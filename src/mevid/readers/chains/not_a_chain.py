"""The posterior samples of nested samplers, which look like a chain and give no evidence alone."""

import os

import numpy as np

from mevid.readers.chains.chain import Chain
from mevid.support.errors import MevidError

_BESIDE_THEM = ("dead.txt", "phys_live.txt", "equal_weights.txt", "stats.dat", ".stats")
# A convention: MCMC's likelihood rises in half of its moves, and nested sampling's in all but those
# among its last live points. With fewer rows than this, a chain may still be climbing.
_NESTED_RISES, _FEWEST_ROWS = 0.75, 100


def nested_sampling(path: str, sign: str) -> MevidError:
    return MevidError(
        f"{path}: is a posterior sample from nested sampling ({sign}), and not an MCMC chain. Give "
        "the file of the run's dead points, such as ROOT_dead-birth.txt or chains/run.txt."
    )


def refuse_by_siblings(path: str, root: str) -> None:
    """Other files can show ROOT.txt to be PolyChord's or MultiNest's."""
    names = (root + gap + ending for ending in _BESIDE_THEM for gap in ("", "_", "post_"))
    if sibling := next(filter(os.path.isfile, names), ""):
        raise nested_sampling(path, f"{os.path.basename(sibling)} is beside it")


def refuse_by_numbers(path: str, chain: Chain) -> None:
    density = chain.log_posterior if chain.log_likelihood is None else chain.log_likelihood
    weight = chain.draw_weight
    if weight is None or density is None or len(weight) < _FEWEST_ROWS or not (weight % 1).any():
        return
    if np.mean(density[1:] > density[:-1]) > _NESTED_RISES:
        raise nested_sampling(path, "its rows have weights, and rise in likelihood")
