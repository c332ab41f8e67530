"""Writing the documented text, or every variable as a CSV table."""

import os
import sys

from mevid.evidence.computing import current_runs, missing_option_advice
from mevid.evidence.upstream_curve import mean_curve
from mevid.model.runs import Runs
from mevid.output.text.upstream_text import format_curve
from mevid.support.files import check_outputs, refuse_replacing_archive, replacing, write_all
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers


def export(runs: Runs, path: AnyPath, workers: Workers) -> None:
    """A name that ends in .csv gives the table, and any other the text; "-" is standard output."""
    name = os.fspath(path)
    if name != "-":
        check_outputs([name], runs.source_paths())
    if name.lower().endswith(".csv"):
        _export_table(runs, name, workers)
        return
    text = format_curve(mean_curve(current_runs(runs, workers)))
    if name == "-":
        sys.stdout.write(text)
    else:
        write_all({name: text.encode()})


def _export_table(runs: Runs, path: str, workers: Workers) -> None:
    from mevid.output.text import csv_table

    if runs.has_results and not missing_option_advice(runs):
        runs = current_runs(runs, workers)
    refuse_replacing_archive(path)
    with replacing(path) as temporary, temporary.open("wb") as file:
        csv_table.write(runs, file, workers)
