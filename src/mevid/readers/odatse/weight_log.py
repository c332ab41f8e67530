"""weight.txt, which gives the populations alone where the larger logs were deleted."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mevid.estimators.common.points import point_hashes
from mevid.readers.odatse.log_files import (
    Header,
)
from mevid.readers.odatse.walk import RankPopulation, Walk
from mevid.readers.table import Table, TextFile
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spool import Spool
from mevid.support.threads import Workers


def read(path: Path, spool: Spool, workers: Workers) -> Walk:
    file = TextFile(str(path))
    table = Table(file.path, file.blocks(workers))
    names = next((names for names in table.layout.headings if names[0] == "Tindex"), [])
    if len(names) < 7:
        raise MevidError(f"{path}: lacks the header `# Tindex beta walker ...`.")
    walk = Walk(Header(is_pamc=True, is_beta=True, labels=tuple(names[6:])))
    chunks = (chunk.values for chunk in table.chunks(range(len(names)), workers, whole=True))
    for rows in _populations(chunks):
        # A resumed run logs temperatures again, and the later rows hold.
        walk.populations = [one for one in walk.populations if one.beta < rows[0, 1]]
        walk.count_states(rows[:, 4])
        walk.has_failed_weight = walk.failed_states > 0
        unknown = np.full(len(rows), np.nan)
        walkers = spool.put(
            np.column_stack([rows[:, 4], unknown, point_hashes(rows[:, 6:]), unknown])
        )
        resampled = bool(walk.populations) and not rows[:, 5].any()
        walk.populations.append(RankPopulation(rows[0, 1], resampled, 1, np.nan, walkers))
    walk.digests = {file.path: file.sha256()}
    return walk


def _populations(chunks: Iterator[Array]) -> Iterator[Array]:
    """The rows of weight.txt, cut before each walker 0."""
    parts: list[Array] = []
    for rows in chunks:
        for part in filter(len, np.split(rows, np.flatnonzero(rows[:, 2] == 0))):
            if parts and part[0, 2] == 0:
                yield np.concatenate(parts)
                parts = []
            parts.append(part)
    if parts:
        yield np.concatenate(parts)
