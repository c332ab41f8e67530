"""The discrete space of a run with `mesh_path` or `use_grid`."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mevid.readers.odatse.presence import has_file
from mevid.readers.table import Table, TextFile
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

_MOST_GRID_NODES = 10**8
_NODES_AT_ONCE = 1 << 18


class Mesh(NamedTuple):
    nodes: Path | list[Array]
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

    def points(self, digests: dict[str, str]) -> Iterator[Array]:
        """All nodes, forbidden ones too, in chunks."""
        if isinstance(self.nodes, Path):
            # A run is often copied without its mesh, as it is without its settings.
            if not has_file(self.nodes):
                raise MevidError(f"{self.nodes} is missing.")
            file = TextFile(str(self.nodes))
            table = Table(file.path, file.blocks(Workers()))
            yield from (
                c.values[:, 1:] for c in table.chunks(range(table.layout.width), Workers(), vital=0)
            )
            if table.unfinished:
                raise table.error(table.unfinished, " is cut short")
            digests[file.path] = file.sha256()
            return
        shape = list(map(len, self.nodes))
        if (total := math.prod(shape)) > _MOST_GRID_NODES:
            raise MevidError(f"its grid has more nodes than the limit of {_MOST_GRID_NODES:,}.")
        for start in range(0, total, _NODES_AT_ONCE):
            indices = np.unravel_index(np.arange(start, min(start + _NODES_AT_ONCE, total)), shape)
            yield np.column_stack(
                [axis[index] for axis, index in zip(self.nodes, indices, strict=True)]
            )
