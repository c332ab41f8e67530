"""Finding the files of a run, given the folder of its settings or its output folder."""

import os
from pathlib import Path
from typing import NamedTuple

from mevid.readers.odatse import settings
from mevid.readers.odatse.settings import Settings
from mevid.support.errors import MevidError, os_errors
from mevid.support.text import listing

_LOG_NAMES = ("result.txt", "combined.txt", "weight.txt")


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
        found = _settings_in(folder, notes)
        if not (output := _output_folder(folder, found)):
            return None
        own = _writing_to(output, found)
        # Not resolved: the settings stand beside a link to scratch space, not its target.
        for parent in Path(os.path.abspath(folder)).parents[:2]:
            if not own:
                above = _settings_in(parent, [] if notes or folder != output else notes)
                own, found = _writing_to(output, above), found + above
        if not own:
            beside = [one for one in found if one.path.parent.samefile(output.absolute().parent)]
            notes += [
                f"{one.path} names another output_dir, and is not used." for one in beside[:1]
            ]
        return Located(output, _ranks(output), own, notes)


def why_no_run(folder: Path) -> str:
    with os_errors(folder, "read the folder"):
        paths = sorted(folder.iterdir())
        inner = [path for path in paths if _is_output(path) or _is_output(path / "output")]
    advice = f"Name the runs in it: {listing(inner, 3)}" if inner else "Give a run's output folder"
    return (
        "holds no fx.txt and no 0/result.txt, so it is no ODAT-SE run of PAMC or exchange Monte "
        f"Carlo. {advice}"
    )


def _settings_in(folder: Path, notes: list[str]) -> list[Settings]:
    found = []
    paths = [path for path in folder.glob("*.[tT][oO][mM][lL]") if path.is_file()]
    for path in sorted(paths, key=lambda path: (path.name != "input.toml", path.name)):
        try:
            found.append(settings.read(path))
        except MevidError as error:
            notes.append(f"{error} It is not used.")
    return [one for one in found if one]


def _writing_to(output: Path, found: list[Settings]) -> list[Settings]:
    return [one for one in found if one.output.is_dir() and one.output.samefile(output)]


def _ranks(output: Path) -> list[Path]:
    numbered = [path for path in output.iterdir() if path.name.isascii() and path.name.isdigit()]
    ranks = [path for path in numbered if any((path / name).is_file() for name in _LOG_NAMES)]
    return sorted(ranks, key=lambda path: int(path.name))


def _is_output(folder: Path) -> bool:
    return folder.is_dir() and ((folder / "fx.txt").exists() or bool(_ranks(folder)))


def _output_folder(folder: Path, found: list[Settings]) -> Path | None:
    named = {os.path.realpath(one.output): one.output for one in found if _is_output(one.output)}
    if len(named) > 1:
        raise MevidError(f"{folder}: holds several runs ({listing(named.values())}). Name one.")
    for candidate in (*named.values(), folder, folder / "output"):
        if _is_output(candidate):
            return Path(os.path.normpath(candidate)) if ".." not in candidate.parts else candidate
    return None
