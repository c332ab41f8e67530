"""Writing the documented text, every variable as CSV, or the results as a table for a paper."""

import os
import sys
from collections.abc import Iterable

from mevid.evidence.computing import current_runs, refresh_stale_results
from mevid.evidence.summary import summarize
from mevid.evidence.upstream_curve import mean_curve
from mevid.model.runs import Runs
from mevid.output.text import paper_table
from mevid.output.text.upstream_text import format_curve
from mevid.support.errors import MevidError
from mevid.support.extensions import TEXT, extension_of, refuse_other_format
from mevid.support.files import check_outputs, replacing, write_all
from mevid.support.paths import AnyPath
from mevid.support.spelling import argument
from mevid.support.threads import Workers
from mevid.workflows.protection import refuse_replacing_data


def export(runs: Runs, path: AnyPath, workers: Workers) -> None:
    """The extension chooses the form. "-" is standard output, and takes the documented text."""
    name = os.fspath(path)
    if name != "-":
        check_outputs([name], runs.source_paths())
        refuse_replacing_data(name)
    remedy = "End its name in .txt for the documented text, or in .csv, .md or .tex for a table."
    refuse_other_format(name, (*TEXT, *paper_table.WRITERS), remedy)
    if extension_of(name) == ".csv":
        _export_every_variable(runs, name, workers)
    elif extension_of(name) in paper_table.WRITERS:
        summary = summarize(current_runs(runs, workers), workers)
        save_tables(paper_table.of_summary(summary), name, [])
    else:
        _export_text(runs, name, workers)


def save_tables(
    tables: list[paper_table.Columns], path: AnyPath, sources: Iterable[AnyPath]
) -> None:
    if (write := paper_table.WRITERS.get(extension_of(path))) is None:
        raise MevidError(f"{path}: the name of a table must end in .csv, .md or .tex.")
    check_outputs([path], sources)
    refuse_replacing_data(path)
    write_all({path: "\n".join(map(write, tables)).encode()})


def _export_text(runs: Runs, name: str, workers: Workers) -> None:
    runs = current_runs(runs, workers)
    if "ndata" in runs and not runs["ndata"].any():
        raise MevidError(
            "the documented text needs the number of data points. Compute with "
            f"{argument('ndata')}, or export a .csv."
        )
    text = format_curve(mean_curve(runs))
    if name == "-":
        sys.stdout.write(text)
    else:
        write_all({name: text.encode()})


def _export_every_variable(runs: Runs, path: str, workers: Workers) -> None:
    from mevid.output.text import csv_table

    runs = refresh_stale_results(runs, workers)
    if runs.has_results:
        runs = current_runs(runs, workers)
    with replacing(path) as temporary, temporary.open("wb") as file:
        csv_table.write(runs, file, workers)
