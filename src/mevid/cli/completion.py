"""Completion in the user's shell. click writes the script, and this puts it in its place."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from mevid.support.errors import MevidError, os_errors

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class _Places(NamedTuple):
    script: str
    start_up_file: str = ""
    line: str = ""
    """What the start-up file needs in order to load the script."""


_REQUEST = "_MEVID_COMPLETE"
_SHELLS = {
    "bash": _Places(
        "~/.bash_completions/mevid.sh", "~/.bashrc", "source ~/.bash_completions/mevid.sh"
    ),
    "zsh": _Places(
        "~/.zfunc/_mevid", "~/.zshrc", "fpath+=~/.zfunc; autoload -Uz compinit; compinit"
    ),
    "fish": _Places("~/.config/fish/completions/mevid.fish"),
}


def file_names(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    return [CompletionItem(typed, type="file")]


def answer_if_asked(command: click.Command) -> None:
    """If the shell's script has called, print the completions and exit."""
    if request := os.environ.get(_REQUEST):
        from click.shell_completion import shell_complete

        raise SystemExit(shell_complete(command, {}, "mevid", _REQUEST, request))


def script(command: click.Command) -> str:
    from click.shell_completion import get_completion_class

    completer = get_completion_class(_shell())
    assert completer
    return completer(command, {}, "mevid", _REQUEST).source()


def install(command: click.Command) -> str:
    """Returns what to tell the user."""
    places = _SHELLS[_shell()]
    path = Path(places.script).expanduser()
    with os_errors(path, "write it"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(script(command))
    if places.start_up_file:
        _add_line(Path(places.start_up_file).expanduser(), places.line.encode())
    return f"Completion is installed in {path}. It will work in the next shell that you start."


def _add_line(path: Path, line: bytes) -> None:
    with os_errors(path, "write it"), path.open("ab+") as file:
        file.seek(0)
        if line not in file.read().splitlines():
            file.write(b"\n" + line + b"\n")


def _shell() -> str:
    name = os.path.basename(os.environ.get("SHELL", ""))
    if name not in _SHELLS:
        raise MevidError(
            f"completion works in bash, zsh and fish, and the variable SHELL names "
            f"{name or 'no shell'}. Set it to the one that you use."
        )
    return name
