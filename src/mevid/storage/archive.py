"""The netCDF-4 archive, written and read without xarray, whose import would outlast the work."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mevid.model.provenance import with_history
from mevid.model.runs import Labelled, Runs
from mevid.model.schema import DIGEST_ATTR
from mevid.storage import labelling
from mevid.storage.cf_encoding import content_digest, decode, encode, storable_attributes
from mevid.support import netcdf
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.files import replacing
from mevid.support.paths import AnyPath
from mevid.support.text import listing

_CHUNK_BYTES = 1 << 20
CHANGED = "its content does not match its digest: it was changed by another tool, or is damaged"


class ArchiveContent(NamedTuple):
    runs: Runs
    is_intact: bool
    """Whether the content is what mevid wrote."""
    groups: list[str]
    """Groups that another tool added, which a rewrite would lose."""
    digest: str


def read(path: AnyPath) -> ArchiveContent:
    with netcdf.open_to_read(path) as file:
        attrs = _attributes(file)
        stored = {
            name: Labelled(variable.dimensions, _values(variable), _attributes(variable))
            for name, variable in file.variables.items()
        }
        groups = list(file.groups)
        variables = {name: decode(name, variable) for name, variable in stored.items()}
    runs = labelling.from_labelled(variables, attrs, path)
    digest = str(attrs.pop(DIGEST_ATTR, ""))
    is_intact = not groups and digest == content_digest(stored, attrs)
    if not is_intact:
        # The next save has a digest of its own, so only the history can keep this.
        runs = replace(
            runs, attrs=with_history(runs.attrs, f"read {os.path.basename(path)}; {CHANGED}")
        )
    return ArchiveContent(runs, is_intact, groups, digest)


def write(runs: Runs, path: AnyPath) -> None:
    """Replace the file in one step, or leave it as it was."""
    variables, attrs = labelling.to_labelled(runs)
    stored = {name: encode(name, variable) for name, variable in variables.items()}
    if "beta" in stored:
        for name, variable in stored.items():
            if name not in ("beta", "tstep") and {*stored["beta"].dims} <= {*variable.dims}:
                stored[name] = variable._replace(attrs={**variable.attrs, "coordinates": "beta"})
    stored |= {name: encode(name, variable) for name, variable in runs.user_variables.items()}
    attrs = storable_attributes(attrs)
    with (
        ThreadPoolExecutor(1) as pool,
        replacing(path) as temporary,
        netcdf.open_to_write(temporary) as file,
    ):
        digest = pool.submit(content_digest, stored, attrs)
        for name, variable in stored.items():
            _put(file, name, variable)
        _set_attributes(file, attrs | {DIGEST_ATTR: digest.result()})


def is_archive(path: AnyPath) -> bool:
    """Whether this is a mevid archive, of any format. A file that cannot be read is none."""
    if not os.path.isfile(path):
        return False
    try:
        with netcdf.open_to_read(path) as file:
            return "mevid_format" in file.ncattrs()
    except MevidError:
        return False


def _attributes(holder: Any) -> dict[str, Any]:
    return {name: holder.getncattr(name) for name in holder.ncattrs()}


def _values(variable: Any) -> Array:
    return np.asarray(variable[...], object if variable.dtype is str else None)


def _put(file: Any, name: str, variable: Labelled) -> None:
    dims, values, attrs = variable
    for dim, size in zip(dims, values.shape, strict=True):
        if dim not in file.dimensions:
            file.createDimension(dim, size)
        elif len(file.dimensions[dim]) != size:
            raise MevidError(
                f"the variable {name} no longer fits the dimension {dim}. Drop it first."
            )
    chunks: list[int] = []
    room = _CHUNK_BYTES // values.itemsize
    for size in reversed(values.shape):
        pieces = -(-size // max(room, 1))
        chunks.insert(0, -(-size // pieces) if size else 1)
        room //= chunks[0]
    created = file.createVariable(
        name,
        values.dtype,
        dims,
        fill_value=attrs.get("_FillValue"),
        fletcher32=bool(dims),
        chunksizes=chunks or None,
    )
    created.set_auto_maskandscale(False)
    created.set_auto_chartostring(False)
    created[...] = values
    _set_attributes(created, {key: value for key, value in attrs.items() if key != "_FillValue"})


def _set_attributes(holder: Any, attrs: Mapping[str, Any]) -> None:
    try:
        holder.setncatts(attrs)
    except AttributeError as error:
        raise MevidError(
            f"netCDF refuses one of the attribute names {listing(attrs, 30)}."
        ) from error
