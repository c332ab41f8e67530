"""Reading a list of paths, so that small files share the costs that each would pay alone.

Every file gets its layout and its reader from its own content. Only two steps are shared: parsing
rows of one style, and checking the ladders of fx.txt files. Both treat each file on its own, and
where one fails the files are taken in halves, so the outcome is that of reading each alone.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from mevid.model.runs import Runs
from mevid.readers.choosing import choose_reader, read_source, with_provenance
from mevid.readers.odatse import fx
from mevid.readers.options import ReadOptions
from mevid.readers.source import Source
from mevid.readers.table import Table, parse_ahead
from mevid.support.errors import MevidError
from mevid.support.threads import Workers

Outcome = Runs | MevidError


def read_paths(paths: Sequence[str], options: ReadOptions, workers: Workers) -> list[Outcome]:
    """Read each path, in order, going on past the bad ones."""
    outcomes: list[Outcome] = []
    remaining = iter(paths)
    while True:
        small, other = _open_while_small(remaining, workers)
        parse_ahead(_tables(small))
        outcomes += _read_small(small, options, workers)
        if other is None:
            return outcomes
        outcomes.append(
            _read_alone(other, options, workers) if isinstance(other, Source) else other
        )


def _open_while_small(
    paths: Iterator[str], workers: Workers
) -> tuple[list[Source], Source | MevidError | None]:
    """Small text files, and the first path that is none. A large file stays open until read."""
    small: list[Source] = []
    for path in paths:
        try:
            source = Source(path, workers)
        except MevidError as error:
            return small, error
        if not source.is_small_text:
            return small, source
        small.append(source)
    return small, None


def _tables(sources: list[Source]) -> Iterator[Table]:
    for source in sources:
        # The reader that is chosen will say what is wrong.
        with suppress(MevidError):
            yield source.table


def _read_small(sources: list[Source], options: ReadOptions, workers: Workers) -> list[Outcome]:
    are_fx = {source: _is_fx(source, options) for source in sources}
    outcomes: list[Outcome] = []
    for is_fx, group in groupby(sources, are_fx.get):
        if is_fx:
            outcomes += _read_fx(list(group), options)
        else:
            outcomes += [_read_alone(source, options, workers) for source in group]
    workers.advance(len(sources))
    return outcomes


def _is_fx(source: Source, options: ReadOptions) -> bool:
    try:
        return isinstance(choose_reader(source, options), fx.FxClaim)
    except MevidError:
        return False


def _read_fx(sources: list[Source], options: ReadOptions) -> list[Outcome]:
    try:
        runs = fx.read_many([source.table for source in sources], Workers())
    except MevidError as error:
        if half := len(sources) // 2:
            return _read_fx(sources[:half], options) + _read_fx(sources[half:], options)
        return [error]
    return [with_provenance(runs, [source.file for source in sources if source.file], options)]


def _read_alone(source: Source, options: ReadOptions, workers: Workers) -> Outcome:
    try:
        return read_source(source, options, workers)
    except MevidError as error:
        return error
