"""The numbers of a chain's text file, by column, with the line of each row for messages."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from mevid.readers.chains.chain import Chain
from mevid.readers.chains.column_roles import scale_of
from mevid.readers.table import Table
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

# A convention: within this share of its rows, a chain may still be entering the prior's support.
_OPENING = 0.1


class Columns:
    """Columns are known by their index in the file. Those of text are not read."""

    def __init__(self, table: Table, names: list[str], workers: Workers) -> None:
        self.table, self.path, self.names = table, table.path, names
        self.numeric = list(compress(range(len(names)), table.layout.numeric))
        self._places = {index: place for place, index in enumerate(self.numeric)}
        self._chunks = table.read(self.numeric, workers)
        self.lines = np.concatenate([chunk.lines for chunk in self._chunks])
        self.notes = table.notes
        """What the user should know of how the file was read."""

    def __getitem__(self, index: int) -> Array:
        return self.take([index])[:, 0]

    def take(self, indices: Sequence[int]) -> Array:
        """(row, column), in the order in which archives store them."""
        places = np.array([self._places[index] for index in indices], int)
        is_adjacent = len(places) and (np.diff(places) == 1).all()
        # A slice spares a copy of what may be most of a large file.
        key = slice(places[0], places[-1] + 1) if is_adjacent else places
        values = np.empty((len(self.lines), len(places)))
        return np.concatenate([chunk.values[:, key] for chunk in self._chunks], out=values)

    def others(self, taken: Sequence[int]) -> list[int]:
        return sorted(set(self.numeric).difference(taken))

    def checked(
        self, indices: Sequence[int], role: str, is_valid: Callable[[Array], Array]
    ) -> Array:
        """(row, column). Raises at the first value that is not valid."""
        for index in indices:
            if index not in self._places:
                raise self._empty(index, role)
        values = self.take(indices)
        if not (valid := is_valid(values)).all():
            row, place = np.argwhere(~valid)[0].tolist()
            if np.isnan(values[:, place]).all():
                raise self._empty(indices[place], role)
            fault = f", column {indices[place] + 1}: {values[row, place]} is no valid {role}"
            raise self.table.error(self.lines[row], fault)
        return values

    def _empty(self, index: int, role: str) -> MevidError:
        name = self.names[index]
        return MevidError(f"{self.path}: the {role} column, {name}, is all NaN, empty or text.")

    def density(self, terms: Sequence[int], role: str) -> Array | None:
        """The sum of these columns, with the sign and the factor that their name gives."""
        if not terms:
            return None
        scale = scale_of(self.names[terms[0]])
        values = self.checked(terms, role, lambda values: scale * values < np.inf)
        return np.asarray(scale * values.sum(axis=1))

    def weights(self, index: int) -> Array:
        def is_valid(values: Array) -> Array:
            return np.asarray(np.isfinite(values) & (values >= 0) & values.any())

        return self.checked([index], "weight", is_valid)[:, 0]

    def possible_rows(self, chain: Chain, rows: Array | slice = slice(None)) -> Chain:
        """These rows of the chain. Raises if no sampler could have moved to one of them."""
        chain, lines = chain.rows(rows), self.lines[rows]
        if chain.draw_weight is not None and _first_impossible_row(chain) is not None:
            counts = chain.draw_weight > 0
            chain, lines = chain.rows(counts), lines[counts]
        if (row := _first_impossible_row(chain)) is not None:
            fault = " has a log density of -inf, to which no chain can move"
            raise self.table.error(lines[row], fault, "Mend the line, or delete it")
        return chain


def _first_impossible_row(chain: Chain) -> int | None:
    """The first row at which a chain that was under way has moved to a density of 0."""
    densities = (chain.log_likelihood, chain.log_prior, chain.log_posterior)
    is_zero = np.any([one == -np.inf for one in densities if one is not None], axis=0)
    is_late = np.arange(len(is_zero)) >= _OPENING * len(is_zero)
    impossible = np.flatnonzero(is_zero & is_late & np.logical_or.accumulate(~is_zero))
    return int(impossible[0]) if len(impossible) else None
