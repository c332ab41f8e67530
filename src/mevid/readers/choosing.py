"""The choice among the readers, and the provenance of what they read."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from mevid.model.runs import Runs
from mevid.readers.formats import READERS
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.support.errors import MevidError
from mevid.support.paths import recorded_paths
from mevid.support.threads import Workers


def choose_reader(source: Source, options: ReadOptions) -> Claim:
    """The claim of the reader whose format the source most resembles.

    If that reader objects, its reason is raised; if several are equally near, all of theirs.
    """
    answers: list[Answer] = []
    for examine in READERS:
        answers.append(examine(source, options))
        if answers[-1].likeness == Likeness.CERTAIN:
            break
    greatest = max(answer.likeness for answer in answers)
    nearest = [answer for answer in answers if answer.likeness == greatest]
    for answer in nearest:
        if isinstance(answer, Claim):
            return answer
    reasons = [answer.reason for answer in nearest if isinstance(answer, Objection)]
    raise MevidError(f"{source.path}: {'; and '.join(reasons)}.")


def read_source(
    source: Source, options: ReadOptions, workers: Workers, claim: Claim | None = None
) -> Runs:
    """`claim` is that of the reader, if one has been chosen already."""
    with source:
        claim = claim or choose_reader(source, options)
        with _hashing_meanwhile(source, options, workers):
            runs = claim.read(workers)
            source.close_hdf5()
        return with_provenance(runs, [source], options)


@contextmanager
def _hashing_meanwhile(source: Source, options: ReadOptions, workers: Workers) -> Iterator[None]:
    """Text is hashed as it is read. An HDF5 file takes a second pass, as long as the first."""
    file = source.file
    if not (file and source.is_hdf5 and options.digests and workers.jobs > 1):
        yield
        return
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(file.sha256)
        yield
        digest.result()


def with_provenance(runs: Runs, sources: Sequence[Source], options: ReadOptions) -> Runs:
    """Add the path and digest of a file for each run, or of one file that holds all the runs."""
    files = [source.file for source in sources if source.file]
    # A reader that uses several files knows which, and records them itself.
    if "source_path" in runs or not files:
        return runs
    runs_per_file = len(runs) // len(files)
    return runs.updated(
        source_path=recorded_paths(file.path for file in files) * runs_per_file,
        source_sha256=[file.sha256() if options.digests else "" for file in files] * runs_per_file,
    )
