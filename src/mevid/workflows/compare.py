"""Comparing models that are given as files, and saving a comparison."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from mevid.evidence.result import Result
from mevid.model.runs import Runs
from mevid.output import figures
from mevid.output.figures import Drawing
from mevid.output.text import paper_table
from mevid.readers.collection.gather import gather
from mevid.readers.collection.merge import merge
from mevid.readers.collection.metadata import Metadata
from mevid.readers.options import ReadOptions
from mevid.storage.labelling import NotAnArchiveError
from mevid.support import netcdf
from mevid.support.errors import MevidError, warn
from mevid.support.extensions import FIGURES, extension_of, refuse_other_format
from mevid.support.paths import AnyPath
from mevid.support.spelling import argument
from mevid.support.threads import Workers
from mevid.workflows.archives import load
from mevid.workflows.export import save_tables
from mevid.workflows.plot import save_figure


def load_model(paths: Sequence[str], options: ReadOptions, workers: Workers) -> Runs:
    """From an archive, or from a sampler's own output."""
    if len(paths) == 1 and netcdf.has_signature(paths[0]):
        with suppress(NotAnArchiveError):
            return load(paths[0])
    runs, warnings = merge(gather(paths, options, workers), Metadata())
    warn(warnings)
    return runs


def drawing_of(compared: Mapping[str, Any], results: Mapping[str, Result], kind: str) -> Drawing:
    from mevid.output.figures import model_curves, ranking

    if kind == "curves":
        return model_curves.drawing({m["name"]: results[m["name"]] for m in compared["models"]})
    if kind not in ("ranking", "evidence"):
        raise MevidError(f"{argument('kind')} must be ranking or curves here, not {kind}.")
    return ranking.drawing(compared)


def save_comparison(
    compared: Mapping[str, Any],
    results: Mapping[str, Result],
    path: AnyPath,
    kind: str,
    sources: Iterable[AnyPath],
    paint: figures.Painter,
) -> None:
    """The extension chooses between a table and a plot."""
    if extension_of(path) in paper_table.WRITERS:
        save_tables([paper_table.of_comparison(compared)], path, sources)
    else:
        remedy = "End its name in .csv, .md or .tex for a table, or in .png or .pdf for a plot."
        refuse_other_format(path, FIGURES, remedy)
        drawing = drawing_of(compared, results, kind)
        save_figure(path, lambda name: paint(drawing, name)(), sources)
