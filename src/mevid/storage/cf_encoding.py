"""Variables and attributes in netCDF's own types, and the digest of that form."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from mevid.model.runs import Labelled
from mevid.storage import labelling
from mevid.support.errors import MevidError
from mevid.support.text import storable

NOT_A_TIME = np.int64(np.iinfo(np.int64).min)
"""The integer that stands for NaT."""


def decode(name: str, variable: Labelled) -> Labelled:
    """With text as str. Numbers of the user's own stay as they are stored."""
    dims, values, attrs = variable
    if values.dtype == "S1" and dims and "_Encoding" in attrs:
        rows = np.ascontiguousarray(values).view(f"S{max(values.shape[-1], 1)}").ravel()
        text = np.array([row.decode(errors="replace") for row in rows.tolist()], object)
        attrs = {key: value for key, value in attrs.items() if key != "_Encoding"}
        return Labelled(dims[:-1], text.reshape(values.shape[:-1]), attrs)
    fill = attrs.get("_FillValue", np.nan)
    if (
        name in labelling.OWN_NAMES
        and values.dtype.kind in "iuf"
        and (fill == fill or "scale_factor" in attrs)
    ):
        unpacked = values * attrs.get("scale_factor", 1) + attrs.get("add_offset", 0)
        return Labelled(dims, np.where(values == fill, np.nan, unpacked), attrs)
    return with_fill_if_duration(variable)


def is_duration(attrs: Mapping[str, Any]) -> bool:
    return str(attrs.get("dtype")).startswith("timedelta64")


def with_fill_if_duration(variable: Labelled) -> Labelled:
    """Name NaT as the missing value. A new run is then padded with it, and the type is kept."""
    if variable.values.dtype != np.int64 or not is_duration(variable.attrs):
        return variable
    return variable._replace(attrs={"_FillValue": NOT_A_TIME, **variable.attrs})


def encode(name: str, variable: Labelled) -> Labelled:
    """In netCDF's types, by the conventions that xarray decodes."""
    dims, values, attrs = variable
    attrs = storable_attributes(attrs)
    if "/" in name:
        raise MevidError(
            f"the variable {name} has a / in its name, which netCDF forbids. Rename it."
        )
    if values.dtype.kind == "S" and values.itemsize > 1:
        values = np.char.decode(values, "utf-8", "backslashreplace")
    if values.dtype.kind in "OU":
        rows = np.array([storable(str(item)).encode() for item in values.flat] or b"", "S")
        characters = rows.reshape(-1).view("S1")[: values.size * rows.itemsize]
        attrs = {key: value for key, value in attrs.items() if key != "_FillValue"}
        shaped = characters.reshape(*values.shape, rows.itemsize)
        return Labelled((*dims, f"{name}_characters"), shaped, attrs | {"_Encoding": "utf-8"})
    if values.dtype == bool:
        return Labelled(dims, values.astype(np.int8), attrs | {"dtype": "bool"})
    if values.dtype.kind not in "iufS" or values.dtype in (np.float16, np.longdouble):
        raise MevidError(
            f"the variable {name} is of the type {values.dtype}, which netCDF cannot hold."
        )
    if name in labelling.OWN_NAMES and values.dtype == float:
        attrs["_FillValue"] = np.nan
    if "_FillValue" in attrs and values.dtype.kind != "S":
        attrs["_FillValue"] = values.dtype.type(attrs["_FillValue"])
    return Labelled(dims, values, attrs)


def storable_attributes(attrs: Mapping[str, Any]) -> dict[str, Any]:
    """Numbers and lists stay; whatever netCDF has no type for becomes text."""

    def converted(value: Any) -> Any:
        if (
            isinstance(value, list | tuple)
            and len(value) > 1
            and all(isinstance(v, str) for v in value)
        ):
            return [storable(str(item)) for item in value]
        is_flat = not isinstance(value, list | tuple) or all(np.isscalar(item) for item in value)
        is_numeric = is_flat and np.asarray(value).dtype.kind in "iuf" and np.ndim(value) < 2
        return np.asarray(value)[()] if is_numeric and np.size(value) else storable(str(value))

    return {str(name): converted(value) for name, value in attrs.items()}


def content_digest(stored: Mapping[str, Labelled], attrs: Mapping[str, Any]) -> str:
    digest = ContentDigest()
    for name in sorted(stored):
        digest.add_variable(name, stored[name])
    return digest.finish(attrs)


class ContentDigest:
    """SHA-256 of every name, shape, value and attribute, in a form that storage does not alter."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add_variable(self, name: str, variable: Labelled) -> None:
        """Variables must come in the order of their names."""
        self._add(f"{name}{list(variable.dims)}", variable.values)
        for key in sorted(variable.attrs):
            self._add(f"{name}:{key}", variable.attrs[key])

    def finish(self, attrs: Mapping[str, Any]) -> str:
        for key in sorted(attrs):
            self._add(f":{key}", attrs[key])
        return self._hash.hexdigest()

    def _add(self, name: str, value: Any) -> None:
        array = np.atleast_1d(value)
        if array.dtype.kind in "OU":
            self._hash.update(ascii((name, array.tolist())).encode())
        else:
            array = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
            self._hash.update(ascii((name, array.dtype.str, array.shape)).encode())
            self._hash.update(array.reshape(-1).view(np.uint8).data)
