"""What the readers of arrays in memory share."""

import hashlib

import numpy as np
from numpy.typing import ArrayLike

from mevid.support.arrays import Array
from mevid.support.errors import MevidError


def flat_floats(values: ArrayLike, name: str) -> Array:
    array = np.array(values, float)
    if array.ndim != 1 or not array.size:
        raise MevidError(f"{name} must be a flat sequence of numbers, not of shape {array.shape}.")
    return array


def provenance_of(source_format: str, *arrays: Array) -> dict[str, str]:
    """The variables of provenance, for a source that has no file."""
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).ravel().data)
    return {"source_path": "", "source_sha256": digest.hexdigest(), "source_format": source_format}
