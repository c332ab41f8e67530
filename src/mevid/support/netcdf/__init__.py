"""Reading and writing netCDF-4 and HDF5 files, without their C libraries in this process.

Those libraries are not safe to enter from two threads, which other packages may be doing, and a
damaged file can crash or hang them. So `server` runs them in a process that `helper` manages.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from mevid.support import limits
from mevid.support.errors import MevidError, os_errors
from mevid.support.paths import AnyPath
from mevid.support.spelling import step

if TYPE_CHECKING:
    from mevid.support.netcdf.remote import Group, NewFile

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_SIGNATURES = (HDF5_SIGNATURE, b"CDF\x01", b"CDF\x02", b"CDF\x05")

# The processor time after which one step of reading counts as a hang.
_SECONDS = 5
# It grows with the file. Thousands of small groups open at about 5 MB/s, and arrays far faster.
_BYTES_PER_SECOND, _BYTES_PER_SECOND_IF_FLAT = 500_000, 20_000_000


class DamagedFileError(MevidError):
    """The file is at fault, and not the system."""


def has_signature(path: AnyPath) -> bool:
    """Whether the path is a regular file that begins as netCDF and HDF5 files do."""
    if not os.path.isfile(path):
        return False
    with os_errors(path, "read it"), open(path, "rb") as file:
        return file.read(len(HDF5_SIGNATURE)).startswith(_SIGNATURES)


@contextmanager
def open_to_read(path: AnyPath, *, is_flat: bool = False) -> Iterator[Group]:
    """The file's root group, giving values just as they are stored.

    If the file should have few groups, `is_flat` lets a hang be found sooner.
    """
    from mevid.support.netcdf import helper, remote

    with os_errors(path, "read it"):
        with open(path, "rb") as raw:
            if not raw.read(len(HDF5_SIGNATURE)).startswith(_SIGNATURES):
                raise MevidError(
                    f"{path}: is not a netCDF archive. To make one of a sampler's output, use "
                    f"{step('ingest')}."
                )
            size = os.fstat(raw.fileno()).st_size
        rate = _BYTES_PER_SECOND_IF_FLAT if is_flat else _BYTES_PER_SECOND
        try:
            with helper.borrowed(_SECONDS + size / rate) as process:
                outline = process.call("open_to_read", os.fsencode(os.path.realpath(path)))
                root = remote.Group(process, outline)
                limits.check_declared_size(path, root.declared_bytes(), size)
                yield root
        # A damaged file can also open, and then lack what its reader looks up.
        except (helper.LibraryError, AttributeError, LookupError, UnicodeError) as error:
            raise DamagedFileError(
                f"{path}: is damaged or cut short ({error}). Restore a copy."
            ) from error


@contextmanager
def open_to_write(path: AnyPath) -> Iterator[NewFile]:
    """A new netCDF-4 file. A failure to write is raised as OSError."""
    from mevid.support.netcdf import helper, remote

    try:
        with helper.borrowed(None) as process:
            process.call("open_to_write", os.fsencode(os.path.realpath(path)))
            yield remote.NewFile(process)
    except helper.LibraryError as error:
        raise OSError(f"the disk may be full or over quota ({error})") from error
