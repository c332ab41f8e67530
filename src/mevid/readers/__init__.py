"""Readers: each turns one format into `Runs`. This module tells the formats apart."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from mevid.errors import MevidError
from mevid.netcdf import HDF5_SIGNATURE
from mevid.parallel import Work
from mevid.provenance import recorded_path
from mevid.readers import chain, fx, sequince
from mevid.readers.chain import ColumnNames
from mevid.readers.table import Table, TextFile
from mevid.run import Runs, Source

_LEADING_COMMENTS = re.compile(rb"(?:#[^\n]*\n)*")
_OTHER_SORTS = {
    r"step\W+walker\W+(beta|T)\W+fx": "ODAT-SE's result.txt or trial.txt. Give the run's folder",
    r"\A# (beta|T) = ": "an exchange run's result_T file. Give the run's folder",
    r"Tindex\W+beta\W+walker": "ODAT-SE's weight.txt. Give the run's folder",
    r"participation ratio": "ODAT-SE's pr.txt. Give the fx.txt beside it",
    r"\Anprocs = ": "ODAT-SE's best_result.txt. Give the fx.txt beside it",
    r"^\[(base|algorithm)\]": "ODAT-SE's input.toml. Give the folder that holds it",
    r"max log_P\(D;beta\)|\$3: (average )?model_evidence": (
        "the model evidence text output of mevid or odatse_plt_model_evidence. Give the fx.txt"
    ),
    r"\Arun,(tstep|draw),": "a CSV table that mevid exported. Give the sampler's own output",
}


def read_paths(paths: Sequence[str], columns: ColumnNames, work: Work) -> list[Runs | MevidError]:
    """Read each path, in order, going on past the bad ones.

    Neighbouring small files with the same header are parsed in one call, which is many times
    faster. Should that fail in any way they are read one by one, so the outcome is the same.
    """
    outcomes: list[Runs | MevidError] = []
    for header, group in groupby(map(_opened, paths), _shared_header):
        sources = list(group) if header is not None else group
        is_batch = isinstance(sources, list) and len(sources) > 1 and not columns.likelihood
        if is_batch and (joined := _read_joined(list(sources))):
            outcomes.append(joined)
            work.advance(len(joined))
            continue
        for source in sources:
            try:
                outcomes.append(_read(source, columns, work))
            except MevidError as error:
                outcomes.append(error)
    return outcomes


def _opened(path: str) -> TextFile | Path | MevidError:
    try:
        return TextFile(path)
    except MevidError as error:
        return Path(path) if os.path.isdir(path) else error


def _shared_header(source: TextFile | Path | MevidError) -> bytes | None:
    """The comments above a small file's rows, without the digits in which seeds and dates differ."""
    if isinstance(source, TextFile) and source.is_small and source.head.endswith(b"\n"):
        return _split_comments(source.head)[0].translate(None, b"0123456789")
    return None


def _split_comments(text: bytes) -> tuple[bytes, memoryview]:
    end = _LEADING_COMMENTS.match(text).end()  # type: ignore[union-attr]
    return text[:end], memoryview(text)[end:]


def _read_joined(sources: Sequence[TextFile | Path | MevidError]) -> Runs | None:
    files = [source for source in sources if isinstance(source, TextFile)]
    try:
        comments, bodies = zip(*(_split_comments(file.opening()) for file in files), strict=True)
        text = b"".join([comments[0], *bodies])
        table = Table(files[0].path, [text])
        if table.layout.offset != len(comments[0]) or not _is_fx(table, ColumnNames()):
            return None
        line_ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        edges = np.cumsum([len(comments[0]), *map(len, bodies)])
        counts = np.diff(np.searchsorted(line_ends, edges))
        return (
            _with_source(fx.read(table, Work(), counts.tolist()), files) if counts.all() else None
        )
    except MevidError:
        return None


def _read(source: TextFile | Path | MevidError, columns: ColumnNames, work: Work) -> Runs:
    if isinstance(source, MevidError):
        raise source
    if isinstance(source, Path):
        from mevid.readers import odatse

        return odatse.read(source, work)
    if source.head.startswith(HDF5_SIGNATURE):
        work.advance(1)
        return sequince.read(
            source.path, Source(recorded_path(source.path), source.sha256(), sequince.FORMAT)
        )
    top = source.opening()[:1000].decode(errors="replace")
    for pattern, sort in _OTHER_SORTS.items():
        if re.search(pattern, top, re.MULTILINE):
            raise MevidError(f"{source.path}: this is {sort} instead.")
    size = os.path.getsize(source.path)
    work.advance(min(1, len(source.head) / max(size, 1)))
    table = Table(source.path, source.blocks(work.part(1, size)))
    if _is_fx(table, columns):
        return _with_source(fx.read(table, work), [source])
    known = chain.names_of(table.layout, columns)
    names = known or next(iter(table.layout.headings), [])
    if known or (names and columns.likelihood):
        return _with_source(chain.read(table, names, columns, work), [source])
    objection = fx.objection(table.layout) or "--likelihood-column was given"
    raise MevidError(
        f"{source.path}: is no fx.txt, as {objection}; and no MCMC log, as "
        f"{chain.missing_likelihood(names)}."
    )


def _is_fx(table: Table, columns: ColumnNames) -> bool:
    layout = table.layout
    return not (columns.likelihood or chain.names_of(layout, columns) or fx.objection(layout))


def _with_source(runs: Runs, files: Sequence[TextFile]) -> Runs:
    """Add the provenance of a file each, or of one file that holds all the runs."""
    count = len(runs) // len(files)
    return runs.updated(
        source_path=[recorded_path(file.path) for file in files] * count,
        source_sha256=[file.sha256() for file in files] * count,
    )
