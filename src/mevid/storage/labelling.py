"""Between `Runs` and the labelled variables that a Dataset or an archive holds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mevid.model.kinds import KINDS, Kind
from mevid.model.runs import Labelled, Runs
from mevid.model.schema import DERIVED, DIGEST_ATTR, INDEXES, PROVENANCE, RUN_BETA, VARIABLES
from mevid.model.version import FORMAT_VERSION
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.text import listing

OWN_NAMES = frozenset({*VARIABLES, *INDEXES, "run_beta"})
_DERIVED = {name for name, v in VARIABLES.items() if v.stage in DERIVED}
_METHOD_ATTRS = {"method", "inputs", "flag_values", "flag_masks", "flag_meanings"}
_STORAGE_ATTRS = {"_FillValue", "_Encoding", "coordinates", "dtype", "scale_factor", "add_offset"}


class NotAnArchiveError(MevidError):
    """The file or Dataset is not mevid's at all, which is another matter than a damaged one."""


def to_labelled(runs: Runs) -> tuple[dict[str, Labelled], dict[str, Any]]:
    """mevid's own variables, and the global attributes."""
    variables = {
        name: Labelled(runs.dims(name), runs[name], variable.attrs)
        for name, variable in VARIABLES.items()
        if name in runs
    }
    for dim, size in runs.sizes.items():
        if dim in INDEXES:
            variables[dim] = Labelled(
                (dim,), np.arange(size, dtype=np.int32), {"long_name": INDEXES[dim]}
            )
    if "beta" in runs and (shared := runs.shared_ladder()) is not None:
        if ((runs["beta"] != shared) & ~np.isnan(runs["beta"])).any():
            variables["run_beta"] = Labelled(RUN_BETA.dims, runs["beta"], RUN_BETA.attrs)
        variables["beta"] = variables["beta"]._replace(dims=("tstep",), values=shared)
    for name in variables.keys() & runs.user_attrs.keys():
        variables[name] = variables[name]._replace(
            attrs={**variables[name].attrs, **runs.user_attrs[name]}
        )
    attrs = {"Conventions": "CF-1.11", "kind": runs.kind.name, "mevid_format": FORMAT_VERSION}
    if attrs["Conventions"] in str(runs.attrs.get("Conventions")).split():
        attrs["Conventions"] = runs.attrs["Conventions"]
    return variables, attrs | {
        name: value for name, value in runs.attrs.items() if name not in attrs
    }


def from_labelled(
    variables: Mapping[str, Labelled], attrs: Mapping[str, Any], origin: object
) -> Runs:
    """Accepts what xarray makes of a dataset too: one run selected, or dimensions transposed."""
    kind = _kind(attrs, origin)
    if missing := [name for name in (*PROVENANCE, *kind.required) if name not in variables]:
        raise MevidError(f"{origin}: lacks the variables {listing(missing)}, which mevid needs.")
    sizes = {"run": 1} | {
        d: n for v in variables.values() for d, n in zip(v.dims, v.values.shape, strict=True)
    }
    if not all(sizes.get(dim, 1) for dim in ("run", "tstep", "draw")):
        raise MevidError(f"{origin}: holds no runs, or none of their rows.")
    if (
        "tstep" in variables
        and (variables["tstep"].values.ravel() != np.arange(sizes.get("tstep", 1))).any()
    ):
        raise MevidError(
            f"{origin}: its ladder is not whole, and log Z is relative to its start. "
            "Select only along run."
        )
    own = {name: variables[name] for name in VARIABLES if name in variables}
    if "run_beta" in variables:
        own["beta"] = variables["run_beta"]
    arrays = {
        name: _conformed(name, variable, kind, sizes, origin) for name, variable in own.items()
    }
    if "beta" in own and "run" not in own["beta"].dims:
        arrays["beta"] = np.where(np.isnan(arrays["log_z"]), np.nan, arrays["beta"])
    for name in variables.keys() & OWN_NAMES:
        if _is_impostor(name, variables[name], "estimator_version" in variables):
            raise MevidError(
                f"{origin}: mevid needs the name {name} for a variable of its own. Rename yours."
            )
    user_attrs = {name: _user_attrs(name, variables[name]) for name in OWN_NAMES & variables.keys()}
    runs = Runs(
        kind,
        arrays,
        {name: value for name, value in attrs.items() if name not in (DIGEST_ATTR, "coordinates")},
        {name: variable for name, variable in variables.items() if name not in OWN_NAMES},
        user_attrs,
    )
    return runs.trimmed()


def _user_attrs(name: str, variable: Labelled) -> dict[str, Any]:
    """What was added or reworded. How a derived variable was made is for mevid alone to say."""
    own = _STORAGE_ATTRS | (_METHOD_ATTRS if name in _DERIVED else set())
    return {key: value for key, value in variable.attrs.items() if key not in own}


def _is_impostor(name: str, variable: Labelled, is_computed: bool) -> bool:
    """Whether a user's variable has taken a name that mevid would overwrite."""
    if name in INDEXES:
        return variable.dims not in ((name,), ())
    return name in _DERIVED and not is_computed and "method" not in variable.attrs


def _kind(attrs: Mapping[str, Any], origin: object) -> Kind:
    version, kind = attrs.get("mevid_format"), str(attrs.get("kind"))
    if version is None:
        raise NotAnArchiveError(
            f"{origin}: is not a mevid archive or dataset: it lacks the attribute mevid_format."
        )
    if str(version) not in (str(FORMAT_VERSION), f"{FORMAT_VERSION}.0"):
        raise MevidError(
            f"{origin}: is in mevid format {version}, and this release reads format "
            f"{FORMAT_VERSION}. Upgrade mevid to read newer formats."
        )
    if kind not in KINDS:
        raise MevidError(f"{origin}: its kind is {kind}, not one of {listing(KINDS)}.")
    return KINDS[kind]


def _conformed(
    name: str, variable: Labelled, kind: Kind, sizes: Mapping[str, int], origin: object
) -> Array:
    """The values in the schema's dimensions and type."""
    dims, values, _ = variable
    wanted, dtype = VARIABLES[name].dims_for(kind), VARIABLES[name].dtype
    if "run" in wanted and "run" not in dims:
        dims, values = ("run", *dims), np.broadcast_to(values, (sizes["run"], *values.shape))
    if "run" in dims and "run" not in wanted:
        # Dataset.where repeats such a variable for each run.
        values = np.take(values, [0], dims.index("run")).squeeze(dims.index("run"))
        dims = tuple(dim for dim in dims if dim != "run")
    is_text = values.dtype.kind in "OU"
    if sorted(dims) != sorted(wanted) or (is_text and dtype is not object):
        raise MevidError(
            f"{origin}: {name} is {values.dtype} on ({', '.join(dims)}), where mevid has it on "
            f"({', '.join(wanted)}). Select only along run."
        )
    values = values.transpose([dims.index(dim) for dim in wanted])
    if dtype is object and not all(type(item) is str for item in values.flat):
        values = np.vectorize(lambda item: "" if item != item else str(item), otypes=[object])(
            values
        )
    return np.asarray(values, dtype)
