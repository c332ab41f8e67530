"""Joining runs into one dataset in which each counts once, and nothing of the user's is lost."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mevid.collection.labels import labels
from mevid.duplicates import fuller_form
from mevid.errors import MevidError, listing
from mevid.provenance import now, storable, with_history
from mevid.run import Array, Labelled, Runs, padded, stack
from mevid.schema import DIGEST_ATTR, DIMENSIONS, PER_RUN_ATTR, RESERVED_ATTRS, VARIABLES
from mevid.version import __version__

_TITLES = {
    "least_squares": "Model evidence from ODAT-SE runs",
    "tempered": "Model evidence from tempered SMC runs",
    "posterior": "Model evidence from MCMC chains",
}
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


class Merged(NamedTuple):
    runs: Runs
    warnings: list[str]


def merge(
    parts: Sequence[Runs],
    attrs: Mapping[str, Any] | None = None,
    run_attrs: Mapping[str, Any] | None = None,
    *,
    onto: Runs | None = None,
    keep_repeats: bool = False,
) -> Merged:
    """`onto` is an archive's runs, which keep their labels and lose what `compute` derived."""
    attrs, run_attrs = metadata(attrs, "--attr"), metadata(run_attrs, "--run-attr")
    old = [onto.without("compute", "pool")] if onto else []
    runs = stack(_of_one_model([*old, *parts]))
    first_new = len(onto) if onto else 0
    is_new = np.arange(len(runs)) >= first_new
    runs = replace(runs, user_variables=_user_variables(runs, run_attrs, is_new))

    warnings: list[str] = []
    if not keep_repeats and len(runs) > 1:
        runs, warnings = _once_each(runs, first_new)
    sources = [paths.partition("\n")[0] for paths in runs["source_path"]]
    kept = runs["run"][:first_new].tolist()
    new = labels(sources[first_new:], kept) if len(runs) > first_new else []
    created = {"title": _TITLES[runs.kind], "source": f"mevid {__version__}", "date_created": now()}
    added = [
        paths.partition("\n")[0] or "arrays" for part in parts for paths in part["source_path"]
    ]
    words = ["ingest", *["--append"] * bool(onto), listing(added, 4)]
    words += [f"--attr {name}={value}" for name, value in attrs.items()]
    words += [f"--run-attr {name}={value}" for name, value in run_attrs.items()]
    attrs = with_history({**created, **runs.attrs, **attrs}, " ".join(words))
    return Merged(replace(runs.updated(run=kept + new), attrs=attrs), warnings)


def metadata(given: Mapping[str, Any] | None, flag: str) -> dict[str, str]:
    """The user's metadata as text, under names that are theirs to use."""
    taken = _TAKEN | ({*VARIABLES, *DIMENSIONS} if flag == "--run-attr" else set())
    checked = {storable(str(name)): storable(str(value)) for name, value in (given or {}).items()}
    for name in checked:
        if (
            name.lower() in map(str.lower, taken)
            or name.startswith(("_", "mevid_"))
            or name in ("CLASS", "NAME")
        ):
            raise MevidError(
                f"{flag} {name}: that name is reserved for mevid's own provenance. Choose another."
            )
        if not _NAME.fullmatch(name):
            raise MevidError(
                f"{flag} {name!r}: a name must be up to 60 letters, digits and underscores."
            )
    return checked


def _of_one_model(parts: list[Runs]) -> list[Runs]:
    """The parts with their parameters in one order. Raises if they cannot be one model's."""

    def refuse_mixed(what: str, values: list[tuple[str, str]]) -> None:
        examples = {value: path for value, path in reversed(values) if value}
        if len(examples) > 1:
            found = "; ".join(
                f"{path.partition(chr(10))[0]} has {value}"
                for value, path in list(examples.items())[:4]
            )
            raise MevidError(
                f"the runs have different {what}, so they are different models: {found}. "
                "Give each model its own archive, and use `mevid compare`."
            )

    firsts = [part["source_path"][0] for part in parts]
    refuse_mixed(
        "kinds", [(f"the kind {part.kind}", path) for part, path in zip(parts, firsts, strict=True)]
    )
    refuse_mixed(
        "ranges",
        [
            pair
            for part in parts
            if "region" in part
            for pair in zip(part["region"], part["source_path"], strict=True)
        ],
    )
    names = [part["parameter"].tolist() for part in parts]
    is_chain = parts[0].kind == "posterior"
    described = [
        ", ".join(sorted(n) if is_chain else n) or ("no parameters" * is_chain) for n in names
    ]
    refuse_mixed("parameters", list(zip(described, firsts, strict=True)))
    return [
        part.select("parameter", np.array([own.index(name) for name in names[0]]))
        if is_chain and own != names[0]
        else part
        for part, own in zip(parts, names, strict=True)
    ]


def _user_variables(runs: Runs, run_attrs: Mapping[str, str], is_new: Array) -> dict[str, Labelled]:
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
            raise MevidError(f"--run-attr {name}: the archive has another variable of that name.")
        variables[name] = Labelled(dims, np.where(is_new, text, values), attrs)
    return variables


def _once_each(runs: Runs, first_new: int) -> tuple[Runs, list[str]]:
    """Put each run's fullest form in the place of its first, and drop the others."""
    fuller, paths = fuller_form(runs), [paths.partition("\n")[0] for paths in runs["source_path"]]
    lengths = runs.lengths("draw" if runs.kind == "posterior" else "tstep")
    chosen, warnings = np.arange(len(runs)), []
    places: dict[int, int] = {}
    for run in np.flatnonzero(fuller != chosen).tolist():
        full = int(fuller[run])
        is_cut = runs["unfinished"][run] or (
            runs.kind != "least_squares" and lengths[run] < lengths[full]
        )
        is_same_run = (
            is_cut
            or paths[run] == paths[full]
            or runs["source_sha256"][run][:64] == runs["source_sha256"][full][:64]
            or runs["source_format"][run] != runs["source_format"][full]
        )
        # An archive's runs keep their places. Another file with the same numbers is kept too,
        # since it may be meant, but it is not pooled.
        place = places.get(full, full)
        if is_same_run and max(run, place) >= first_new:
            first, second = min(run, place), max(run, place)
            chosen[first], chosen[second], places[full] = full, -1, first
            warnings.append(
                f"{paths[run]} is the same run as {paths[full]}, which is kept; it counts once."
            )
    if not warnings:
        return runs, []
    kept = np.flatnonzero(chosen >= 0)
    in_place, fullest = runs.select("run", kept), runs.select("run", chosen[kept])
    own = {}
    for name, variable in in_place.user_variables.items():
        newer = fullest.user_variables[name].values
        is_text = variable.values.dtype == object and "run" in variable.dims
        own[name] = (
            variable._replace(values=np.where(newer != "", newer, variable.values))
            if is_text
            else variable
        )
    more = [f"{len(warnings) - 10} more runs were given twice, and count once."] * (
        len(warnings) > 10
    )
    return replace(fullest.updated(run=in_place["run"]), user_variables=own), warnings[:10] + more
