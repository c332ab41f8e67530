"""Writing the documented text, or every variable as a CSV table."""

import os
import sys

from mevid.evidence.computing import current_runs, refresh_stale_results
from mevid.evidence.upstream_curve import mean_curve
from mevid.model.runs import Runs
from mevid.output.text.upstream_text import format_curve
from mevid.support.errors import MevidError
from mevid.support.files import check_outputs, replacing, write_all
from mevid.support.paths import AnyPath
from mevid.support.spelling import argument
from mevid.support.threads import Workers
from mevid.workflows.protection import refuse_replacing_data


def export(runs: Runs, path: AnyPath, workers: Workers) -> None:
    """A name that ends in .csv gives the table, and any other the text; "-" is standard output."""
    name = os.fspath(path)
    if name != "-":
        check_outputs([name], runs.source_paths())
        refuse_replacing_data(name)
    if name.lower().endswith(".csv"):
        _export_table(runs, name, workers)
        return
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


def _export_table(runs: Runs, path: str, workers: Workers) -> None:
    from mevid.output.text import csv_table

    runs = refresh_stale_results(runs, workers)
    if runs.has_results:
        runs = current_runs(runs, workers)
    with replacing(path) as temporary, temporary.open("wb") as file:
        csv_table.write(runs, file, workers)
