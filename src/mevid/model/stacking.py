"""Joining the runs of several sources, padded to the longest of them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from mevid.model.runs import Runs
from mevid.model.schema import VARIABLES
from mevid.support import limits
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.text import listing


def stack(parts: Sequence[Runs]) -> Runs:
    """Join runs, padding what some of them lack. All else is taken from the first part."""
    if len(parts) == 1:
        return parts[0]
    first, counts = parts[0], [len(part) for part in parts]
    names = {name: None for part in parts for name in part.arrays}
    pieces = {name: [part.arrays.get(name) for part in parts] for name in names}
    examples = {name: next(p for p in pieces[name] if p is not None) for name in names}
    sizes: dict[str, int] = {}
    for name in names:
        for shape in {piece.shape for piece in pieces[name] if piece is not None}:
            for dim, size in zip(first.dims(name), shape, strict=True):
                sizes[dim] = max(size, sizes.get(dim, 0))
    sizes["run"] = sum(counts)
    shapes = {name: [sizes[dim] for dim in first.dims(name)] for name in names}
    by_row = [name for name in names if first.kind.row_dim in first.dims(name)]
    _check_padding(parts, sum(math.prod(shapes[n]) * examples[n].itemsize for n in by_row))
    arrays = {}
    for name, example in examples.items():
        padding = VARIABLES[name].padding
        if "run" in first.dims(name):
            joined = _allocated(shapes[name], example.dtype)
            arrays[name] = _join(pieces[name], counts, padding, out=joined)
        else:
            arrays[name] = padded(example, shapes[name], padding)
    return replace(first, arrays=arrays)


def _check_padding(parts: Sequence[Runs], padded_bytes: int) -> None:
    """Refuse runs whose rows would take much memory and be nearly all padding.

    Each run's own length counts, so it makes no difference which runs came in one part.
    """
    if padded_bytes <= limits.PADDING_FREE_BYTES:
        return
    lengths = np.concatenate([part.row_counts() for part in parts])
    longest = lengths.max()
    if longest <= limits.PADDING * lengths.mean():
        return
    paths = [path.partition("\n")[0] for part in parts for path in part.optional("source_path")]
    names = np.array([path or f"run {number}" for number, path in enumerate(paths, 1)])
    is_short = limits.PADDING * lengths < longest
    raise MevidError(
        f"the runs differ too much in length. {names[lengths.argmax()]} has {longest:,} rows, and "
        f"{is_short.sum():,} have at most {lengths[is_short].max():,}: "
        f"{listing(dict.fromkeys(names[is_short]))}. Padded to one length they would take "
        f"{padded_bytes / 2**20:,.0f} MiB, past the limit of {limits.PADDING} times their data. "
        "Leave out the short runs, or give them an archive of their own."
    )


def _join(
    pieces: Sequence[Array | None], counts: Sequence[int], padding: object, out: Array
) -> Array:
    for piece, (start, stop) in zip(pieces, pairwise(accumulate(counts, initial=0)), strict=True):
        place = out[start:stop]
        if piece is None or piece.shape != place.shape:
            place[...] = padding
        if piece is not None:
            place[tuple(map(slice, piece.shape))] = piece
    return out


def padded(array: Array, shape: Sequence[int], padding: object) -> Array:
    """The array, grown at its far ends to `shape`."""
    if array.shape == tuple(shape):
        return array
    grown = _allocated(shape, array.dtype)
    grown[...] = padding
    grown[tuple(map(slice, array.shape))] = array
    return grown


def _allocated(shape: Sequence[int], dtype: np.dtype[Any]) -> Array:
    if math.prod(shape) * dtype.itemsize > limits.DATASET_BYTES:
        raise MevidError(
            f"padded to the longest of them, these runs pass the limit of "
            f"{limits.DATASET_BYTES >> 30} GiB. Put the longest ones in an archive of their own."
        )
    return np.empty(shape, dtype)
