"""Reading a list of paths, with neighbouring small fx.txt files parsed in one call."""

import itertools
import re
import threading
from collections.abc import Sequence

import numpy as np

from mevid.model.runs import Runs
from mevid.readers.formats import read_source, with_provenance
from mevid.readers.odatse import fx
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import Claim, Likeness
from mevid.readers.source import Source
from mevid.readers.table import Table
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

# Threads that all make short system calls spend their time passing the interpreter's lock around.
_OPENING = threading.Lock()
_LEADING_COMMENTS = re.compile(rb"(?:#[^\n]*\n)*")


def read_paths(
    paths: Sequence[str], options: ReadOptions, workers: Workers
) -> list[Runs | MevidError]:
    """Read each path, in order, going on past the bad ones.

    Neighbouring small files with the same header are parsed in one call, which is many times
    faster. Should that fail in any way they are read one by one, so the outcome is the same.
    """
    outcomes: list[Runs | MevidError] = []
    with _OPENING:
        opened = _open_while_small(paths, workers)
    in_order = itertools.chain(opened, (_open(path, workers) for path in paths[len(opened) :]))
    for _, group in itertools.groupby(in_order, _shared_header):
        sources = list(group)
        if len(sources) > 1 and (joined := _read_joined(sources, options)):
            outcomes.append(joined)
            workers.advance(len(joined))
            continue
        for source in sources:
            try:
                is_open = isinstance(source, Source)
                outcomes.append(read_source(source, options, workers) if is_open else source)  # type: ignore[arg-type]
            except MevidError as error:
                outcomes.append(error)
    return outcomes


def _open(path: str, workers: Workers) -> Source | MevidError:
    try:
        return Source(path, workers)
    except MevidError as error:
        return error


def _open_while_small(paths: Sequence[str], workers: Workers) -> list[Source | MevidError]:
    """Stops after the first large file, since that stays open until it is read."""
    opened: list[Source | MevidError] = []
    for path in paths:
        opened.append(source := _open(path, workers))
        if isinstance(source, Source) and source.file and not source.file.is_small:
            break
    return opened


def _shared_header(source: Source | MevidError) -> object:
    """The comments above a small file's rows, less the digits in which seeds and dates differ."""
    file = source.file if isinstance(source, Source) else None
    if file and file.is_small and file.head.endswith(b"\n"):
        return _split_comments(file.head)[0].translate(None, b"0123456789")
    return object()


def _split_comments(text: bytes) -> tuple[bytes, memoryview]:
    end = _LEADING_COMMENTS.match(text).end()  # type: ignore[union-attr]
    return text[:end], memoryview(text)[end:]


def _read_joined(sources: Sequence[Source | MevidError], options: ReadOptions) -> Runs | None:
    files = [source.file for source in sources if isinstance(source, Source) and source.file]
    try:
        comments, bodies = zip(*(_split_comments(file.opening()) for file in files), strict=True)
        text = b"".join([comments[0], *bodies])
        table = Table(files[0].path, [text])
        answer = fx.examine_table(table, options)
        is_fx = isinstance(answer, Claim) and answer.likeness == Likeness.CERTAIN
        if table.layout.offset != len(comments[0]) or not is_fx:
            return None
        is_line_end = np.frombuffer(text, np.uint8) == ord("\n")
        edges = itertools.accumulate(map(len, bodies), initial=len(comments[0]))
        counts = [int(np.count_nonzero(is_line_end[a:b])) for a, b in itertools.pairwise(edges)]
        if not all(counts):
            return None
        return with_provenance(fx.read(table, Workers(), counts), files, options)
    except MevidError:
        return None
