"""The divergent transitions of a Hamiltonian sampler."""

import numpy as np

from mevid.support.arrays import Array


def share_and_notes(has_diverged: Array) -> tuple[float, list[str]]:
    """From the sampler's flag at each draw."""
    share = float(np.mean(has_diverged > 0))
    note = (
        f"{100 * share:.3g}% of its transitions diverged, so the sampler may have missed a narrow "
        "part of the posterior. The error allows for that."
    )
    return share, [note] if share else []
