"""Loading and saving archives, with the checks that keep anything from being lost."""

import os

from mevid.evidence.computing import refresh_stale_results
from mevid.model.runs import Runs
from mevid.readers.collection.labels import numbered_apart
from mevid.storage import archive
from mevid.storage.migrations import with_missing_digest
from mevid.support.errors import warn
from mevid.support.files import check_outputs
from mevid.support.locks import exclusively
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers
from mevid.workflows import protection
from mevid.workflows.protection import Origin


def load(path: AnyPath, to_rewrite: bool = False) -> Runs:
    return load_with_origin(path, to_rewrite)[0]


def load_with_origin(path: AnyPath, to_rewrite: bool = False) -> tuple[Runs, Origin]:
    """Warns if another tool has changed the archive."""
    content = archive.read(path)
    if to_rewrite:
        protection.refuse_losing_groups(path, content.groups)
    if not content.is_intact:
        warn([f"{path}: {archive.CHANGED}."])
    runs = with_missing_digest(content.runs) if content.is_intact else content.runs
    return runs, Origin(os.path.abspath(path), content.digest)


def save(runs: Runs, path: AnyPath, origin: Origin, force: bool, workers: Workers) -> None:
    check_outputs([path], runs.source_paths())
    # Runs that xarray has joined can share a label, which those in an archive never do.
    runs = runs.updated(run=numbered_apart(runs["run"], taken=()))
    runs = refresh_stale_results(runs, workers)
    with exclusively(path):
        if not force:
            protection.refuse_losing_unseen(path, runs, origin)
        archive.write(runs, path)
