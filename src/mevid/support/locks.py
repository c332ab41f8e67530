"""Making the writers of one archive take turns."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mevid.support.errors import MevidError, os_errors, warn
from mevid.support.files import check_outputs, temporary_name
from mevid.support.paths import AnyPath

_LOCK_WAIT_SECONDS = 600


@contextmanager
def exclusively(path: AnyPath) -> Iterator[None]:
    """Keep other mevid processes, on any host, from rewriting `path`.

    The lock is the existence of a file, since many cluster file systems have no `flock`.
    """
    from filelock import SoftFileLock, Timeout

    check_outputs([path])
    target = Path(os.path.realpath(path))
    lock = SoftFileLock(target.with_name(f".{target.name}.lock"), timeout=_LOCK_WAIT_SECONDS)
    with os_errors(path, "write it"):
        try:
            with suppress(Timeout):
                lock.acquire(timeout=5)
            if not lock.is_locked:
                warn([f"waiting for the job that holds {lock.lock_file}."])
                lock.acquire()
        except Timeout:
            raise MevidError(
                f"{path}: another job is writing it, so nothing was changed. Try again; "
                f"if no such job is running, delete {lock.lock_file}."
            ) from None
    try:
        # With the lock held, any temporary file is that of a writer that was killed.
        for leftover in target.parent.glob(temporary_name(target, "*")):
            with suppress(OSError):
                leftover.unlink()
        yield
    finally:
        lock.release()
