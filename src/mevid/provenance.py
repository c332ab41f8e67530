"""Where results came from: paths, digests and the history of a dataset."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from mevid.errors import printable
from mevid.version import __version__

AnyPath = str | os.PathLike[str]


def storable(text: str) -> str:
    """Return text that UTF-8 can hold, though it may come from a locale that is not UTF-8."""
    raw = text.encode(errors="surrogateescape")
    return raw.decode(errors="backslashreplace").replace("\0", r"\x00")


def recorded_path(path: AnyPath) -> str:
    """The absolute path, as one line of text."""
    return storable(os.path.abspath(path)).replace("\n", r"\n")


def local_path(recorded: str) -> str:
    """A recorded path as this locale's file functions need it."""
    return os.fsdecode(recorded.encode())


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def with_history(attrs: Mapping[str, Any], step: str) -> dict[str, Any]:
    """Return the attributes with one more line of history."""
    line = f"{now()} mevid {__version__}: {printable(storable(step))}".replace("\n", r"\n")
    return {**attrs, "history": f"{attrs.get('history', '')}\n{line}".lstrip("\n")}
