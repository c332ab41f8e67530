"""The note on a Hamiltonian sampler's divergent transitions, which `compute` reads back."""

import re

import numpy as np

from mevid.support.arrays import Array

_WORDS = (
    "% of its transitions diverged, so the sampler may have missed a narrow part of the posterior. "
    "The error allows for that."
)
_NOTE = re.compile(rf": (\S+){re.escape(_WORDS)}")


def notes(has_diverged: Array) -> list[str]:
    """For the sampler's flag at each draw."""
    share = np.mean(has_diverged > 0)
    return [f"{100 * share:.3g}{_WORDS}"] if share else []


def share_in(source_notes: str) -> float:
    found = _NOTE.search(source_notes)
    return float(found[1]) / 100 if found else 0.0
