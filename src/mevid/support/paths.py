"""Paths as users give them, and as archives record them."""

import os
from collections.abc import Iterable

from mevid.support.text import storable

AnyPath = str | os.PathLike[str]

COMPRESSED = (".gz", ".bz2", ".xz")


def uncompressed(path: str) -> str:
    """The name that a file has once it is unpacked."""
    return path.rpartition(".")[0] if path.endswith(COMPRESSED) else path


def recorded_paths(paths: Iterable[str]) -> list[str]:
    """Each path made absolute, as one line of text."""
    here = os.path.join(os.getcwd(), "")
    absolute = (path if os.path.isabs(path) else here + path for path in paths)
    # Past a symbolic link, .. does not undo the step before it.
    tidy = (os.path.realpath(path) if ".." in path else os.path.normpath(path) for path in absolute)
    return [storable(path).replace("\n", r"\n") for path in tidy]


def local_path(recorded: str) -> str:
    """A recorded path as this locale's file functions need it."""
    return os.fsdecode(recorded.encode())
