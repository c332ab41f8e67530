"""Readers: each turns one format into `Runs`. This module tells the formats apart."""

import itertools
import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mevid.model.runs import Runs
from mevid.readers.chains import column_roles, log_table
from mevid.readers.odatse import fx
from mevid.readers.options import ReadOptions
from mevid.readers.smc import sequince
from mevid.readers.table import Table, TextFile
from mevid.support.errors import MevidError
from mevid.support.netcdf import HDF5_SIGNATURE
from mevid.support.paths import recorded_paths
from mevid.support.threads import Workers

Opened = TextFile | Path | MevidError
"""A file, a folder, or why the path is neither."""

# Threads that all make short system calls spend their time passing the interpreter's lock around.
_OPENING = threading.Lock()
_LEADING_COMMENTS = re.compile(rb"(?:#[^\n]*\n)*")
_OTHER_SORTS = {
    r"step\W+walker\W+(beta|T)\W+fx": "ODAT-SE's result.txt or trial.txt. Give the run's folder",
    r"\A# (beta|T) = \S+\n\d+ \d+ ": "an exchange run's result_T file. Give the run's folder",
    r"Tindex\W+beta\W+walker": "ODAT-SE's weight.txt. Give the run's folder",
    r"\$3: participation ratio": "ODAT-SE's pr.txt. Give the fx.txt beside it",
    r"\Anprocs = .*\nrank = ": "ODAT-SE's best_result.txt. Give the fx.txt beside it",
    r"^\[(base|algorithm)\]": "ODAT-SE's input.toml. Give the folder that holds it",
    r"\$3: (average )?model_evidence": (
        "the model evidence text output of mevid or odatse_plt_model_evidence. Give the fx.txt"
    ),
    r'\A"run","(tstep|draw)",': "a CSV table that mevid exported. Give the sampler's own output",
}


def read_paths(
    paths: Sequence[str], read_options: ReadOptions, workers: Workers
) -> list[Runs | MevidError]:
    """Read each path, in order, going on past the bad ones.

    Neighbouring small files with the same header are parsed in one call, which is many times
    faster. Should that fail in any way they are read one by one, so the outcome is the same.
    """
    outcomes: list[Runs | MevidError] = []
    with _OPENING:
        opened = _opened_while_small(paths)
    in_order = itertools.chain(opened, map(_opened, paths[len(opened) :]))
    for _, group in itertools.groupby(in_order, _shared_header):
        sources = list(group)
        if len(sources) > 1 and (joined := _read_joined(sources, read_options)):
            outcomes.append(joined)
            workers.advance(len(joined))
            continue
        for source in sources:
            try:
                outcomes.append(_read(source, read_options, workers))
            except MevidError as error:
                outcomes.append(error)
    return outcomes


def _read(source: Opened, read_options: ReadOptions, workers: Workers) -> Runs:
    """A new format is one more line here."""
    if isinstance(source, MevidError):
        raise source
    if isinstance(source, Path):
        from mevid.readers.odatse import folder

        return folder.read(source, workers)
    size = max(os.path.getsize(source.path), len(source.head), 1)
    workers.advance(len(source.head) / size)
    if source.head.startswith(HDF5_SIGNATURE):
        runs = sequince.read(source.path)
    else:
        _refuse_other_sorts(source)
        runs = _read_table(
            Table(source.path, source.blocks(workers.part(1, size))), read_options, workers
        )
    return _with_source(runs, [source], read_options)


def _read_table(table: Table, read_options: ReadOptions, workers: Workers) -> Runs:
    column_roles.refuse_misfit_names(table)
    if _is_fx(table, read_options):
        return fx.read(table, workers)
    known = column_roles.names_of(table.layout, read_options)
    names = known or next(iter(table.layout.headings), [])
    if known or (names and read_options.likelihood_column):
        return log_table.read(table, names, read_options, workers)
    objection = fx.objection(table.layout) or "--likelihood-column was given"
    raise MevidError(
        f"{table.path}: is no fx.txt, as {objection}; and no MCMC log, as "
        f"{column_roles.missing_likelihood(names)}."
    )


def _is_fx(table: Table, read_options: ReadOptions) -> bool:
    is_named = column_roles.names_of(table.layout, read_options) and not fx.has_only_a_title(
        table.layout
    )
    is_chain = read_options.likelihood_column or is_named
    return not (is_chain or fx.objection(table.layout))


def _refuse_other_sorts(file: TextFile) -> None:
    top = file.opening()[:1000].decode(errors="replace")
    for pattern, sort in _OTHER_SORTS.items():
        if re.search(pattern, top, re.MULTILINE):
            raise MevidError(f"{file.path}: this is {sort} instead.")


def _opened(path: str) -> Opened:
    try:
        return TextFile(path)
    except MevidError as error:
        return Path(path) if os.path.isdir(path) else error


def _opened_while_small(paths: Sequence[str]) -> list[Opened]:
    """Stops after the first large file, since that stays open until it is read."""
    opened: list[Opened] = []
    for source in map(_opened, paths):
        opened.append(source)
        if isinstance(source, TextFile) and not source.is_small:
            break
    return opened


def _shared_header(source: Opened) -> object:
    """The comments above a small file's rows, less the digits in which seeds and dates differ."""
    if isinstance(source, TextFile) and source.is_small and source.head.endswith(b"\n"):
        return _split_comments(source.head)[0].translate(None, b"0123456789")
    return object()


def _split_comments(text: bytes) -> tuple[bytes, memoryview]:
    end = _LEADING_COMMENTS.match(text).end()  # type: ignore[union-attr]
    return text[:end], memoryview(text)[end:]


def _read_joined(sources: Sequence[Opened], read_options: ReadOptions) -> Runs | None:
    files = [source for source in sources if isinstance(source, TextFile)]
    try:
        _refuse_other_sorts(files[0])
        comments, bodies = zip(*(_split_comments(file.opening()) for file in files), strict=True)
        text = b"".join([comments[0], *bodies])
        table = Table(files[0].path, [text])
        if table.layout.offset != len(comments[0]) or not _is_fx(table, read_options):
            return None
        is_line_end = np.frombuffer(text, np.uint8) == ord("\n")
        edges = itertools.accumulate(map(len, bodies), initial=len(comments[0]))
        counts = [int(np.count_nonzero(is_line_end[a:b])) for a, b in itertools.pairwise(edges)]
        return (
            _with_source(fx.read(table, Workers(), counts), files, read_options)
            if all(counts)
            else None
        )
    except MevidError:
        return None


def _with_source(runs: Runs, files: Sequence[TextFile], read_options: ReadOptions) -> Runs:
    """Add the provenance of a file each, or of one file that holds all the runs."""
    copies = len(runs) // len(files)
    return runs.updated(
        source_path=recorded_paths(file.path for file in files) * copies,
        source_sha256=[file.sha256() if read_options.digests else "" for file in files] * copies,
    )
