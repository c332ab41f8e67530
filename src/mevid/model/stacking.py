"""Joining the runs of several sources, padded to the longest of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mevid.model.runs import Runs
from mevid.model.schema import VARIABLES
from mevid.support import limits
from mevid.support.arrays import Array
from mevid.support.errors import MevidError


def stack(parts: Sequence[Runs]) -> Runs:
    """Join runs, padding what some of them lack. All else is taken from the first part."""
    if len(parts) == 1:
        return parts[0]
    counts = [len(part) for part in parts]
    arrays = {}
    for name in {name: None for part in parts for name in part.arrays}:
        variable, pieces = VARIABLES[name], [part.arrays.get(name) for part in parts]
        if "run" in variable.dims:
            arrays[name] = _joined(pieces, counts, variable.padding)
        else:
            arrays[name] = next(piece for piece in pieces if piece is not None)
    joined = replace(parts[0], arrays=arrays)
    sizes = joined.sizes
    for name, array in arrays.items():
        shape = [sizes[dim] for dim in joined.dims(name)]
        arrays[name] = padded(array, shape, VARIABLES[name].padding)
    return joined


def _joined(pieces: Sequence[Array | None], counts: Sequence[int], padding: object) -> Array:
    present = [piece for piece in pieces if piece is not None]
    shapes = {piece.shape[1:] for piece in present}
    if len(shapes) == 1 and len(present) == len(pieces):
        return np.concatenate(present)
    joined = _filled([sum(counts), *map(max, zip(*shapes, strict=True))], padding, present[0].dtype)
    for piece, start in zip(pieces, np.cumsum([0, *counts[:-1]]), strict=True):
        if piece is not None:
            joined[start:][tuple(map(slice, piece.shape))] = piece
    return joined


def padded(array: Array, shape: Sequence[int], padding: object) -> Array:
    """The array, grown at its far ends to `shape`."""
    if array.shape == tuple(shape):
        return array
    grown = _filled(shape, padding, array.dtype)
    grown[tuple(map(slice, array.shape))] = array
    return grown


def _filled(shape: Sequence[int], padding: object, dtype: np.dtype[Any]) -> Array:
    if np.prod(shape, dtype=float) * dtype.itemsize > limits.DATASET_BYTES:
        raise MevidError(
            f"padded to the longest of them, these runs pass the limit of "
            f"{limits.DATASET_BYTES >> 30} GiB. Put the longest ones in an archive of their own."
        )
    return np.full(shape, padding, dtype)
