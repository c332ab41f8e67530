"""What the readers can be told."""

from typing import NamedTuple

from mevid.support.errors import MevidError
from mevid.support.spelling import argument


class ReadOptions(NamedTuple):
    likelihood_column: str | None = None
    prior_column: str | None = None
    posterior_column: str | None = None
    """What the user calls a chain's columns, where mevid would not know them."""
    digests: bool = True
    """False where no archive will be written, so that nothing would record them."""
    reading: bytes = b""
    """A token for one call of `gather`. The settings above the runs are cached under it."""

    @property
    def named_columns(self) -> list[str]:
        names = (self.likelihood_column, self.prior_column, self.posterior_column)
        return [name for name in names if name]

    def check(self) -> ReadOptions:
        if self.likelihood_column and self.prior_column and self.posterior_column:
            raise MevidError(
                "the log posterior is the sum of the log likelihood and the log prior, so name at "
                f"most two of them. Leave out {argument('posterior_column')}."
            )
        return self
