"""Between `Runs` and xarray's Dataset. The only importer of xarray."""

from dataclasses import replace

import numpy as np
import xarray as xr
from xarray import DataArray as DataArray
from xarray import Dataset as Dataset

from mevid.model.runs import Labelled, Runs
from mevid.model.schema import DIMENSIONS, PER_RUN_ATTR
from mevid.storage import labelling
from mevid.support.arrays import Array
from mevid.support.errors import MevidError

_IS_COORDINATE = "mevid_coordinate"


def to_dataset(runs: Runs) -> xr.Dataset:
    variables, attrs = labelling.to_labelled(runs)
    dataset = xr.Dataset(
        {name: _variable(*variable) for name, variable in variables.items()}, attrs=attrs
    )
    if runs.user_variables:
        stored = {name: _variable(*variable) for name, variable in runs.user_variables.items()}
        own = xr.Dataset({name: _decoded(name, variable) for name, variable in stored.items()})
        named = {n for v in own.variables.values() for n in v.attrs.pop("coordinates", "").split()}
        named |= {name for name, v in own.variables.items() if v.attrs.pop(_IS_COORDINATE, None)}
        dataset = dataset.assign(own.variables).set_coords(named & own.variables.keys())
    return dataset.set_coords({"beta"} & variables.keys())


def _variable(dims: tuple[str, ...], values: Array, attrs: object) -> xr.Variable:
    # Dataset.where fails on a scalar of dtype object.
    values = values.astype(str) if values.dtype == object and not dims else values
    return xr.Variable(dims, values if values.flags.writeable else values.copy(), attrs)


def _decoded(name: str, variable: xr.Variable) -> xr.Variable:
    try:
        return xr.conventions.decode_cf_variable(name, variable).load()
    except (ValueError, OverflowError):
        # Units such as "days since start" only look like a calendar's.
        return xr.conventions.decode_cf_variable(name, variable, decode_times=False).load()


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
        for name, variable in dataset.variables.items()
        if name in labelling.OWN_NAMES
    }
    return labelling.from_labelled(variables, dataset.attrs, "the Dataset")


def _user_part(dataset: xr.Dataset, runs: Runs) -> xr.Dataset:
    """The user's own variables, cut as `runs` has been."""
    own = dataset.drop_vars(labelling.OWN_NAMES & dataset.variables.keys())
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
        encoded = xr.conventions.encode_cf_variable(variable, name=name)
        attrs = dict(encoded.attrs)
        if name in own.coords and name not in own.dims:
            attrs[_IS_COORDINATE] = "yes"
        stored[str(name)] = Labelled(
            tuple(map(str, encoded.dims)), np.asarray(encoded.values), attrs
        )
    return replace(runs, user_variables=stored)
