"""The user's own metadata and variables."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mevid.model.runs import Labelled, Runs
from mevid.model.schema import DIGEST_ATTR, DIMENSIONS, PER_RUN_ATTR, RESERVED_ATTRS, VARIABLES
from mevid.model.stacking import padded
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.text import storable

_NAME = re.compile(r"\w[\w .+@-]{0,60}(?<! )")
# Names that provenance, netCDF or xarray have a use for.
_TAKEN = {
    *RESERVED_ATTRS,
    DIGEST_ATTR,
    "coordinates",
    "source_path",
    "source_sha256",
    "source_format",
}
_TAKEN_BY_HDF5 = ("CLASS", "NAME")


class Metadata(NamedTuple):
    """The user's text: `attrs` for the whole dataset, and `run_attrs` for just the new runs."""

    attrs: Mapping[str, str] = {}
    run_attrs: Mapping[str, str] = {}

    @classmethod
    def check(
        cls, attrs: Mapping[str, Any] | None, run_attrs: Mapping[str, Any] | None = None
    ) -> Metadata:
        return cls(_as_text(attrs, "attrs"), _as_text(run_attrs, "run_attrs"))


def _as_text(given: Mapping[str, Any] | None, given_as: str) -> dict[str, str]:
    """The user's metadata as text, under names that are theirs to use."""
    taken = _TAKEN | ({*VARIABLES, *DIMENSIONS} if given_as == "run_attrs" else set())
    flag = argument(given_as)
    checked = {storable(str(name)): storable(str(value)) for name, value in (given or {}).items()}
    for name in checked:
        is_taken = name.lower() in map(str.lower, taken) or name in _TAKEN_BY_HDF5
        if is_taken or name.startswith(("_", "mevid_")):
            raise MevidError(
                f"{flag} {name}: that name is reserved for provenance. Choose another."
            )
        if not _NAME.fullmatch(name):
            raise MevidError(
                f"{flag} {name!r}: a name must be up to 60 letters, digits and underscores."
            )
    return checked


def user_variables(runs: Runs, run_attrs: Mapping[str, str], is_new: Array) -> dict[str, Labelled]:
    """The user's variables, padded for the new runs, with the metadata of just those runs."""
    sizes, variables = runs.sizes, {}
    for name, (dims, values, attrs) in runs.user_variables.items():
        shape = [max(size, sizes.get(dim, 0)) for dim, size in zip(dims, values.shape, strict=True)]
        if list(values.shape) != shape and values.dtype.kind in "iu" and "_FillValue" not in attrs:
            # A flag cannot be missing, so it becomes a number that can.
            attrs = {key: value for key, value in attrs.items() if key != "dtype"}
            values = values.astype(np.int64) if values.itemsize < 8 else values
            attrs["_FillValue"] = values.dtype.type(np.iinfo(values.dtype).max - 1)
        padding = attrs.get("_FillValue", np.nan) if values.dtype.kind in "iuf" else ""
        variables[name] = Labelled(dims, padded(values, shape, padding), attrs)
    for name, text in run_attrs.items():
        dims, values, attrs = variables.get(name) or (
            ("run",),
            np.full(len(runs), "", object),
            {"long_name": name, PER_RUN_ATTR: "yes"},
        )
        if dims != ("run",) or values.dtype != object:
            raise MevidError(
                f"{argument('run_attrs')} {name}: the runs have another variable of that name."
            )
        variables[name] = Labelled(dims, np.where(is_new, text, values), attrs)
    return variables
