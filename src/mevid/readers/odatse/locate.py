"""Finding the files of a run, given the folder of its settings or its output folder."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from mevid.readers.odatse import settings
from mevid.readers.odatse.presence import file_status, has_file, is_folder, names_in, status
from mevid.readers.odatse.settings import Settings
from mevid.support.errors import MevidError, OperatingSystemError, os_errors
from mevid.support.text import listing

_LOG_NAMES = ("result.txt", "combined.txt", "weight.txt")
_USUAL_SETTINGS = "input.toml"


class Located(NamedTuple):
    output: Path
    ranks: list[Path]
    settings: list[Settings]
    """Every settings file that writes to `output`, the likeliest first."""
    notes: list[str]


def locate(folder: Path) -> Located | None:
    """None if the folder is not that of a run."""
    with os_errors(folder, "read the folder"):
        notes: list[str] = []
        found = _settings_in(folder, names_in(folder), notes)
        if not (output := _output_folder(folder, found)):
            return None
        own = _writing_to(output, found)
        # Not resolved: the settings stand beside a link to scratch space, not its target.
        for parent in Path(os.path.abspath(folder)).parents[:2]:
            if not own:
                names = _names_above(parent, output)
                above = _settings_in(parent, names, [] if notes or folder != output else notes)
                own, found = _writing_to(output, above), found + above
        if not own:
            beside = [one for one in found if one.path.parent.samefile(output.absolute().parent)]
            notes += [
                f"{one.path} names another output_dir, and is not used." for one in beside[:1]
            ]
        return Located(output, _ranks(output), own, notes)


def runs_in(folder: Path) -> list[Path]:
    """The runs just below it, with any folder that lacks its output or holds runs in turn.

    Reading such a folder gives an error that names it, so that no run is passed over in silence.
    """
    inner = [
        path
        for path in _folders_in(folder)
        if _is_run(path) or has_file(path / _USUAL_SETTINGS) or any(map(_is_run, _folders_in(path)))
    ]
    # Thousands of files are read far faster than as many folders.
    return [path / "fx.txt" if names_in(path) == ["fx.txt"] else path for path in inner]


def _folders_in(folder: Path) -> list[Path]:
    paths = (folder / name for name in names_in(folder) if not name.startswith("."))
    return list(filter(os.path.isdir, paths))


def _is_run(folder: Path) -> bool:
    return _is_output(folder) or _is_output(folder / "output")


def _names_above(folder: Path, output: Path) -> list[str]:
    """A folder that is not the run's own, such as /home, may let a user pass but not list it."""
    if Path(os.path.abspath(output)).parent == folder or os.access(folder, os.R_OK):
        return names_in(folder)
    return [_USUAL_SETTINGS]


def _settings_in(folder: Path, names: list[str], notes: list[str]) -> list[Settings]:
    # Emacs marks a file that is being edited with a link, .#NAME, that leads nowhere.
    names = [name for name in names if name.lower().endswith(".toml") and name[:2] != ".#"]
    found = []
    for name in sorted(names, key=lambda name: (name != _USUAL_SETTINGS, name)):
        if _could_be_settings(folder / name):
            try:
                found.append(settings.read(folder / name))
            except OperatingSystemError:
                raise
            except MevidError as error:
                notes.append(f"{error} It is not used.")
    return [one for one in found if one]


def _could_be_settings(path: Path) -> bool:
    found = file_status(path) if path.name == _USUAL_SETTINGS else status(path)
    return found is not None and stat.S_ISREG(found.st_mode)


def _writing_to(output: Path, found: list[Settings]) -> list[Settings]:
    """Another run's settings may name a folder that is gone, which is no failure of this run."""
    return [one for one in found if one.output.is_dir() and one.output.samefile(output)]


def _ranks(output: Path) -> list[Path]:
    numbered = [output / name for name in names_in(output) if name.isascii() and name.isdigit()]
    ranks = [path for path in numbered if any(has_file(path / name) for name in _LOG_NAMES)]
    return sorted(ranks, key=lambda path: int(path.name))


def _is_output(folder: Path) -> bool:
    return is_folder(folder) and (has_file(folder / "fx.txt") or bool(_ranks(folder)))


def _output_folder(folder: Path, found: list[Settings]) -> Path | None:
    named = {os.path.realpath(one.output): one.output for one in found if _is_output(one.output)}
    if len(named) > 1:
        raise MevidError(f"{folder}: holds several runs ({listing(named.values())}). Name one.")
    for candidate in (*named.values(), folder, folder / "output"):
        if _is_output(candidate):
            return Path(os.path.normpath(candidate)) if ".." not in candidate.parts else candidate
    return None
