"""One view of ArviZ's groups, whether they are in a netCDF file, an InferenceData or a DataTree."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mevid.support.arrays import Array
from mevid.support.errors import MevidError

_LEADING = ("chain", "draw")
_GROUPS = ("posterior", "sample_stats", "log_likelihood", "log_prior")


class Variable(NamedTuple):
    dims: tuple[str, ...]
    content: Any
    """Indexing it gives the values, which are read only then."""


class Group(NamedTuple):
    variables: Mapping[str, Variable] = {}
    """Those that are on chain and draw."""
    attrs: Mapping[str, Any] = {}

    @property
    def names(self) -> list[str]:
        return list(self.variables)

    def values(self, name: str) -> Array:
        """(chain, draw, ...)"""
        dims, content = self.variables[name]
        return np.moveaxis(np.asarray(content[...]), [dims.index(dim) for dim in _LEADING], (0, 1))


def groups_of_file(file: Any) -> dict[str, Group]:
    return {
        name: _group(
            {key: Variable(v.dimensions, v) for key, v in group.variables.items()},
            group.attributes(),
        )
        for name, group in file.groups.items()
        if name in _GROUPS
    }


def groups_of_object(data: Any) -> dict[str, Group]:
    """Both sorts of object give a group's Dataset, or a node that acts as one, by its name."""
    names = getattr(data, "children", None) or getattr(data, "keys", tuple)()
    if "posterior" not in names or not hasattr(data["posterior"], "data_vars"):
        raise MevidError(
            "data must be an InferenceData or a DataTree with a group posterior, and this "
            f"{type(data).__name__} has none."
        )
    return {
        name: _group(
            {str(key): Variable(v.dims, v.variable) for key, v in data[name].data_vars.items()},
            data[name].attrs,
        )
        for name in _GROUPS
        if name in names
    }


def _group(variables: Mapping[str, Variable], attrs: Mapping[str, Any]) -> Group:
    on_draws = {name: v for name, v in variables.items() if set(_LEADING) <= set(v.dims)}
    return Group(on_draws, attrs)
