"""Writing files so that a failure leaves the old ones whole."""

import os
import shutil
import stat
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from mevid.support.errors import MevidError, os_errors
from mevid.support.paths import AnyPath


def check_outputs(outputs: Iterable[AnyPath], sources: Iterable[AnyPath] = ()) -> None:
    """Refuse outputs that cannot be written, or that would overwrite a source or each other."""
    targets: set[Path] = set()
    existing: dict[tuple[int, int], AnyPath] = {}
    for output in outputs:
        if os.fspath(output) == "-":
            raise MevidError("-: standard output cannot take this output. Name a file to write.")
        target = Path(os.path.realpath(output))
        with os_errors(output, "write there"):
            if target.is_dir():
                raise MevidError(f"{output}: is a folder. Name a file to write.")
            if not target.parent.is_dir() and not is_stream(output):
                raise MevidError(
                    f"{output}: the folder {target.parent} does not exist. Create it first."
                )
            if target in targets and not is_stream(output):
                raise MevidError(f"{output}: is named for two outputs. Give each its own name.")
            targets.add(target)
            if target.is_file() and not is_stream(output) and _is_read_only(target):
                raise MevidError(
                    f"{output}: is read-only. Make it writable, or choose another name."
                )
            if target.is_file():
                existing[_identity(target)] = output
    for source in sources if existing else ():
        if (same := existing.get(_identity(source))) is not None:
            raise MevidError(f"{same}: would overwrite the source file {source}. Rename it.")


def _is_read_only(path: Path) -> bool:
    """Replacing a file needs only its folder's permission, and the superuser needs none."""
    is_marked = not path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    return is_marked or not os.access(path, os.W_OK)


def has_content(path: AnyPath) -> bool:
    """Whether writing to the path would replace anything."""
    return os.path.isfile(path) and not is_stream(path) and os.path.getsize(path) > 0


def _identity(path: AnyPath) -> tuple[int, int]:
    try:
        status = os.stat(path)
    except OSError, ValueError:
        return (-1, -1)
    return (status.st_dev, status.st_ino)


def is_stream(path: AnyPath) -> bool:
    """Whether the path is a device or a pipe, which is written to and never replaced."""
    is_special = os.path.exists(path) and not os.path.isfile(path)
    return is_special or os.path.abspath(path).startswith(("/dev/std", "/dev/fd/"))


@contextmanager
def replacing(path: AnyPath) -> Iterator[Path]:
    """Yield a temporary file that takes the place of `path` only if all goes well.

    A symbolic link keeps pointing at the new content, which inherits the old permissions.
    """
    check_outputs([path])
    with os_errors(path, "write it"):
        if is_stream(path):
            with tempfile.NamedTemporaryFile() as content, open(path, "ab") as stream:
                yield Path(content.name)
                shutil.copyfileobj(content, stream)
            return
        target = Path(os.path.realpath(path))
        temporary = target.with_name(temporary_name(target, os.urandom(6).hex()))
        try:
            temporary.touch(mode=0o600 if target.exists() else 0o666, exist_ok=False)
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                _inherit_access(target, temporary)
            os.replace(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)


def temporary_name(target: Path, unique: str) -> str:
    return f".mevid-{zlib.crc32(os.fsencode(target.name)):08x}-{unique}.tmp"


def _inherit_access(old: Path, new: Path) -> None:
    status = old.stat()
    if status.st_gid != new.stat().st_gid and (status.st_gid in os.getgroups() or not os.geteuid()):
        os.chown(new, -1, status.st_gid)
    shutil.copymode(old, new)


def write_all(contents: Mapping[AnyPath, bytes], last: Callable[[], None] | None = None) -> None:
    """Write every file, or none. `last` writes one more, once the others are known to fit."""
    with ExitStack() as stack:
        for path, content in contents.items():
            stack.enter_context(replacing(path)).write_bytes(content)
        if last:
            last()
