"""Keeping the content of an output true to the extension of its name."""

import os
from collections.abc import Collection

from mevid.support.errors import MevidError
from mevid.support.paths import AnyPath

TEXT = (".txt", ".text", ".dat")
NETCDF = (".nc", ".nc4", ".cdf", ".netcdf", ".h5", ".hdf5", ".hdf")
FIGURES = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".svg", ".pdf", ".eps", ".ps")
# Any extension that is not here, such as .out or .n40, promises no format.
_KNOWN = {
    *TEXT,
    *NETCDF,
    *(".csv", ".tsv", ".md", ".tex", ".html", ".json", ".xml", ".yaml", ".yml", ".toml"),
    *(".xls", ".xlsx", ".ods", ".doc", ".docx", ".odt", ".rtf"),
    *FIGURES,
    *(".npy", ".npz", ".pkl", ".mat", ".parquet", ".zarr", ".gz", ".bz2", ".xz", ".zip"),
}


def extension_of(path: AnyPath) -> str:
    return os.path.splitext(path)[1].lower()


def refuse_other_format(path: AnyPath, allowed: Collection[str], remedy: str) -> None:
    if (extension := extension_of(path)) in _KNOWN and extension not in allowed:
        raise MevidError(f"{path}: this output cannot be written as {extension}. {remedy}")


def check_archive_name(path: AnyPath) -> None:
    refuse_other_format(path, (*NETCDF, ".dat"), "An archive is netCDF, so end its name in .nc.")
