"""What `mevid evidence` does: from fx.txt files to the text, the plot and perhaps an archive."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from mevid.evidence.computing import (
    add_fit,
    add_pooled,
    add_pooled_evidence,
    estimate_each_run,
    record_computation,
)
from mevid.evidence.least_squares.options import check_options
from mevid.evidence.options import Options
from mevid.evidence.result import Result
from mevid.evidence.summary import headline
from mevid.evidence.upstream_curve import mean_curve
from mevid.model.identity import find_representatives
from mevid.model.runs import Runs
from mevid.output import figures
from mevid.output.figures import Painter, PlotOptions
from mevid.output.text.upstream_text import format_curve
from mevid.readers.collection.gather import gather
from mevid.readers.collection.merge import merge
from mevid.readers.collection.metadata import Metadata
from mevid.readers.collection.repeated_runs import drop_repeats
from mevid.readers.options import ReadOptions
from mevid.support.errors import MevidError
from mevid.support.files import check_outputs, write_all
from mevid.support.locks import exclusively
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers
from mevid.workflows import protection

_PATHS_TO_LOOK_BESIDE = 100


class Outputs(NamedTuple):
    """The files to write. An empty name stands for none."""

    text: str
    plot: str
    archive: str
    force: bool
    """Whether the archive may replace a file that holds something else."""


def run_all(
    paths: Sequence[str],
    options: Options,
    plot_options: PlotOptions,
    outputs: Outputs,
    paint: Painter,
    workers: Workers,
) -> tuple[str, dict[str, Any]]:
    """Write all of the outputs, or none. Returns the documented text and the headline."""
    check_options(options)
    runs = _read(paths, ReadOptions(digests=bool(outputs.archive)), workers, paint.prepare)
    runs, result = add_pooled_evidence(estimate_each_run(runs, options, workers))
    text = format_curve(mean_curve(runs))
    if outputs.plot:
        wait_for_plot = paint(figures.drawing_of(runs, plot_options), outputs.plot)
    # The plot is being drawn meanwhile.
    check_outputs(filter(None, [outputs.text, outputs.plot, outputs.archive]), runs.source_paths())
    for path in filter(None, [outputs.text, outputs.plot]):
        protection.refuse_replacing_data(path)
    summary = headline(runs, result)
    summary["warnings"] += _unused_logs(paths)
    contents: dict[AnyPath, bytes] = {outputs.text: text.encode()} if outputs.text else {}
    if outputs.plot:
        contents[outputs.plot] = wait_for_plot()
    write_archive = partial(_write_archive, runs, result, outputs)
    write_all(contents, write_archive if outputs.archive else None)
    return text, summary


def _read(
    paths: Sequence[str], options: ReadOptions, workers: Workers, when_read: Callable[[], None]
) -> Runs:
    parts = gather(paths, options, workers)
    when_read()
    if not parts[0].kind.is_upstream:
        raise MevidError(f"{paths[0]}: is not ODAT-SE's output. Use `mevid ingest` for it.")
    # As upstream's does, the documented mean counts a file as often as it is given.
    return merge(parts, Metadata(), keep_repeats=True).runs


def _write_archive(runs: Runs, result: Result, outputs: Outputs) -> None:
    from mevid.storage import archive

    distinct, _ = drop_repeats(runs, find_representatives(runs), first_new=0)
    whole = add_fit(runs, result) if len(distinct) == len(runs) else add_pooled(distinct)[0]
    runs = record_computation(whole)
    with exclusively(outputs.archive):
        if not outputs.force:
            protection.refuse_losing(outputs.archive, runs)
        archive.write(runs, outputs.archive)


def _unused_logs(paths: Sequence[str]) -> list[str]:
    for path in paths[:_PATHS_TO_LOOK_BESIDE]:
        folder, name = os.path.split(path)
        logs = (os.path.join(folder, "0", log) for log in ("trial.txt", "combined.txt"))
        if name == "fx.txt" and any(map(os.path.exists, logs)):
            return [
                f"There are logs beside {path}. Give the folder {folder or '.'} instead, and the "
                "refined value will usually be ten times as accurate."
            ]
    return []
