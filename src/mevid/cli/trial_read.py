"""Reading a suspect archive in another process first.

HDF5 keeps no checksum on one of its heaps, and a flipped byte there can crash or hang the library.
"""

import os
import sys

from mevid.support.errors import MevidError

_SECONDS, _BYTES_PER_SECOND = 5, 20_000_000


def refuse_if_fatal(path: str) -> None:
    """Call before any thread starts. Every other fault is left for the real read to report."""
    if sys.platform != "linux" or not os.path.isfile(path):
        return
    import resource

    from mevid.storage import archive

    seconds = _SECONDS + os.path.getsize(path) // _BYTES_PER_SECOND
    if not (child := os.fork()):
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
            archive.read(path)
        finally:
            os._exit(0)
    if os.waitpid(child, 0)[1]:
        raise MevidError(f"{path}: is damaged: the netCDF library fails on it. Restore a copy.")
