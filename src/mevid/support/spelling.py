"""Naming an argument or a step in a message just as the caller would type it."""

from contextvars import ContextVar

IS_COMMAND: ContextVar[bool] = ContextVar("is_command", default=False)
"""Whether the caller is the `mevid` command, and not a Python program."""

_FLAGS = {
    "ndata": "-n (ndata)",
    "weight": "-w (weight)",
    "volume": "-V (volume)",
    "attrs": "--attr",
    "run_attrs": "--run-attr",
    "append_to": "--append",
}
_SWITCHES = ("force", "normalised")


def argument(name: str) -> str:
    """The Python argument `name`, or the command's flag for it."""
    if IS_COMMAND.get():
        return _FLAGS.get(name, "--" + name.replace("_", "-"))
    return f"{name}=True" if name in _SWITCHES else name


def step(name: str) -> str:
    """`mevid compute` for the command, and `mevid.compute` for Python."""
    if IS_COMMAND.get():
        return f"`mevid {name}`"
    return f"`mevid.{'summarize' if name == 'show' else name}`"
