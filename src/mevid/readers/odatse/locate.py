"""Finding the files of a run, given the folder of its settings or its output folder."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mevid.readers.odatse.nearby_settings import USUAL_NAME, NearbySettings
from mevid.readers.odatse.presence import has_file, is_folder, names_in
from mevid.readers.odatse.settings import Settings
from mevid.support.errors import MevidError, os_errors
from mevid.support.text import listing

_LOG_NAMES = ("result.txt", "combined.txt", "weight.txt")
# Neighbours in a list of runs share the folders above them.
_FOLDERS_KEPT = 16


class Located(NamedTuple):
    output: Path
    ranks: list[Path]
    settings: list[Settings]
    """Every settings file that writes to `output`, the likeliest first."""
    notes: list[str]


class Locator:
    """It remembers the settings above recent runs, so it must serve only one reading."""

    def __init__(self) -> None:
        self._above = lru_cache(_FOLDERS_KEPT)(NearbySettings)

    def locate(self, folder: Path) -> Located | None:
        """None if the folder is not that of a run."""
        with os_errors(folder, "read the folder"):
            inside = NearbySettings(folder)
            if not (output := _output_folder(folder, inside.found)):
                return None
            searched, notes = [inside], inside.notes
            own = inside.writing_to(output)
            for above in () if own else self._settings_above(folder, output):
                searched.append(above)
                if folder == output and not notes:
                    notes = list(above.notes)
                if own := above.writing_to(output):
                    break
            return Located(
                output, _ranks(output), own, notes if own else notes + _unused(searched, output)
            )

    def _settings_above(self, folder: Path, output: Path) -> Iterator[NearbySettings]:
        # Not resolved: the settings stand beside a link to scratch space, not its target.
        for parent in Path(os.path.abspath(folder)).parents[:2]:
            # A folder further up, such as /home, may let a user pass but not list it.
            is_own = Path(os.path.abspath(output)).parent == parent
            yield self._above(parent, is_own or os.access(parent, os.R_OK))


@lru_cache(1)
def locator_of(reading: bytes) -> Locator:
    """The one that all the tasks of a reading share within this process."""
    return Locator()


def _unused(searched: list[NearbySettings], output: Path) -> list[str]:
    """A note on the settings that stand beside the output, given that none write to it."""
    firsts = (nearby.found[0].path for nearby in searched if nearby.found)
    beside = [path for path in firsts if path.parent.samefile(output.absolute().parent)]
    return [f"{path} names another output_dir, and is not used." for path in beside[:1]]


def runs_in(folder: Path) -> list[Path]:
    """The runs just below it, with any folder that lacks its output or holds runs in turn.

    Reading such a folder gives an error that names it, so that no run is passed over in silence.
    """
    inner = []
    for path in _folders_in(folder):
        names = names_in(path)
        if names == ["fx.txt"] and has_file(path / "fx.txt"):
            # A file is read faster than a folder.
            inner.append(path / "fx.txt")
        elif USUAL_NAME in names or _is_run(path) or any(map(_is_run, _folders_in(path))):
            inner.append(path)
    return inner


def _folders_in(folder: Path) -> list[Path]:
    paths = (folder / name for name in names_in(folder) if not name.startswith("."))
    return list(filter(os.path.isdir, paths))


def _is_run(folder: Path) -> bool:
    return _is_output(folder) or _is_output(folder / "output")


def _ranks(output: Path) -> list[Path]:
    numbered = [output / name for name in names_in(output) if name.isascii() and name.isdigit()]
    ranks = [path for path in numbered if any(has_file(path / name) for name in _LOG_NAMES)]
    return sorted(ranks, key=lambda path: int(path.name))


def _is_output(folder: Path) -> bool:
    return is_folder(folder) and (has_file(folder / "fx.txt") or bool(_ranks(folder)))


def _output_folder(folder: Path, found: list[Settings]) -> Path | None:
    named = [one.output for one in found if _is_output(one.output)]
    if len(named) > 1:
        named = list({os.path.realpath(output): output for output in named}.values())
    if len(named) > 1:
        raise MevidError(f"{folder}: holds several runs ({listing(named)}). Name one.")
    return named[0] if named else next(filter(_is_output, [folder, folder / "output"]), None)
