"""Which of a file's columns were sampled, and which of those the others determine."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

# Numerical: below these, a sum's relative distance from its total is 0, and so is an eigenvalue.
_SUM_ROUNDING, _FLAT = 1e-4, 1e-9
# Numerical: this many draws for each column are enough to see whether they are independent.
_ROWS_PER_COLUMN = 3


class Parameters(NamedTuple):
    """What a file shows of the variables that were sampled. `sample` is (..., column)."""

    columns: Sequence[int] = ()
    simplexes: Sequence[list[int]] = ()
    """The columns of each vector whose elements are positive and sum to 1."""
    zero_sums: Sequence[list[int]] = ()
    """The columns of each vector whose elements sum to 0."""
    are_sure: bool = True
    """If not, these are all the variables, and some may be derived."""
    with_zero_prior: Sequence[int] = ()
    """The columns whose own log prior is 0 at every draw."""

    def with_variable(self, sample: Array, vectors: list[list[int]]) -> Parameters:
        """`vectors` are the variable's columns, grouped along its last axis."""
        longer = [vector for vector in vectors if len(vector) > 1]
        return self._replace(
            columns=sorted([*self.columns, *(column for one in vectors for column in one)]),
            simplexes=[*self.simplexes, *(one for one in longer if _is_simplex(sample, one))],
            zero_sums=[*self.zero_sums, *(one for one in longer if _sums_to(0, sample, one))],
        )

    @property
    def dimension(self) -> int:
        return len(self.columns) - len(self.simplexes) - len(self.zero_sums)

    def free(self, sample: Array) -> list[int]:
        """A vector with a fixed sum loses its last element. Other ties leave no list."""
        last = {vector[-1] for vector in (*self.simplexes, *self.zero_sums)}
        free = [column for column in self.columns if column not in last]
        rows = sample.reshape(-1, sample.shape[-1])
        rows = rows[:: max(len(rows) // (_ROWS_PER_COLUMN * len(free) + 100), 1), free]
        if not (self.are_sure and free and np.isfinite(rows).all() and np.ptp(rows, axis=0).all()):
            return []
        correlation = np.atleast_2d(np.corrcoef(rows, rowvar=False))
        return free if np.linalg.eigvalsh(correlation)[0] > _FLAT else []

    @property
    def log_jacobian_of_zero_sums(self) -> float:
        """What turns their density into one over all their elements but the last.

        The programs give it over the plane in which the K elements sum to 0. An area in that plane
        is sqrt(K) times its projection on the first K - 1 axes.
        """
        return float(sum(np.log(len(vector)) for vector in self.zero_sums) / 2)


def _is_simplex(sample: Array, vector: list[int]) -> bool:
    return _sums_to(1, sample, vector) and bool((sample[..., vector] >= 0).all())


def _sums_to(total: float, sample: Array, vector: list[int]) -> bool:
    def holds(rows: Array) -> bool:
        elements = rows[..., vector]
        slack = _SUM_ROUNDING * abs(elements).sum(axis=-1)
        return bool((abs(elements.sum(axis=-1) - total) < slack).all())

    # The first draw settles it for nearly every vector, at little cost.
    return holds(sample[(0,) * (sample.ndim - 1)]) and holds(sample)
