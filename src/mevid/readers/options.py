"""What the readers can be told."""

from typing import NamedTuple


class ReadOptions(NamedTuple):
    likelihood_column: str | None = None
    prior_column: str | None = None
    """What the user calls a chain's columns, where mevid would not know them."""
    digests: bool = True
    """False where no archive will be written, so that nothing would record them."""
