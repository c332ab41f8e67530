"""Making the writers of one archive take turns."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mevid.support.errors import MevidError, os_errors, warn
from mevid.support.files import check_outputs, temporary_name
from mevid.support.paths import AnyPath

if TYPE_CHECKING:
    from filelock import BaseFileLock

_LOCK_WAIT_SECONDS = 600
_QUIET_WAIT_SECONDS = 5
# A job signs its lock at once. The rest allows for a slow file server, and for clocks that differ.
_UNSIGNED_SECONDS = 300


@contextmanager
def exclusively(path: AnyPath) -> Iterator[None]:
    """Keep other mevid processes, on any host, from rewriting `path`.

    The lock is the existence of a file, since many cluster file systems have no `flock`.
    """
    from filelock import SoftFileLock

    check_outputs([path])
    target = Path(os.path.realpath(path))
    lock = SoftFileLock(target.with_name(f".{target.name}.lock"))
    try:
        with os_errors(path, "write it"):
            _acquire(lock, path)
            if not _is_signed(lock.lock_file):
                # Others would in time take this lock for an abandoned one.
                raise OSError("the disk may be full or over quota")
        # With the lock held, any temporary file is that of a writer that was killed.
        for leftover in target.parent.glob(temporary_name(target, "*")):
            with suppress(OSError):
                leftover.unlink()
        yield
    finally:
        lock.release()


def _acquire(lock: BaseFileLock, path: AnyPath) -> None:
    from filelock import Timeout

    for attempt in range(_LOCK_WAIT_SECONDS // _QUIET_WAIT_SECONDS):
        _break_if_abandoned(lock.lock_file)
        with suppress(Timeout):
            lock.acquire(timeout=_QUIET_WAIT_SECONDS)
            return
        if not attempt:
            warn([f"waiting for the job that holds {lock.lock_file}."])
    raise MevidError(
        f"{path}: another job is writing it, so nothing was changed. Try again; "
        f"if no such job is running, delete {lock.lock_file}."
    )


def _is_signed(lock_file: str) -> bool:
    """Whether the file names a process and a host, from which filelock can tell if it is stale."""
    lines = Path(lock_file).read_bytes().strip().splitlines()
    return len(lines) >= 2 and lines[0].isdigit()


def _break_if_abandoned(lock_file: str) -> None:
    """Remove the lock of a job that was killed before it could sign it.

    filelock's `lifetime` will not do, since it goes by age alone and so breaks a slow job's lock.
    """
    from filelock import SoftFileLock

    def is_abandoned() -> bool:
        if _is_signed(lock_file):
            return False
        return time.time() - os.stat(lock_file).st_mtime > _UNSIGNED_SECONDS

    with suppress(OSError):
        if is_abandoned():
            # Of two jobs that have both seen it, the slower must not remove the faster's new lock.
            with SoftFileLock(f"{lock_file}.breaking", timeout=_QUIET_WAIT_SECONDS):
                if is_abandoned():
                    os.unlink(lock_file)
