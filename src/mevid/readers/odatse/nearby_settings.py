"""The settings files in one folder, and the outputs that they write to."""

import os
import stat
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from mevid.readers.odatse import settings
from mevid.readers.odatse.presence import file_status, names_in, status
from mevid.readers.odatse.settings import Settings
from mevid.support.errors import MevidError, OperatingSystemError

USUAL_NAME = "input.toml"


class NearbySettings:
    """`found` has the likeliest first, and `notes` names those that are not valid."""

    def __init__(self, folder: Path, can_be_listed: bool = True) -> None:
        self.found: list[Settings] = []
        self.notes: list[str] = []
        for name in _toml_names(folder) if can_be_listed else [USUAL_NAME]:
            if _could_be_settings(folder / name):
                self._add(folder / name)
        self._by_output = defaultdict(list)
        for one in self.found:
            # Another run's settings may name a folder that is gone, which harms no other run.
            with suppress(OSError, ValueError):
                self._by_output[_identity(one.output)].append(one)

    def _add(self, path: Path) -> None:
        try:
            self.found += filter(None, [settings.read(path)])
        except OperatingSystemError:
            raise
        except MevidError as error:
            self.notes.append(f"{error} It is not used.")

    def writing_to(self, output: Path) -> list[Settings]:
        return self._by_output.get(_identity(output), [])


def _toml_names(folder: Path) -> list[str]:
    names = [name for name in names_in(folder) if name.lower().endswith(".toml")]
    # Emacs marks a file that is being edited with a link, .#NAME, that leads nowhere.
    names = [name for name in names if not name.startswith(".#")]
    return sorted(names, key=lambda name: (name != USUAL_NAME, name))


def _could_be_settings(path: Path) -> bool:
    found = file_status(path) if path.name == USUAL_NAME else status(path)
    return found is not None and stat.S_ISREG(found.st_mode)


def _identity(path: Path) -> tuple[int, int]:
    found = os.stat(path)
    return found.st_dev, found.st_ino
