"""Named arrays on (chain, draw, ...), as the columns of chains."""

from collections.abc import Mapping

import numpy as np

from mevid.support.arrays import Array


def element_names(name: str, shape: tuple[int, ...]) -> list[str]:
    """`b` for a scalar, and `b[0,0]`, `b[0,1]` and so on for an array."""
    return [f"{name}[{','.join(map(str, at))}]" if at else name for at in np.ndindex(shape)]


def as_columns(variables: Mapping[str, Array], shape: tuple[int, ...]) -> tuple[list[str], Array]:
    """The names, and the values on (*shape, column). Each variable's shape begins with `shape`."""
    names = [
        element
        for name, values in variables.items()
        for element in element_names(name, values.shape[len(shape) :])
    ]
    parts = [values.reshape(*shape, -1) for values in variables.values() if values.size]
    return names, np.concatenate([np.empty((*shape, 0)), *parts], axis=-1)


def summed_terms(values: Array, dimensions: int = 2) -> Array:
    """The sum over all axes but the first few, such as those of the observations."""
    return np.asarray(values.sum(axis=tuple(range(dimensions, values.ndim)), dtype=float))
