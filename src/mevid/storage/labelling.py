"""Between `Runs` and the labelled variables that a Dataset or an archive holds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mevid.model.kinds import KINDS, Kind
from mevid.model.runs import SAME_BETA, Labelled, Runs
from mevid.model.schema import (
    COUNTERS,
    DERIVED,
    DIGEST_ATTR,
    INDEXES,
    PROVENANCE,
    RUN_BETA,
    VARIABLES,
)
from mevid.model.version import FORMAT_VERSION
from mevid.storage import migrations
from mevid.storage.conforming import conform, without_masked
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.text import listing

OWN_NAMES = frozenset({*VARIABLES, *INDEXES, *COUNTERS, "run_beta"})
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
        if long_name := (INDEXES | COUNTERS).get(dim):
            index = np.arange(size, dtype=np.int32)
            variables[dim] = Labelled((dim,), index, {"long_name": long_name})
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
    """Accepts every released format, and whatever xarray can make of a dataset without loss."""
    version = format_version(attrs, origin)
    renamed = migrations.newer_names(variables, version)
    variables = {renamed.get(name, name): variable for name, variable in variables.items()}
    try:
        return migrations.migrate(_to_runs(variables, attrs), version)
    except MevidError as error:
        raise MevidError(f"{origin}: {error}") from error


def format_version(attrs: Mapping[str, Any], origin: object) -> int:
    if "mevid_format" not in attrs:
        raise NotAnArchiveError(
            f"{origin}: is not a mevid archive or dataset: it lacks the attribute mevid_format."
        )
    version = str(attrs["mevid_format"]).removesuffix(".0")
    if version not in map(str, range(1, FORMAT_VERSION + 1)):
        raise MevidError(
            f"{origin}: is in mevid format {version}, and this release reads formats up to "
            f"{FORMAT_VERSION}. Upgrade mevid to read newer formats."
        )
    return int(version)


def _to_runs(variables: Mapping[str, Labelled], attrs: Mapping[str, Any]) -> Runs:
    if (kind := KINDS.get(str(attrs.get("kind")))) is None:
        raise MevidError(f"its kind is {attrs.get('kind')}, not one of {listing(KINDS)}.")
    _check_names(variables, kind)
    sizes = {
        dim: size
        for variable in variables.values()
        for dim, size in zip(variable.dims, variable.values.shape, strict=True)
    }
    if not all(sizes.get(dim, 1) for dim in ("run", kind.row_dim)):
        raise MevidError("holds no runs, or none of their rows.")
    for dim in INDEXES.keys() & variables.keys():
        if (variables[dim].values.ravel() != np.arange(sizes.get(dim, 1))).any():
            raise MevidError(
                f"its dimension {dim} no longer counts 0, 1, 2 and so on, and each entry has its "
                "meaning only in its place. Select only along run."
            )
    arrays = {}
    for name in filter(variables.__contains__, VARIABLES):
        try:
            arrays[name] = conform(name, variables[name], kind, sizes)
        except MevidError:
            # A result that does not fit is left out, and is computed again when it is needed.
            if name not in _DERIVED:
                raise
    if kind.has_ladder:
        arrays["beta"] = _beta_of_each_run(arrays, variables, kind, sizes)
    runs = Runs(
        kind,
        arrays,
        {name: value for name, value in attrs.items() if name not in (DIGEST_ATTR, "coordinates")},
        {name: variable for name, variable in variables.items() if name not in OWN_NAMES},
        {name: _user_attrs(name, variables[name]) for name in OWN_NAMES & variables.keys()},
    )
    return without_masked(runs)


def _check_names(variables: Mapping[str, Labelled], kind: Kind) -> None:
    if missing := [name for name in (*PROVENANCE, *kind.required) if name not in variables]:
        raise MevidError(f"lacks the variables {listing(missing)}, which mevid needs.")
    for name in variables.keys() & OWN_NAMES:
        if _is_impostor(name, variables[name], "estimator_version" in variables):
            raise MevidError(
                f"mevid needs the name {name} for a variable of its own. Rename yours."
            )


def _beta_of_each_run(
    arrays: Mapping[str, Array],
    variables: Mapping[str, Labelled],
    kind: Kind,
    sizes: Mapping[str, int],
) -> Array:
    """With all the digits that each run printed, and NaN past its end."""
    beta = arrays["beta"]
    if "run_beta" in variables:
        own = conform("beta", variables["run_beta"], kind, sizes)
        # Where they differ by more than printing explains, the user has changed beta.
        beta = np.where(np.isclose(own, beta, rtol=2 * SAME_BETA, atol=0), own, beta)
    return np.where(np.isnan(arrays["log_z"]), np.nan, beta)


def _user_attrs(name: str, variable: Labelled) -> dict[str, Any]:
    """What was added or reworded. How a derived variable was made is for mevid alone to say."""
    own = _STORAGE_ATTRS | (_METHOD_ATTRS if name in _DERIVED else set())
    return {key: value for key, value in variable.attrs.items() if key not in own}


def _is_impostor(name: str, variable: Labelled, is_computed: bool) -> bool:
    """Whether a user's variable has taken a name that mevid would overwrite."""
    if name in INDEXES | COUNTERS:
        return variable.dims not in ((name,), ())
    return name in _DERIVED and not is_computed and "method" not in variable.attrs
