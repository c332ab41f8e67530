"""The history of a dataset."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from mevid.model.version import __version__
from mevid.support.text import one_line, storable


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def with_history(attrs: Mapping[str, Any], step: str) -> dict[str, Any]:
    """Return the attributes with one more line of history."""
    line = f"{now()} mevid {__version__}: {one_line(storable(step))}"
    return {**attrs, "history": f"{attrs.get('history', '')}\n{line}".lstrip("\n")}
