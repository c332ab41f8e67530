"""Loading and saving archives, with the checks that keep anything from being lost."""

from mevid.evidence.computing import refresh_stale_results
from mevid.model.runs import Runs
from mevid.storage import archive
from mevid.support.errors import warn
from mevid.support.files import check_outputs
from mevid.support.locks import exclusively
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers
from mevid.workflows import protection


def load(path: AnyPath, to_rewrite: bool = False) -> Runs:
    """Warns if another tool has changed the archive."""
    content = archive.read(path)
    if to_rewrite:
        protection.refuse_losing_groups(path, content)
    if not content.is_intact:
        warn([f"{path}: {archive.CHANGED}."])
    return content.runs


def save(runs: Runs, path: AnyPath, workers: Workers) -> None:
    runs = refresh_stale_results(runs, workers)
    check_outputs([path], runs.source_paths())
    with exclusively(path):
        archive.write(runs, path)
