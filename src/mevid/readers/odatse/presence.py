"""Whether a run has a file. Unlike `Path.exists`, this never takes a failure for an absence."""

import errno
import os
import stat
from pathlib import Path

from mevid.support.errors import OperatingSystemError, os_errors


def status(path: Path) -> os.stat_result | None:
    """None only if nothing has this name. A link that leads nowhere is an error."""
    with os_errors(path, "read it"):
        try:
            return os.stat(path)
        except NotADirectoryError, ValueError:
            return None
        except FileNotFoundError:
            if os.path.islink(path):
                raise OperatingSystemError(
                    f"{path}: is a link to {os.readlink(path)}, which does not exist. "
                    "Restore that, or delete the link."
                ) from None
    # A folder on the way may be such a link.
    if path.parent != path:
        status(path.parent)
    return None


def is_folder(path: Path) -> bool:
    found = status(path)
    return found is not None and stat.S_ISDIR(found.st_mode)


def file_status(path: Path) -> os.stat_result | None:
    """As `status`, for a name under which a folder is an error too."""
    found = status(path)
    if found and stat.S_ISDIR(found.st_mode):
        raise OperatingSystemError(f"{path}: cannot read it: {os.strerror(errno.EISDIR)}.")
    return found


def has_file(path: Path) -> bool:
    return file_status(path) is not None


def names_in(folder: Path) -> list[str]:
    with os_errors(folder, "read the folder"):
        return os.listdir(folder)
