"""The netCDF-4 archive, written and read without xarray, whose import would outlast the work."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mevid.model.provenance import with_history
from mevid.model.runs import Labelled, Runs
from mevid.model.schema import DIGEST_ATTR
from mevid.storage import labelling
from mevid.storage.cf_encoding import (
    ContentDigest,
    content_digest,
    decode,
    encode,
    storable_attributes,
)
from mevid.support import netcdf
from mevid.support.arrays import Array
from mevid.support.files import replacing
from mevid.support.paths import AnyPath

CHANGED = "its content does not match its digest: it was changed by another tool, or is damaged"


class ArchiveContent(NamedTuple):
    runs: Runs
    is_intact: bool
    """Whether the content is what mevid wrote."""
    groups: list[str]
    """Groups that another tool added, which a rewrite would lose."""
    digest: str


def read(path: AnyPath) -> ArchiveContent:
    digest, stored, hashing = ContentDigest(), {}, []
    # One thread hashes each variable while the next is read, and while the text is decoded.
    with ThreadPoolExecutor(1) as pool:
        with netcdf.open_to_read(path, is_flat=True) as file:
            attrs, groups = file.attributes(), list(file.groups)
            for name, variable in sorted(file.variables.items()):
                stored[name] = Labelled(
                    variable.dimensions, _values(variable), variable.attributes()
                )
                hashing.append(pool.submit(digest.add_variable, name, stored[name]))
            variables = {name: decode(name, stored[name]) for name in file.variables}
        runs = labelling.from_labelled(variables, attrs, path)
        for step in hashing:
            step.result()
    recorded = str(attrs.pop(DIGEST_ATTR, ""))
    is_intact = not groups and recorded == digest.finish(attrs)
    if not is_intact:
        # The next save has a digest of its own, so only the history can keep this.
        runs = replace(
            runs, attrs=with_history(runs.attrs, f"read {os.path.basename(path)}; {CHANGED}")
        )
    return ArchiveContent(runs, is_intact, groups, recorded)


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
            file.add_variable(name, *variable)
        file.set_attributes(attrs | {DIGEST_ATTR: digest.result()})


def _values(variable: Any) -> Array:
    return np.asarray(variable[...], object if variable.dtype == object else None)
