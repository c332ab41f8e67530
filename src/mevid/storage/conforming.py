"""Bringing mevid's variables back to the schema's shapes, whatever xarray has done to them.

Selecting one entry drops a dimension, `where` and `concat` add dimensions, and both fill gaps with
NaN, which turns integers, flags and text into floats and objects.
"""

from collections.abc import Mapping

import numpy as np

from mevid.model.kinds import Kind
from mevid.model.runs import Labelled, Runs
from mevid.model.schema import VARIABLES
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.text import listing

# One entry of these can be selected. Any other dimension has no meaning without its length.
_SELECTABLE = ("run", "dataset", "parameter", "integration")


def conform(name: str, variable: Labelled, kind: Kind, sizes: Mapping[str, int]) -> Array:
    """The values in the schema's dimensions and type. Raises if they cannot be."""
    wanted, schema = VARIABLES[name].dims_for(kind), VARIABLES[name]
    dims, values, _ = variable
    for dim in [dim for dim in dims if dim not in wanted]:
        values = _collapse(name, dim, np.moveaxis(values, dims.index(dim), 0))
        dims = tuple(other for other in dims if other != dim)
    for dim in [dim for dim in wanted if dim not in dims]:
        if dim not in _SELECTABLE:
            raise MevidError(f"{name} has lost its dimension {dim}. Select only along run.")
        dims, values = (dim, *dims), np.broadcast_to(values, (sizes.get(dim, 1), *values.shape))
    values = values.transpose([dims.index(dim) for dim in wanted])
    if schema.dtype is object:
        return _as_text(values)
    if values.dtype.kind in "Of" and schema.dtype is not float:
        values = np.where(_is_missing(values), schema.padding, values)  # type: ignore[call-overload]
    try:
        with np.errstate(invalid="ignore"):
            typed: Array = np.asarray(values, schema.dtype)
    except TypeError, ValueError:
        raise MevidError(f"{name} is {values.dtype}, where mevid has numbers.") from None
    if schema.dtype is not float and values.dtype != typed.dtype and (typed != values).any():
        raise MevidError(f"{name} must be whole numbers, not {listing(values.flat)}.")
    return typed


def _is_missing(values: Array) -> Array:
    return np.asarray(values != values)


def _collapse(name: str, dim: str, values: Array) -> Array:
    """Along the first dimension, the one value that is there wherever it is not missing."""
    missing = _is_missing(values)
    first = np.take_along_axis(values, missing.argmin(axis=0)[np.newaxis], axis=0)
    if ((values != first) & ~missing).any():
        raise MevidError(
            f"{name} differs along {dim}, where mevid has one value. Join only runs that were "
            "computed with the same options, or join them before they are computed."
        )
    return np.asarray(first[0], values.dtype)


def _as_text(values: Array) -> Array:
    if not all(type(item) is str for item in values.flat):
        to_text = np.vectorize(lambda item: "" if item != item else str(item), otypes=[object])
        values = to_text(values)
    return np.asarray(values, object)


def without_masked(runs: Runs) -> Runs:
    """Without the runs, last rows and datasets that `where` has masked. Raises for other gaps."""
    if not (is_kept := runs["source_format"] != "").all():
        runs = runs.select("run", is_kept)
    if not len(runs):
        raise MevidError("holds no runs.")
    if "ndata" in runs and not (is_kept := runs["ndata"] != 0).all() and is_kept.any():
        runs = runs.select("dataset", is_kept)
    has_row = runs.has_row(runs.kind.row_dim)
    is_broken = ~has_row[:, 0] | (has_row[:, 1:] > has_row[:, :-1]).any(axis=1)
    if is_broken.any():
        raise MevidError(
            f"the first or inner rows of {listing(runs['run'][is_broken])} are missing. Select "
            "rows with isel rather than mask them, and join only runs of one kind."
        )
    _check_whole_samples(runs)
    return runs.trimmed()


def _check_whole_samples(runs: Runs) -> None:
    """Modes cannot be told apart in some of the parameters, or weighed by some of the points."""
    if "point_position" not in runs:
        return
    count = np.isfinite(runs["point_position"]).sum(axis=(1, 2))
    if (is_cut := count != np.nan_to_num(runs["sample_coordinates"])).any():
        raise MevidError(
            f"the weighted sample of {listing(runs['run'][is_cut])} has lost points or parameters, "
            "and mevid needs all of it. Do not select along weighted_point or parameter."
        )
