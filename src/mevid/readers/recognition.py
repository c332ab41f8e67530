"""What a reader answers when it is shown a source."""

import re
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from mevid.model.runs import Runs
from mevid.support.errors import MevidError
from mevid.support.threads import Workers


class Likeness(IntEnum):
    """How closely a source resembles a reader's format."""

    NONE = 0
    CONTAINER = 1
    """It is the same sort of thing, such as a table or an HDF5 file, and no more."""
    NUMBERS = 2
    """Its numbers behave as those of the format do."""
    NAMES = 3
    """Its names are those of the format."""
    CERTAIN = 4
    """No other reader need be asked."""


class Together(NamedTuple):
    """How a small source can be read along with others: `read` takes a list of their items."""

    read: Callable[[Sequence[Any]], list[Runs]]
    item: object


class Claim(NamedTuple):
    """The reader takes the source."""

    likeness: Likeness
    read: Callable[[Workers], Runs]
    together: Together | None = None


class Objection(NamedTuple):
    """The reader does not take the source."""

    likeness: Likeness
    reason: str
    """A clause that follows the path in a message, without a full stop."""


Answer = Claim | Objection


class FolderOfRuns(MevidError):
    """Raised on reading a folder that only holds runs. Its arguments are its path and theirs."""


def claim_folder_of_runs(folder: str, paths: Iterable[Path]) -> Claim:
    def read(_: Workers) -> Runs:
        raise FolderOfRuns(folder, *sorted(map(str, paths), key=_numbers_by_value))

    return Claim(Likeness.NAMES, read)


def _numbers_by_value(name: str) -> str:
    """So that seed2 comes before seed10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


NOT_A_FOLDER = Objection(Likeness.NONE, "is not a folder")
NOT_HDF5 = Objection(Likeness.NONE, "is not an HDF5 file")
NOT_TEXT = Objection(Likeness.NONE, "is not a text file")
