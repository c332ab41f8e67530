"""Between `Runs` and xarray's Dataset."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr
from xarray import DataArray as DataArray
from xarray import Dataset as Dataset

from mevid.model.runs import Labelled, Runs
from mevid.model.schema import DIMENSIONS, PER_RUN_ATTR
from mevid.storage import labelling, migrations
from mevid.storage.cf_encoding import NOT_A_TIME, is_duration, with_fill_if_duration
from mevid.support.arrays import Array
from mevid.support.errors import MevidError

_IS_COORDINATE = "mevid_coordinate"

type _Variable = xr.Variable[Any, Any, Any]


def to_dataset(runs: Runs) -> xr.Dataset:
    variables, attrs = labelling.to_labelled(runs)
    dataset = xr.Dataset(
        {name: _variable(*variable) for name, variable in variables.items()}, attrs=attrs
    )
    if runs.user_variables:
        own = xr.Dataset({name: _decoded(v) for name, v in runs.user_variables.items()})
        named = {n for v in own.variables.values() for n in v.attrs.pop("coordinates", "").split()}
        named |= {name for name, v in own.variables.items() if v.attrs.pop(_IS_COORDINATE, None)}
        dataset = dataset.assign(own.variables).set_coords(named & own.variables.keys())
    return dataset.set_coords({"beta"} & variables.keys())


def _variable(dims: tuple[str, ...], values: Array, attrs: Mapping[str, Any]) -> _Variable:
    # Dataset.where fails on a scalar of dtype object.
    values = values.astype(str) if values.dtype == object and not dims else values
    return xr.Variable(dims, values if values.flags.writeable else values.copy(), attrs)


def decoded_values(stored: Labelled) -> Array:
    """The values of a user's variable as a Dataset has them: unpacked, masked, or as times."""
    return _decoded(stored).values


def _decoded(stored: Labelled) -> _Variable:
    variable = _variable(*stored)
    if stored.values.dtype.kind not in "iuf":
        return variable
    # Under this name it is no coordinate, whatever its dimensions are.
    alone = xr.Dataset({"/": variable})

    def decode(**options: Any) -> _Variable:
        return xr.decode_cf(alone, decode_coords=False, **options).variables["/"].load()

    # Units such as "days since start" only look like a calendar's.
    with suppress(ValueError, OverflowError):
        is_int64 = stored.values.dtype == np.int64
        is_marked = is_duration(stored.attrs) or (is_int64 and NOT_A_TIME in stored.values)
        # An older xarray stores a duration as an int64 with units, and so takes any such for one.
        times = decode(decode_timedelta=True if is_marked else None if is_int64 else False)
        if times.dtype.kind in "mMO":
            times.attrs.pop("dtype", None)
            return times
    return decode(decode_times=False, decode_timedelta=False)


def _encoded(name: str, variable: _Variable) -> Labelled:
    """With dates, durations and booleans as numbers, by the conventions that xarray decodes."""
    dtype = variable.dtype
    try:
        for coder in (xr.coders.CFDatetimeCoder(), xr.coders.CFTimedeltaCoder()):
            variable = coder.encode(variable, name)
    except (ValueError, TypeError, OverflowError) as error:
        raise MevidError(f"the variable {name} cannot be stored: {error}") from error
    values, attrs = np.asarray(variable.values), dict(variable.attrs)
    if dtype.kind == "m":
        attrs.setdefault("dtype", str(dtype))
    if values.dtype == bool:
        values, attrs["dtype"] = values.astype(np.int8), "bool"
    elif values.dtype.kind == "f":
        attrs.setdefault("_FillValue", values.dtype.type(np.nan))
    elif values.dtype == object:
        # netCDF's text cannot be missing, only empty.
        values = np.where(variable.isnull().values, "", values)
    return with_fill_if_duration(Labelled(tuple(map(str, variable.dims)), values, attrs))


def to_runs(dataset: xr.Dataset) -> Runs:
    """Without the user's own variables."""
    if not isinstance(dataset, xr.Dataset):
        raise MevidError(
            f"expected a Dataset from mevid.ingest or mevid.load, not {type(dataset).__name__}."
        )
    variables = {
        str(name): Labelled(
            tuple(map(str, variable.dims)), np.asarray(variable.values), variable.attrs
        )
        for name, variable in _with_free_names(dataset).variables.items()
        if name in labelling.OWN_NAMES
    }
    return labelling.from_labelled(variables, dataset.attrs, "the Dataset")


def _with_free_names(dataset: xr.Dataset) -> xr.Dataset:
    """xarray alone may have opened an older archive, whose user took a name that is now mevid's."""
    version = labelling.format_version(dataset.attrs, "the Dataset")
    renamed = migrations.newer_names([*map(str, dataset.variables)], version)
    return dataset.rename_vars(renamed) if renamed else dataset


def _user_part(dataset: xr.Dataset, runs: Runs) -> xr.Dataset:
    """The user's own variables, cut as `runs` has been."""
    own = _with_free_names(dataset).drop_vars(labelling.OWN_NAMES, errors="ignore")
    if own.sizes.get("run", 0) > len(runs):
        formats = dataset["source_format"].fillna("")
        own = own.isel(run=(formats != "").any(set(formats.dims) - {"run"}).values)
    if "run" not in dataset.dims:
        per_run = {
            name: v.set_dims("run") for name, v in own.variables.items() if PER_RUN_ATTR in v.attrs
        }
        own = own.assign(per_run)
    if own.sizes.get("dataset", 0) not in (0, runs.sizes.get("dataset", own.sizes.get("dataset"))):
        raise MevidError(
            "a variable of your own no longer fits the dimension dataset. Drop it first."
        )
    ragged = (DIMENSIONS - {"dataset"}) & own.sizes.keys() & runs.sizes.keys()
    return own.isel({dim: slice(runs.sizes[dim]) for dim in ragged})


def with_user_part(runs: Runs, dataset: xr.Dataset) -> xr.Dataset:
    """`runs` as a Dataset that shares no memory with `dataset`, and has its user's variables."""
    own = _user_part(dataset, runs)
    return to_dataset(runs).assign(own.variables).set_coords(list(own.coords)).copy(deep=True)


def to_stored_runs(dataset: xr.Dataset) -> Runs:
    """With the user's own variables, encoded afresh as xarray would store them."""
    runs = to_runs(dataset)
    own, stored = _user_part(dataset, runs).drop_encoding(), {}
    for name, variable in own.variables.items():
        if name in own.xindexes and own.xindexes.is_multi(name):
            raise MevidError(
                f"{name} is a MultiIndex, which netCDF cannot hold. Use reset_index first."
            )
        dims, values, attrs = _encoded(str(name), variable)
        if name in own.coords and name not in own.dims:
            attrs = {**attrs, _IS_COORDINATE: "yes"}
        stored[str(name)] = Labelled(dims, values, attrs)
    return replace(runs, user_variables=stored)
