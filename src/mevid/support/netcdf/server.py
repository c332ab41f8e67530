"""What runs in the helper process. The only importer of netCDF4."""

import os
import pickle
import select
import signal
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from mevid.support.errors import MevidError
from mevid.support.netcdf.helper import LibraryError
from mevid.support.netcdf.remote import CHUNK_BYTES, Attributes, GroupOutline, VariableOutline
from mevid.support.text import listing


def serve(requests_fd: int, replies_fd: int) -> NoReturn:
    """Answer requests until the other process closes its end, or dies."""
    requests, replies = open(os.dup(requests_fd), "rb"), open(os.dup(replies_fd), "wb")  # noqa: SIM115
    _detach(requests.fileno(), replies.fileno())
    session = Session()
    try:
        while True:
            method, arguments, seconds = pickle.load(requests)
            if sys.platform != "win32":
                # The kernel ends the process when this runs out, wherever the library is stuck.
                signal.setitimer(signal.ITIMER_VIRTUAL, seconds or 0)
            pickle.dump(_outcome(session, method, arguments), replies, protocol=5)
            replies.flush()
    finally:
        os._exit(1)


def _detach(requests_fd: int, replies_fd: int) -> None:
    """Leave the terminal and Ctrl-C to the parent, and do not outlive it."""
    null = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(null, standard)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "win32":
        return
    import fcntl
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGVTALRM])
    threading.Thread(target=_exit_on_hang_up, args=[requests_fd], daemon=True).start()
    if sys.platform == "linux":
        with suppress(OSError):
            for pipe in (requests_fd, replies_fd):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, CHUNK_BYTES)


def _exit_on_hang_up(pipe: int) -> None:
    watch = select.poll()
    watch.register(pipe, select.POLLHUP)
    watch.poll()
    os._exit(1)


def _outcome(session: Session, method: str, arguments: Any) -> tuple[Any, Exception | None]:
    """A result and no error, or the reverse."""
    try:
        return getattr(session, method)(*arguments), None
    except MevidError as error:
        return None, error
    except MemoryError:
        return None, MemoryError()
    except ImportError as error:
        return None, ChildProcessError(f"the netCDF4 package does not load ({error})")
    except Exception as error:
        # netCDF4 reports a damaged file by almost any exception, OSError among them.
        return None, LibraryError(str(getattr(error, "strerror", None) or error))


def _library() -> Any:
    # Lustre and NFS often refuse HDF5's locks, and mevid writes only to files of its own.
    os.environ["HDF5_USE_FILE_LOCKING"] = "FALSE"
    import netCDF4

    # Each chunk is read or written once, so a cache would only take fresh memory.
    netCDF4.set_chunk_cache(0)
    return netCDF4


def _open(path: bytes, mode: str) -> Any:
    """The path is absolute and has no doubled slash, so it cannot be taken for a URL."""
    if sys.platform != "win32" and b"\\" in path:
        # The library would take the backslash for a slash.
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            os.symlink(path, link := os.path.join(os.fsencode(folder), b"link"))
            return _open_as_named(link, mode)
    return _open_as_named(path, mode)


def _open_as_named(path: bytes, mode: str) -> Any:
    # Through Latin-1, the path's bytes reach the library unchanged under any locale.
    return _library().Dataset(path.decode("latin-1"), mode, format="NETCDF4", encoding="latin-1")


class Session:
    """The requests, each of which concerns the one file that is open."""

    def __init__(self) -> None:
        self._file: Any = None
        self._variables: list[Any] = []
        # The import overlaps with the parent's work. A request will report its failure.
        with suppress(ImportError):
            _library()

    def open_to_read(self, path: bytes) -> GroupOutline:
        self._file = _open(path, "r")
        return self._group_outline(self._file)

    def read(self, number: int, key: Any) -> Any:
        return self._variables[number][key]

    def open_to_write(self, path: bytes) -> None:
        self._file = _open(path, "w")

    def create(
        self,
        name: str,
        sizes: list[tuple[str, int]],
        dtype: np.dtype[Any],
        chunks: tuple[int, ...],
        attrs: Mapping[str, Any],
    ) -> int:
        """Returns the number by which `write` knows the new variable."""
        for dim, size in sizes:
            if dim not in self._file.dimensions:
                self._file.createDimension(dim, size)
            elif len(self._file.dimensions[dim]) != size:
                raise MevidError(
                    f"the variable {name} no longer fits the dimension {dim}. Drop it first."
                )
        variable = self._file.createVariable(
            name,
            dtype,
            [dim for dim, _ in sizes],
            fill_value=attrs.get("_FillValue"),
            fletcher32=bool(sizes),
            chunksizes=chunks or None,
        )
        _set_attributes(variable, {key: attrs[key] for key in attrs if key != "_FillValue"})
        return self._register(variable)

    def write(self, number: int, key: Any, values: Any) -> None:
        self._variables[number][key] = values

    def set_attributes(self, attrs: Mapping[str, Any]) -> None:
        _set_attributes(self._file, attrs)

    def close(self) -> bool:
        self._file.close()
        self._file, self._variables = None, []
        return True

    def _register(self, variable: Any) -> int:
        variable.set_auto_maskandscale(False)
        variable.set_auto_chartostring(False)
        self._variables.append(variable)
        return len(self._variables) - 1

    def _group_outline(self, group: Any) -> GroupOutline:
        return GroupOutline(
            _attributes(group),
            {name: self._variable_outline(variable) for name, variable in group.variables.items()},
            {name: self._group_outline(child) for name, child in group.groups.items()},
        )

    def _variable_outline(self, variable: Any) -> VariableOutline:
        is_ragged = isinstance(variable.datatype, sys.modules["netCDF4"].VLType)
        chunks = variable.chunking()
        return VariableOutline(
            _attributes(variable),
            self._register(variable),
            variable.dimensions,
            variable.shape,
            np.dtype(object) if is_ragged else variable.dtype,
            tuple(chunks) if isinstance(chunks, list) else (),
        )


def _attributes(holder: Any) -> Attributes:
    """One that cannot be read is None, which matters only to a reader that asks for it."""
    attrs: Attributes = dict.fromkeys(holder.ncattrs())
    for name in attrs:
        with suppress(KeyError, AttributeError, UnicodeError):
            attrs[name] = holder.getncattr(name)
    return attrs


def _set_attributes(holder: Any, attrs: Mapping[str, Any]) -> None:
    try:
        holder.setncatts(attrs)
    except AttributeError as error:
        raise MevidError(
            f"netCDF refuses one of the attribute names {listing(attrs, 30)}."
        ) from error
