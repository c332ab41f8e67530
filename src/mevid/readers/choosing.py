"""The choice among the readers, and the provenance of what they read."""

from collections.abc import Sequence

from mevid.model.runs import Runs
from mevid.readers.formats import READERS
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import TextFile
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


def read_source(source: Source, options: ReadOptions, workers: Workers) -> Runs:
    with source:
        runs = choose_reader(source, options).read(workers)
        source.close_hdf5()
        # A reader whose numbers come from other files records those itself.
        if not source.file or "source_path" in runs:
            return runs
        return with_provenance(runs, [source.file], options)


def with_provenance(runs: Runs, files: Sequence[TextFile], options: ReadOptions) -> Runs:
    """Add the path and digest of a file for each run, or of one file that holds all the runs."""
    runs_per_file = len(runs) // len(files)
    return runs.updated(
        source_path=recorded_paths(file.path for file in files) * runs_per_file,
        source_sha256=[file.sha256() if options.digests else "" for file in files] * runs_per_file,
    )
