"""What mevid raises and warns."""

from collections.abc import Iterator
from contextlib import contextmanager


class MevidError(ValueError):
    """Bad input. The message names the file, the cause and the remedy."""


class MevidWarning(UserWarning):
    """Something that the user should know, though the work was done."""


@contextmanager
def os_errors(path: object, action: str) -> Iterator[None]:
    """Report the operating system's refusal as a MevidError that names the file."""
    try:
        yield
    except OSError as error:
        raise MevidError(f"{path}: cannot {action}: {error.strerror or error}.") from error
