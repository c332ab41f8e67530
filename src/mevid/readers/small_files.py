"""Reading a list of paths, so that small sources share the costs that each would pay alone.

Every source gets its layout and its reader from its own content. Only two steps are shared: parsing
rows of one style, and what a reader offers to do `Together`. Both treat each source on its own, and
where one fails the sources are taken in halves, so the outcome is that of reading each alone.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from mevid.model.runs import Runs
from mevid.readers.choosing import choose_reader, read_source, with_provenance
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import Claim, Together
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
            _read_alone(other, None, options, workers) if isinstance(other, Source) else other
        )


def _open_while_small(
    paths: Iterator[str], workers: Workers
) -> tuple[list[Source], Source | MevidError | None]:
    """Small text files and folders, and the first path that is neither, which may stay open."""
    small: list[Source] = []
    for path in paths:
        try:
            source = Source(path, workers)
        except MevidError as error:
            return small, error
        if not (source.is_small_text or source.is_folder):
            return small, source
        small.append(source)
    return small, None


def _tables(sources: list[Source]) -> Iterator[Table]:
    for source in sources:
        # The reader that is chosen will say what is wrong.
        with suppress(MevidError):
            if source.is_text:
                yield source.table


def _read_small(sources: list[Source], options: ReadOptions, workers: Workers) -> list[Outcome]:
    claims = {source: _claim_on(source, options) for source in sources}
    shared = {source: one.together for source, one in claims.items() if one and one.together}
    outcomes: list[Outcome] = []
    for reader, group in groupby(sources, lambda one: one in shared and shared[one].read):
        if reader:
            alike = [(source, shared[source]) for source in group]
            outcomes += _read_together(alike, options)
            workers.advance(len(alike))
            continue
        for source in group:
            outcomes.append(_read_alone(source, claims[source], options, workers))
            # A folder reports its own progress.
            workers.advance(source.is_text)
    return outcomes


def _claim_on(source: Source, options: ReadOptions) -> Claim | None:
    try:
        return choose_reader(source, options)
    except MevidError:
        return None


def _read_together(alike: list[tuple[Source, Together]], options: ReadOptions) -> list[Outcome]:
    sources, shares = zip(*alike, strict=True)
    try:
        parts = shares[0].read([share.item for share in shares])
    except MevidError as error:
        if half := len(alike) // 2:
            return _read_together(alike[:half], options) + _read_together(alike[half:], options)
        return [error]
    return [with_provenance(runs, sources, options) for runs in parts]


def _read_alone(
    source: Source, claim: Claim | None, options: ReadOptions, workers: Workers
) -> Outcome:
    try:
        return read_source(source, options, workers, claim)
    except MevidError as error:
        return error
