"""Refusing an output that would take the place of something that the user needs."""

import os
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from mevid.model.runs import Runs
from mevid.model.schema import DIGEST_ATTR, RESERVED_ATTRS, VARIABLES
from mevid.support import netcdf
from mevid.support.errors import MevidError
from mevid.support.extensions import check_archive_name
from mevid.support.files import has_content
from mevid.support.paths import AnyPath
from mevid.support.spelling import argument
from mevid.support.text import listing
from mevid.support.threads import Workers


class Origin(NamedTuple):
    """The archive from which a Dataset was loaded, and its digest at that time."""

    path: str = ""
    digest: str = ""


def refuse_replacing_data(path: AnyPath) -> None:
    """A text or a plot may replace a file, but not an archive or a sampler's output."""
    if not has_content(path):
        return
    if netcdf.has_signature(path):
        raise MevidError(
            f"{path}: is a netCDF or HDF5 file, which would be lost. Choose another name."
        )
    if _is_samplers_output(os.fspath(path)):
        raise MevidError(
            f"{path}: is a sampler's output, which would be lost. Choose another name."
        )


def _is_samplers_output(path: str) -> bool:
    from mevid.readers.choosing import choose_reader
    from mevid.readers.options import ReadOptions
    from mevid.readers.source import Source

    with suppress(MevidError), Source(path, Workers()) as source:
        return bool(choose_reader(source, ReadOptions()))
    return False


def refuse_losing(path: AnyPath, runs: Runs) -> None:
    """An earlier result of the same runs may be replaced, but not a file that holds more."""
    if _archive_attributes(path) and (lost := _lost(path, runs)):
        raise MevidError(
            f"{path}: is an archive with other runs or metadata ({listing(lost)}), which would be "
            f"lost. Choose another name, or replace it with {argument('force')}."
        )


def refuse_losing_unseen(path: AnyPath, runs: Runs, origin: Origin) -> None:
    """Any archive may be replaced, unless it gained something after `runs` were taken from it."""
    if not (attrs := _archive_attributes(path)):
        return
    theirs, ours = (str(held.get("history", "")).split("\n") for held in (attrs, runs.attrs))
    was_appended_to = theirs[0] == ours[0] and any(
        (": ingest " in line or ": integrate " in line) and line not in ours for line in theirs
    )
    is_origin = bool(origin.path) and os.path.realpath(origin.path) == os.path.realpath(path)
    was_rewritten = is_origin and attrs.get(DIGEST_ATTR, "") != origin.digest
    if (was_appended_to or was_rewritten) and (lost := _lost(path, runs)):
        raise MevidError(
            f"{path}: has changed since this Dataset was taken from it, and {listing(lost)} would "
            f"be lost. Load it again and repeat your change, or use {argument('force')}."
        )


def _archive_attributes(path: AnyPath) -> dict[str, str]:
    """The global attributes of the archive at `path`, if any. Raises for any other file."""
    if not has_content(path):
        check_archive_name(path)
        return {}
    attrs, groups = {}, []
    if netcdf.has_signature(path):
        with suppress(netcdf.DamagedFileError), netcdf.open_to_read(path, is_flat=True) as file:
            attrs = {name: str(value) for name, value in file.attributes().items()}
            groups = list(file.groups)
    if "mevid_format" not in attrs:
        raise MevidError(
            f"{path}: is no archive that mevid can read, and would be lost. Choose another name, "
            f"or replace it with {argument('force')}."
        )
    refuse_losing_groups(path, groups)
    return attrs


def refuse_losing_groups(path: AnyPath, groups: list[str]) -> None:
    if groups:
        raise MevidError(
            f"{path}: holds the netCDF groups {listing(groups)}, which rewriting it would lose. "
            "Move them to a file of their own, or write to another name."
        )


def _lost(path: AnyPath, runs: Runs) -> list[str]:
    """The runs, attributes and variables that the archive has and `runs` lack."""
    from mevid.storage import archive

    old, kept = archive.read(path).runs, set(runs["source_sha256"])
    return [
        *(
            run
            for run, key in zip(old["run"], old["source_sha256"], strict=True)
            if key not in kept
        ),
        *("the evaluations of integrate" for _ in _lost_evaluations(old, runs)[:1]),
        *(name for name in old.attrs if name not in (*runs.attrs, *RESERVED_ATTRS)),
        *(name for name in old.user_variables if name not in runs.user_variables),
    ]


def _lost_evaluations(old: Runs, runs: Runs) -> list[str]:
    """The variables of `integrate` that hold a number which `runs` lack."""
    return [
        name
        for name, values in old.arrays.items()
        if VARIABLES[name].stage == "integrate" and values.dtype == float and values.ndim == 1
        if not np.isin(values[np.isfinite(values)], runs.arrays.get(name, [])).all()
    ]
