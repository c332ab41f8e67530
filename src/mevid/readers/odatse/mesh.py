"""The discrete space of a run with `mesh_path` or `use_grid`."""

import math
import warnings
from collections.abc import Iterator
from itertools import batched, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mevid.readers.odatse.presence import has_file
from mevid.readers.table import TextFile
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

_MOST_GRID_NODES = 10**8
_NODES_AT_ONCE = 1 << 18


class MeshFile(NamedTuple):
    """A row `index x1 x2 ...` for each node. ODAT-SE passes the options to `numpy.loadtxt`."""

    path: Path
    skiprows: int
    comments: str | list[str]
    delimiter: str | None

    def points(self, digests: dict[str, str]) -> Iterator[Array]:
        # A run is often copied without its mesh, as it is without its settings.
        if not has_file(self.path):
            raise MevidError(f"{self.path} is missing.")
        file = TextFile(str(self.path))
        every_line = (line for block in file.blocks(Workers()) for line in block.splitlines())
        lines = islice(every_line, max(self.skiprows, 0), None)
        for some in batched(lines, _NODES_AT_ONCE, strict=False):
            if len(rows := self._parse([line.decode(errors="replace") for line in some])):
                yield rows[:, 1:]
        digests[file.path] = file.sha256()

    def _parse(self, lines: list[str]) -> Array:
        try:
            # Lines that are all comments draw a warning.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                return np.loadtxt(lines, comments=self.comments, delimiter=self.delimiter, ndmin=2)
        except (TypeError, ValueError) as error:
            fault = str(error).partition(";")[0].rstrip(".")
            raise MevidError(f"{self.path}: ODAT-SE could not read it either: {fault}.") from error


class Mesh(NamedTuple):
    nodes: MeshFile | list[Array]
    """A file with a row for each node, or the values on each axis of a grid."""
    matrix: Array
    offset: Array
    """Nodes are allowed where matrix @ x + offset > 0."""
    by_radius: bool = True
    """False if a list gave each node's neighbours."""

    def allowed_nodes(self, digests: dict[str, str]) -> int:
        """Adds the mesh file to `digests`."""
        count = 0
        for points in self.points(digests):
            if self.matrix.size != len(self.offset) * points.shape[1]:
                raise MevidError("its constraints are for another number of parameters.")
            matrix = self.matrix.reshape(len(self.offset), points.shape[1])
            count += int((points @ matrix.T + self.offset > 0).all(axis=1).sum())
        return count

    def node_count(self) -> int:
        return sum(map(len, self.points({})))

    def starts(self, seed: int, walkers: int) -> Array:
        """(walker, parameter): where ODAT-SE starts the walkers of rank 0, with its first draws."""
        drawn = np.random.RandomState(seed).randint(self.node_count(), size=walkers)
        found: dict[int, Array] = {}
        first = 0
        for nodes in self.points({}):
            here = drawn[(drawn >= first) & (drawn < first + len(nodes))]
            found |= dict(zip(here.tolist(), nodes[here - first], strict=True))
            first += len(nodes)
        return np.array([found[index] for index in drawn.tolist()])

    def points(self, digests: dict[str, str]) -> Iterator[Array]:
        """All nodes, forbidden ones too, in chunks and in ODAT-SE's order."""
        if isinstance(self.nodes, MeshFile):
            yield from self.nodes.points(digests)
            return
        # As in numpy.meshgrid, the first two axes change places.
        order = [1, 0, *range(2, len(self.nodes))] if len(self.nodes) > 1 else [0]
        shape = [len(self.nodes[axis]) for axis in order]
        if (total := math.prod(shape)) > _MOST_GRID_NODES:
            raise MevidError(f"its grid has more nodes than the limit of {_MOST_GRID_NODES:,}.")
        for start in range(0, total, _NODES_AT_ONCE):
            indices = np.unravel_index(np.arange(start, min(start + _NODES_AT_ONCE, total)), shape)
            yield np.column_stack(
                [values[indices[at]] for values, at in zip(self.nodes, order, strict=True)]
            )
