"""Saving, loading and checking archives."""

from mevid.model.schema import DIGEST_ATTR
from mevid.storage.datasets import (
    Dataset,
    to_dataset,
    to_stored_runs,
)
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers
from mevid.workflows import archives
from mevid.workflows import verify as verifying
from mevid.workflows.protection import Origin


def save(runs: Dataset, path: AnyPath, *, force: bool = False) -> None:
    """Write a netCDF-4 archive. The file is replaced in one step, or left as it was.

    Results that no longer describe the Dataset, after a selection or an edit, are computed again.

    Args:
        runs: The Dataset, with any variables and attributes of your own.
        path: The archive to write.
        force: Whether to replace a file that is no archive, or an archive that has gained runs or
            variables since the Dataset was loaded from it.
    """
    archives.save(to_stored_runs(runs), path, origin_of(runs), force, Workers.up_to(None))


def load(path: AnyPath) -> Dataset:
    """Read an archive into memory, leaving the file closed. Warns if it has been changed.

    Args:
        path: An archive that this or any earlier release wrote.
    """
    runs, origin = archives.load_with_origin(path)
    return with_origin(to_dataset(runs), origin)


def verify(path: AnyPath, *, sources: bool = False) -> list[str]:
    """Return what is wrong with an archive, in words. The list is empty if nothing is.

    Args:
        path: The archive, which is checked against its schema, its digest and a new computation.
        sources: Whether to check too that the files from which it was read are unchanged.
    """
    return verifying.verify(path, sources, Workers.up_to(None)).faults


def origin_of(dataset: Dataset | None) -> Origin:
    """xarray's own `load_dataset` notes the path too, and has the digest among the attributes."""
    if dataset is None:
        return Origin()
    digest = dataset.encoding.get(DIGEST_ATTR) or dataset.attrs.get(DIGEST_ATTR, "")
    return Origin(dataset.encoding.get("source", ""), digest)


def with_origin(dataset: Dataset, origin: Origin) -> Dataset:
    if origin.path:
        dataset.encoding = {"source": origin.path, DIGEST_ATTR: origin.digest}
    return dataset
