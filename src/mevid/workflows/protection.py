"""Refusing an output that would take the place of something that the user needs."""

from mevid.model.runs import Runs
from mevid.model.schema import RESERVED_ATTRS
from mevid.storage.archive import ArchiveContent, is_archive, read
from mevid.support.errors import MevidError
from mevid.support.paths import AnyPath
from mevid.support.text import listing


def refuse_losing(path: AnyPath, runs: Runs) -> None:
    """An earlier result of the same runs may be replaced, but not an archive that holds more."""
    if not is_archive(path):
        return
    old, kept = read(path).runs, set(runs["source_sha256"])
    lost = [
        run for run, key in zip(old["run"], old["source_sha256"], strict=True) if key not in kept
    ]
    lost += [name for name in old.attrs if name not in (*runs.attrs, *RESERVED_ATTRS)]
    lost += [name for name in old.user_variables if name not in runs.user_variables]
    if lost:
        raise MevidError(
            f"{path}: is an archive with other runs or metadata ({listing(lost)}), which would be "
            "lost. Choose another name, or delete it first."
        )


def refuse_losing_groups(path: AnyPath, content: ArchiveContent) -> None:
    if content.groups:
        raise MevidError(
            f"{path}: holds the netCDF groups {listing(content.groups)}, which rewriting it would "
            "lose. Move them to a file of their own, or use `compute -o`."
        )
