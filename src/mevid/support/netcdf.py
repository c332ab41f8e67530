"""Opening netCDF-4 and HDF5 files safely. The only importer of netCDF4."""

import math
import mmap
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from mevid.support import limits
from mevid.support.errors import MevidError, os_errors
from mevid.support.paths import AnyPath
from mevid.support.spelling import step

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_SIGNATURES = (HDF5_SIGNATURE, b"CDF\x01", b"CDF\x02", b"CDF\x05")

# The C libraries are not safe to enter from two threads.
_LIBRARY_LOCK = threading.RLock()
# netCDF4 reports a damaged file in any of these ways.
_LIBRARY_ERRORS = (OSError, RuntimeError, AttributeError, KeyError, IndexError, UnicodeError)


def _dataset(*arguments: Any, **options: Any) -> Any:
    # Lustre and NFS often refuse HDF5's locks, and mevid writes only to files of its own.
    os.environ.setdefault("HDF5_USE_FILE_LOCKING", "FALSE")
    import netCDF4

    return netCDF4.Dataset(*arguments, **options)


def has_signature(path: AnyPath) -> bool:
    """Whether the path is a regular file that begins as netCDF and HDF5 files do."""
    if not os.path.isfile(path):
        return False
    with os_errors(path, "read it"), open(path, "rb") as file:
        return file.read(len(HDF5_SIGNATURE)).startswith(_SIGNATURES)


@contextmanager
def open_to_read(path: AnyPath) -> Iterator[Any]:
    """The file's root group, giving values just as they are stored.

    The library sees only the bytes. So it takes no lock, and never mistakes the path for a URL.
    """
    with os_errors(path, "read it"), open(path, "rb") as raw:
        if not raw.read(8).startswith(_SIGNATURES):
            raise MevidError(
                f"{path}: is not a netCDF archive. To make one of a sampler's output, use "
                f"{step('ingest')}."
            )
        content = mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        with _LIBRARY_LOCK, _dataset("in-memory", memory=content) as file:
            limits.check_declared_size(path, _declared_bytes(file), len(content))
            file.set_auto_maskandscale(False)
            file.set_auto_chartostring(False)
            yield file
    except _LIBRARY_ERRORS as error:
        reason = getattr(error, "strerror", None) or error
        raise MevidError(f"{path}: is damaged or cut short ({reason}). Restore a copy.") from error
    finally:
        with suppress(BufferError):
            content.close()


def _declared_bytes(group: Any) -> int:
    sizes = (
        math.prod(v.shape) * getattr(v.dtype, "itemsize", 64) for v in group.variables.values()
    )
    return sum(sizes) + sum(map(_declared_bytes, group.groups.values()))


@contextmanager
def open_to_write(path: AnyPath) -> Iterator[Any]:
    """A new netCDF-4 file. A failure to write is raised as OSError."""
    # Through Latin-1, the path's bytes reach the library unchanged under any locale.
    name = os.fsencode(os.path.abspath(path)).decode("latin-1")
    try:
        with _LIBRARY_LOCK, _dataset(name, "w", format="NETCDF4", encoding="latin-1") as file:
            yield file
    except (RuntimeError, PermissionError) as error:
        raise OSError(f"the disk may be full or over quota ({error})") from error
