"""From a sampler's files to runs, and into an archive."""

from collections.abc import Sequence
from concurrent.futures import Executor

from mevid.evidence.options import Options, check_applicable
from mevid.model.runs import Runs
from mevid.readers.collection.gather import gather
from mevid.readers.collection.labels import numbered_apart
from mevid.readers.collection.merge import merge
from mevid.readers.collection.metadata import Metadata
from mevid.readers.options import ReadOptions
from mevid.storage import archive
from mevid.support.errors import MevidError, warn
from mevid.support.extensions import check_archive_name
from mevid.support.files import check_outputs, has_content
from mevid.support.locks import exclusively
from mevid.support.text import storable
from mevid.support.threads import Workers
from mevid.workflows.archives import load


def ingest(
    paths: Sequence[str],
    options: ReadOptions,
    metadata: Metadata,
    declared: Options,
    workers: Workers,
    executor: Executor | None = None,
    append_to: Runs | None = None,
) -> Runs:
    return _merge_and_warn(gather(paths, options, workers, executor), metadata, declared, append_to)


def ingest_to_archive(
    paths: Sequence[str],
    options: ReadOptions,
    metadata: Metadata,
    declared: Options,
    workers: Workers,
    executor: Executor | None,
    output: str,
    *,
    append: bool,
    force: bool,
) -> Runs:
    """The sources are read before the archive is locked, so that jobs can append side by side."""

    def check_exists() -> bool:
        exists = has_content(output)
        if exists and not (append or force):
            raise MevidError(
                f"{output}: already exists. Add to it with --append, or replace it with --force."
            )
        if not (exists and append):
            check_archive_name(output)
        return exists

    check_outputs([output], paths)
    check_exists()
    parts = gather(paths, options, workers, executor)
    with exclusively(output):
        old = load(output, to_rewrite=True) if check_exists() and append else None
        runs = _merge_and_warn(parts, metadata, declared, old)
        # The runs hold a copy of them, and writing needs the memory.
        del parts
        check_outputs([output], runs.source_paths())
        archive.write(runs, output)
    return runs


def label_runs(runs: Runs, label: str, metadata: Metadata, append_to: Runs | None = None) -> Runs:
    """A dataset of runs from memory, which have no path to take their labels from."""
    runs = _merge_and_warn([runs], metadata, Options(), append_to)
    labels = append_to["run"].tolist() if append_to else []
    count, label = len(runs) - len(labels), storable(label)
    wanted = [f"{label}-{number}" for number in range(count)] if count > 1 else [label] * count
    return runs.updated(run=labels + numbered_apart(wanted, labels))


def _merge_and_warn(
    parts: Sequence[Runs], metadata: Metadata, declared: Options, append_to: Runs | None
) -> Runs:
    """`declared` holds those options of `compute` that can be given to `ingest` already."""
    runs, warnings = merge(parts, metadata, onto=append_to)
    check_applicable(declared, runs.kind)
    if declared.exchangeable is not None:
        from mevid.evidence.least_squares.modes import check_groups

        runs = runs.updated(exchangeable=check_groups(runs, declared.exchangeable))
    warn([*warnings, *{note: None for part in parts for note in part.notes()}])
    return runs
