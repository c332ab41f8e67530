"""Comparing models that are given as files: archives, or a sampler's own output."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from mevid.model.runs import Runs
from mevid.readers.collection.gather import gather
from mevid.readers.collection.merge import merge
from mevid.readers.collection.metadata import Metadata
from mevid.readers.options import ReadOptions
from mevid.storage.labelling import NotAnArchiveError
from mevid.support import netcdf
from mevid.support.errors import MevidError, warn
from mevid.support.threads import Workers
from mevid.workflows.archives import load


def load_models(
    files: Mapping[str, Sequence[str]], options: ReadOptions, workers: Workers
) -> dict[str, Runs]:
    return {name: _load_model(paths, options, workers) for name, paths in files.items()}


def _load_model(paths: Sequence[str], options: ReadOptions, workers: Workers) -> Runs:
    if len(paths) == 1 and netcdf.has_signature(paths[0]):
        with suppress(NotAnArchiveError):
            return load(paths[0])
    runs, warnings = merge(gather(paths, options, workers), Metadata())
    if runs.kind.needed_options:
        raise MevidError(
            f"{paths[0]}: {runs.kind.run_noun}s need -n. Use `mevid ingest` and `mevid compute`, "
            "and compare the archives."
        )
    warn(warnings)
    return runs
