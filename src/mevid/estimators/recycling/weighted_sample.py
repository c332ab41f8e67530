"""A small weighted sample of the proposals, which stands for all of them at every beta."""

from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

# A convention: this leaves about a thousand effective points at any one beta, which give the
# fitted parameters to a few hundredths of their standard deviations.
SIZE = 3000


class WeightedSample(NamedTuple):
    """The sum of exp(log_weight - beta f) estimates Z(beta). Arrays are (point, ...)."""

    position: Array
    f: Array
    log_weight: Array
    proposals: Array
    """How many proposals each point stands for."""


class Candidates(NamedTuple):
    """The proposals of highest priority so far. `rows` are (f, position)."""

    priority: Array
    relevance: Array
    weight: Array
    rows: Array


def nominate(rows: Array, weight: Array, rng: np.random.Generator) -> Candidates:
    """From one batch of proposals with finite f, and their importance weights.

    A proposal's relevance is its weight over that of all the proposals at or below its f. The
    sample is then spread evenly in the logarithm of the prior mass, as that of nested sampling is,
    and so serves every beta. This choice is mevid's own.
    """
    order = np.argsort(rows[:, 0])
    rows, weight, chance = rows.take(order, axis=0), weight[order], rng.random(len(order))[order]
    relevance = weight / np.cumsum(weight)
    return _highest(Candidates(relevance / (1 - chance), relevance, weight, rows))


def merge(one: Candidates, other: Candidates) -> Candidates:
    return _highest(Candidates(*map(np.concatenate, zip(one, other, strict=True))))


def _highest(candidates: Candidates) -> Candidates:
    """One more than the sample's size, since the next priority is the threshold."""
    if len(candidates.priority) <= SIZE + 1:
        return candidates
    kept = np.argpartition(-candidates.priority, SIZE)[: SIZE + 1]
    return Candidates(*(values[kept] for values in candidates))


def finish(candidates: Candidates, log_unit: float) -> WeightedSample:
    """Priority sampling (Duffield, Lund and Thorup 2007, J. ACM 54, article 32).

        priority = relevance / uniform(0, 1],    proposals = max(1, threshold / relevance)

    The threshold is the highest priority that is left out. Any sum over the proposals is then
    estimated without bias by the sample's terms times `proposals`. `log_unit` is added to the log
    of each weight. The points are in order of rising f.
    """
    is_full = len(candidates.priority) > SIZE
    threshold = candidates.priority.min() if is_full else 0.0
    kept = np.flatnonzero(candidates.priority > threshold)
    kept = kept[np.argsort(candidates.rows[kept, 0], kind="stable")]
    proposals = np.maximum(1, threshold / candidates.relevance[kept])
    log_weight = np.log(candidates.weight[kept] * proposals) + log_unit
    return WeightedSample(
        candidates.rows[kept, 1:], candidates.rows[kept, 0], log_weight, proposals
    )
